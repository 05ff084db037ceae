"""Builds the shipped table of sense vectors."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from kinsense.contextual.sense_space import (
    DIMENSION,
    NEIGHBOR_RELATIONS,
    SenseSpace,
    compute_sense_digest,
    concatenate_word_layers,
    smooth_description,
)
from kinsense.contextual.vectors import normalize_vectors, quantize_vectors

from .data import SenseData
from .optimization import save_arrays

_MAX_CODE = 15  # Five bits, which move a cosine by about 0.004 and compress well.
_WHITENING_EXPONENT = 0.25
_SYNONYM_EXAMPLE_WEIGHT = 0.3


def embed_senses(space: SenseSpace, data: SenseData, path: Path) -> None:
    """Save the vectors of each description and example, and the projection to usages."""
    layer_embeddings = space.encoder.embed_passages([example.passage for example in data.examples])
    vectors = {
        "descriptions": space.embed_descriptions(data.descriptions, data.wordnet),
        "examples": space.project_words(layer_embeddings),
        **fit_usages(concatenate_word_layers(layer_embeddings)),
    }
    save_arrays(path, vectors)


def fit_usages(embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """Return the partly whitened principal components of `embeddings`, and the map to them."""
    mean = embeddings.mean(axis=0)
    sample = embeddings[:: 1 + len(embeddings) // 15_000] - mean
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    usage_map = axes[:, -DIMENSION:] * variances[-DIMENSION:].clip(1e-6) ** -_WHITENING_EXPONENT
    usages = normalize_vectors((embeddings - mean) @ usage_map)
    return {"usages": usages, "usage_map": usage_map, "usage_shift": -mean @ usage_map}


def sum_by_sense(data: SenseData, example_vectors: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(data.senses), DIMENSION), np.float32)
    np.add.at(sums, [example.row for example in data.examples], example_vectors)
    return sums


def load_sense_vectors(data: SenseData, path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the vector of each description, of each example, and of each sense's examples."""
    with np.load(path) as arrays:
        descriptions, examples = (
            normalize_vectors(arrays[k]) for k in ("descriptions", "examples")
        )
    return descriptions, examples, normalize_vectors(sum_by_sense(data, examples))


def smooth_over_graph(
    data: SenseData, descriptions: np.ndarray, example_sums: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Blend descriptions with those of linked synsets, and examples with those of synonyms."""
    rows_by_synset = defaultdict(list)
    for row, synset in enumerate(data.synsets.tolist()):
        rows_by_synset[synset].append(row)
    synset_means = {
        synset: descriptions[rows].mean(axis=0) for synset, rows in rows_by_synset.items()
    }
    smoothed, examples = np.empty_like(descriptions), normalize_vectors(example_sums)
    for synset, rows in rows_by_synset.items():
        linked = data.wordnet.get_related_synsets(synset, *NEIGHBOR_RELATIONS)
        neighbors = np.reshape(
            [synset_means[s] for s in linked if s in synset_means], (-1, DIMENSION)
        )
        smoothed[rows] = smooth_description(descriptions[rows], neighbors)
        synonyms = normalize_vectors(example_sums[rows].sum(axis=0) - example_sums[rows])
        examples[rows] += (
            _SYNONYM_EXAMPLE_WEIGHT * synonyms * examples[rows].any(axis=1, keepdims=True)
        )
    return smoothed, examples


def write_sense_table(data: SenseData, vectors_path: Path, path: Path) -> None:
    wordnet = data.wordnet
    descriptions, examples, _ = load_sense_vectors(data, vectors_path)
    with np.load(vectors_path) as saved:
        usages = sum_by_sense(data, saved["usages"].astype(np.float32))
    vectors = np.stack(
        [*smooth_over_graph(data, descriptions, sum_by_sense(data, examples)), usages], axis=1
    )
    pairs = zip(data.senses, data.descriptions, strict=True)
    digests = np.array([compute_sense_digest(wordnet, *pair) for pair in pairs], np.uint64)
    order = np.argsort(digests, kind="stable")
    sense_keys = "\n".join(wordnet.sense_keys[data.senses[row]] for row in order)
    arrays = {
        "digests": digests[order],
        "vectors": quantize_vectors(vectors[order], _MAX_CODE),
        "parts_of_speech": wordnet.synset_pos[data.synsets[order]].astype(np.int8),
        "sense_keys": np.frombuffer(sense_keys.encode(), np.uint8),
    }
    save_arrays(path, arrays)
