"""Scores a word's occurrences in a corpus jointly, so that similar occurrences share evidence."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinsense.contextual.features import EncodedOccurrences
from kinsense.contextual.scoring import score_candidates
from kinsense.contextual.vectors import Floats, Indices, sigmoid, softmax
from kinsense.contextual.word_model import WordModel
from kinsense.core.blas import limit_blas_threads
from kinsense.text.types import Occurrence

SMOOTHED_LISTED_FEATURES = ("neighbors", "wordnet_bias")
CONFIDENCE_FEATURES = ("listed", "neighbor_agreement", "own_fit", "rarity", "bias")
_NEIGHBOR_COUNT = 20
_MIN_OWN_COSINE = 0.8
_VOTE_SHARE = 0.25  # The neighbors' weight in an occurrence's sense probabilities.
_RARE_SHARE = 0.05  # Below this share, most of a sense's rows come from a search for it.
_NEIGHBOR_SCALE = 15  # The softmax temperature of the neighbors' cosines.
_BATCH_SIZE = 1024


class CorpusScores(NamedTuple):
    """One row per occurrence.

    Attributes:
        labels: The index of the most probable sense in the entry.
        confidences: The calibrated probability that this sense is right.
        probabilities: A column per sense, then one for "fits no listed sense".
        is_rare: Whether that sense has less than a twentieth of the uniform sample.
        listed_features: `SMOOTHED_LISTED_FEATURES`, from which that last column is computed.
        confidence_features: `CONFIDENCE_FEATURES`, from which `confidences` is computed.
    """

    labels: Indices
    confidences: Floats
    probabilities: Floats
    is_rare: NDArray[np.bool_]
    listed_features: Floats
    confidence_features: Floats

    @property
    def is_unlisted(self) -> NDArray[np.bool_]:
        """Whether it is more likely than not that no listed sense fits."""
        return self.probabilities[:, -1] > 0.5

    def is_confident(self, thresholds: Mapping[str, float]) -> NDArray[np.bool_]:
        """Compare each confidence with the `frequent` or the `rare` threshold."""
        return self.confidences >= np.where(
            self.is_rare, thresholds["rare"], thresholds["frequent"]
        )


class CorpusScorer:
    """Adapts `model` to reference occurrences, then scores occurrences against them.

    Args:
        model: The word's model. Its corpus adjustment is replaced.
        occurrences: The reference occurrences. There must be at least one.
        encoded: Their encoding.
        uniform_count: The number of leading occurrences that are a uniform sample.

    Attributes:
        scores: The scores of the reference occurrences.
        shares: The expected share of each sense in the uniform sample, then that of "none".
    """

    @limit_blas_threads()
    def __init__(
        self,
        model: WordModel,
        occurrences: Sequence[Occurrence],
        encoded: EncodedOccurrences,
        uniform_count: int,
    ) -> None:
        self._model, self._embeddings = model, encoded.embeddings
        scores = score_candidates(encoded, model.candidates, model.preset)
        self._listed_logits = scores.listed_logits
        # WordNet often lacks a sense of the corpus. A user who defines senses has covered more.
        has_keys = np.array([bool(sense.keys) for sense in model.entry.senses] + [True])
        self._wordnet_masses = softmax(scores.logits) @ has_keys[model.candidates.label_indices]
        neighbors = self._find_neighbors(encoded)
        _, listed = self._smooth_listed(neighbors)
        model.adapt(encoded, scores, softmax(scores.logits) * listed[:, None], uniform_count)
        self._probabilities = model.pool_candidates(occurrences, encoded, scores.logits)
        counts = (self._probabilities * listed[:, None])[:uniform_count].sum(axis=0) + 1
        self._log_shares = np.log(counts / counts.sum())
        self.scores = self._combine(self._probabilities, scores.listed_logits, neighbors)
        self.shares: Floats = self.scores.probabilities[:uniform_count].mean(axis=0)

    @limit_blas_threads()
    def score(self, occurrences: Sequence[Occurrence], encoded: EncodedOccurrences) -> CorpusScores:
        """Score further occurrences of the word."""
        scores = score_candidates(encoded, self._model.candidates, self._model.preset)
        probabilities = self._model.pool_candidates(occurrences, encoded, scores.logits)
        return self._combine(probabilities, scores.listed_logits, self._find_neighbors(encoded))

    def _find_neighbors(self, encoded: EncodedOccurrences) -> tuple[Indices, Floats]:
        """Return the nearest references of each row, and weights that sum to 1."""
        count = min(_NEIGHBOR_COUNT, len(self._embeddings))
        indices = np.empty((len(encoded.embeddings), count), np.intp)
        cosines = np.empty(indices.shape, np.float32)
        for start in range(0, len(indices), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            similarities = encoded.embeddings[rows] @ self._embeddings.T
            indices[rows] = np.argpartition(-similarities, count - 1, axis=1)[:, :count]
            cosines[rows] = np.take_along_axis(similarities, indices[rows], axis=1)
        # An occurrence that is itself a reference weighs little more than a close neighbor.
        second_highest = np.sort(cosines, axis=1)[:, max(0, count - 2), None].clip(_MIN_OWN_COSINE)
        return indices, softmax(_NEIGHBOR_SCALE * np.minimum(cosines, second_highest))

    def _smooth_listed(self, neighbors: tuple[Indices, Floats]) -> tuple[Floats, Floats]:
        """Return `SMOOTHED_LISTED_FEATURES` and P(one of the candidates fits)."""
        indices, weights = neighbors
        columns = (self._listed_logits, self._wordnet_masses)
        features = np.column_stack([(weights * column[indices]).sum(axis=1) for column in columns])
        coefficients = self._model.preset.get_weights("smoothed_listed", SMOOTHED_LISTED_FEATURES)
        return features, sigmoid(features @ coefficients)

    def _combine(
        self, probabilities: Floats, listed_logits: Floats, neighbors: tuple[Indices, Floats]
    ) -> CorpusScores:
        preset, (indices, weights) = self._model.preset, neighbors
        listed_features, listed = self._smooth_listed(neighbors)
        votes = np.einsum("nk,nks->ns", weights, self._probabilities[indices])
        probabilities = (1 - _VOTE_SHARE) * probabilities + _VOTE_SHARE * votes
        rows, labels = np.arange(len(listed)), probabilities[:, :-1].argmax(axis=1)
        rarity = (np.log(_RARE_SHARE) - self._log_shares[labels]).clip(0)
        confidence_features = np.column_stack(
            [
                np.log(listed.clip(1e-4)),
                votes[rows, labels],
                listed_logits,
                rarity,
                np.ones_like(listed),
            ]
        )
        confidences = sigmoid(
            confidence_features @ preset.get_weights("confidence", CONFIDENCE_FEATURES)
        )
        probabilities[:, :-1] *= listed[:, None]
        probabilities[:, -1] = (1 - probabilities[:, :-1].sum(axis=1)).clip(0)
        return CorpusScores(
            labels, confidences, probabilities, rarity > 0, listed_features, confidence_features
        )
