"""Batching of sequences and streams."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def split_into_chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    """Yield consecutive slices of `size` items. The last may be shorter."""
    return (items[start : start + size] for start in range(0, len(items), size))


def batch_by_weight(
    items: Iterable[T], get_weight: Callable[[T], float], min_weight: float
) -> Iterator[list[T]]:
    """Group consecutive items, ending each batch when its total weight reaches `min_weight`."""
    batch, total_weight = [], 0.0
    for item in items:
        batch.append(item)
        total_weight += get_weight(item)
        if total_weight >= min_weight:
            yield batch
            batch, total_weight = [], 0.0
    if batch:
        yield batch
