"""Corpus-independent embeddings of senses, from their descriptions and examples."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from kinsense.contextual.descriptions import build_synset_features, get_sense_examples
from kinsense.contextual.encoder.encoder import (
    Encoder,
)
from kinsense.contextual.frozen.descriptions import describe_synset
from kinsense.contextual.vectors import Floats, normalize_vectors, quantize_vectors
from kinsense.core.caching import BlobCache
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

_CACHE_VERSION = 1

_get_cache = cache(BlobCache)


class SenseEmbeddings(NamedTuple):
    """The embeddings of a list of senses.

    Attributes:
        description: Shape (sense_count, dimension).
        synset_features: The output of `build_synset_features`.
        examples: Mean layer embeddings of each sense's examples, or zeros if it has none, shape
            (sense_count, embedding_count, dimension).
        is_capitalized: 1 if the sense's lemma is always capitalized, shape (sense_count,).
    """

    description: Floats
    synset_features: Floats
    examples: Floats
    is_capitalized: Floats


def load_sense_embeddings(
    wordnet: WordNet, sense_indices: Sequence[int], encoder: Encoder
) -> SenseEmbeddings:
    """Return the embeddings of WordNet senses, computing those that are not cached."""
    record_size = (1 + encoder.embedding_count) * encoder.dimension
    packed = b"".join(
        blob.ljust(record_size, b"\0")
        for blob in cache_sense_embeddings(wordnet, sense_indices, encoder)
    )
    vectors = normalize_vectors(
        np.frombuffer(packed, np.int8).reshape(-1, 1 + encoder.embedding_count, encoder.dimension)
    )
    synset_features = build_synset_features(
        wordnet, [wordnet.get_synset(sense) for sense in sense_indices]
    )
    is_capitalized = np.array(
        [wordnet.is_capitalized(sense) for sense in sense_indices], np.float32
    )
    return SenseEmbeddings(vectors[:, 0], synset_features, vectors[:, 1:], is_capitalized)


def compute_mean_embeddings(groups: Sequence[Sequence[Occurrence]], encoder: Encoder) -> Floats:
    """Return the normalized mean layer embeddings of each group, or zeros for an empty group."""
    passages = [(text, [(start, end)]) for group in groups for text, start, end in group]
    sums = np.zeros((len(groups), encoder.embedding_count, encoder.dimension), np.float32)
    group_indices = [group_index for group_index, group in enumerate(groups) for _ in group]
    for group_index, layer_embeddings in zip(
        group_indices, encoder.embed_passages(passages), strict=True
    ):
        sums[group_index] += layer_embeddings
    return normalize_vectors(sums)


def cache_sense_embeddings(
    wordnet: WordNet, sense_indices: Sequence[int], encoder: Encoder
) -> list[bytes]:
    """Cache the senses, and return each one's int8 description and example embeddings."""

    def encode_senses(missing_indices: list[int]) -> list[bytes]:
        missing = [sense_indices[index] for index in missing_indices]
        texts = [describe_synset(wordnet, wordnet.get_synset(sense)) for sense in missing]
        descriptions = quantize_vectors(encoder.embed_texts(texts))
        groups = [get_sense_examples(wordnet, sense) for sense in missing]
        example_means = quantize_vectors(compute_mean_embeddings(groups, encoder))
        return [
            description.tobytes() + (examples.tobytes() if examples.any() else b"")
            for description, examples in zip(descriptions, example_means, strict=True)
        ]

    blob_cache = _get_cache(f"senses-{_CACHE_VERSION}-{wordnet.fingerprint}-{encoder.fingerprint}")
    return blob_cache.get_or_compute_many(list(map(str, sense_indices)), encode_senses)
