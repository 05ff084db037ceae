"""Splitting a stream of lines into bounded chunks that end at sentence boundaries.

Boundaries depend only on the text, so results do not depend on how work is distributed.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from kinsense.core.io.reading import normalize_line_ends

# A Unicode noncharacter. It pads a replacement, such as a resolved entity, to its original length.
PADDING = "\uffff"

_MAX_LINE_LENGTH = 30_000
_REMOVED_CHARACTER = re.compile(f"\r(?=\n)|{PADDING}")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SENTENCE_END = re.compile(r"""(?:^|[.!?]["'”’)]*)\s*$""")
_LINE_SPLIT_PATTERNS = (re.compile(r"(?s).*[a-z]{3}[.!?]\s(?=[A-Z])"), re.compile(r"(?s).*\s"))


class Block(NamedTuple):
    """Consecutive lines of the input.

    Attributes:
        text: The lines, with their line ends.
        offset: Character offset of `text` in the input.
        line: 1-based number of the line on which `text` starts.
    """

    text: str
    offset: int
    line: int


def _is_sentence_end(line: str) -> bool:
    """Return whether `line` is blank or ends in sentence-final punctuation."""
    return _SENTENCE_END.search(line[-20:]) is not None


def group_lines(
    lines: Iterable[str],
    min_size: int,
    max_size: int,
    *,
    is_sentence_end: Callable[[str], bool] = _is_sentence_end,
    split_at_blank_lines: bool = False,
    line_end_size: int = 0,
    get_length: Callable[[str], int] = len,
) -> Iterator[list[str]]:
    """Group consecutive lines, without reading ahead. Every line is in exactly one group.

    Args:
        lines: The input.
        min_size: Characters after which a group ends at the next line that ends a sentence.
        max_size: Characters after which a group ends at any line.
        is_sentence_end: Tests whether a line ends a sentence.
        split_at_blank_lines: Whether a blank line ends its group, regardless of size.
        line_end_size: Characters to count for each line in addition to its length.
        get_length: Returns the length of a line.
    """
    group: list[str] = []
    size = 0
    for line in lines:
        group.append(line)
        size += get_length(line) + line_end_size
        if (split_at_blank_lines and not line.strip()) or (
            size >= min_size and (size >= max_size or is_sentence_end(line))
        ):
            yield group
            group, size = [], 0
    if group:
        yield group


def split_into_blocks(lines: Iterable[str], size: int) -> Iterator[Block]:
    """Split `lines`, which keep their line ends, into blocks of about `size` characters.

    A block ends at a sentence boundary if there is one before `2 * size` characters. CRLF counts
    as one character, so the boundaries do not depend on the kind of line end.
    """
    offset, line_number = 0, 1
    short_lines = chain.from_iterable(map(_split_long_line, lines))
    for group in group_lines(short_lines, size, 2 * size, get_length=_get_normalized_length):
        text = "".join(group)
        yield Block(text, offset, line_number)
        offset += len(text)
        line_number += normalize_line_ends(text).count("\n")


def split_text_into_blocks(text: str, size: int) -> Iterable[Block]:
    """Split `text` as `split_into_blocks` splits its lines. An empty text is one empty block."""
    if len(text) <= min(size, _MAX_LINE_LENGTH):
        return [Block(text, 0, 1)]
    return split_into_blocks((match[0] for match in _LINE.finditer(text)), size)


class NormalizedText:
    """A text with LF line ends and without `PADDING`, and the conversions of its offsets.

    A removed character belongs to the character after it, as the CR of a CRLF does.
    """

    def __init__(self, original: str) -> None:
        self.text = normalize_line_ends(original).replace(PADDING, "")
        self._original_offsets = [match.start() for match in _REMOVED_CHARACTER.finditer(original)]
        self._offsets = [offset - index for index, offset in enumerate(self._original_offsets)]

    def to_original(self, offset: int) -> int:
        return offset + bisect_left(self._offsets, offset)

    def from_original(self, offset: int) -> int:
        return offset - bisect_left(self._original_offsets, offset)


def _get_normalized_length(line: str) -> int:
    return len(line) - line.endswith("\r\n")


def _split_long_line(line: str) -> Iterator[str]:
    """Split a line over `_MAX_LINE_LENGTH` after a sentence, else after a word, else anywhere."""
    start = 0
    while _get_normalized_length(line) - start > _MAX_LINE_LENGTH:
        limit = start + _MAX_LINE_LENGTH
        search_start = limit - _MAX_LINE_LENGTH // 2
        matches = (pattern.match(line, search_start, limit) for pattern in _LINE_SPLIT_PATTERNS)
        end = next((match.end() for match in matches if match), limit)
        yield line[start:end]
        start = end
    yield line[start:]
