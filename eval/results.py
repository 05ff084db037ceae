"""The answers of several methods on one task, and the metrics computed from them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import FIRST_SENSE
from kinsense.formats.corpora.keys import write_key
from kinsense.lexicon.wordnet import WordNet

from . import metrics
from .cases import Answer, Case, Selection
from .confusion import Confusion, count_confusions
from .methods.names import normalize_method_name
from .metrics import BoolArray, FloatArray, Score, TTest

if TYPE_CHECKING:
    import pandas as pd

_GROUPINGS: dict[str, Callable[[Case], str | int]] = {
    "word": lambda case: case.entry.name,
    "pos": lambda case: case.entry.pos,
    "polysemy": lambda case: len(case.entry.senses),
}


class _Outcomes(NamedTuple):
    credit: FloatArray
    attempted: BoolArray
    confidence: FloatArray  # NaN for an answer with no confidence.


@dataclass
class Evaluation:
    """The answers of each method on one task. Only cases with gold labels are scored.

    A `method` argument is a key of `answers` in any letter case; any other raises `InputError`.

    Attributes:
        name: The name of the data set.
        kind: `"lexical sample"` or `"all words"`.
        cases: The instances.
        answers: Each method's answers, aligned with `cases`.
        methods: The requested methods. The other keys of `answers` are baselines.
        notes: Remarks on skipped or translated instances.
        uncalibrated: The methods whose confidence is not a probability.
        wordnet: The database that the sense ids refer to.
    """

    name: str
    kind: str
    cases: Sequence[Case] = field(repr=False)
    answers: dict[str, Sequence[Answer]] = field(repr=False)
    methods: Sequence[str] = ()
    notes: Sequence[str] = ()
    uncalibrated: frozenset[str] = frozenset()
    wordnet: WordNet | None = field(default=None, repr=False, compare=False)

    @cached_property
    def scored(self) -> list[Case]:
        """The cases that have gold labels."""
        return [case for case in self.cases if case.gold]

    def _resolve_method(self, method: str) -> str:
        """Return the key of `answers` for any spelling of `method`."""
        if method in self.answers:
            return method
        name = method.strip().lower()
        with suppress(InputError):  # Keys such as "answers" are not in the registry.
            name = normalize_method_name(name)
        if name not in self.answers:
            raise InputError(
                f"Method {method!r} was not run. Choose from {', '.join(self.answers)}."
            )
        return name

    def scored_answers(self, method: str) -> list[Answer]:
        """Return the answers of `method`, aligned with `scored`."""
        method = self._resolve_method(method)
        return [
            answer
            for case, answer in zip(self.cases, self.answers[method], strict=True)
            if case.gold
        ]

    def select(self, selection: Selection) -> "Evaluation":
        """Return the evaluation restricted to the cases that pass `selection`."""
        selected_indices = [index for index, case in enumerate(self.cases) if selection.keeps(case)]
        answers = {
            method: [answers[index] for index in selected_indices]
            for method, answers in self.answers.items()
        }
        return replace(
            self, cases=[self.cases[index] for index in selected_indices], answers=dict(answers)
        )

    @cached_property
    def _outcome_cache(self) -> dict[str, _Outcomes]:
        return {}

    def _get_outcomes(self, method: str) -> _Outcomes:
        if method not in self._outcome_cache:
            answers = self.scored_answers(method)
            self._outcome_cache[method] = _Outcomes(
                np.array(
                    [
                        answer.credit(case.gold)
                        for answer, case in zip(answers, self.scored, strict=True)
                    ]
                ),
                np.array([answer.sense is not None for answer in answers], dtype=bool),
                np.array([answer.confidence for answer in answers], dtype=float),
            )
        return self._outcome_cache[method]

    @cached_property
    def _group_indices(self) -> dict[str, dict[Any, list[int]]]:
        groups: dict[str, dict[Any, list[int]]] = {}
        for grouping, get_group in _GROUPINGS.items():
            indices = defaultdict(list)
            for index, case in enumerate(self.scored):
                indices[get_group(case)].append(index)
            groups[grouping] = dict(sorted(indices.items()))
        return groups

    def groups(self, grouping: str) -> dict[Any, list[Case]]:
        """Return the scored cases grouped by `grouping`: `word`, `pos` or `polysemy`."""
        return {
            group: [self.scored[index] for index in indices]
            for group, indices in self._group_indices[grouping].items()
        }

    def score(self, method: str) -> Score:
        """Return the score of `method`, micro-averaged over instances."""
        credit, attempted, _ = self._get_outcomes(method)
        return metrics.compute_score(credit, attempted)

    def score_by(self, grouping: str, method: str) -> dict[Any, Score]:
        """Return the score of `method` per group of `grouping`: `word`, `pos` or `polysemy`."""
        credit, attempted, _ = self._get_outcomes(method)
        groups = self._group_indices[grouping].items()
        return {
            group: metrics.compute_score(credit[rows], attempted[rows]) for group, rows in groups
        }

    def _compute_word_recalls(self, method: str) -> FloatArray:
        credit = self._get_outcomes(method).credit.tolist()
        words = self._group_indices["word"].values()
        return np.array(
            [sum(credit[index] for index in indices) / len(indices) for indices in words]
        )

    def macro_recall(self, method: str) -> float:
        """Return the recall of `method`, macro-averaged over words."""
        return float(self._compute_word_recalls(method).mean())

    def t_test(self, method: str, baseline: str = FIRST_SENSE) -> TTest | None:
        """Return the paired t-test of per-word recall against `baseline`, or None if undefined."""
        return metrics.run_paired_t_test(
            self._compute_word_recalls(method), self._compute_word_recalls(baseline)
        )

    def interval(self, method: str) -> tuple[float, float]:
        """Return the 95% bootstrap interval of F1, which equals recall at full coverage."""
        credit, attempted, _ = self._get_outcomes(method)
        return metrics.compute_bootstrap_interval(credit, attempted)

    def _get_credit_and_confidence(self, method: str) -> tuple[FloatArray, FloatArray] | None:
        credit, attempted, confidence = self._get_outcomes(method)
        if np.isnan(confidence[attempted]).all():
            return None
        return credit[attempted], np.nan_to_num(confidence[attempted])

    def precision_by_coverage(self, method: str) -> FloatArray | None:
        """Return precision at each confidence rank, shape (attempted_count,).

        The result is None if `method` provides no confidence.
        """
        arrays = self._get_credit_and_confidence(method)
        return None if arrays is None else metrics.compute_precision_by_coverage(*arrays)

    def confident_half(self, method: str) -> float | None:
        """Return precision at 50% coverage, or None if `method` does not reach it."""
        curve, half = self.precision_by_coverage(method), (len(self.scored) + 1) // 2
        return None if curve is None or len(curve) < half else float(curve[half - 1])

    def calibration_error(self, method: str) -> float | None:
        """Return the ten-bin expected calibration error, or None without probabilities."""
        arrays = (
            None
            if self._resolve_method(method) in self.uncalibrated
            else self._get_credit_and_confidence(method)
        )
        return None if arrays is None else metrics.compute_calibration_error(*arrays)

    def confusion(self, word: str, method: str) -> Confusion:
        """Return the confusion matrix of one word.

        Args:
            word: A name such as `art.n`, or `art` for its most frequent part of speech.
            method: The method whose answers are counted.

        Raises:
            InputError: The word has no scored instance.
        """
        words = self._group_indices["word"]
        selection = Selection(words=[word])
        matching_groups = [
            indices for indices in words.values() if selection.keeps(self.scored[indices[0]])
        ]
        if not matching_groups:
            raise InputError(
                f"{self.name} has no scored instance of word {word!r}. Choose another."
            )
        answers = self.scored_answers(method)
        return count_confusions(
            [(self.scored[index], answers[index]) for index in max(matching_groups, key=len)]
        )

    def _summarize(self, method: str) -> dict[str, Any]:
        t_test = self.t_test(method) if FIRST_SENSE in self.answers else None
        return {
            **asdict(self.score(method)),
            "macro_recall": self.macro_recall(method),
            "interval": self.interval(method),
            "t_test": t_test and asdict(t_test),
            "confident_half": self.confident_half(method),
            "calibration_error": self.calibration_error(method),
        }

    def to_dict(self, confusions: str | Sequence[str] = ()) -> dict[str, Any]:
        """Return the scores as `--json` prints them, with matrices for the `confusions` words."""
        confusions = [confusions] if isinstance(confusions, str) else confusions
        methods = {}
        for method in self.answers if self.scored else ():
            methods[method] = summary = self._summarize(method)
            for grouping in _GROUPINGS:
                scores = self.score_by(grouping, method)
                summary[f"by_{grouping}"] = {group: vars(score) for group, score in scores.items()}
            summary["confusion"] = {
                word: self.confusion(word, method)._asdict() for word in confusions
            }
        return {
            "data": self.name,
            "task": self.kind,
            "instances": len(self.cases),
            "scored": len(self.scored),
            "notes": self.notes,
            "methods": methods,
        }

    def to_frame(self) -> "pd.DataFrame":
        """Return a data frame with one row per method and case."""
        import pandas as pd

        rows = [
            (
                method,
                case.id,
                case.entry.name,
                case.gold,
                *answer[:2],
                answer.credit(case.gold) if case.gold else None,
            )
            for method, answers in self.answers.items()
            for case, answer in zip(self.cases, answers, strict=True)
        ]
        columns = ["method", "id", "word", "gold", "sense", "confidence", "credit"]
        return pd.DataFrame(rows, columns=columns)

    def write_answers(self, path: StrPath, *, overwrite: bool = False) -> list[Path]:
        """Write the requested methods' answers in the task's key format.

        Args:
            path: The output file. With several methods, each gets `name.METHOD.suffix`.
            overwrite: Whether to replace a file that was modified, or that kinsense did not write.

        Returns:
            The paths written.
        """
        paths = get_answer_paths(path, self.methods)
        for method, file in paths.items():
            pairs = zip(self.cases, self.answers[method], strict=True)
            write_key(
                {(case.item, case.id): answer.sense for case, answer in pairs if answer.sense},
                file,
                overwrite=overwrite,
            )
        return list(paths.values())


def get_answer_paths(path: StrPath, methods: Sequence[str]) -> dict[str, Path]:
    path = Path(path)
    if len(methods) == 1:
        return {methods[0]: path}
    return {method: path.with_name(f"{path.stem}.{method}{path.suffix}") for method in methods}
