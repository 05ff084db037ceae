"""Selects the relatives' sentences in which the target word has the sense and reads naturally."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress, filterfalse, islice

import numpy as np

from kinsense.contextual import WordModel
from kinsense.formats.rows import Row
from kinsense.lexicon import Sense
from kinsense.text.types import Occurrence

from ..drop_counts import DropCounter
from ..relatives.base import RelativesBySense, get_kept_relatives, get_sense_synsets
from ..relatives.contextual import select_contextual_relatives
from ..relatives.restrictions import is_slur
from ..retrieval.extraction import InstanceExtractor
from ..streams import interleave_streams
from .confidence import round_confidence

_RELATIVE_GROUP_SIZE = 8  # Relatives whose sentences are interleaved.
_BATCH_SIZE = 8
_MAX_BATCH_SIZE = 256
_MAX_EMPTY_BATCHES = 2
_MIN_CONFIDENCE = 0.7
_MIN_MEANING_SIMILARITY = 0.7  # Between the relative and the word that replaces it.
_MIN_RELATIVE_FIT = 0.5  # Between the relative and the sense's description.


class SubstitutionScorer:
    """Generates `relative` rows for one word. `model` must be adapted already."""

    def __init__(self, extractor: InstanceExtractor, model: WordModel) -> None:
        self.drops = DropCounter()
        self._extractor = extractor
        self._model = model

    def select_rows(self, label: int, row_count: int) -> list[Row]:
        """Return at most `row_count` rows of a sense. Reading stops when none pass any more."""
        candidates = self._extract_candidates(self._model.entry.senses[label])
        rows: list[Row] = []
        empty_batch_count = 0
        while len(rows) < row_count and empty_batch_count < _MAX_EMPTY_BATCHES:
            batch = list(islice(candidates, min(max(_BATCH_SIZE, len(rows)), _MAX_BATCH_SIZE)))
            accepted = self._score_rows(batch, label)
            self.drops.add("the word is no substitute for the relative", len(batch) - len(accepted))
            empty_batch_count = 0 if accepted else empty_batch_count + 1
            rows += accepted
        return sorted(rows, key=lambda row: -(row.confidence or 0))[:row_count]

    @cached_property
    def _relatives(self) -> RelativesBySense:
        return select_contextual_relatives(self._extractor.entry, self._extractor.wordnet)

    def _extract_candidates(self, sense: Sense) -> Iterator[Row]:
        """Yield the rows of the relatives that occur in the corpus, nearest relatives first."""
        extractor, wordnet = self._extractor, self._extractor.wordnet
        if any(is_slur(wordnet, synset) for synset in get_sense_synsets(sense, wordnet)):
            return
        attested = filter(
            extractor.count_occurrences, get_kept_relatives(self._relatives[sense.id])
        )
        while group := list(islice(attested, _RELATIVE_GROUP_SIZE)):
            streams = (extractor.substitute_relative(sense, relative) for relative in group)
            yield from filterfalse(_has_plural_lemma, filter(None, interleave_streams(streams)))

    def _score_rows(self, rows: list[Row], label: int) -> list[Row]:
        """Judge each new sentence as if it had been found in the corpus, with no hint."""
        model, occurrences = self._model, [row.occurrence for row in rows]
        encoded = model.encode(occurrences)
        confidences = model.score(occurrences, encoded)[:, label]
        is_confident = confidences >= _MIN_CONFIDENCE
        rows = list(compress(rows, is_confident))
        originals = model.encode(list(map(_get_original_occurrence, rows)))
        similarities = np.einsum("nd,nd->n", originals.meanings, encoded.meanings[is_confident])
        descriptions = model.candidates.descriptions[model.candidates.label_indices == label]
        fits = (originals.meanings @ descriptions.T).max(axis=1)
        return [
            replace(row, confidence=round_confidence(confidence))
            for row, confidence, similarity, fit in zip(
                rows, confidences[is_confident], similarities, fits, strict=True
            )
            if similarity >= _MIN_MEANING_SIMILARITY and fit >= _MIN_RELATIVE_FIT
        ]


def _has_plural_lemma(row: Row) -> bool:
    """A relative such as *buttocks* names one thing, so the word's plural would be wrong."""
    is_inflected = row.text[row.start : row.end].lower() != row.word.replace("_", " ").lower()
    text, _, end = _get_original_occurrence(row)
    return row.pos == "n" and is_inflected and text[:end].lower().endswith(row.relative or " ")


def _get_original_occurrence(row: Row) -> Occurrence:
    """Locate the relative. A changed article shifts `start` by 1, which keeps the word pieces."""
    original = row.original or row.text
    end = len(original) - (len(row.text) - row.end)
    return Occurrence(original, min(row.start, end - 1), end)
