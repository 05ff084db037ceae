"""The model of one word, as stored in format version 1."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kinsense.contextual.adaptation import LogitAdjustment
from kinsense.contextual.compounds import choose_sense, find_compound_senses
from kinsense.contextual.encoder.encoder import load_frozen_encoder
from kinsense.contextual.frozen.candidates import build_entry_scorer
from kinsense.contextual.frozen.presets import word_preset
from kinsense.contextual.frozen.scoring import SenseScorer, build_features, build_wordnet_scorer
from kinsense.contextual.vectors import Floats, softmax
from kinsense.core.batching import split_into_chunks
from kinsense.core.blas import limit_blas_threads
from kinsense.lexicon.senses import NONE_OF_THESE, Entry, ScoredSense
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

_BATCH_SIZE = 4096


class FrozenWordModel:
    """The inference interface of `WordModel`, with a stored `adjustment`."""

    def __init__(
        self, entry: Entry, wordnet: WordNet, fast: bool, adjustment: LogitAdjustment | None
    ) -> None:
        self.entry = entry
        self.labels = [sense.id for sense in entry.senses] + [NONE_OF_THESE] * entry.custom
        self._adjustment = adjustment
        self._wordnet = wordnet
        self._preset = word_preset(fast, entry.pos)

    def to_arrays(self) -> dict[str, Floats]:
        return self._adjustment._asdict() if self._adjustment else {}

    @limit_blas_threads()
    def compute_probabilities(self, occurrences: Sequence[Occurrence]) -> Floats:
        if len(self.labels) == 1 or not occurrences:
            return np.ones((len(occurrences), len(self.labels)), np.float32)
        batches = split_into_chunks(occurrences, _BATCH_SIZE)
        return np.vstack([softmax(self._compute_logits(batch)) for batch in batches])

    @limit_blas_threads()
    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        predictions = []
        probabilities = self.compute_probabilities(occurrences)
        for occurrence, word_probabilities in zip(occurrences, probabilities, strict=True):
            senses = (
                find_compound_senses(self.entry, self._wordnet, occurrence) if compounds else []
            )
            scores = self._score_compound(occurrence, senses) if senses else np.zeros(0, np.float32)
            predictions.append(
                choose_sense(self.entry, self._wordnet, word_probabilities, senses, scores)
            )
        return predictions

    @cached_property
    def _scorer(self) -> SenseScorer:
        return build_entry_scorer(self.entry, self._wordnet, self._preset)

    def _encode(self, occurrences: Sequence[Occurrence]) -> tuple[Floats, Floats]:
        fast = self._preset.fast
        return build_features(occurrences, load_frozen_encoder(fast).embed_words(occurrences), fast)

    def _compute_logits(self, occurrences: Sequence[Occurrence]) -> Floats:
        embeddings, features = self._encode(occurrences)
        logits = self._scorer.compute_logits(features)
        return logits + self._adjustment(embeddings) if self._adjustment else logits

    def _score_compound(self, occurrence: Occurrence, compound_senses: list[int]) -> Floats:
        sense_count = len(compound_senses)
        word_senses = self._wordnet.get_senses(self.entry.word, self.entry.pos)
        scorer = build_wordnet_scorer(self._wordnet, [*compound_senses, *word_senses], self._preset)
        _, features = self._encode([occurrence])
        [logits] = scorer.normalize_priors(sense_count).compute_logits(features)
        logits[:sense_count] += self._preset.compound_bonus
        return softmax(logits)[:sense_count]
