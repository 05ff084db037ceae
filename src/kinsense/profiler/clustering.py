"""Clusters the occurrences that fit no listed sense into candidate senses."""

import numpy as np
from numpy.typing import NDArray

from kinsense.contextual.features import EncodedOccurrences
from kinsense.contextual.vectors import Floats, Indices, normalize_vectors

_MAX_CLUSTER_DISTANCE = 0.4  # The mean cosine distance up to which two clusters merge.
_MAX_MEANING_DISTANCE = 0.17  # The same, between the clusters' mean meanings.
_MIN_CLUSTER_SIZE = 4
_MIN_CLUSTER_SHARE = 0.02  # Of the whole sample.
_MAX_CLUSTER_COUNT = 8
_REFINEMENT_ROUNDS = 2


def get_clustering_vectors(encoded: EncodedOccurrences) -> Floats:
    """Combine each word's meaning with its layer embeddings, which also reflect the context."""
    return normalize_vectors(np.hstack([encoded.meanings, encoded.embeddings]))


def cluster_occurrences(encoded: EncodedOccurrences, sample_size: int) -> list[Indices]:
    """Return the row indices of each cluster that is large enough, the largest first."""
    from scipy.cluster.hierarchy import fcluster, linkage

    vectors = get_clustering_vectors(encoded)
    min_size = max(_MIN_CLUSTER_SIZE, _MIN_CLUSTER_SHARE * sample_size)
    if len(vectors) < min_size:
        return []

    def assign_clusters(points: Floats, max_distance: float) -> Indices:
        distances = (1 - points @ points.T)[np.triu_indices(len(points), 1)].clip(0)
        return np.asarray(fcluster(linkage(distances, "average"), max_distance, "distance") - 1)

    numbers = assign_clusters(vectors, _MAX_CLUSTER_DISTANCE)
    if cluster_count := numbers.max():  # Clusters that differ only in syntax are one sense.
        meanings = [encoded.meanings[numbers == n].sum(axis=0) for n in range(cluster_count + 1)]
        numbers = assign_clusters(normalize_vectors(np.array(meanings)), _MAX_MEANING_DISTANCE)[
            numbers
        ]
    clusters = (np.flatnonzero(numbers == number) for number in np.unique(numbers))
    large_clusters = [rows for rows in clusters if len(rows) >= min_size]
    return sorted(large_clusters, key=len, reverse=True)[:_MAX_CLUSTER_COUNT]


def refine_labels(vectors: Floats, labels: Indices, is_uncertain: NDArray[np.bool_]) -> Indices:
    """Move each uncertain row to the group with the nearest centroid.

    Whether a sense fits is borderline for some rows, and their resemblance to clear cases decides.

    Args:
        vectors: Unit vectors, shape (row_count, dimension).
        labels: The group of each row, a listed sense or a cluster, or -1 for none.
        is_uncertain: The rows that may move.
    """
    for _ in range(_REFINEMENT_ROUNDS):
        groups, sizes = np.unique(labels[labels >= 0], return_counts=True)
        if not len(groups := groups[sizes >= _MIN_CLUSTER_SIZE]):
            break
        centroids = normalize_vectors(np.array([vectors[labels == g].sum(axis=0) for g in groups]))
        is_movable = is_uncertain & np.isin(labels, groups)
        labels = np.where(is_movable, groups[(vectors @ centroids.T).argmax(axis=1)], labels)
    return labels
