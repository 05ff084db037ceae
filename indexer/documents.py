"""The input and output types of the corpus readers."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from kinsense.core.io.reading import MAX_LINE_CHARACTERS

from .sources import Source

MAX_DOCUMENT_CHARACTERS = MAX_LINE_CHARACTERS


class SkipReason(StrEnum):
    """Why a record is excluded from the index. The values are stored in the manifest."""

    NOTE = "note to editors"
    NOT_A_STORY = "not a story"
    DUPLICATE = "repeated story"
    EMPTY = "no text"
    UNREADABLE = "unreadable"
    ARTIFACT = "output of kinsense in an archive"


class StoredRecord(NamedTuple):
    """A record of a corpus, before any cleaning.

    Attributes:
        id: The record's own id, else its file name and line number.
        text: The text exactly as stored, with its line endings, tags and entities.
        fields: Every field but the text. Nested objects are flattened to dotted names.
        markup: The markup that `text` may contain.
        file_name: For plain text, the name of its file, as in `id`.
        offset: For plain text, the character offset of `text` in its file.
        line: For plain text, the 1-based number of the line on which `text` starts.
        id_field: The name in `fields` that supplied `id`.
    """

    id: str
    text: str
    fields: dict[str, Any]
    markup: Literal["html", "sgml", "wiki", "subtitles"] = "html"
    file_name: str | None = None
    offset: int = 0
    line: int | None = None
    id_field: str | None = None


class Document(NamedTuple):
    """A record prepared for indexing.

    Attributes:
        id: The record's own id, else its file name and line number.
        text: The text without markup.
        metadata: The short scalar fields by lower-case name, with `title` and `date` if known.
            `date` is `YYYY-MM-DD`, `YYYY-MM` or `YYYY`.
    """

    id: str
    text: str
    metadata: dict[str, str]


class SkippedRecord(NamedTuple):
    """An excluded record. For an unreadable one, `message` gives the location and the cause."""

    reason: SkipReason
    message: str | None = None


Record = Document | SkippedRecord
RawRecord = StoredRecord | SkippedRecord


@dataclass(frozen=True)
class SourceLocation:
    """The file or archive member being read.

    Attributes:
        display_name: Full path, for messages.
        name: Path within the source, for the ids of documents that have none.
        source: The reading options.
        is_for_index: Whether to omit the columns that metadata cannot use, and to split a plain
            text file into stories well before it reaches `MAX_DOCUMENT_CHARACTERS`.
    """

    display_name: str
    name: str
    source: Source
    is_for_index: bool = True

    def skip_unreadable(self, position: str | None, problem: str) -> SkippedRecord:
        prefix = f"{self.display_name}, {position}" if position else self.display_name
        return SkippedRecord(SkipReason.UNREADABLE, f"{prefix}: {problem}")
