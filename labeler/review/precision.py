"""Estimates a dataset's precision from a reviewed random sample."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

from kinsense.core.io.headers import compute_fingerprint
from kinsense.formats.balancing import OVERSAMPLING_SEPARATOR
from kinsense.formats.rows import Row
from kinsense.lexicon.senses import Entry

from .word_corrections import WordCorrections


@dataclass(frozen=True)
class Precision:
    """An estimate of label precision.

    Attributes:
        reviewed: The number of sample rows with a verdict.
        right: The number of those whose generated label was correct.
        estimate: `right / reviewed`, or None if no row was reviewed.
        low: The lower bound of the 95% Wilson interval.
        high: Its upper bound.
    """

    reviewed: int
    right: int
    estimate: float | None
    low: float
    high: float


def review_sample(rows: Iterable[Row], size: int = 50, seed: int = 0) -> list[Row]:
    """Draw a random sample to review. It depends only on the row ids and `seed`.

    Args:
        rows: The population. Oversampled duplicates are ignored.
        size: The maximum sample size. A smaller sample is a prefix of a larger one.
        seed: Selects the sample.

    Returns:
        The sampled rows.
    """
    distinct_rows = (row for row in rows if OVERSAMPLING_SEPARATOR not in row.id)
    return sorted(distinct_rows, key=lambda row: compute_fingerprint(seed, row.id))[:size]


def estimate_precision(
    sample: Iterable[Row], entry: Entry, corrections: WordCorrections
) -> Precision:
    """Estimate the precision of generated labels from the sample rows that have a verdict.

    Args:
        sample: Rows generated without the verdicts, which would otherwise hide every error.
        entry: The word and its senses.
        corrections: The word's verdicts and merges.

    Returns:
        The estimate and its confidence interval.
    """
    outcomes = []
    for row in sample:
        if verdict := corrections.verdicts.get(row.id):
            label = corrections.get_label(entry, verdict)
            if label or verdict.sense is None:  # Else its sense was split or removed.
                outcomes.append(label == corrections.get_merged_id(entry, row.sense))
    correct_count, reviewed_count = sum(outcomes), len(outcomes)
    estimate = correct_count / reviewed_count if outcomes else None
    interval = compute_wilson_interval(correct_count, reviewed_count)
    return Precision(reviewed_count, correct_count, estimate, *interval)


def compute_wilson_interval(
    successes: float, trials: float, level: float = 0.95
) -> tuple[float, float]:
    if trials == 0:
        return 0.0, 1.0
    z = NormalDist().inv_cdf((1 + level) / 2)
    center = (successes + z * z / 2) / (trials + z * z)
    half_width = (
        z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    )
    return max(0.0, center - half_width), min(1.0, center + half_width)
