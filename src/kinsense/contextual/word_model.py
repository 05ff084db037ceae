"""The `contextual` model of one word."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinsense.contextual.adaptation import (
    CORPUS_FEATURES,
    LogitAdjustment,
    compute_corpus_statistics,
    fit_supervised_adjustment,
)
from kinsense.contextual.candidates import (
    CandidateSenses,
    build_entry_candidates,
    build_wordnet_candidates,
)
from kinsense.contextual.compounds import choose_sense, find_compound_senses
from kinsense.contextual.features import EncodedOccurrences, encode_occurrences
from kinsense.contextual.presets import Preset
from kinsense.contextual.scoring import Scores, score_candidates
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.contextual.vectors import Floats, Indices, logsumexp, sigmoid, softmax
from kinsense.core.batching import split_into_chunks
from kinsense.core.blas import limit_blas_threads
from kinsense.formats.rows import OWN, RELATIVE
from kinsense.lexicon.instances import has_instance_evidence
from kinsense.lexicon.senses import NONE_OF_THESE, Entry, ScoredSense
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

# Whether a sense is the compound's, its log-probability within its lemma, and that lemma's fit.
COMPOUND_FEATURES = ("bonus", "sense", "fit")
_BATCH_SIZE = 4096
_MAX_ROWS_PER_LABEL = 500  # More rows would barely move a centroid.
_WEAK_LABEL_BONUS = 2  # Added to the logit of the sense that a generated row is labelled with.
_MIN_PROBABILITY = 1e-6


class WordModel:
    """Scores the senses of one word in context, with or without training rows.

    Args:
        entry: The word and its senses.
        wordnet: The database that the entry's sense keys refer to.
        preset: Coefficients, from `word_preset` or `running_text_preset`.

    Attributes:
        entry: The word and its senses.
        preset: The coefficients.
        corpus_adjustment: A term of each candidate's logit, fitted to unlabelled rows, or None.
    """

    def __init__(self, entry: Entry, wordnet: WordNet, preset: Preset) -> None:
        self.entry = entry
        self.preset = preset
        self.corpus_adjustment: LogitAdjustment | None = None
        self._gold_adjustment: LogitAdjustment | None = None
        self._answers_none = entry.custom
        self._wordnet = wordnet

    @property
    def labels(self) -> list[str]:
        """The sense ids, then `none` for a custom entry or if a gold row has that label."""
        return [sense.id for sense in self.entry.senses] + [NONE_OF_THESE] * self._answers_none

    @cached_property
    def candidates(self) -> CandidateSenses:
        return build_entry_candidates(self.entry, self._wordnet, self.preset.fast)

    @limit_blas_threads()
    def encode(self, occurrences: Sequence[Occurrence]) -> EncodedOccurrences:
        """Encode occurrences as the input of `score`."""
        return encode_occurrences(occurrences, self.preset.fast)

    @limit_blas_threads()
    def learn(
        self, occurrences: Sequence[Occurrence], senses: Sequence[str], kinds: Sequence[str]
    ) -> None:
        """Adapt the model to rows, replacing any earlier adaptation.

        Args:
            occurrences: The training occurrences.
            senses: The label of each occurrence, or an empty string if it has none. Unlabelled
                occurrences are taken for a uniform sample of the corpus.
            kinds: The row kind of each occurrence. The labels of `own` and `relative` rows are
                weak labels; those of any other kind are gold labels.
        """
        self.corpus_adjustment = self._gold_adjustment = None
        label_ids = [*(sense.id for sense in self.entry.senses), NONE_OF_THESE]
        index_by_label = {label: index for index, label in enumerate(label_ids)}
        labels = np.array([index_by_label.get(sense, -1) for sense in senses], np.intp)
        is_generated = np.isin(kinds, (OWN, RELATIVE))
        gold_rows = np.flatnonzero(~is_generated & (labels >= 0))
        self._answers_none = self.entry.custom or len(label_ids) - 1 in labels[gold_rows]
        weak_rows = _sample_per_label(np.flatnonzero(is_generated), labels)
        if len(weak_rows) and len(self.candidates.descriptions) > 1:
            encoded = self.encode([occurrences[row] for row in weak_rows.tolist()])
            scores = score_candidates(encoded, self.candidates, self.preset)
            is_unlabelled = labels[weak_rows] < 0  # These sort first.
            matches_label = labels[weak_rows, None] == self.candidates.label_indices
            responsibilities = softmax(scores.logits + _WEAK_LABEL_BONUS * matches_label)
            responsibilities[is_unlabelled] *= sigmoid(scores.listed_logits[is_unlabelled, None])
            self.adapt(
                encoded, scores, responsibilities.astype(np.float32), int(is_unlabelled.sum())
            )
        if len(gold_rows):
            gold_occurrences = [occurrences[row] for row in gold_rows.tolist()]
            encoded = self.encode(gold_occurrences)
            logits = np.log(self.score(gold_occurrences, encoded).clip(_MIN_PROBABILITY))
            self._gold_adjustment = fit_supervised_adjustment(
                encoded.embeddings, logits, labels[gold_rows]
            )

    def adapt(
        self,
        encoded: EncodedOccurrences,
        scores: Scores,
        responsibilities: Floats,
        uniform_count: int,
    ) -> None:
        """Fit `corpus_adjustment`. See `compute_corpus_statistics` for the arguments."""
        statistics = compute_corpus_statistics(
            encoded.embeddings, scores.context_logits, responsibilities, uniform_count
        )
        weights = self.preset.get_weights("corpus", CORPUS_FEATURES)
        self.corpus_adjustment = statistics.to_adjustment(weights)

    @limit_blas_threads()
    def score(self, occurrences: Sequence[Occurrence], encoded: EncodedOccurrences) -> Floats:
        """Return P(label | occurrence), with a column per sense and then one for "none"."""
        scores = score_candidates(encoded, self.candidates, self.preset)
        probabilities = self.pool_candidates(occurrences, encoded, scores.logits)
        probabilities[:, :-1] *= sigmoid(scores.listed_logits)[:, None]
        probabilities[:, -1] = (1 - probabilities[:, :-1].sum(axis=1)).clip(0)
        if self._gold_adjustment is None:
            return probabilities
        logits = np.log(probabilities.clip(_MIN_PROBABILITY))
        return softmax(logits + self._gold_adjustment(encoded.embeddings))

    def pool_candidates(
        self, occurrences: Sequence[Occurrence], encoded: EncodedOccurrences, logits: Floats
    ) -> Floats:
        """Return the columns of `score`, given that one of the candidates fits.

        "None" gets the omitted WordNet senses, and the named instances that lack evidence.
        """
        if self.corpus_adjustment:
            logits = logits + self.corpus_adjustment(encoded.embeddings)
        probabilities, sense_count = softmax(logits), len(self.entry.senses)
        for candidate, sense in self.candidates.instance_senses.items():
            probabilities[:, candidate] *= [
                has_instance_evidence(self._wordnet, sense, *occurrence)
                for occurrence in occurrences
            ]
        pooled = (
            probabilities @ np.eye(sense_count + 1, dtype=np.float32)[self.candidates.label_indices]
        )
        pooled[:, -1] = (1 - pooled[:, :-1].sum(axis=1)).clip(0)
        return np.asarray(pooled)

    def compute_probabilities(self, occurrences: Sequence[Occurrence]) -> Floats:
        """Return P(label | occurrence), shape (len(occurrences), len(labels)).

        Unless `labels` has `none`, a row sums to less than 1 by the probability that no sense fits.
        """
        batches = split_into_chunks(occurrences, _BATCH_SIZE)
        label_count = len(self.labels)
        parts = [self.score(batch, self.encode(batch))[:, :label_count] for batch in batches]
        return np.vstack([np.empty((0, label_count), np.float32), *parts])

    @limit_blas_threads()
    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        """Predict the most probable label of each occurrence.

        Args:
            occurrences: Occurrences of the word.
            compounds: Whether the senses of an enclosing WordNet compound are candidates too.

        Returns:
            One prediction per occurrence. Its sense is None for "none of these".
        """
        entry, wordnet, predictions = self.entry, self._wordnet, []
        probabilities = self.compute_probabilities(occurrences)
        for occurrence, word_probabilities in zip(occurrences, probabilities, strict=True):
            senses = find_compound_senses(entry, wordnet, occurrence) if compounds else []
            scores = np.zeros(0, np.float32)
            if senses:
                weights = self.preset.get_weights("compound", COMPOUND_FEATURES)
                logits = self.compute_compound_features(occurrence, senses) @ weights
                scores = softmax(logits)[: len(senses)]
            predictions.append(choose_sense(entry, wordnet, word_probabilities, senses, scores))
        return predictions

    def compute_compound_features(
        self, occurrence: Occurrence, compound_senses: list[int]
    ) -> Floats:
        """Return `COMPOUND_FEATURES` of a compound's senses and then of the word's."""
        wordnet, sense_count = self._wordnet, len(compound_senses)
        senses = [*compound_senses, *wordnet.get_senses(self.entry.word, self.entry.pos)]
        embeddings = load_sense_embeddings(wordnet, senses, self.preset.fast)
        candidates = build_wordnet_candidates(wordnet, senses, embeddings)
        scores = score_candidates(self.encode([occurrence]), candidates, self.preset)
        features = np.zeros((len(senses), len(COMPOUND_FEATURES)), np.float32)
        features[:sense_count, 0] = 1
        for group in (slice(sense_count), slice(sense_count, None)):
            logits, context_logits = scores.logits[0, group], scores.context_logits[0, group]
            features[group, 1] = logits - logsumexp(logits)
            features[group, 2] = logsumexp(logits) - logsumexp(logits - context_logits)
        return features

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return what `learn` fitted. Sense vectors are recomputed on demand."""
        arrays: dict[str, NDArray[Any]] = {"answers_none": np.array(self._answers_none)}
        for name, adjustment in (
            ("corpus", self.corpus_adjustment),
            ("gold", self._gold_adjustment),
        ):
            if adjustment:
                arrays[f"{name}_weights"], arrays[f"{name}_bias"] = adjustment
        return arrays

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Restore the output of `to_arrays`."""
        self._answers_none = bool(arrays["answers_none"])
        self.corpus_adjustment, self._gold_adjustment = (
            LogitAdjustment(arrays[f"{name}_weights"], arrays[f"{name}_bias"])
            if f"{name}_bias" in arrays
            else None
            for name in ("corpus", "gold")
        )


def _sample_per_label(rows: Indices, labels: Indices) -> Indices:
    """Return at most `_MAX_ROWS_PER_LABEL` evenly spaced rows of each label."""
    groups = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
    samples = (group[:: -(-len(group) // _MAX_ROWS_PER_LABEL)] for group in groups)
    return np.concatenate([rows[:0], *samples])
