"""Cuts windows around the matches in text that has no sentence boundaries."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from kinsense.indexer import Hit

from .quality import MAX_WORDS

_WINDOW_RADIUS = 20  # Words on each side of a match.
_WORD = re.compile(r"\S+")


def split_long_hit(hit: Hit) -> Iterator[Hit]:
    """Yield `hit`, or if it exceeds `MAX_WORDS`, a window of whole words around each match."""
    if hit.text.count(" ") < MAX_WORDS:
        yield hit
        return
    starts, ends = zip(*(word.span() for word in _WORD.finditer(hit.text)), strict=True)
    for start, end in hit.spans:
        window_start = starts[max(0, bisect_right(starts, start) - 1 - _WINDOW_RADIUS)]
        window_end = ends[min(len(ends) - 1, bisect_left(ends, end) + _WINDOW_RADIUS)]
        yield hit._replace(
            offset=hit.offset + window_start,
            text=hit.text[window_start:window_end],
            spans=((start - window_start, end - window_start),),
        )
