"""The scorer of the `contextual` method: which sense fits best, and whether any fits."""

from typing import NamedTuple

import numpy as np

from kinsense.contextual.candidates import CandidateSenses
from kinsense.contextual.features import (
    CONTEXT_FEATURES,
    LISTED_FEATURES,
    SENSE_FEATURES,
    EncodedOccurrences,
    compute_listed_features,
    compute_sense_features,
)
from kinsense.contextual.presets import Preset
from kinsense.contextual.vectors import Floats, softmax

_MIN_DISCOURSE_SIMILARITY = 0.5  # Occurrences with a lower cosine do not affect each other.


class Scores(NamedTuple):
    """The evidence of WordNet or the user's definitions, before any adaptation to a corpus.

    Attributes:
        logits: Shape (row_count, candidate_count).
        context_logits: The part of `logits` that depends on the occurrence.
        listed_logits: The log-odds that one of the candidates fits, shape (row_count,).
    """

    logits: Floats
    context_logits: Floats
    listed_logits: Floats


def score_candidates(
    encoded: EncodedOccurrences, candidates: CandidateSenses, preset: Preset
) -> Scores:
    features = compute_sense_features(encoded, candidates)
    weights, context_count = preset.get_weights("sense", SENSE_FEATURES), len(CONTEXT_FEATURES)
    logits = features @ weights + candidates.prior_offsets
    listed_features = compute_listed_features(features, softmax(logits))
    return Scores(
        logits,
        features[..., :context_count] @ weights[:context_count],
        listed_features @ preset.get_weights("listed", LISTED_FEATURES),
    )


def compute_discourse_votes(encoded: EncodedOccurrences, probabilities: Floats) -> Floats:
    """Return each sense's share of the word's similar occurrences in one passage."""
    similarities = encoded.meanings @ encoded.meanings.T
    weights = ((similarities - _MIN_DISCOURSE_SIMILARITY) / (1 - _MIN_DISCOURSE_SIMILARITY)).clip(0)
    np.fill_diagonal(weights, 0)
    return np.asarray(weights @ probabilities / (1 + weights.sum(axis=1, keepdims=True)))
