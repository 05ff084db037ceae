"""Per-class counts of the training rows at each Hamming distance from a window.

These counts determine the nearest-neighbor vote for any k. One pass per subset of positions groups
the rows that match on that subset, and inclusion-exclusion converts the group sizes to counts of
exact distances. The time is linear in the number of rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.integer[Any]]

# Up to this query count, direct comparison is faster than the 128 grouping passes.
_MAX_DIRECT_QUERY_COUNT = 100
_MAX_TABLE_CELLS_PER_KEY = 64


class WeightedRows(NamedTuple):
    """Deduplicated training rows. The field names are array names in model files."""

    windows: IntArray  # Tag codes, shape (row_count, width).
    labels: IntArray
    weights: IntArray  # The multiplicity of each row.


def _refine_groups(groups: IntArray, values: IntArray) -> tuple[IntArray, IntArray]:
    """Split `groups` by `values`. Return each row's new group id, and one row index per group."""
    keys = groups * (int(values.max()) + 1) + values
    size = int(keys.max()) + 1
    if size > _MAX_TABLE_CELLS_PER_KEY * len(keys):
        _, representatives, group_ids = np.unique(keys, return_index=True, return_inverse=True)
        return group_ids, representatives
    # Only the cells that are written are read, so the table needs no clearing.
    table = np.empty(size, np.int32)
    rows = np.arange(len(keys), dtype=np.int32)
    table[keys] = rows
    representatives = np.flatnonzero(table.take(keys) == rows)
    table[keys.take(representatives)] = rows[: len(representatives)]
    return table.take(keys).astype(np.intp), representatives


def merge_duplicate_rows(
    windows: IntArray, labels: IntArray, groups: IntArray | None = None
) -> tuple[WeightedRows, IntArray]:
    """Merge equal rows, within `groups` if given. Also return one original index per row."""
    group_ids = np.zeros(len(labels), np.intp) if groups is None else groups
    for column in (*windows.T, labels):
        group_ids, representatives = _refine_groups(group_ids, column)
    return WeightedRows(
        windows[representatives], labels[representatives], np.bincount(group_ids)
    ), representatives


def count_leave_one_out_neighbors(
    training_rows: WeightedRows, class_count: int, groups: IntArray | None = None
) -> NDArray[np.int32]:
    """Count each row's other rows, restricted to its group if `groups` is given.

    The result has shape (width + 1, row_count, class_count), indexed first by distance.
    """
    size, width = training_rows.windows.shape
    columns = np.ascontiguousarray(training_rows.windows.T)
    match_counts = np.zeros((width + 1, size, class_count), np.int32)
    # Each pass counts a row in its own group. These self-counts are subtracted afterwards.
    self_counts = np.zeros((width + 1, size), np.int32)

    def visit_subset(
        rows: IntArray, group_ids: IntArray, subset_size: int, first_column: int
    ) -> None:
        # A singleton group remains a singleton in every superset, so it is pruned.
        sizes = np.bincount(group_ids)
        if sizes.min() < 2:
            has_multiple_rows = sizes > 1
            retained = np.flatnonzero(has_multiple_rows.take(group_ids))
            if not len(retained):
                return
            rows, group_ids = (
                rows.take(retained),
                (np.cumsum(has_multiple_rows) - 1).take(group_ids.take(retained)),
            )
        cells = group_ids * class_count + training_rows.labels.take(rows)
        totals = np.bincount(
            cells, training_rows.weights.take(rows), (group_ids.max() + 1) * class_count
        )
        class_counts = totals.astype(np.int32).reshape(-1, class_count).take(group_ids, axis=0)
        _add_rows(match_counts[subset_size], rows, class_counts)
        self_counts[subset_size][rows] += 1
        for column in range(first_column, width):
            refined_ids, _ = _refine_groups(group_ids, columns[column].take(rows))
            visit_subset(rows, refined_ids, subset_size + 1, column + 1)

    all_rows = np.arange(size)
    visit_subset(all_rows, np.zeros(size, np.intp) if groups is None else groups, 0, 0)
    match_counts[:, all_rows, training_rows.labels] -= self_counts * training_rows.weights.astype(
        np.int32
    )
    # A row that matches at m positions was counted once per subset. Invert the binomial transform.
    for min_size in range(width):
        for subset_size in range(width - 1, min_size - 1, -1):
            match_counts[subset_size] -= match_counts[subset_size + 1]
    return match_counts[::-1]


def _add_rows(target: NDArray[np.int32], rows: IntArray, increments: NDArray[np.int32]) -> None:
    """Compute `target[rows] += increments`, faster by viewing each row as one item."""
    row_dtype = np.dtype((np.void, target.strides[0]))
    increments += target.take(rows, axis=0)
    target.view(row_dtype).ravel().put(rows, increments.view(row_dtype).ravel())


def count_neighbors(
    training_rows: WeightedRows, class_count: int, queries: IntArray
) -> NDArray[np.int32]:
    """Count the rows at each distance, shape (width + 1, query_count, class_count)."""
    if len(queries) > _MAX_DIRECT_QUERY_COUNT:
        zeros = np.zeros(len(queries), np.int32)
        combined_rows = WeightedRows(
            *map(np.concatenate, zip((queries, zeros, zeros), training_rows, strict=True))
        )
        return count_leave_one_out_neighbors(combined_rows, class_count)[:, : len(queries)]
    columns = np.ascontiguousarray(training_rows.windows.T)
    counts = np.empty((len(columns) + 1, len(queries), class_count), np.int32)
    for query_index, query in enumerate(queries):
        cells = (columns != query[:, None]).sum(axis=0) * class_count + training_rows.labels
        class_counts = np.bincount(cells, training_rows.weights, len(counts) * class_count)
        counts[:, query_index] = class_counts.reshape(len(counts), class_count)
    return counts
