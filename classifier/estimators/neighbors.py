"""Weka's IBk vote over tag windows, in NumPy only, so that prediction imports no scikit-learn."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .distances import (
    IntArray,
    WeightedRows,
    count_leave_one_out_neighbors,
    count_neighbors,
    merge_duplicate_rows,
)

MAX_K = 200
_CHUNK_ROWS = 2**13  # Keeps a chunk's votes in the CPU cache.


@dataclass
class WindowNeighbors:
    """Encoded training windows and a neighbor count `k`. Classes are integers from 0."""

    codes: dict[Hashable, int]  # Codes start at 1; 0 is an unseen tag.
    training_rows: WeightedRows
    k: int

    @classmethod
    def fit(
        cls,
        windows: NDArray[Any],
        labels: IntArray,
        groups: IntArray | None = None,
        k: int | None = None,
        max_k: int = MAX_K,
    ) -> Self:
        """Encode the rows. If `k` is None, select it by leave-one-group-out validation."""
        codes: dict[Hashable, int] = {}
        encoded = _encode_tags(windows, codes, add_unseen=True)
        training_rows, _ = merge_duplicate_rows(encoded, labels)
        if k is None:
            if groups is None:
                errors = _count_errors_by_k(training_rows, None, max_k)
            else:
                grouped, representatives = merge_duplicate_rows(encoded, labels, groups)
                errors = _count_errors_by_k(grouped, groups[representatives], max_k)
            k = int(errors.argmin()) + 1
        return cls(codes, training_rows, k)

    def predict_proba(self, windows: NDArray[Any]) -> NDArray[np.float64]:
        """Return the normalized votes, shape (window_count, class_count)."""
        class_count = int(self.training_rows.labels.max()) + 1
        counts = count_neighbors(self.training_rows, class_count, _encode_tags(windows, self.codes))
        # All ties with the k-th neighbor vote, so each distance is included entirely or not at all.
        totals = counts.sum(axis=2)
        is_voting = totals.cumsum(axis=0) - totals < self.k
        votes = np.einsum(
            "dq,dqc->qc", is_voting * _compute_vote_weights(len(counts))[:, None], counts
        )
        votes += 1 / self.training_rows.weights.sum()
        probabilities: NDArray[np.float64] = votes / votes.sum(axis=1, keepdims=True)
        return probabilities

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "tags": np.array(list(self.codes)),
            "k": np.array(self.k),
            **self.training_rows._asdict(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        codes = {tag: code for code, tag in enumerate(arrays["tags"].tolist(), 1)}
        return cls(
            codes, WeightedRows(*(arrays[name] for name in WeightedRows._fields)), int(arrays["k"])
        )


def compute_fallback_mask(
    probabilities: NDArray[np.float64], threshold: float
) -> NDArray[np.bool_]:
    """Return where `p3` falls back: the maximum probability does not exceed `threshold`."""
    return np.asarray(probabilities.max(axis=1) <= threshold)


def factorize_values(values: Sequence[Hashable]) -> IntArray:
    """Encode values as integers from 0, in order of first appearance."""
    indices = {value: index for index, value in enumerate(dict.fromkeys(values))}
    return np.fromiter(map(indices.__getitem__, values), np.intp, len(values))


def _encode_tags(
    windows: NDArray[Any], codes: dict[Hashable, int], add_unseen: bool = False
) -> IntArray:
    encoded = np.empty(windows.shape, np.int32)
    for start in range(0, len(windows), _CHUNK_ROWS):
        tags = windows[start : start + _CHUNK_ROWS].ravel().tolist()
        if add_unseen:
            for tag in dict.fromkeys(tags):
                codes.setdefault(tag, len(codes) + 1)
        chunk_codes = np.fromiter(map(codes.get, tags, repeat(0)), np.int32, len(tags))
        encoded[start : start + _CHUNK_ROWS] = chunk_codes.reshape(-1, windows.shape[1])
    return encoded.astype(np.uint8) if len(codes) < 256 else encoded


def _compute_vote_weights(distance_count: int) -> NDArray[np.float64]:
    return 1 / (np.sqrt(np.arange(distance_count) / (distance_count - 1)) + 0.001)


def _count_errors_by_k(
    training_rows: WeightedRows, groups: IntArray | None, max_k: int
) -> NDArray[np.float64]:
    """Return the leave-one-out error count for each k from 1 to `max_k`."""
    class_count = int(training_rows.labels.max()) + 1
    counts = count_leave_one_out_neighbors(training_rows, class_count)
    if groups is None:
        counts[0, np.arange(len(training_rows.labels)), training_rows.labels] += (
            training_rows.weights - 1
        )
    else:
        counts -= count_leave_one_out_neighbors(training_rows, class_count, groups)
    # A row's prediction changes only where k crosses from one distance to the next.
    error_deltas = np.zeros(max_k + 1)
    for start in range(0, len(training_rows.labels), _CHUNK_ROWS):
        chunk = slice(start, start + _CHUNK_ROWS)
        labels, weights = training_rows.labels[chunk], training_rows.weights[chunk]
        votes = np.zeros((len(labels), class_count))
        nearer_counts = np.zeros(len(labels), np.intp)
        errors = np.zeros(len(labels), np.intp)
        for class_counts, weight in zip(
            counts[:, chunk], _compute_vote_weights(len(counts)), strict=True
        ):
            votes += weight * class_counts
            previous_errors, errors = errors, weights * (votes.argmax(axis=1) != labels)
            error_deltas += np.bincount(
                np.minimum(nearer_counts, max_k), errors - previous_errors, max_k + 1
            )
            nearer_counts += class_counts.sum(axis=1)
    return error_deltas[:max_k].cumsum()
