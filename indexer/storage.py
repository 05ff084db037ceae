"""The on-disk layout of an index.

The directory is a Lucene index with two additions. `kinsense.json` is the manifest; replacing it
commits an update atomically. `text/` stores the documents in immutable, content-addressed files.
"""

import os
import re
from array import array
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import xxhash

from kinsense.core.errors import StoreError
from kinsense.core.io.headers import compute_fingerprint, make_header, parse_header
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import translate_write_errors

FORMAT_VERSION = 2
MANIFEST_FILE = "kinsense.json"
LOCK_FILE = "kinsense.lock"
TEXT_DIRECTORY = "text"
WORK_DIRECTORY = "kinsense.unfinished"

_DATA_FILE_NAME = re.compile(r"[0-9a-f]{16}\.(txt|meta|rows|json|table|draft)")


class Column(IntEnum):
    """The uint64 columns of the document table. Format version 1 lacks the last two."""

    DIGEST = 0  # Hash of the record, which is the id and the text.
    PART = 1
    START = 2
    END = 3
    HAS_DUPLICATE_ID = 4
    METADATA_START = 5
    ID_HASH = 6  # Hash of the id, or the digest if that is appended to make the id unique.


TABLE_COLUMN_COUNT = len(Column)


@dataclass(frozen=True)
class Manifest:
    """The contents and inputs of an index. The field names are those of `kinsense.json`."""

    fingerprint: str
    documents: int
    text_bytes: int
    left_out: dict[str, int]
    problems: list[str]
    sources: list[dict[str, Any]]
    batches: list[str]
    parts: list[str]
    segments: list[tuple[str, int]]
    table: str
    generation: int
    build_id: str
    metadata_fields: list[str]
    format_version: int = FORMAT_VERSION

    @property
    def has_metadata(self) -> bool:
        return self.format_version > 1

    @property
    def table_column_count(self) -> int:
        return TABLE_COLUMN_COUNT if self.has_metadata else Column.METADATA_START

    @property
    def version_key(self) -> str:
        """A cache key that, unlike `fingerprint`, changes when the same documents are reindexed."""
        return compute_fingerprint(self.build_id, self.table, self.parts, self.segments)

    def save(self, index_directory: Path) -> None:
        header = make_header("index", FORMAT_VERSION, **asdict(self))
        data = orjson.dumps(header, option=orjson.OPT_INDENT_2)
        _write_atomically(index_directory, index_directory / MANIFEST_FILE, data)


def read_manifest(index_directory: Path) -> Manifest:
    try:
        data = (index_directory / MANIFEST_FILE).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        if is_index_directory(index_directory):
            problem = (
                f"The index {index_directory} is unfinished. Run the same `kinsense index` again."
            )
        else:
            problem = (
                f"No kinsense index at {index_directory}. "
                "Build one: kinsense index PATH --index DIR."
            )
        raise StoreError(problem) from None
    except OSError as error:
        raise StoreError(f"Cannot read the index {index_directory}: {error.strerror}.") from error
    header = parse_header(data, index_directory, "index", FORMAT_VERSION)
    if header["format_version"] == 1:
        header = {"build_id": "", "metadata_fields": [], **header}
    try:
        return Manifest(**{field.name: header[field.name] for field in fields(Manifest)})
    except KeyError as error:
        raise make_corruption_error(index_directory, f"its manifest lacks {error}") from None


def read_replaceable_manifest(index_directory: Path) -> Manifest | None:
    """Return the manifest, or None if it is missing or corrupt. Raise for a newer format."""
    try:
        return read_manifest(index_directory)
    except StoreError:
        try:
            is_newer = (
                orjson.loads((index_directory / MANIFEST_FILE).read_bytes())["format_version"]
                > FORMAT_VERSION
            )
        except (OSError, ValueError, KeyError, TypeError):
            return None
        if is_newer:
            raise
        return None


def make_corruption_error(index_directory: Path, cause: object) -> StoreError:
    return StoreError(
        f"The index {index_directory} is damaged, or was updated while in use ({cause}). "
        "Run this again; if that fails, run the same `kinsense index` command to repair it."
    )


def resolve_path(path: StrPath) -> Path:
    # Path.expanduser raises for a name such as ~notes, if no such user exists.
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111


def is_index_directory(index_directory: Path) -> bool:
    is_in_progress = (index_directory / LOCK_FILE).exists() or (
        index_directory / WORK_DIRECTORY
    ).exists()
    return is_in_progress or (
        (index_directory / MANIFEST_FILE).exists() and (index_directory / TEXT_DIRECTORY).is_dir()
    )


def get_data_path(index_directory: Path, key: str, suffix: str) -> Path:
    return index_directory / TEXT_DIRECTORY / f"{key}.{suffix}"


def read_data_file(index_directory: Path, key: str, suffix: str) -> bytes:
    try:
        return get_data_path(index_directory, key, suffix).read_bytes()
    except OSError as error:
        raise make_corruption_error(index_directory, error) from error


def read_table(index_directory: Path, manifest: Manifest) -> "array[int]":
    """Return the cells of the document table, or none if it is missing or corrupt."""
    try:
        data = read_data_file(index_directory, manifest.table, "table")
    except StoreError:
        return array("Q")
    return array("Q", data if xxhash.xxh3_64_hexdigest(data) == manifest.table else b"")


def write_data_file(index_directory: Path, key: str, suffix: str, data: bytes) -> None:
    _write_atomically(index_directory, get_data_path(index_directory, key, suffix), data)


def _write_atomically(index_directory: Path, target: Path, data: bytes) -> None:
    """Write `target` through a temporary file that is synced and renamed."""
    temporary_path = get_data_path(index_directory, os.urandom(8).hex(), "draft")
    with translate_write_errors(index_directory):
        try:
            with temporary_path.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


def remove_unused_files(index_directory: Path, keys: Iterable[str]) -> None:
    used_keys = set(keys)
    for file in (index_directory / TEXT_DIRECTORY).iterdir():
        if _DATA_FILE_NAME.fullmatch(file.name) and file.stem not in used_keys:
            file.unlink()


def pack_document(name: str, text: bytes) -> bytes:
    """Serialize a document as its id on the first line, followed by its text."""
    return b"%b\n%b\n" % (name.encode(errors="replace"), text)


class StoredDocument(NamedTuple):
    """A document's unique id and serialized record. The text begins at byte `start`."""

    id: str
    record: bytes
    start: int


def unpack_document(
    index_directory: Path, record: bytes, digest: int, has_duplicate_id: int
) -> StoredDocument:
    verify_record(index_directory, record, digest)
    line_end = record.index(b"\n")
    name = record[:line_end].decode()
    return StoredDocument(
        f"{name}#{digest:016x}" if has_duplicate_id else name, record, line_end + 1
    )


def verify_record(index_directory: Path, record: bytes, digest: int) -> None:
    if xxhash.xxh3_64_intdigest(record) != digest:
        raise make_corruption_error(index_directory, "a document fails its checksum")


def hash_id(name: str) -> int:
    return xxhash.xxh3_64_intdigest(name.encode(errors="replace"))
