"""Reads the documents of a collection through the indexer's readers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kinsense.allwords.collection.fields import KeptFields
from kinsense.allwords.collection.results import TaggedDocument
from kinsense.allwords.scheduling import Segment
from kinsense.allwords.tokens import TaggedSentence
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, read_lines
from kinsense.core.progress import logger
from kinsense.formats.detection import detect_input_format
from kinsense.indexer.documents import SkippedRecord, StoredRecord
from kinsense.indexer.readers.cleaning import mask_markup
from kinsense.indexer.readers.dispatch import read_sources
from kinsense.indexer.sources import Source, escape_path
from kinsense.text.chunking import PADDING, split_into_blocks, split_text_into_blocks

if TYPE_CHECKING:
    from kinsense.allwords.tagger import Tagger
    from kinsense.core.parallel import Workers

Sources = StrPath | Source | Iterable[StrPath | Source]

_MAX_LOGGED_PROBLEMS = 20
_ENTITY = re.compile(r"&#?\w{1,32};")


class _Document(NamedTuple):
    id: str
    stored_text: str
    masked_text: str  # of equal length, with spaces in place of markup
    fields: dict[str, Any]


class CollectionReader:
    """Reads sources as documents or segments. The counts describe the latest pass.

    Attributes:
        sources: The inputs.
        kept_fields: The fields that pass through.
        document_count: The documents read.
        skipped_counts: The skipped records, by reason.
    """

    def __init__(self, sources: Sources, keep: str | Iterable[str], strict: bool) -> None:
        items = [sources] if isinstance(sources, str | PathLike | Source) else sources
        self.sources = [item if isinstance(item, Source) else Source(item) for item in items]
        if not self.sources:
            raise InputError("sources is empty. Name a file or a directory to tag.")
        self.kept_fields = KeptFields([keep] if isinstance(keep, str) else keep)
        self.document_count = 0
        self.skipped_counts: Counter[str] = Counter()
        self._strict = strict
        self._logged_problems: list[str] = []

    @cached_property
    def is_plain_text(self) -> bool:
        """Whether the input is one plain-text file or stream, which has no records."""
        source = self.sources[0]
        if len(self.sources) > 1 or (source.path != "-" and Path(source.path).is_dir()):
            return False
        return (source.format or detect_input_format(source.path, source.encoding)) == "text"

    @property
    def is_rereadable(self) -> bool:
        """Whether no source is a pipe."""
        paths = [Path(source.path) for source in self.sources]
        return all(str(path) != "-" and (path.is_file() or path.is_dir()) for path in paths)

    def read_documents(self) -> Iterator[_Document]:
        """Yield each record's text and kept fields, and count and log the skipped records.

        Raises:
            InputError: A file is unreadable, no record is readable, no record has a kept field,
                or `strict` is set and a record is unreadable.
        """
        self.document_count, self.skipped_counts = 0, Counter()
        problems = self._logged_problems
        for record in read_sources(self.sources):
            if not isinstance(record, SkippedRecord):
                self.document_count += 1
                fields = self.kept_fields.select_values(record.fields)
                yield _Document(record.id, record.text, _mask_record(record), fields)
                continue
            self.skipped_counts[str(record.reason)] += 1
            if not record.message or record.message in problems:  # Log once over both passes.
                continue
            if self._strict:
                raise InputError(record.message)
            if len(problems) < _MAX_LOGGED_PROBLEMS:
                problems.append(record.message)
                logger.warning("Skipped %s", record.message)
        if self.document_count:
            self.kept_fields.check_all_found()
        elif problems:
            raise InputError(f"No record can be tagged. {problems[0]}")

    def read_segments(self, block_size: int, line_by_line: bool = False) -> Iterator[Segment]:
        """Yield blocks of about `block_size` characters, or plain text line by line."""
        if self.is_plain_text:
            yield from self._read_plain_text(0 if line_by_line else block_size)
            return
        for index, document in enumerate(self.read_documents()):
            for block in split_text_into_blocks(document.masked_text, block_size):
                stored_text = document.stored_text[block.offset : block.offset + len(block.text)]
                is_masked = stored_text != block.text
                yield Segment(
                    index, block, document.id, document.fields, stored_text if is_masked else None
                )

    def _read_plain_text(self, block_size: int) -> Iterator[Segment]:
        self.kept_fields.check_all_found()
        self.document_count = 1
        source = self.sources[0]
        name = escape_path(Path(source.path).name)
        lines = (
            line if line.endswith(("\n", "\r")) else f"{line}\n"
            for line in read_lines(source.path, source.encoding, keep_ends=True)
        )
        return (Segment(0, block, name) for block in split_into_blocks(lines, block_size))


def _mask_record(record: StoredRecord) -> str:
    """Mask the markup. Entities are padded with `PADDING`, as spaces would split "don&#39;t"."""
    masked_text = mask_markup(record)
    pieces: list[str] = []
    position = 0
    for entity in _ENTITY.finditer(record.text):
        if characters := masked_text[entity.start() : entity.end()].rstrip():
            pieces += (
                masked_text[position : entity.start()],
                characters.rjust(len(entity[0]), PADDING),
            )
            position = entity.end()
    return "".join(pieces) + masked_text[position:]


def tag_documents(
    tagger: "Tagger", reader: CollectionReader, workers: "Workers"
) -> Iterator[TaggedDocument]:
    """Yield the results of each document that `reader` reads."""
    documents, lookahead = tee(reader.read_documents())
    results = tagger.pipe((document.masked_text for document in lookahead), workers)
    for sentences, document in zip(results, documents, strict=True):
        if document.masked_text != document.stored_text:
            restore_stored_text(sentences, document.stored_text, 0)
        yield TaggedDocument(document.id, document.stored_text, document.fields, sentences)


def restore_stored_text(sentences: list[TaggedSentence], stored_text: str, offset: int) -> None:
    """Replace each masked text with its slice of `stored_text`, which starts at `offset`."""
    for sentence in sentences:
        start = sentence.offset - offset
        sentence.text = stored_text[start : start + len(sentence.text)]
        for token in sentence.tokens:
            token.text = stored_text[token.start - offset : token.end - offset]
