"""Text tables of an evaluation, for the terminal and the HTML report."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from kinsense.core.methods import FIRST_SENSE
from kinsense.lexicon.senses import POS_NAMES

from ..cases import LEXICAL_SAMPLE
from ..metrics import pool_scores
from ..results import Evaluation

_FREQUENT_WORD_COUNT = 12
_POLYSEMY_BINS = {
    **{str(sense_count): range(sense_count, sense_count + 1) for sense_count in range(11)},
    **{"11 to 15": range(11, 16), "16 to 20": range(16, 21), "over 20": range(21, 1000)},
}


class Table(NamedTuple):
    """A table of formatted cells.

    Attributes:
        title: The caption.
        columns: The column headers.
        rows: The cells, shape (row_count, len(columns)).
    """

    title: str
    columns: list[str]
    rows: list[list[str]]


def format_percentage(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.1f}"


def assign_row_letters(labels: Sequence[str]) -> dict[str, str]:
    """Name a matrix's rows A to Z, then AA and so on. Numbers would look like sense numbers."""

    def format_letters(index: int) -> str:
        quotient, remainder = divmod(index, len(ascii_uppercase))
        return (format_letters(quotient - 1) if quotient else "") + ascii_uppercase[remainder]

    return {label: format_letters(index) for index, label in enumerate(labels)}


def result_tables(evaluation: Evaluation) -> list[Table]:
    """Build the tables that `kinsense evaluate` prints.

    Args:
        evaluation: The evaluation to tabulate.

    Returns:
        The breakdowns that apply to the task, then the summary. Empty if there is no gold.
    """
    if not evaluation.scored:
        return []
    tables = [_build_word_table(evaluation)]
    if evaluation.kind != LEXICAL_SAMPLE:
        tables.append(_build_polysemy_table(evaluation))
    if len(evaluation.groups("pos")) > 1:
        tables.append(_build_pos_table(evaluation))
    return [*tables, summary_table(evaluation)]


def _build_breakdown_rows(
    evaluation: Evaluation, grouping: str, rows: Mapping[str, Sequence[object]]
) -> list[list[str]]:
    """Return the instance count and each method's recall (F1 for all-words) per named row."""
    methods = [evaluation.score_by(grouping, method) for method in evaluation.answers]
    table = []
    for name, groups in rows.items():
        scores = [
            pool_scores([group_scores[group] for group in groups if group in group_scores])
            for group_scores in methods
        ]
        values = [
            score.recall if evaluation.kind == LEXICAL_SAMPLE else score.f1 for score in scores
        ]
        if scores[0].instances:
            table.append([name, f"{scores[0].instances:,}", *map(format_percentage, values)])
    return table


def _get_metric_name(evaluation: Evaluation) -> str:
    return "Recall" if evaluation.kind == LEXICAL_SAMPLE else "F1"


def _build_word_table(evaluation: Evaluation) -> Table:
    """Tabulate every word of a lexical sample, or the most frequent words of all-words data."""
    cases = evaluation.groups("word")
    words, title = list(cases), "Recall by word"
    if evaluation.kind != LEXICAL_SAMPLE:
        words = sorted(words, key=lambda word: -len(cases[word]))[:_FREQUENT_WORD_COUNT]
        title = "F1 of the most frequent words"
    rows = [
        [word, str(len(cases[word][0].entry.senses)), *cells]
        for word, *cells in _build_breakdown_rows(
            evaluation, "word", {word: [word] for word in words}
        )
    ]
    methods = list(evaluation.answers)
    if evaluation.kind == LEXICAL_SAMPLE:
        micro = [format_percentage(evaluation.score(method).recall) for method in methods]
        macro = [format_percentage(evaluation.macro_recall(method)) for method in methods]
        rows.append(["micro average", "", f"{len(evaluation.scored):,}", *micro])
        rows.append(["macro average", "", "", *macro])
    return Table(title, ["word", "senses", "instances", *methods], rows)


def _build_pos_table(evaluation: Evaluation) -> Table:
    return Table(
        f"{_get_metric_name(evaluation)} by part of speech",
        ["part of speech", "instances", *evaluation.answers],
        _build_breakdown_rows(evaluation, "pos", {name: [pos] for pos, name in POS_NAMES.items()}),
    )


def _build_polysemy_table(evaluation: Evaluation) -> Table:
    return Table(
        f"{_get_metric_name(evaluation)} by number of senses",
        ["senses", "instances", *evaluation.answers],
        _build_breakdown_rows(evaluation, "polysemy", _POLYSEMY_BINS),
    )


def summary_table(evaluation: Evaluation) -> Table:
    """Build the table of overall scores.

    Args:
        evaluation: An evaluation with gold labels.

    Returns:
        One row per method and baseline. Columns that are empty in every row are omitted.
    """
    rows = [_format_summary_cells(evaluation, method) for method in evaluation.answers]
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    title = f"{evaluation.name}: {len(evaluation.scored):,} instances"
    if "p" in columns:
        title += " (t and p: paired t-test over words, against the first sense)"
    return Table(title, columns, [[row[column] for column in columns] for row in rows])


def _format_summary_cells(evaluation: Evaluation, method: str) -> dict[str, str]:
    score, (low, high) = evaluation.score(method), evaluation.interval(method)
    t_test = evaluation.t_test(method) if FIRST_SENSE in evaluation.answers else None
    error = evaluation.calibration_error(method)
    return {
        "method": method,
        "precision": format_percentage(score.precision),
        "recall": format_percentage(score.recall),
        "F1": format_percentage(score.f1),
        "95% interval": f"{format_percentage(low)} to {format_percentage(high)}",
        "macro": format_percentage(evaluation.macro_recall(method)),
        "t": f"{t_test.t:.2f}" if t_test else "",
        "p": "" if t_test is None else "<0.001" if t_test.p < 0.001 else f"{t_test.p:.3f}",
        "confident half": format_percentage(evaluation.confident_half(method)),
        "ECE": "" if error is None else f"{error:.3f}",
    }


def confusion_table(evaluation: Evaluation, word: str, method: str) -> Table:
    """Build the confusion matrix of one word as a table.

    Args:
        evaluation: The evaluation to tabulate.
        word: A word such as `art` or `art.n`.
        method: A method or baseline of the evaluation.

    Returns:
        One lettered row per gold sense. Columns are predictions, headed by those letters.

    Raises:
        InputError: The word has no scored instance, or the method was not run.
    """
    gold, answered, counts = evaluation.confusion(word, method)
    row_letters = assign_row_letters(gold)
    return Table(
        f"{word}: gold senses by the answers of {method}",
        ["", "gold", *(row_letters.get(sense, sense) for sense in answered)],
        [
            [row_letters[sense], sense, *map(str, row)]
            for sense, row in zip(gold, counts, strict=True)
        ],
    )
