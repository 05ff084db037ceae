"""The six experiments of the SenseRelate thesis (Kolhatkar 2009, chapter 5).

As in the thesis, the input is the sense-tagged words only, and only polysemous words are scored.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import FIRST_SENSE
from kinsense.core.parallel import Workers
from kinsense.formats.corpora.sense_keys import parse_sense_key
from kinsense.formats.corpora.types import AnnotatedDocument, AnnotatedSentence
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import POS_NAMES
from kinsense.lexicon.wordnet import WordNet

from .cases import ALL_WORDS, Answer, Selection, Task
from .config import EvaluationConfig
from .metrics import Score
from .reporting.tables import Table
from .results import Evaluation
from .runner import (
    build_evaluation,
    check_gold,
    normalize_method_names,
    run_method,
    select_cases,
)
from .tasks import load_task

DEFAULT_MEASURES = ("path", "lch", "wup", "res", "lin", "jcn", "lesk", "vector")
DEFAULT_WINDOWS = (3, 4, 5, 6, 7, 15)
HYPOTHESES = (
    "A wider window disambiguates better",
    "Words not in their first sense are no harder",
    "Difficulty grows with the number of senses",
    "A few frequent words cause much of the error",
    "Part-of-speech tags help",
    "The more polysemous part of speech is the harder",
)
_MAIN_MEASURES = ("lesk", "jcn", "lch")
_MAIN_WINDOW = 7
_TAGGING_WINDOW = 5
_MAX_POLYSEMY = 25
_FREQUENT_WORD_COUNT = 12

Cell = str | int | float | None


@dataclass(frozen=True)
class ExperimentResult:
    """A result table. `chart` plots its float columns against its first column."""

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    chart: Literal["line", "bar"] | None = None

    def to_table(self) -> Table:
        def format_cell(cell: Cell) -> str:
            return f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell)

        return Table(self.title, self.columns, [list(map(format_cell, row)) for row in self.rows])


@dataclass(frozen=True)
class Experiment:
    """The results of one experiment.

    Attributes:
        number: The experiment's number in the thesis, from 1 to 6.
        hypothesis: The hypothesis that it tests.
        results: Its tables, each with `title`, `columns`, `rows` and `chart`.
    """

    number: int
    hypothesis: str
    results: list[ExperimentResult]


def run_experiments(
    data: StrPath = "semcor",
    *,
    key: StrPath | None = None,
    sample: int | None = None,
    measures: str | Sequence[str] | None = None,
    windows: Sequence[int] | None = None,
    gloss_stoplist: StrPath = "english",
    seed: int = 0,
    workers: Workers | None = None,
    wordnet: WordNet | None = None,
) -> list[Experiment]:
    """Run the six experiments.

    Args:
        data: An all-words test set, or `"semcor"`.
        key: The gold key, if `data` contains none.
        sample: The number of documents for experiments 1, 2 and 5, which tag the data repeatedly.
            None uses all.
        measures: The measure or measures for experiments 1, 2 and 6. Defaults to the thesis's.
        windows: The window sizes for experiments 1 and 2. Defaults to 3 to 7, and 15.
        gloss_stoplist: The stop list for the gloss-based measures.
        seed: The seed of the random baseline.
        workers: Where tagging runs.
        wordnet: The database. Defaults to `load_wordnet()`.

    Returns:
        The experiments, in order.

    Raises:
        InputError: `data` is a lexical sample or has no gold, or an option is invalid.
    """
    measures = normalize_method_names(measures or DEFAULT_MEASURES)
    if sample is not None and sample < 1:
        raise InputError(f"sample must be at least 1 document; got {sample}.")
    inventory = Inventory(wordnet=wordnet)
    task = load_task(data, key, inventory)
    if task.kind != ALL_WORDS:
        raise InputError(f"{data} is a lexical sample. Pass SemCor or another all-words set.")
    check_gold(task, required=True)
    select_cases(task, Selection(polysemous=True))
    options = {"gloss_stoplist": gloss_stoplist}
    config = EvaluationConfig(
        inventory, seed=seed, workers=workers or Workers(), tagger_options=options
    )
    sampled_task = _sample_documents(task, sample)
    scores_by_window, non_first_sense_scores = {}, {}
    for window in sorted(set(windows or DEFAULT_WINDOWS)):
        evaluation = _evaluate_measures(sampled_task, measures, window, config)
        scores_by_window[window] = _compute_scores(evaluation)
        non_first_sense_scores[window] = _compute_scores(
            evaluation.select(Selection(first_sense_wrong=True))
        )
    main_evaluation = _evaluate_measures(
        task, normalize_method_names([*measures, *_MAIN_MEASURES]), _MAIN_WINDOW, config
    )
    results = [
        [
            *(
                _tabulate_by_window(scores_by_window, name)
                for name in ("F1", "precision", "recall")
            ),
            _tabulate_overall(main_evaluation),
        ],
        [_tabulate_by_window(non_first_sense_scores, "F1")],
        list(_tabulate_by_polysemy(main_evaluation)),
        list(_tabulate_frequent_words(main_evaluation)),
        list(_tabulate_by_pos_source(sampled_task, config)),
        [_tabulate_by_pos(main_evaluation)],
    ]
    numbered = enumerate(zip(HYPOTHESES, results, strict=True), 1)
    return [Experiment(number, *parts) for number, parts in numbered]


def _sample_documents(task: Task, size: int | None) -> Task:
    """Select evenly spaced documents, because SemCor is ordered by genre."""
    if size is None or size >= len(task.documents):
        return task
    documents = [task.documents[index * len(task.documents) // size] for index in range(size)]
    ids = {
        token.id
        for document in documents
        for sentence in document.sentences
        for token in sentence.tokens
    }
    return replace(task, documents=documents, cases=[case for case in task.cases if case.id in ids])


def _run_measure(
    task: Task, measure: str, window: int, config: EvaluationConfig
) -> Sequence[Answer]:
    options = {**config.tagger_options, "window": window}
    return run_method(task, measure, replace(config, tagger_options=options))


def _evaluate_measures(
    task: Task, measures: Sequence[str], window: int, config: EvaluationConfig
) -> Evaluation:
    answers = {measure: _run_measure(task, measure, window, config) for measure in measures}
    return build_evaluation(task, answers, config)


def _format_instance_count(evaluation: Evaluation) -> str:
    return f"{len(evaluation.scored):,} instances"


def _compute_scores(evaluation: Evaluation) -> dict[str, Score]:
    return {method: evaluation.score(method) for method in evaluation.answers}


def _tabulate_by_window(
    scores_by_window: dict[int, dict[str, Score]], name: str
) -> ExperimentResult:
    first_scores = next(iter(scores_by_window.values()))
    rows: list[list[Cell]] = [
        [window, *(getattr(score, name.lower()) for score in scores.values())]
        for window, scores in scores_by_window.items()
    ]
    title = f"{name}, {first_scores[FIRST_SENSE].instances:,} instances"
    return ExperimentResult(title, ["window", *first_scores], rows, "line")


def _tabulate_overall(evaluation: Evaluation) -> ExperimentResult:
    scores = _compute_scores(evaluation)
    rows: list[list[Cell]] = [
        [name, score.precision, score.recall, score.f1] for name, score in scores.items()
    ]
    title = f"Window {_MAIN_WINDOW}, {_format_instance_count(evaluation)}"
    return ExperimentResult(title, ["method", "precision", "recall", "F1"], rows)


def _tabulate_by_polysemy(evaluation: Evaluation) -> Iterator[ExperimentResult]:
    from scipy.stats import spearmanr

    scores = {method: evaluation.score_by("polysemy", method) for method in _MAIN_MEASURES}
    sizes = {
        n: len(cases) for n, cases in evaluation.groups("polysemy").items() if n <= _MAX_POLYSEMY
    }
    rows: list[list[Cell]] = [
        [n, size, *(group_scores[n].f1 for group_scores in scores.values())]
        for n, size in sizes.items()
    ]
    yield ExperimentResult("F1 by number of senses", ["senses", "instances", *scores], rows, "line")
    correlations: list[list[Cell]] = []
    for method, group_scores in scores.items():
        f1 = [group_scores[n].f1 for n in sizes]
        has_variance = len(set(f1)) > 1
        correlations.append(
            [method, float(spearmanr(list(sizes), f1)[0]) if has_variance else None]
        )
    yield ExperimentResult(
        "Rank correlation of F1 with senses", ["measure", "Spearman's rho"], correlations
    )


def _tabulate_frequent_words(evaluation: Evaluation) -> Iterator[ExperimentResult]:
    measure = _MAIN_MEASURES[0]
    overall, scores = evaluation.score(measure), evaluation.score_by("word", measure)
    words = sorted(scores, key=lambda word: -scores[word].instances)
    errors = np.array([scores[word].instances - scores[word].correct for word in words])
    error_fractions = errors / max(errors.sum(), 1)
    frequent_words = words[:_FREQUENT_WORD_COUNT]
    yield ExperimentResult(
        f"The most frequent words, with {measure}",
        ["word", "instances", "F1", "share of errors"],
        [
            [word, scores[word].instances, scores[word].f1, float(error_fractions[index])]
            for index, word in enumerate(frequent_words)
        ],
        "bar",
    )
    instances = np.array([scores[word].instances for word in words]) / overall.instances
    ranks = [rank for rank in (1, 3, 10, 30, 100, 300, 1000, 3000) if rank < len(words)]
    yield ExperimentResult(
        "The most frequent words' share",
        ["words", "of instances", "of errors"],
        [
            [n, float(instances[:n].sum()), float(error_fractions[:n].sum())]
            for n in (*ranks, len(words))
        ],
        "line",
    )
    below_average_words = [word for word in frequent_words if scores[word].f1 < overall.f1]
    remaining_score = evaluation.select(Selection(except_words=below_average_words)).score(measure)
    corrected_count = sum(scores[word].instances for word in below_average_words)
    oracle_f1 = (
        2
        * (remaining_score.correct + corrected_count)
        / (overall.instances + remaining_score.attempted + corrected_count)
    )
    yield ExperimentResult(
        f"The frequent words that score below average: {', '.join(below_average_words) or 'none'}",
        ["those words", "overall F1"],
        [["as tagged", overall.f1], ["left out", remaining_score.f1], ["all right", oracle_f1]],
    )


def _tabulate_by_pos_source(task: Task, config: EvaluationConfig) -> Iterator[ExperimentResult]:
    inputs = {
        "annotated": task.documents,
        "tagger": [_replace_pos_tags(document, use_tagger=True) for document in task.documents],
        "raw": [_replace_pos_tags(document, use_tagger=False) for document in task.documents],
    }
    measure = _MAIN_MEASURES[0]
    answers = {
        name: _run_measure(replace(task, documents=documents), measure, _TAGGING_WINDOW, config)
        for name, documents in inputs.items()
    }
    evaluation = Evaluation(task.name, task.kind, task.cases, answers)
    scores = [evaluation.score_by("pos", name) for name in inputs]
    rows: list[list[Cell]] = [
        [name, *(group_scores[pos].f1 for group_scores in scores)]
        for pos, name in POS_NAMES.items()
        if pos in scores[0]
    ]
    rows.append(["all", *(evaluation.score(name).f1 for name in inputs)])
    title = f"F1 of {measure} at window {_TAGGING_WINDOW}, {_format_instance_count(evaluation)}"
    yield ExperimentResult(title, ["part of speech", *inputs], rows, "bar")
    for name in ("tagger", "raw"):
        pairs = Counter(
            (case.entry.pos, parsed[1])
            for case, answer in zip(task.cases, answers[name], strict=True)
            if (parsed := parse_sense_key(answer.sense or ""))
        )
        counts: list[list[Cell]] = [
            [POS_NAMES[gold], *(pairs[gold, pos] for pos in POS_NAMES)] for gold in POS_NAMES
        ]
        yield ExperimentResult(
            f"Parts of speech answered: {name}", ["gold", *POS_NAMES.values()], counts
        )


def _replace_pos_tags(document: AnnotatedDocument, use_tagger: bool) -> AnnotatedDocument:
    """Replace the annotated POS with the POS tagger's, or with None if not `use_tagger`."""
    from kinsense.text.pos_tagger import tag_sentences, wordnet_pos

    texts = [sentence.text for sentence in document.sentences]
    tagged = tag_sentences(texts) if use_tagger else ([] for _ in texts)
    sentences = []
    for (text, tokens), words in zip(document.sentences, tagged, strict=True):
        pos_by_start = {start: wordnet_pos(tag) for start, _, tag in words}
        pos_by_end = {end: wordnet_pos(tag) for _, end, tag in words}
        # The head is the first token of a phrasal verb, and the last of other compounds.
        pos_tags = (
            "v" if pos_by_start.get(token.start) == "v" else pos_by_end.get(token.end)
            for token in tokens
        )
        retagged = (token._replace(pos=pos) for token, pos in zip(tokens, pos_tags, strict=True))
        sentences.append(AnnotatedSentence(text, tuple(retagged)))
    return document._replace(sentences=tuple(sentences))


def _tabulate_by_pos(evaluation: Evaluation) -> ExperimentResult:
    groups = evaluation.groups("pos")
    scores = [evaluation.score_by("pos", method) for method in evaluation.answers]
    rows: list[list[Cell]] = []
    for pos in filter(groups.__contains__, POS_NAMES):
        senses = np.mean([len(case.entry.senses) for case in groups[pos]])
        name = f"{POS_NAMES[pos]} ({senses:.1f})"
        rows.append([name, len(groups[pos]), *(group_scores[pos].f1 for group_scores in scores)])
    columns = ["part of speech (mean senses)", "instances", *evaluation.answers]
    return ExperimentResult(f"F1 at window {_MAIN_WINDOW}", columns, rows, "bar")
