"""Checksums that show whether a file is still as kinsense wrote it, wherever it has been moved.

A file embeds its own checksum if its format has room for one. The checksum is computed with its
own digits set to zero. Any other file gets a hidden sidecar file, `.NAME.kinsense`.
"""

import os
import re
from pathlib import Path
from typing import IO, NamedTuple

import xxhash

from kinsense.core.config import get_cache_directory

_ZERO_DIGEST = b"0" * 32
_EMBEDDED_CHECKSUM = re.compile(rb"kinsense-([a-z]+)-xxh3-([0-9a-f]{32})")
_SEARCH_BYTES = 2**16  # An embedded checksum is within this distance of the start or the end.
_SIDECAR_LINE = re.compile(rb"^([0-9a-f]{32}) ([a-z ]+)\r?$", re.MULTILINE)


class ChecksumStatus(NamedTuple):
    """The result of comparing a file with its checksum.

    Attributes:
        kind: The artifact kind recorded with the checksum. Release 0.1.0 recorded none.
        is_unmodified: Whether the checksum matches.
    """

    kind: str | None
    is_unmodified: bool


def compute_file_digest(path: Path, zeroed_offset: int | None = None) -> str:
    """Return the XXH3-128 hex digest of a file, reading a checksum at `zeroed_offset` as zeros."""
    digest = xxhash.xxh3_128()
    with path.open("rb") as stream:
        if zeroed_offset is not None:
            while block := stream.read(min(zeroed_offset - stream.tell(), 2**20)):
                digest.update(block)
            digest.update(_ZERO_DIGEST)
            stream.seek(len(_ZERO_DIGEST), os.SEEK_CUR)
        while block := stream.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def make_checksum_placeholder(kind: str) -> str:
    """Return the text that a writer puts, uncompressed, near the start or end of its output."""
    return f"kinsense-{kind}-xxh3-{_ZERO_DIGEST.decode()}"


def embed_checksum(path: Path, kind: str) -> bool:
    """Fill in the file's checksum placeholder. Return False if it has none for `kind`."""
    with path.open("rb+") as stream:
        found = _find_embedded_checksum(stream)
        if found is None or found[:2] != (kind, _ZERO_DIGEST.decode()):
            return False
        stream.seek(found[2])
        stream.write(compute_file_digest(path).encode())
    return True


def get_sidecar_path(path: Path) -> Path:
    """Return the path of the hidden file that holds the checksum of `path`."""
    return path.with_name(f".{path.name}.kinsense")


def format_sidecar(path: Path, new_content_path: Path, kind: str) -> str:
    """Return the sidecar's text for when `new_content_path` replaces `path`.

    The previous checksum is kept, because the process may be killed between the two renames.
    """
    records = [(compute_file_digest(new_content_path), kind), *_read_sidecar(path)[:1]]
    return "".join(f"{digest} {kind}\n" for digest, kind in dict(records).items())


def verify_checksum(path: Path) -> ChecksumStatus | None:
    """Compare the regular file `path` with its checksum. Return None if it has no checksum."""
    with path.open("rb") as stream:
        embedded = _find_embedded_checksum(stream)
    if embedded and compute_file_digest(path, embedded[2]) == embedded[1]:
        return ChecksumStatus(embedded[0], True)
    digest, records = compute_file_digest(path), _read_sidecar(path)
    if kind := dict(records).get(digest):
        return ChecksumStatus(kind, True)
    # Release 0.1.0 left a marker named PATH_HASH-DIGEST. Ignoring the path allows for a move.
    if any((get_cache_directory() / "written").glob(f"*-{digest}")):
        return ChecksumStatus(None, True)
    if embedded or records:
        return ChecksumStatus(embedded[0] if embedded else records[0][1], False)
    return None


def _find_embedded_checksum(stream: IO[bytes]) -> tuple[str, str, int] | None:
    """Return the kind, the digest and the digest's byte offset."""
    for start in (0, max(0, stream.seek(0, os.SEEK_END) - _SEARCH_BYTES)):
        stream.seek(start)
        if match := _EMBEDDED_CHECKSUM.search(stream.read(_SEARCH_BYTES)):
            return match[1].decode(), match[2].decode(), start + match.start(2)
    return None


def _read_sidecar(path: Path) -> list[tuple[str, str]]:
    """Return the `(digest, kind)` records, newest first."""
    try:
        with get_sidecar_path(path).open("rb") as stream:
            content = stream.read(_SEARCH_BYTES)
    except OSError:
        return []
    return [(digest.decode(), kind.decode()) for digest, kind in _SIDECAR_LINE.findall(content)]
