"""Reader of CoNLL-U, the format of the Universal Dependencies treebanks."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from kinsense.core.io.reading import split_lines

from ..documents import (
    MAX_DOCUMENT_CHARACTERS,
    RawRecord,
    SkippedRecord,
    SourceLocation,
    StoredRecord,
)

_COLUMN_COUNT = 10
_TOKEN_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_SENTENCE_COMMENTS = ("text", "sent_id", "newdoc", "newdoc id", "newpar", "newpar id")


class _Sentence(NamedTuple):
    line: int
    text: str
    comments: dict[str, str]


def read_conllu(blocks: Iterator[str], location: SourceLocation) -> Iterator[RawRecord]:
    """Read each `# newdoc` as a record, and each sentence outside one as its own record."""
    document: list[_Sentence] = []
    size, is_in_document = 0, False
    for sentence in _parse_sentences(blocks, location):
        if isinstance(sentence, SkippedRecord):
            yield sentence
            continue
        starts_document = "newdoc" in sentence.comments or "newdoc id" in sentence.comments
        if document and (starts_document or size + len(sentence.text) > MAX_DOCUMENT_CHARACTERS):
            yield _make_record(document, location)
            document, size = [], 0
        is_in_document = is_in_document or starts_document
        if is_in_document:
            document.append(sentence)
            size += len(sentence.text) + 2
        else:
            yield _make_record([sentence], location)
    if document:
        yield _make_record(document, location)


def _make_record(sentences: list[_Sentence], location: SourceLocation) -> StoredRecord:
    line, _, comments = sentences[0]
    record_id = comments.get("newdoc id") or comments.get("sent_id") or f"{location.name}:{line}"
    fields = {name: value for name, value in comments.items() if name not in _SENTENCE_COMMENTS}
    return StoredRecord(record_id, "\n\n".join(sentence.text for sentence in sentences), fields)


def _parse_sentences(
    blocks: Iterator[str], location: SourceLocation
) -> Iterator[_Sentence | SkippedRecord]:
    lines = enumerate(split_lines(blocks, location.display_name), 1)
    comments: dict[str, str] = {}
    for is_blank, group in groupby(lines, key=lambda numbered_line: not numbered_line[1].strip()):
        rows = []
        for number, line in () if is_blank else group:
            if line.startswith("#"):
                name, _, value = line[1:].partition("=")
                comments[name.strip().lower()] = value.strip()
            else:
                rows.append((number, line.split("\t")))
        if not rows:
            continue
        invalid_lines = [
            number
            for number, cells in rows
            if len(cells) < _COLUMN_COUNT or not _TOKEN_ID.fullmatch(cells[0].strip())
        ]
        if invalid_lines:
            yield location.skip_unreadable(
                f"line {invalid_lines[0]}",
                f"expected a token id and {_COLUMN_COUNT} tab-separated columns. Correct the line.",
            )
        else:
            text = comments.get("text") or _join_forms([cells for _, cells in rows])
            yield _Sentence(rows[0][0], text, comments)
        comments = {}


def _join_forms(rows: list[list[str]]) -> str:
    """Rebuild a sentence that has no `# text` comment from its surface tokens."""
    pieces = []
    last_covered_id = 0
    for token_id, form, *_, misc in rows:
        match = _TOKEN_ID.fullmatch(token_id.strip())
        # An empty node (8.1) has no surface form, and a range (1-2) has that of its words.
        if match and match[2] != "." and int(match[1]) > last_covered_id:
            last_covered_id = int(match[3] or match[1])
            pieces.append(form if "SpaceAfter=No" in misc else form + " ")
    return "".join(pieces).rstrip()
