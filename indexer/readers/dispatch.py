"""Opening a source file or archive, and dispatching each file in it to its format's reader."""

import codecs
import io
import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Self, cast

from kinsense.core.errors import InputError
from kinsense.core.io.decoding import decode_blocks
from kinsense.core.io.reading import get_display_name, open_bytes
from kinsense.core.progress import logger
from kinsense.formats.artifacts import HEAD_BYTES, identify_artifact, identify_content
from kinsense.formats.detection import HEAD_SIZE, detect_binary_format, detect_format
from kinsense.formats.parsers.columnar import COLUMNAR_FORMATS, is_saved_dataset
from kinsense.formats.records import RECORD_FORMATS

from ..documents import RawRecord, Record, SkippedRecord, SkipReason, SourceLocation, StoredRecord
from ..sources import Source, SourceFile, escape_path, find_files, is_hidden
from . import conllu, plain_text, records, sgml, subtitles
from .cleaning import clean_record

_TEXT_READERS: dict[str, Callable[[Iterator[str], SourceLocation], Iterator[RawRecord]]] = {
    "sgml": sgml.read_sgml,
    "conllu": conllu.read_conllu,
    "subtitles": subtitles.read_subtitles,
    "text": plain_text.read_text,
    "stories": plain_text.read_stories,
    "lines": plain_text.read_lines,
}
_ARCHIVE_FORMATS = ("zip", "tar")
# The files that Hugging Face `datasets` writes beside the data, and a key that identifies them.
_DATASET_INFO_NAME = re.compile(r"(?:^|/)(?:dataset_info|dataset_dict|state)\.json$")
_DATASET_INFO_KEY = re.compile(
    r'\s*\{\s*"(?:_data_files|splits|citation|builder_name|description)"'
)


def read_documents(file: SourceFile) -> Iterator[Record]:
    """Yield a `Document` or a `SkippedRecord` for each record of `file`."""
    location = SourceLocation(escape_path(file.path), file.name, file.source)
    for record in _read_path(file.path, location):
        yield clean_record(record) if isinstance(record, StoredRecord) else record


def read_sources(sources: Iterable[Source]) -> Iterator[RawRecord]:
    """Stream the records of `sources` as stored, in order and with any duplicates.

    Args:
        sources: Files, directories, archives, named pipes, or `-` for standard input. Inside a
            directory, the outputs of kinsense are skipped. Where two sources could give a file
            the same name in ids, its name starts with the source's path.

    Raises:
        InputError: A source is missing, or a file cannot be read to its end.
    """
    sources = list(sources)
    name_counts = Counter(Path(source.path).name for source in sources)
    for source in sources:
        path = Path(source.path)
        qualified_name = escape_path(path.as_posix())
        if not path.is_dir():
            name = qualified_name if name_counts[path.name] > 1 else escape_path(path.name)
            location = SourceLocation(escape_path(get_display_name(path)), name, source, False)
            yield from _read_path(str(source.path), location)
            continue
        for file in find_files([source], index_dir=Path()):
            if kind := identify_artifact(file.path):
                logger.info("Skipped %s, an output of kinsense (%s).", file.name, kind)
            else:
                name = f"{qualified_name}/{file.name}" if len(sources) > 1 else file.name
                location = SourceLocation(escape_path(file.path), name, source, False)
                yield from _read_path(file.path, location)


def _read_path(path: str, location: SourceLocation) -> Iterator[RawRecord]:
    if location.source.format == "pyserini" or Path(path).is_dir():
        yield from records.read_pyserini(path, location)
        return
    if _is_dataset_cache(Path(path), location):
        return
    format = detect_format(location.name)
    with open_bytes(path) as stream:
        if format in _ARCHIVE_FORMATS:
            members = (
                _iterate_zip_members(stream) if format == "zip" else _iterate_tar_members(stream)
            )
            yield from _read_archive(members, location)
        else:
            yield from _read_file(stream, location)


def _is_dataset_cache(path: Path, location: SourceLocation) -> bool:
    """Return whether `path` is a result that `datasets` cached in a saved dataset's directory."""
    return (
        path.name.startswith("cache-")
        and is_saved_dataset(path.parent)
        and Path(location.source.path).is_dir()
    )


def _read_file(stream: IO[bytes], location: SourceLocation) -> Iterator[RawRecord]:
    format = location.source.format or detect_format(location.name)
    if format in COLUMNAR_FORMATS:
        yield from records.read_columnar(stream, location, format)
        return
    # Standard input may be interactive, so its reads must not wait for a full block.
    is_stdin = location.name == "-" and isinstance(stream, io.BufferedReader)
    reader = cast(
        io.BufferedReader,
        stream if is_stdin else io.BufferedReader(cast(io.RawIOBase, stream), HEAD_SIZE),
    )
    first_bytes = reader.peek(HEAD_SIZE)
    if binary_format := detect_binary_format(first_bytes):
        yield from records.read_columnar(reader, location, binary_format)
    elif _is_binary(first_bytes, location.source.encoding):
        yield location.skip_unreadable(
            None, "not a text file. Convert it to UTF-8 text, or remove it."
        )
    else:
        blocks = decode_blocks(reader, location.display_name, location.source.encoding)
        yield from _read_text_file(blocks, location, is_stdin)


def _read_text_file(
    blocks: Iterator[str], location: SourceLocation, is_stdin: bool
) -> Iterator[RawRecord]:
    head = ""
    while len(head) < HEAD_SIZE and (block := next(blocks, None)) is not None:
        head += block
        if is_stdin and head.endswith("}\n"):
            break
    if len(head) < HEAD_SIZE and not head.strip():
        yield SkippedRecord(SkipReason.EMPTY)
        return
    if _DATASET_INFO_NAME.search(location.name) and _DATASET_INFO_KEY.match(head):
        return
    format = location.source.format or detect_format(location.name, head)
    if format in RECORD_FORMATS:
        yield from records.read_text_records(chain([head], blocks), location, format)
    elif format in _TEXT_READERS:
        yield from _TEXT_READERS[format](chain([head], blocks), location)
    else:
        yield location.skip_unreadable(
            None, "markup with no <DOC> elements. Convert it to plain text."
        )


def _is_binary(head: bytes, encoding: str) -> bool:
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "16" in encoding
    return not is_utf16 and (b"\0" in head[:512] or head.startswith(b"%PDF-"))


def _read_archive(
    members: Iterator[tuple[str, IO[bytes]]], archive: SourceLocation
) -> Iterator[RawRecord]:
    from xopen import xopen

    try:
        for name, member in members:
            name = escape_path(name).removeprefix("./")
            if any(is_hidden(part) for part in name.split("/") if part not in (".", "..")):
                continue
            location = replace(
                archive,
                display_name=f"{archive.display_name}/{name}",
                name=f"{archive.name}/{name}",
            )
            if detect_format(name) in _ARCHIVE_FORMATS:
                yield location.skip_unreadable(
                    None, "an archive inside an archive. Unpack the outer one."
                )
                continue
            with xopen(member, "rb", threads=0) as stream:
                reader = io.BufferedReader(cast(io.RawIOBase, stream), HEAD_BYTES)
                if identify_content(reader.peek(HEAD_BYTES)):
                    yield SkippedRecord(SkipReason.ARTIFACT)
                else:
                    yield from _read_file(reader, location)
    except (tarfile.TarError, zipfile.BadZipFile, NotImplementedError) as error:
        raise InputError(
            f"{archive.display_name}: the archive is truncated, corrupt or of an "
            f"unsupported type ({error}). Get a fresh copy, or unpack it first."
        ) from error


def _iterate_zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.flag_bits & 1:
                raise NotImplementedError("it is encrypted")
            if not member.filename.endswith("/"):
                with archive.open(member) as contents:
                    yield member.filename, contents


class _StrictTarInfo(tarfile.TarInfo):
    """Raises on a missing or corrupt header, which tarfile treats as the end of the archive."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        try:
            return super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            if buf == bytes(tarfile.BLOCKSIZE):
                raise
            raise tarfile.ReadError(error) from None


def _iterate_tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictTarInfo) as archive:
        for member in archive:
            if member.isfile() and (contents := archive.extractfile(member)):
                yield member.name, contents
    stream.read(2**20)  # Read to the end, so that the compression checksum is verified.
