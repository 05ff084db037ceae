"""The HTML report: one self-contained file with no scripts or external resources."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kinsense.core.errors import InputError
from kinsense.core.io.html_reports import write_html_report
from kinsense.core.io.reading import StrPath
from kinsense.lexicon.senses import NONE_OF_THESE
from kinsense.lexicon.wordnet import WordNet, load_wordnet
from kinsense.text.types import Occurrence

from ..cases import ALL_WORDS, LEXICAL_SAMPLE, Answer, Case
from ..confusion import COMPOUND
from ..results import Evaluation
from .tables import assign_row_letters, format_percentage, result_tables

_MAX_MATRICES = {LEXICAL_SAMPLE: 100, ALL_WORDS: 15}
_MAX_ERROR_EXAMPLES = 24
_MIN_ERROR_QUOTA_PER_WORD = 2
_CONTEXT_CHARACTERS = 140
_CURVE_POINT_COUNT = 96
_MIN_COVERAGE = 0.05  # Precision at lower coverage is dominated by noise.
_SPECIAL_LABEL_GLOSSES = {
    "P": "a proper name",
    "U": "unassignable",
    NONE_OF_THESE: "none of these",
    COMPOUND: "a sense of a compound, or of another lemma",
}


class _ErrorExample(NamedTuple):
    case: Case
    excerpt: tuple[str, str, str] | None
    answer: Answer


def write_report(
    evaluation: Evaluation,
    path: StrPath,
    wordnet: WordNet | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write an evaluation's scores, confusion matrices and example errors as HTML.

    Args:
        evaluation: The evaluation to report.
        path: The output file.
        wordnet: The source of the glosses. Defaults to the evaluation's WordNet.
        overwrite: Whether to replace a file that is not an unmodified report.

    Raises:
        InputError: The evaluation has no gold labels.
        OutputError: The file cannot be written.
    """
    if not evaluation.scored:
        raise InputError(
            f"{evaluation.name} has no gold labels to report on. Evaluate it with a key."
        )
    wordnet = wordnet or evaluation.wordnet or load_wordnet()
    *breakdowns, summary = result_tables(evaluation)
    methods = evaluation.methods
    values = {
        "evaluation": evaluation,
        "summary": summary,
        "breakdowns": breakdowns,
        "glosses": _GlossLookup(evaluation.scored, wordnet),
        "coverage": _build_coverage_chart(evaluation),
        "matrices": {method: _build_confusion_matrices(evaluation, method) for method in methods},
        "error_examples": {name: _select_error_examples(evaluation, name) for name in methods},
        "wordnet": wordnet.version,
    }
    template_path = Path(__file__).parents[1] / "templates" / "report.html"
    filters = {"percent": format_percentage, "letters": assign_row_letters}
    write_html_report(path, template_path, values, filters, overwrite=overwrite)


class _GlossLookup(dict[str, str]):
    """Glosses by sense id. Senses outside the task are looked up in WordNet."""

    def __init__(self, cases: Iterable[Case], wordnet: WordNet) -> None:
        self._wordnet = wordnet
        entries = {case.entry.name: case.entry for case in cases}.values()
        super().__init__(
            _SPECIAL_LABEL_GLOSSES
            | {sense.id: sense.gloss for entry in entries for sense in entry.senses}
        )

    def __missing__(self, name: str) -> str:
        wordnet = self._wordnet
        sense = wordnet.find_sense(name)
        return "" if sense is None else wordnet.get_definition(wordnet.get_synset(sense))


def _build_coverage_chart(evaluation: Evaluation) -> dict[str, Any] | None:
    """Return each method's subsampled coverage curve, and the y-axis minimum in tenths."""
    curves = {}
    for method in evaluation.methods:
        precision = evaluation.precision_by_coverage(method)
        if precision is not None:
            min_count = np.ceil(_MIN_COVERAGE * len(precision))
            answer_counts = np.unique(
                np.linspace(min_count, len(precision), _CURVE_POINT_COUNT).astype(int)
            )
            curves[method] = [
                (count / len(evaluation.scored), precision[count - 1]) for count in answer_counts
            ]
    if not curves:
        return None
    min_precision = min(precision for curve in curves.values() for _, precision in curve)
    return {"curves": curves, "floor": min(int(10 * min_precision), 9)}


def _build_confusion_matrices(evaluation: Evaluation, method: str) -> list[dict[str, Any]]:
    """Return the confusion matrices of the words with the most errors."""
    scores = evaluation.score_by("word", method)
    words = sorted(scores, key=lambda word: scores[word].correct - scores[word].instances)
    return [
        {"word": word, "score": scores[word], **evaluation.confusion(word, method)._asdict()}
        for word in words[: _MAX_MATRICES[evaluation.kind]]
    ]


def _select_error_examples(evaluation: Evaluation, method: str) -> Sequence[_ErrorExample]:
    """Return the most confident errors, subject to a quota per word."""
    errors = [
        (case, answer)
        for case, answer in zip(evaluation.scored, evaluation.scored_answers(method), strict=True)
        if answer.sense and not answer.credit(case.gold)
    ]
    errors.sort(key=lambda pair: -(pair[1].confidence or 0))
    quota_per_word = max(
        _MIN_ERROR_QUOTA_PER_WORD,
        _MAX_ERROR_EXAMPLES // max(1, len({case.entry.name for case, _ in errors})),
    )
    counts_by_word: Counter[str] = Counter()
    error_examples: list[_ErrorExample] = []
    for case, answer in errors:
        counts_by_word[case.entry.name] += 1
        if (
            counts_by_word[case.entry.name] <= quota_per_word
            and len(error_examples) < _MAX_ERROR_EXAMPLES
        ):
            excerpt = _make_excerpt(case.occurrence) if case.occurrence else None
            error_examples.append(_ErrorExample(case, excerpt, answer))
    return error_examples


def _make_excerpt(occurrence: Occurrence) -> tuple[str, str, str]:
    text, start, end = occurrence
    left, right = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
    if len(left) > _CONTEXT_CHARACTERS:
        left = "… " + left[-_CONTEXT_CHARACTERS:].partition(" ")[2]
    if len(right) > _CONTEXT_CHARACTERS:
        right = right[:_CONTEXT_CHARACTERS].rpartition(" ")[0] + " …"
    return left, text[start:end], right
