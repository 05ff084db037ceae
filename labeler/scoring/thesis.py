"""The `p1`, `p2` and `p3` methods: a row takes the sense of the relative that it came from."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from kinsense.formats.rows import Row
from kinsense.lexicon.senses import Sense

from ..relatives.base import Relative, get_kept_relatives
from ..relatives.thesis import select_thesis_relatives
from ..retrieval.extraction import InstanceExtractor
from ..streams import RowPool, interleave_streams

_PILOT_SAMPLE_SIZE = 32  # Sentences read per relative before its acceptance rate is estimated.


def label_by_relative(extractor: InstanceExtractor) -> RowPool:
    """Return a lazy stream per sense, which interleaves the rows of the sense's relatives."""
    relatives = select_thesis_relatives(extractor.entry, extractor.wordnet)
    streams_by_sense = {
        sense.id: [
            _RelativeStream(extractor, sense, relative)
            for relative in get_kept_relatives(relatives[sense.id])
        ]
        for sense in extractor.entry.senses
    }
    return RowPool(
        {
            sense_id: filter(None, interleave_streams(map(iter, streams)))
            for sense_id, streams in streams_by_sense.items()
        },
        lambda: {
            sense_id: sum(stream.estimate_row_count() for stream in streams)
            for sense_id, streams in streams_by_sense.items()
        },
    )


class _RelativeStream:
    """The rows of one relative, with None for a dropped sentence, and their acceptance rate."""

    def __init__(self, extractor: InstanceExtractor, sense: Sense, relative: Relative) -> None:
        self._count_occurrences = partial(extractor.count_occurrences, relative)
        self._results = extractor.substitute_relative(sense, relative)
        self._prefetched: list[Row | None] = []
        self._sentence_count = self._row_count = 0
        self._is_exhausted = False

    def __iter__(self) -> Iterator[Row | None]:
        while self._prefetched or self._prefetch_results(1):
            yield self._prefetched.pop(0)

    def estimate_row_count(self) -> float:
        """Estimate the number of rows in the whole stream."""
        self._prefetch_results(max(0, _PILOT_SAMPLE_SIZE - self._sentence_count))
        if self._is_exhausted:
            return self._row_count
        return self._count_occurrences() * self._row_count / self._sentence_count

    def _prefetch_results(self, requested_count: int) -> bool:
        results = list(islice(self._results, requested_count))
        self._prefetched += results
        self._sentence_count += len(results)
        self._row_count += sum(map(bool, results))
        self._is_exhausted |= len(results) < requested_count
        return bool(results)
