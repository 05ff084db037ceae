"""The features of occurrences, and of pairs of an occurrence and a candidate sense."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from kinsense.contextual.candidates import PRIOR_FEATURES, CandidateSenses
from kinsense.contextual.encoder.transformer import TargetSpans
from kinsense.contextual.sense_space import LOGIT_SCALE, load_sense_space, load_sense_table
from kinsense.contextual.vectors import Floats, Indices, normalize_vectors
from kinsense.lexicon.substitution import is_sentence_start
from kinsense.text.types import Occurrence

CONTEXT_FEATURES = (
    "description",
    "examples",
    "topic",
    "usage",
    "missing_capital",
    "unexpected_capital",
)
SENSE_FEATURES = (*CONTEXT_FEATURES, *PRIOR_FEATURES)
LISTED_FEATURES = ("description", "is_defined", "bias")
_BATCH_SIZE = 512  # Bounds the matrix of similarities to the background senses.


class EncodedOccurrences(NamedTuple):
    """The vectors of a batch of occurrences.

    Attributes:
        embeddings: Concatenated layer embeddings, scaled to unit length.
        meanings: Each word in the sense space, shape (row_count, DIMENSION).
        usages: Each word's syntax and collocation, of the same shape.
        topics: Each word's context in the sense space, of the same shape.
        passage_topics: The topic of the whole passage, where one is known, of the same shape.
        letter_case: Whether the word is lowercase in cased text, and whether it is capitalized
            inside a sentence, shape (row_count, 2).
        pos_probabilities: The part of speech of the nearest senses, shape (row_count, 4).
    """

    embeddings: Floats
    meanings: Floats
    usages: Floats
    topics: Floats
    passage_topics: Floats
    letter_case: Floats
    pos_probabilities: Floats

    def select(self, rows: Indices | list[int] | slice) -> Self:
        return type(self)(*(array[rows] for array in self))


def encode_occurrences(occurrences: Sequence[Occurrence], fast: bool) -> EncodedOccurrences:
    """Encode independent occurrences, through the cache."""
    layer_embeddings = load_sense_space(fast).encoder.embed_words(occurrences)
    return _build_encoded(occurrences, layer_embeddings, fast)


def encode_passages(passages: Sequence[Sequence[TargetSpans]], fast: bool) -> EncodedOccurrences:
    """Encode the targets of sentences, which share forward passes and their passage's topic."""
    sentences = [sentence for passage in passages for sentence in passage]
    occurrences = [Occurrence(text, *span) for text, spans in sentences for span in spans]
    layer_embeddings = load_sense_space(fast).encoder.embed_passages(sentences)
    encoded = _build_encoded(occurrences, layer_embeddings, fast)
    target_counts = [sum(len(spans) for _, spans in passage) for passage in passages]
    topics = [rows.sum(axis=0) for rows in np.split(encoded.topics, np.cumsum(target_counts)[:-1])]
    passage_topics = np.repeat(normalize_vectors(np.array(topics)), target_counts, axis=0)
    return encoded._replace(passage_topics=passage_topics)


def compute_sense_features(encoded: EncodedOccurrences, candidates: CandidateSenses) -> Floats:
    """Return `SENSE_FEATURES`, shape (row_count, candidate_count, feature_count)."""
    shape = (len(encoded.meanings), len(candidates.descriptions), len(SENSE_FEATURES))
    features = np.empty(shape, np.float32)
    features[..., 0] = encoded.meanings @ candidates.descriptions.T
    features[..., 1] = encoded.meanings @ candidates.examples.T
    features[..., 2] = encoded.passage_topics @ candidates.descriptions.T
    # A defined sense has no known spelling, so neither letter case counts against it.
    is_common = (
        1
        - candidates.is_capitalized
        - candidates.prior_features[:, PRIOR_FEATURES.index("is_defined")]
    )
    features[..., 3] = encoded.usages @ candidates.usages.T
    features[..., 4] = np.outer(encoded.letter_case[:, 0], candidates.is_capitalized)
    features[..., 5] = np.outer(encoded.letter_case[:, 1], is_common.clip(0))
    features[..., len(CONTEXT_FEATURES) :] = candidates.prior_features
    return features


def compute_listed_features(sense_features: Floats, probabilities: Floats) -> Floats:
    """Return `LISTED_FEATURES`, the absolute fit of the senses that `probabilities` favors.

    Args:
        sense_features: The output of `compute_sense_features`.
        probabilities: P(candidate | occurrence), shape (row_count, candidate_count).
    """
    columns = [SENSE_FEATURES.index(name) for name in LISTED_FEATURES[:-1]]
    expected = np.einsum("nc,ncf->nf", probabilities, sense_features[..., columns])
    return np.column_stack([expected, np.ones(len(expected), np.float32)])


def _build_encoded(
    occurrences: Sequence[Occurrence], layer_embeddings: Floats, fast: bool
) -> EncodedOccurrences:
    space = load_sense_space(fast)
    row_count, embedding_count, dimension = layer_embeddings.shape
    meanings, topics = space.project_words(layer_embeddings), space.project_topics(layer_embeddings)
    background, one_hot_pos = load_sense_table().background
    pos_masses = np.empty((row_count, one_hot_pos.shape[1]), np.float32)
    for start in range(0, row_count, _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        pos_masses[rows] = np.exp(LOGIT_SCALE * meanings[rows] @ background.T) @ one_hot_pos
    return EncodedOccurrences(
        layer_embeddings.reshape(row_count, embedding_count * dimension) / embedding_count**0.5,
        meanings,
        space.project_usages(layer_embeddings),
        topics,
        topics,
        np.array(list(map(_get_letter_case, occurrences)), np.float32).reshape(row_count, 2),
        pos_masses / pos_masses.sum(axis=1, keepdims=True),
    )


def _get_letter_case(occurrence: Occurrence) -> tuple[bool, bool]:
    text, start, end = occurrence
    word = text[start:end]
    # Letter case carries no information in text that is entirely lowercase.
    is_lowercase = word.islower() and not text.islower()
    return is_lowercase, word.istitle() and not is_sentence_start(text, start)
