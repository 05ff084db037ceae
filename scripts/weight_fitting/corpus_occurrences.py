"""Fits the confidence and the thresholds of `label`, on the occurrences that it would read."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinsense.contextual import WordModel
from kinsense.contextual.corpus_scoring import (
    CONFIDENCE_FEATURES,
    SMOOTHED_LISTED_FEATURES,
    CorpusScores,
)
from kinsense.contextual.vectors import sigmoid
from kinsense.indexer import CorpusIndex, build_index
from kinsense.labeler.config import DEFAULT_PER_SENSE
from kinsense.labeler.retrieval.extraction import InstanceExtractor
from kinsense.labeler.retrieval.sentences import SentenceRetriever
from kinsense.labeler.scoring.collection import OccurrenceCollector
from kinsense.labeler.scoring.contextual import is_other_pos

from .coefficients import Coefficients, get_task
from .development_sets import DevelopmentSets
from .regression import Choices, compute_calibration_error, make_binary_choices


class Goal(NamedTuple):
    """How a set is labelled and weighted, and the precision and recall to aim for."""

    per_sense: int
    weight: float
    precision: float
    recall: float


GOALS = {
    "unlisted": Goal(DEFAULT_PER_SENSE, 5, 0.85, 0.72),
    "senseval": Goal(DEFAULT_PER_SENSE, 1, 0.84, 0.72),
    "rare": Goal(50, 5, 0.85, 0.65),  # Of the minority senses.
}
_SHORTFALL_WEIGHTS = (3, 1)  # A false label costs a user more than a missing row.
_INITIAL_GROUPS = {
    "smoothed_listed": (SMOOTHED_LISTED_FEATURES, (1, -1)),
    "confidence": (CONFIDENCE_FEATURES, (1, 5, 0, 0, -2.5)),
}


class ScoredWord(NamedTuple):
    """The occurrences of a word that were read and have gold labels.

    Attributes:
        is_counted: Whether the goal's precision counts the row.
        gold_count: The occurrences that the goal's recall counts, read or not.
    """

    name: str
    word: str
    scores: CorpusScores
    is_listed: np.ndarray
    is_correct: np.ndarray
    is_counted: np.ndarray
    gold_count: int


def fit_label_weights(
    coefficients: Coefficients, data: DevelopmentSets, work_directory: Path
) -> None:
    for group, (names, values) in _INITIAL_GROUPS.items():
        coefficients.set_group("shared", group, names, values)

    def fit(group: str, get_rows: Callable[[ScoredWord], tuple[np.ndarray, np.ndarray]]):
        words = [w for name in GOALS for w in score_words(name, coefficients, data, work_directory)]
        sets: dict[str, list[Choices]] = {name: [] for name in GOALS}
        for word in words:
            features, labels = (array[word.is_counted] for array in get_rows(word))
            sets[word.name].append(
                make_binary_choices(word.word, features, labels, GOALS[word.name].weight)
            )
        return words, coefficients.fit_group("shared", group, _INITIAL_GROUPS[group][0], sets)[1]

    fit("smoothed_listed", lambda word: (word.scores.listed_features, word.is_listed))
    words, get_weights = fit(
        "confidence", lambda word: (word.scores.confidence_features, word.is_correct)
    )
    confidences = [sigmoid(w.scores.confidence_features @ get_weights(w.word)) for w in words]
    _choose_thresholds(coefficients, words, confidences)


def score_words(
    name: str, coefficients: Coefficients, data: DevelopmentSets, work_directory: Path
) -> Iterator[ScoredWord]:
    build_index(data.get_records_path(name), work_directory / name)
    retriever, records = (
        SentenceRetriever(CorpusIndex(work_directory / name)),
        data.read_records(name),
    )
    inventory = data.load_rare_inventory() if name == "rare" else data.inventory
    for word, pos in sorted({(record["word"], record["pos"]) for record in records}):
        entry = inventory.entry(word, pos)
        gold = {r["id"]: r for r in records if r["word"] == word and "senses" in r}
        model = WordModel(entry, inventory.wordnet, coefficients.get_preset(get_task(pos)))
        extractor = InstanceExtractor(entry, retriever, inventory.wordnet, strict=True)
        collector = OccurrenceCollector(extractor, model, GOALS[name].per_sense)
        scorer = collector.collect_rows()
        rows_by_document = {
            row.doc: row
            for row in collector.rows
            if (record := gold.get(row.doc))
            and _get_neighbors(*row.occurrence)
            == _get_neighbors(record["text"], record["start"], record["end"])
        }
        rows = list(rows_by_document.values())
        is_other = is_other_pos(model.encode([row.occurrence for row in rows]), pos)
        rows = [row for row, is_dropped in zip(rows, is_other, strict=True) if not is_dropped]
        occurrences = [row.occurrence for row in rows]
        scores = scorer.score(occurrences, model.encode(occurrences))
        answers = [entry.senses[label].id for label in scores.labels]
        gold_senses = [gold[row.doc]["senses"] for row in rows]
        counts = Counter(sense for record in gold.values() for sense in record["senses"])
        uncounted = counts.most_common(1)[0][0] if name == "rare" else None
        yield ScoredWord(
            name,
            word,
            scores,
            np.array(list(map(bool, gold_senses)), bool),
            np.array([a in senses for a, senses in zip(answers, gold_senses, strict=True)], bool),
            np.array([answer != uncounted for answer in answers], bool),
            sum(bool(r["senses"]) and uncounted not in r["senses"] for r in gold.values()),
        )


def _choose_thresholds(
    coefficients: Coefficients, words: Sequence[ScoredWord], confidences: Sequence[np.ndarray]
) -> None:
    """Choose the pair of thresholds with the smallest squared shortfall from the goals."""

    def measure(name: str, thresholds: dict[str, float]) -> tuple[float, float, float]:
        kept_confidences, kept_correct, gold_count = [], [], 0
        for word, confidence in zip(words, confidences, strict=True):
            if word.name == name:
                scores = word.scores._replace(confidences=confidence)
                is_kept = word.is_counted & ~scores.is_unlisted & scores.is_confident(thresholds)
                kept_confidences += confidence[is_kept].tolist()
                kept_correct += word.is_correct[is_kept].tolist()
                gold_count += word.gold_count
        error = compute_calibration_error(np.array(kept_confidences), np.array(kept_correct))
        return sum(kept_correct) / max(1, len(kept_correct)), sum(kept_correct) / gold_count, error

    def compute_shortfall(thresholds: dict[str, float]) -> float:
        margins = (
            np.subtract(measure(name, thresholds)[:2], (goal.precision, goal.recall))
            for name, goal in GOALS.items()
        )
        return sum((0.02 - margin).clip(0) ** 2 @ _SHORTFALL_WEIGHTS for margin in margins)

    grid = product(np.arange(0.3, 0.51, 0.025), np.arange(0.4, 0.81, 0.025))
    thresholds = min(({"frequent": a, "rare": b} for a, b in grid), key=compute_shortfall)
    coefficients.set_group("shared", "min_confidence", list(thresholds), thresholds.values())
    for name in GOALS:
        precision, recall, error = measure(name, thresholds)
        print(f"label on {name}: precision {precision:.1%}, recall {recall:.1%}, ECE {error:.3f}")


def _get_neighbors(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    """Return the words beside a span, which identify it even if indexing moved its offsets."""
    return re.findall(r"\w+", text[:start].lower())[-1:], re.findall(r"\w+", text[end:].lower())[:1]
