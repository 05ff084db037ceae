"""Scoring and seeded ordering of documents, on sorted arrays of table rows."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray

Rows = NDArray[np.int32]

_INITIAL_SORT_SIZE = 128
# BM25's parameters, at Anserini's defaults. A document of 10 times the mean length scores 0.37.
_BM25_K1, _BM25_B = 0.9, 0.4


def merge_rows(postings: Sequence[Rows]) -> Rows:
    """Return the sorted union of `postings`."""
    if len(postings) <= 1:
        return postings[0] if postings else np.empty(0, np.int32)
    rows = np.sort(np.concatenate(postings))
    return rows[np.diff(rows, prepend=-1) > 0]


def compute_scores(
    rows: Rows,
    relative_lengths: NDArray[np.float64],
    weighted_postings: Iterable[tuple[Rows, float]],
    document_count: int,
) -> NDArray[np.float64]:
    """Score `rows` by BM25 with binary term frequencies.

    Args:
        rows: The candidate documents, sorted.
        relative_lengths: Each candidate's length divided by the mean document length.
        weighted_postings: The sorted rows and the weight of each term.
        document_count: Number of documents in the corpus.
    """
    scores = np.zeros(len(rows))
    for postings, weight in weighted_postings:
        idf = math.log1p((document_count - len(postings) + 0.5) / (len(postings) + 0.5))
        scores[_find_common_indices(rows, postings)] += weight * idf
    return scores * (_BM25_K1 + 1) / (1 + _BM25_K1 * (1 - _BM25_B + _BM25_B * relative_lengths))


def _find_common_indices(rows: Rows, postings: Rows) -> NDArray[np.intp]:
    """Return the indices of the `rows` that are in `postings`, by bisecting the longer array."""
    if len(postings) > len(rows):
        return np.flatnonzero(postings.take(np.searchsorted(postings, rows), mode="clip") == rows)
    indices = np.searchsorted(rows, postings)
    return np.compress(rows.take(indices, mode="clip") == postings, indices)


def compute_sort_keys(digests: NDArray[np.uint64], salt: str) -> NDArray[np.uint64]:
    """Return a uniform random key for each document digest, by the SplitMix64 finalizer."""
    values: NDArray[np.uint64] = digests ^ np.uint64(
        xxhash.xxh3_64_intdigest(salt.encode(errors="replace"))
    )
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    values ^= values >> np.uint64(31)
    return values


def iterate_by_key(rows: Rows, sort_keys: NDArray[np.uint64]) -> Iterator[tuple[int, int]]:
    """Yield `(row, sort key)` in key order, sorting only as far as is consumed."""
    row_count, sort_size = len(rows), _INITIAL_SORT_SIZE
    while len(rows):
        selected = sort_keys <= np.uint64(min(2**64 - 1, 2**64 * sort_size // row_count))
        order = np.flatnonzero(selected)[np.argsort(sort_keys[selected])]
        yield from zip(rows[order].tolist(), sort_keys[order].tolist(), strict=True)
        rows, sort_keys, sort_size = rows[~selected], sort_keys[~selected], sort_size * 8


def iterate_by_score(
    rows: Rows, scores: NDArray[np.float64], sort_keys: NDArray[np.uint64], sort_size: int
) -> Iterator[int]:
    """Yield `rows` by descending score and then by key, sorting at least `sort_size` at a time."""
    while len(rows):
        cutoff = max(0, len(rows) - sort_size)
        selected = scores >= np.partition(scores, cutoff)[cutoff]
        yield from rows[selected][np.lexsort((sort_keys[selected], -scores[selected]))].tolist()
        rows, scores, sort_keys = rows[~selected], scores[~selected], sort_keys[~selected]
        sort_size *= 8
