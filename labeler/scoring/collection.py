"""Collects a word's occurrences: a uniform sample, then a search for each sense that lacks rows."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from kinsense.contextual import WordModel
from kinsense.contextual.corpus_scoring import CorpusScorer, CorpusScores
from kinsense.contextual.vectors import Floats
from kinsense.formats.rows import Row
from kinsense.lexicon.inflection import get_entry_forms

from ..retrieval.extraction import InstanceExtractor
from ..retrieval.search import SentenceSearch, build_sense_query, expand_query

_MIN_UNIFORM_COUNT = 120
_UNIFORM_FRACTION = 0.5  # Of `per_sense`.
_BUDGET_FACTOR = 1.25  # Occurrences encoded per `per_sense` row.
_MIN_BUDGET = 300
_MIN_BUDGET_PER_SENSE = 60
_MAX_SEARCHED_SENSES = 12  # Bounds the minimum budget of a word with very many senses.
_SEARCH_BATCH_SIZE = 16
# A sense is given up after this many consecutive searches without a row, or twice as many if the
# corpus is known to have it.
_MAX_EMPTY_SEARCHES = 2
_FREQUENT_SHARE = 0.25  # Uniform sampling supplies a sense with this share, without bias.
_FEEDBACK_CONFIDENCE = 0.5
_MAX_REFERENCE_COUNT = 2000


@dataclass
class _SenseSearch:
    query: dict[str, float]
    empty_count: int = 0
    relevant_texts: list[str] = field(default_factory=list)


class OccurrenceCollector:
    """Reads and scores the occurrences of one word within a budget.

    Attributes:
        rows: The unlabelled rows, with the uniform sample first.
    """

    def __init__(self, extractor: InstanceExtractor, model: WordModel, per_sense: int) -> None:
        self.rows: list[Row] = []
        self._extractor = extractor
        self._model = model
        self._per_sense = per_sense
        self._uniform_rows = extractor.extract_own_rows()
        searched_count = min(len(model.entry.senses), _MAX_SEARCHED_SENSES)
        self._budget = max(
            _MIN_BUDGET + _MIN_BUDGET_PER_SENSE * searched_count, int(_BUDGET_FACTOR * per_sense)
        )

    def collect_rows(self, uniform_only: bool = False) -> CorpusScorer | None:
        """Fill `rows`, and return a scorer fitted to them, or None if there are none."""
        retriever = self._extractor.retriever
        uniform_count = max(_MIN_UNIFORM_COUNT, int(_UNIFORM_FRACTION * self._per_sense))
        if uniform_only:
            uniform_count = _MIN_UNIFORM_COUNT
        elif retriever.index.count(get_entry_forms(self._model.entry)) <= self._budget:
            uniform_count = self._budget
        self.rows = list(islice(self._uniform_rows, uniform_count))
        if not self.rows:
            return None
        if len(self.rows) == uniform_count < self._budget and not uniform_only:
            uniform_rows, searched_rows = list(self.rows), self._search_senses()
            uniform_rows += self._read_uniform_remainder(searched_rows)
            self.rows, uniform_count = uniform_rows + searched_rows, len(uniform_rows)
        return self._fit_scorer(self.rows, min(uniform_count, len(self.rows)))

    def _fit_scorer(self, rows: list[Row], uniform_count: int) -> CorpusScorer:
        uniform_rows = rows[: min(uniform_count, _MAX_REFERENCE_COUNT)]
        reference_rows = uniform_rows + rows[uniform_count:][:_MAX_REFERENCE_COUNT]
        occurrences = [row.occurrence for row in reference_rows]
        return CorpusScorer(
            self._model, occurrences, self._model.encode(occurrences), len(uniform_rows)
        )

    def _search_senses(self) -> list[Row]:
        """Search in rounds, always for the sense with the fewest rows, and verify each result."""
        extractor, entry = self._extractor, self._model.entry
        self._scorer = self._fit_scorer(self.rows, len(self.rows))
        index, seed = extractor.retriever.index, extractor.retriever.seed
        search = SentenceSearch(index, get_entry_forms(entry), seed)
        search.exclude((row.doc or "", row.offset or 0) for row in self.rows)
        states = [_SenseSearch(build_sense_query(s, extractor.wordnet)) for s in entry.senses]
        texts: list[str] = []
        label_probabilities: list[Floats] = []

        def record_scores(rows: list[Row], scores: CorpusScores) -> None:
            texts.extend(row.text for row in rows)
            label_probabilities.extend(scores.probabilities)
            for row, label, confidence in zip(
                rows, scores.labels, scores.confidences, strict=False
            ):
                if confidence >= _FEEDBACK_CONFIDENCE:
                    states[label].relevant_texts.append(row.text)

        record_scores(self.rows[:_MAX_REFERENCE_COUNT], self._scorer.scores)
        open_labels = [i for i in range(len(states)) if self._scorer.shares[i] < _FREQUENT_SHARE]
        searched_rows: list[Row] = []
        while open_labels and (remaining := self._budget - len(self.rows) - len(searched_rows)) > 0:
            label = min(open_labels, key=lambda label: len(states[label].relevant_texts))
            state, previous_count = states[label], len(states[label].relevant_texts)
            irrelevant = [
                t for t, p in zip(texts, label_probabilities, strict=True) if p[label] < 0.2
            ]
            query = expand_query(state.query, state.relevant_texts, irrelevant)
            batch_size = max(_SEARCH_BATCH_SIZE, previous_count // 4)
            rows = extractor.extract_hit_rows(search.find_hits(query, batch_size))[:remaining]
            occurrences = [row.occurrence for row in rows]
            record_scores(rows, self._scorer.score(occurrences, self._model.encode(occurrences)))
            searched_rows += rows
            state.empty_count = (
                0 if len(state.relevant_texts) > previous_count else state.empty_count + 1
            )
            if (
                state.empty_count >= _MAX_EMPTY_SEARCHES * (2 if previous_count else 1)
                or len(state.relevant_texts) >= self._per_sense
            ):
                open_labels.remove(label)
        return searched_rows

    def _read_uniform_remainder(self, searched_rows: list[Row]) -> list[Row]:
        """Spend the rest of the budget on the frequent senses that are still short of rows."""
        shares = self._scorer.shares[:-1]
        if not (frequent_shares := shares[shares >= _FREQUENT_SHARE]).size:
            return []
        # Some occurrences of a sense are dropped as ambiguous.
        required_count = int(np.ceil(_BUDGET_FACTOR * self._per_sense / frequent_shares.min()))
        total_count = min(required_count, self._budget - len(searched_rows))
        return list(islice(self._uniform_rows, max(0, total_count - len(self.rows))))
