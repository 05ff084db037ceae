"""Splitting plain text into records."""

from collections.abc import Iterator
from itertools import chain

from kinsense.core.io.reading import split_lines
from kinsense.text.chunking import group_lines

from ..documents import MAX_DOCUMENT_CHARACTERS, SourceLocation, StoredRecord

_MIN_STORY_CHARACTERS = 2**13
_MAX_STORY_CHARACTERS = 2**16


def read_text(blocks: Iterator[str], location: SourceLocation) -> Iterator[StoredRecord]:
    """Read a short file as one record, and a longer one with `read_stories`."""
    max_size = _MAX_STORY_CHARACTERS if location.is_for_index else MAX_DOCUMENT_CHARACTERS
    head: list[str] = []
    size = 0
    for block in blocks:
        head.append(block)
        size += len(block)
        if size > max_size:
            yield from read_stories(chain(head, blocks), location)
            return
    yield StoredRecord(location.name, "".join(head), {}, file_name=location.name, line=1)


def read_stories(blocks: Iterator[str], location: SourceLocation) -> Iterator[StoredRecord]:
    """End a record at each blank line, or at a sentence end once it is long."""
    groups = group_lines(
        split_lines(blocks, location.display_name, keep_ends=True),
        _MIN_STORY_CHARACTERS,
        _MAX_STORY_CHARACTERS,
        is_sentence_end=lambda line: line.rstrip().endswith("."),
        split_at_blank_lines=True,
        get_length=lambda line: len(line.rstrip("\r\n")),
    )
    return _make_records(groups, location)


def read_lines(blocks: Iterator[str], location: SourceLocation) -> Iterator[StoredRecord]:
    """Read each non-blank line as a record."""
    lines = split_lines(blocks, location.display_name, keep_ends=True)
    return _make_records(([line] for line in lines), location)


def _make_records(groups: Iterator[list[str]], location: SourceLocation) -> Iterator[StoredRecord]:
    line, offset = 1, 0
    for lines in groups:
        if text := "".join(lines if lines[-1].strip() else lines[:-1]).rstrip("\r\n"):
            name = location.name
            yield StoredRecord(f"{name}:{line}", text, {}, file_name=name, offset=offset, line=line)
        line += len(lines)
        offset += sum(map(len, lines))
