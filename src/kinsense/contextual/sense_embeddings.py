"""Vectors of WordNet's senses: from the shipped table, or computed on demand and cached."""

from collections.abc import Sequence
from functools import cache
from itertools import islice

import numpy as np

from kinsense.contextual.descriptions import describe_sense, get_sense_examples
from kinsense.contextual.sense_space import (
    DIMENSION,
    NEIGHBOR_RELATIONS,
    compute_sense_digest,
    load_sense_space,
    load_sense_table,
    smooth_description,
)
from kinsense.contextual.vectors import Floats, normalize_vectors, quantize_vectors
from kinsense.core.batching import split_into_chunks
from kinsense.core.blas import limit_blas_threads
from kinsense.core.caching import BlobCache
from kinsense.core.progress import track_progress
from kinsense.lexicon.wordnet import WordNet

MAX_EXAMPLES_PER_SENSE = 3
_BATCH_SIZE = 2048
_MAX_NEIGHBORS = 12

_get_cache = cache(BlobCache)


@limit_blas_threads()
def load_sense_embeddings(wordnet: WordNet, sense_indices: Sequence[int], fast: bool) -> Floats:
    """Return `SenseTable.vectors` for any senses, shape (sense_count, 3, DIMENSION)."""
    table, space = load_sense_table(), load_sense_space(fast)
    codes = np.zeros((len(sense_indices), 3, DIMENSION), np.int8)
    descriptions = [describe_sense(wordnet, sense) for sense in sense_indices]
    digests: dict[int, str] = {}  # Of the senses that the table lacks, by position.
    for position, sense in enumerate(sense_indices):
        digest = compute_sense_digest(wordnet, sense, descriptions[position])
        if (row := table.find_row(digest)) is None:
            digests[position] = str(digest)
        else:
            codes[position] = table.vectors[row]
    positions = list(digests)

    def embed_senses(missing_indices: list[int]) -> list[bytes]:
        missing = [positions[index] for index in missing_indices]
        examples = [get_sense_examples(wordnet, sense_indices[position]) for position in missing]
        vectors = np.empty((len(missing), 3, DIMENSION), np.float32)
        vectors[:, 0] = space.embed_descriptions([descriptions[p] for p in missing], wordnet)
        vectors[:, 1:] = space.embed_example_groups([e[:MAX_EXAMPLES_PER_SENSE] for e in examples])
        for sense_vectors, position in zip(vectors, missing, strict=True):
            neighbors = _find_shipped_neighbors(wordnet, sense_indices[position])
            sense_vectors[0] = smooth_description(sense_vectors[0], neighbors)
        return [codes.tobytes() for codes in quantize_vectors(vectors)]

    if positions:
        blob_cache = _get_cache(f"senses-{space.encoder.spec.identity}-{space.encoder.fingerprint}")
        blobs = blob_cache.get_or_compute_many(list(digests.values()), embed_senses)
        codes[positions] = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, 3, DIMENSION)
    return normalize_vectors(codes)


def _find_shipped_neighbors(wordnet: WordNet, sense: int) -> Floats:
    """Return a description vector from the table for each linked synset that has one."""
    table, rows = load_sense_table(), list[int]()
    synsets = wordnet.get_related_synsets(wordnet.get_synset(sense), *NEIGHBOR_RELATIONS)
    for synset in synsets[:_MAX_NEIGHBORS]:
        senses = (wordnet.find_sense_in_synset(synset, word) for word in wordnet.get_words(synset))
        digests = (
            compute_sense_digest(wordnet, s, describe_sense(wordnet, s))
            for s in senses
            if s is not None
        )
        rows += islice((row for row in map(table.find_row, digests) if row is not None), 1)
    return normalize_vectors(table.descriptions[rows])


def build_sense_vectors(wordnet: WordNet, fast: bool = False) -> None:
    """Cache the vectors of every sense that kinsense does not ship. A stopped build resumes.

    Args:
        wordnet: The database whose senses are embedded.
        fast: Whether to use the small encoder.

    Raises:
        ResourceError: The encoder is missing and cannot be downloaded.
    """
    batches = list(split_into_chunks(range(len(wordnet.sense_synset)), _BATCH_SIZE))
    for batch in track_progress(batches, "Building sense vectors"):
        load_sense_embeddings(wordnet, batch, fast)
