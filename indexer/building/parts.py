"""Parts: immutable files of normalized documents, named by a hash of their contents.

A part is three files. `.txt` has the records, `.meta` a line of metadata for each, and `.rows`
their hashes and end offsets. Format version 1 has no `.meta`.
"""

from array import array
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import xxhash

from .. import storage

PART_BYTES = 8 * 2**20
_COLUMN_COUNT = 4


class Part(NamedTuple):
    key: str
    size: int


class PackedDocument(NamedTuple):
    """A document as `pack_document` and `pack_metadata` serialize it, with its hashes."""

    record: bytes
    metadata: bytes
    story_hash: int
    id_hash: int


class PartRow(NamedTuple):
    """A document's hashes, and its byte offsets in the `.txt` and `.meta` files."""

    digest: int
    story_hash: int
    id_hash: int
    start: int
    end: int
    metadata_start: int


def write_parts(index_directory: Path, documents: Iterable[PackedDocument]) -> Iterator[Part]:
    """Write `documents` to parts of about `PART_BYTES`, yielding each as soon as it is written."""
    records: list[bytes] = []
    metadata_lines: list[bytes] = []
    rows, size = array("Q"), 0
    for record, metadata, story_hash, id_hash in documents:
        records.append(record)
        metadata_lines.append(metadata)
        size += len(record)
        rows.extend((xxhash.xxh3_64_intdigest(record), story_hash, id_hash, size))
        if size >= PART_BYTES:
            yield _write_part(index_directory, records, metadata_lines, rows)
            records, metadata_lines, rows, size = [], [], array("Q"), 0
    if records:
        yield _write_part(index_directory, records, metadata_lines, rows)


def _write_part(
    index_directory: Path, records: list[bytes], metadata_lines: list[bytes], rows: "array[int]"
) -> Part:
    row_data, metadata = rows.tobytes(), b"".join(metadata_lines)
    part = Part(xxhash.xxh3_64_hexdigest(row_data + metadata), rows[-1])
    for suffix, data in (("txt", b"".join(records)), ("meta", metadata), ("rows", row_data)):
        storage.write_data_file(index_directory, part.key, suffix, data)
    return part


def _read_tables(index_directory: Path, part: Part) -> tuple["array[int]", list[bytes]]:
    """Return the verified contents of `.rows`, and the lines of `.meta`."""
    has_metadata = storage.get_data_path(index_directory, part.key, "meta").exists()
    metadata = storage.read_data_file(index_directory, part.key, "meta") if has_metadata else b""
    row_data = storage.read_data_file(index_directory, part.key, "rows")
    if xxhash.xxh3_64_hexdigest(row_data + metadata) != part.key:
        raise storage.make_corruption_error(index_directory, f"part {part.key} fails its checksum")
    rows = array("Q", row_data)
    return rows, metadata.splitlines(keepends=True) or [b""] * (len(rows) // _COLUMN_COUNT)


def read_rows(index_directory: Path, part: Part) -> Iterator[PartRow]:
    """Return the row of each document, without reading the text."""
    rows, metadata_lines = _read_tables(index_directory, part)
    digests, story_hashes, id_hashes, ends = (rows[i::_COLUMN_COUNT] for i in range(_COLUMN_COUNT))
    metadata_starts = accumulate(map(len, metadata_lines), initial=0)
    return map(PartRow, digests, story_hashes, id_hashes, [0, *ends], ends, metadata_starts)


def read_part(index_directory: Path, part: Part) -> Iterator[PackedDocument]:
    """Yield the documents of `part`. Raise StoreError if a file is missing or corrupt."""
    rows, metadata_lines = _read_tables(index_directory, part)
    text = storage.read_data_file(index_directory, part.key, "txt")
    columns = (rows[column::_COLUMN_COUNT] for column in range(_COLUMN_COUNT))
    start = 0
    for digest, story_hash, id_hash, end, metadata in zip(*columns, metadata_lines, strict=True):
        record, start = text[start:end], end
        storage.verify_record(index_directory, record, digest)
        yield PackedDocument(record, metadata, story_hash, id_hash)
