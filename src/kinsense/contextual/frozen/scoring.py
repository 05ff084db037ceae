"""The scorer of the frozen encoders.

Each feature is a cosine similarity between an occurrence and a sense embedding, so the weighted
sum of the features is one dot product of a feature vector with a sense vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kinsense.contextual.encoder.encoder import load_frozen_encoder
from kinsense.contextual.frozen.adapter import load_adapter
from kinsense.contextual.frozen.presets import FeatureWeights, Preset
from kinsense.contextual.frozen.sense_embeddings import SenseEmbeddings, load_sense_embeddings
from kinsense.contextual.vectors import Floats, logsumexp
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

BIAS_COLUMN = -1  # This feature is always 1, so its coefficient is added to the logit.


class EncodedOccurrences(NamedTuple):
    """The vectors of a batch of occurrences.

    Attributes:
        embeddings: Concatenated layer embeddings, shape (row_count, embedding_count * dimension).
        features: The input of `SenseScorer.compute_logits`, shape (row_count, feature_count).
    """

    embeddings: Floats
    features: Floats


class RejectionModel(NamedTuple):
    """Detects occurrences that match no sense of a custom entry.

    Attributes:
        definition_vectors: Sense vectors built from the definitions of the candidate senses.
        background_vectors: Sense vectors of generic meanings, with their prior included.
    """

    definition_vectors: Floats
    background_vectors: Floats

    def compute_margin(self, features: Floats) -> Floats:
        """Return the logit of the background meanings minus that of the best definition."""
        margin = logsumexp(features @ self.background_vectors.T)
        margin -= (features @ self.definition_vectors.T).max(axis=1)
        return margin


@dataclass(frozen=True)
class SenseScorer:
    """Computes the logits of the candidate senses of a word.

    Attributes:
        vectors: Sense vectors, shape (candidate_count, feature_count).
        prior: Prior logits, shape (candidate_count,).
        label_indices: The output column of each candidate, in ascending order. Candidates that
            share a column are pooled with logsumexp. None gives one column per candidate.
        rejection_model: Adds a last candidate, "none of these".
    """

    vectors: Floats
    prior: Floats
    label_indices: NDArray[np.intp] | None = None
    rejection_model: RejectionModel | None = None

    def compute_logits(self, features: Floats) -> Floats:
        """Map features, shape (row_count, feature_count), to logits, (row_count, label_count)."""
        logits: Floats = features @ self.vectors.T + self.prior
        if self.rejection_model is not None:
            rejection_logits = logsumexp(logits) + self.rejection_model.compute_margin(features)
            logits = np.column_stack([logits, rejection_logits])
        if self.label_indices is None:
            return logits
        group_starts = np.unique(self.label_indices, return_index=True)[1]
        return np.logaddexp.reduceat(logits, group_starts, axis=1)

    def normalize_priors(self, split_index: int) -> Self:
        """Return a scorer whose prior probabilities sum to 1 on each side of `split_index`."""
        priors = np.split(self.prior, [split_index])
        return replace(self, prior=np.concatenate([prior - logsumexp(prior) for prior in priors]))


def build_wordnet_scorer(
    wordnet: WordNet,
    sense_indices: Sequence[int],
    preset: Preset,
    embeddings: SenseEmbeddings | None = None,
) -> SenseScorer:
    """Build a scorer with one column per WordNet sense. `embeddings` replaces the cached ones."""
    sense_indices = list(sense_indices)
    if embeddings is None:
        embeddings = load_sense_embeddings(wordnet, sense_indices, load_frozen_encoder(preset.fast))
    return SenseScorer(
        compute_sense_vectors(embeddings, preset.weights, preset.fast),
        _compute_wordnet_prior(wordnet, sense_indices, preset.weights),
    )


def build_features(
    occurrences: Sequence[Occurrence],
    layer_embeddings: Floats,
    fast: bool,
) -> EncodedOccurrences:
    """Build the feature vectors of occurrences.

    Args:
        occurrences: The occurrences that were encoded.
        layer_embeddings: Encoder output, shape (row_count, embedding_count, dimension).
        fast: Selects the adapter of the small encoder.
    """
    row_count, embedding_count, dimension = layer_embeddings.shape
    embeddings = layer_embeddings.reshape(row_count, embedding_count * dimension)
    # Letter case carries no information in text that is entirely lowercase.
    is_lowercase = [
        text[start:end].islower() and not text.islower() for text, start, end in occurrences
    ]
    flags = np.column_stack([is_lowercase, np.ones(row_count)]).astype(np.float32)
    adapted = load_adapter(fast).project_words(embeddings)
    return EncodedOccurrences(embeddings, np.hstack([adapted, embeddings, flags]))


def compute_sense_vectors(senses: SenseEmbeddings, weights: FeatureWeights, fast: bool) -> Floats:
    """Return the vectors of one word's candidate senses, shape (sense_count, feature_count)."""
    adapter = load_adapter(fast)
    examples = senses.examples.copy()
    has_examples = examples.any(axis=(1, 2))
    adapted_examples = np.zeros((len(examples), len(adapter.word_shift)), np.float32)
    if has_examples.any():
        adapted_examples[has_examples] = adapter.project_words(examples[has_examples])
        # Impute missing example embeddings with the mean over the other candidates.
        for vectors in (examples, adapted_examples):
            vectors[~has_examples] = vectors[has_examples].mean(axis=0)
    adapted = weights.adapted_description * adapter.project_senses(
        senses.description, senses.synset_features
    )
    adapted += weights.adapted_examples * adapted_examples
    examples *= weights.examples / (examples.shape[1] - 1)
    examples[:, -1] = 0  # The context embedding has no weight.
    examples[:, -2] += weights.description * senses.description
    flags = [weights.missing_capital * senses.is_capitalized, weights.has_examples * has_examples]
    blocks = [adapted, examples.reshape(len(examples), -1), np.column_stack(flags)]
    return np.hstack(blocks, dtype=np.float32)


def _compute_wordnet_prior(
    wordnet: WordNet, sense_indices: list[int], weights: FeatureWeights
) -> Floats:
    """Return each sense's prior logit.

    Sense counts are per spelling (*behaviour* has none), so the synset count is a feature too.
    """
    sense_numbers = np.array([wordnet.get_sense_number(sense) for sense in sense_indices])
    counts = wordnet.sense_tag_counts[sense_indices] + 1 / sense_numbers
    synset_counts = wordnet.synset_tag_counts[wordnet.sense_synset[sense_indices]] + 0.5
    prior = weights.sense_count * np.log(counts) + weights.synset_count * np.log(synset_counts)
    return np.asarray(prior, np.float32)
