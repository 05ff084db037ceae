"""Checks of Lucene's files that need no JVM, from the headers and footers that Lucene writes."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from kinsense.core.caching import BlobCache

LUCENE_FILE = re.compile(r"_[0-9a-z]+(_\w+)?\.(si|cfs|cfe|liv)|(pending_)?segments_[0-9a-z]+")

_BLOCK_SIZE = 2**20
_CHECKSUM_SIZE = 8  # Each file ends with the CRC-32 of all its other bytes, as a big-endian long.
_SEGMENT_SUFFIXES = (".si", ".cfs", ".cfe")
_SUFFIX_LENGTH_OFFSET = 33  # In a commit: after the magic number, codec name, version and id.


def list_files(directory: Path) -> list[Path]:
    """Return Lucene's files in `directory`, committed or not."""
    return sorted(file for file in directory.iterdir() if LUCENE_FILE.fullmatch(file.name))


def find_damage(directory: Path, segment_count: int, cache: BlobCache | None = None) -> str | None:
    """Describe a missing or corrupt file of an index that is not being written, or return None."""
    files = list_files(directory)
    if not any(file.name.startswith("segments_") for file in files):
        return "Lucene's segments file is missing"
    for suffix in _SEGMENT_SUFFIXES:
        if sum(file.suffix == suffix for file in files) < segment_count:
            return f"one of Lucene's {suffix} files is missing"
    return verify_files(files, cache)


def verify_files(files: Iterable[Path], cache: BlobCache | None = None) -> str | None:
    """Describe the first of `files` that fails Lucene's checksum, or return None.

    With `cache`, a file that passed is read again only after its size or timestamps change.
    """
    try:
        keys = {file: _make_cache_key(file) for file in files}
        verified = cache.get_many(list(keys.values())) if cache else [None] * len(keys)
        unverified = [file for file, value in zip(keys, verified, strict=True) if value is None]
        for file in unverified:
            if not _has_valid_checksum(file):
                return f"{file.name} fails Lucene's checksum"
    except OSError as error:
        return f"{error.filename}: {error.strerror}"
    if cache:
        cache.put_many({keys[file]: b"1" for file in unverified})
    return None


def _make_cache_key(file: Path) -> str:
    status = file.stat()
    return f"verified {file.name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _has_valid_checksum(file: Path) -> bool:
    checksum, remaining_size = 0, max(0, file.stat().st_size - _CHECKSUM_SIZE)
    with file.open("rb") as stream:
        while block := stream.read(min(remaining_size, _BLOCK_SIZE)):
            checksum = zlib.crc32(block, checksum)
            remaining_size -= len(block)
        return stream.read() == checksum.to_bytes(_CHECKSUM_SIZE)


def read_major_version(directory: Path | str) -> int | None:
    """Return the major version of the Lucene that wrote the newest intact commit, if any."""
    commits = Path(directory).glob("segments_*")
    for commit in sorted(commits, key=lambda file: (len(file.name), file.name), reverse=True):
        if verify_files([commit]) is None:
            data = commit.read_bytes()
            return data[_SUFFIX_LENGTH_OFFSET + 1 + data[_SUFFIX_LENGTH_OFFSET]]
    return None
