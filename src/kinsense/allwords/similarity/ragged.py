"""Ragged arrays in compressed sparse row layout, readable by NumPy and by numba kernels."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]


class Ragged(NamedTuple):
    """Row `i` is `values[starts[i]:starts[i + 1]]`."""

    starts: Integers
    values: Integers

    @staticmethod
    def from_rows(rows: Sequence[Sequence[int]]) -> "Ragged":
        starts = _compute_starts(np.fromiter(map(len, rows), np.int64, len(rows)))
        return Ragged(starts, np.fromiter(chain.from_iterable(rows), np.int32, starts[-1]))

    @staticmethod
    def from_ranges(low: Integers, high: Integers) -> "Ragged":
        starts = _compute_starts(high - low)
        return Ragged(starts, np.arange(starts[-1]) + np.repeat(low - starts[:-1], high - low))

    @staticmethod
    def from_row_indices(row_indices: Integers, values: Integers, row_count: int) -> "Ragged":
        """Put each value in the row that `row_indices` gives, preserving order."""
        order = np.argsort(row_indices, kind="stable")
        return Ragged(_compute_starts(np.bincount(row_indices, minlength=row_count)), values[order])

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)

    @property
    def row_indices(self) -> Integers:
        """The row index of each value."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths)

    def get_row(self, index: int) -> Integers:
        return self.values[self.starts[index] : self.starts[index + 1]]

    def take(self, rows: Integers) -> "Ragged":
        indices = Ragged.from_ranges(self.starts[rows], self.starts[rows + 1])
        return Ragged(indices.starts, self.values[indices.values])

    def filter_values(self, mask: NDArray[np.bool_]) -> "Ragged":
        """Keep only the values for which `mask` is true."""
        return Ragged(_compute_starts(mask)[self.starts], self.values[mask])

    def expand_values(self, table: "Ragged") -> "Ragged":
        """Replace each value with the row of `table` that it indexes."""
        taken = table.take(self.values)
        return Ragged(taken.starts[self.starts], taken.values)


def _compute_starts(lengths: Integers | NDArray[np.bool_]) -> Integers:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
