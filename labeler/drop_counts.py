"""Counts of the sentences that each stage drops, by reason."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

# Lazy stages interleave, so the order of first occurrence is numbered across all counters.
_sequence_numbers = count()


class DropCounter:
    """The drops of one stage."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.first_seen: dict[str, int] = {}

    def add(self, reason: str, drop_count: int = 1) -> None:
        if drop_count > 0:
            self.counts[reason] += drop_count
            self.first_seen.setdefault(reason, next(_sequence_numbers))


def merge_drop_counts(counters: Iterable[DropCounter]) -> dict[str, int]:
    """Return the total of each reason, in descending order. Ties keep first-occurrence order."""
    records = sorted(
        (sequence_number, reason, counter.counts[reason])
        for counter in counters
        for reason, sequence_number in counter.first_seen.items()
    )
    totals = Counter[str]()
    for _, reason, drop_count in records:
        totals[reason] += drop_count
    return dict(totals.most_common())
