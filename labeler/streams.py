"""The lazy containers in which rows pass between the stages."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from kinsense.formats.rows import Row

T = TypeVar("T")


@dataclass(frozen=True)
class RowPool:
    """The rows available to each sense, before balancing.

    Attributes:
        streams: Each sense's rows in order of preference, by sense id.
        estimate_corpus_counts: Returns each sense's relative frequency in the corpus. The
            estimate may improve as the streams are read.
    """

    streams: dict[str, Iterator[Row]]
    estimate_corpus_counts: Callable[[], dict[str, float]]


# The output of the score stage: a list if the method must read a row to know its sense.
Candidates = list[Row] | RowPool


class RowBuffer:
    """Random access to a stream, which is read no further than requested."""

    def __init__(self, stream: Iterator[Row]) -> None:
        self._stream = stream
        self._rows: list[Row] = []

    def read_rows(self, stop: int | None, start: int = 0) -> list[Row]:
        """Return rows `start:stop`. A `stop` of None reads the whole stream."""
        self._rows += islice(self._stream, stop and max(0, stop - len(self._rows)))
        return self._rows[start:stop]


def interleave_streams(streams: Iterable[Iterator[T]]) -> Iterator[T]:
    """Yield from the streams in round-robin order until all are exhausted."""
    queue = deque(streams)
    while queue:
        stream = queue.popleft()
        for item in stream:
            yield item
            queue.append(stream)
            break
