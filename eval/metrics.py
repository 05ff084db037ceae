"""Scores and significance statistics.

Array arguments have shape (instance_count,). `credit` is 1 for a correct answer, 0 for an
incorrect or missing one, and fractional for a weighted one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]

CALIBRATION_BIN_COUNT = 10
_RESAMPLE_COUNT = 2000


@dataclass(frozen=True)
class Score:
    """The scores of one method on a set of instances.

    Attributes:
        instances: The number of instances.
        attempted: The number that the method answered.
        correct: The total credit.
        precision: `correct / attempted`.
        recall: `correct / instances`.
        f1: The harmonic mean of precision and recall.
    """

    instances: int
    attempted: int
    correct: float
    precision: float
    recall: float
    f1: float


def compute_score(credit: FloatArray, attempted: BoolArray) -> Score:
    return _make_score(len(credit), int(attempted.sum()), float(credit.sum()))


def pool_scores(scores: Sequence[Score]) -> Score:
    """Return the micro-averaged score of disjoint groups of instances."""
    instance_count, attempted_count = (
        sum(score.instances for score in scores),
        sum(score.attempted for score in scores),
    )
    return _make_score(instance_count, attempted_count, sum(score.correct for score in scores))


def _make_score(instance_count: int, attempted_count: int, correct: float) -> Score:
    precision, recall = correct / max(attempted_count, 1), correct / max(instance_count, 1)
    return Score(
        instance_count,
        attempted_count,
        correct,
        precision,
        recall,
        2 * correct / max(instance_count + attempted_count, 1),
    )


def compute_bootstrap_interval(credit: FloatArray, attempted: BoolArray) -> tuple[float, float]:
    """Return the 95% percentile bootstrap interval of F1.

    There are few distinct outcomes, so each resample is a multinomial draw of their counts.
    """
    outcomes, counts = np.unique(np.where(attempted, credit, -1), return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(credit), counts / len(credit), _RESAMPLE_COUNT)
    f1 = 2 * (draws @ outcomes.clip(0)) / (len(credit) + draws @ (outcomes >= 0))
    low, high = np.quantile(f1, [0.025, 0.975])
    return float(low), float(high)


@dataclass(frozen=True)
class TTest:
    """The result of a paired t-test.

    Attributes:
        t: The statistic. Positive if the method outperforms the baseline.
        p: The two-sided p-value.
        pairs: The number of pairs.
    """

    t: float
    p: float
    pairs: int


def run_paired_t_test(method: FloatArray, baseline: FloatArray) -> TTest | None:
    """Return the test, or None if there are under two pairs or the differences are constant."""
    differences = method - baseline
    if len(differences) < 2 or np.ptp(differences) < 1e-12:
        return None
    from scipy.special import stdtr  # scipy.stats takes several times as long to import

    t = float(differences.mean() / differences.std(ddof=1) * math.sqrt(len(differences)))
    return TTest(t, float(2 * stdtr(len(differences) - 1, -abs(t))), len(differences))


def compute_precision_by_coverage(credit: FloatArray, confidence: FloatArray) -> FloatArray:
    """Return precision at each rank by confidence. Tied answers get their mean credit."""
    _, tie_groups, tie_sizes = np.unique(-confidence, return_inverse=True, return_counts=True)
    ranked = np.repeat(np.bincount(tie_groups, credit) / tie_sizes, tie_sizes)
    return np.asarray(ranked.cumsum() / np.arange(1, len(ranked) + 1))


def compute_calibration_error(credit: FloatArray, probability: FloatArray) -> float:
    """Return the expected calibration error over equal-width probability bins."""
    bins = (probability * CALIBRATION_BIN_COUNT).astype(int).clip(0, CALIBRATION_BIN_COUNT - 1)
    return float(np.abs(np.bincount(bins, credit - probability)).sum() / len(credit))
