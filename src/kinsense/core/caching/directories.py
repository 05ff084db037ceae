"""Directories that are built once, atomically."""

import shutil
from collections.abc import Callable
from pathlib import Path

from kinsense.core.caching.eviction import record_write, remove_stale_entries_once
from kinsense.core.caching.leases import Lease
from kinsense.core.config import get_cache_directory
from kinsense.core.io.checksums import compute_file_digest
from kinsense.core.io.locking import acquire_lock
from kinsense.core.io.writing import translate_write_errors

_CHECKSUM_FILENAME = "checksums"

_leases: dict[Path, Lease] = {}


def _compute_directory_checksums(directory: Path) -> bytes:
    files = sorted(file for file in directory.iterdir() if file.name != _CHECKSUM_FILENAME)
    return "".join(f"{compute_file_digest(file)} {file.name}\n" for file in files).encode()


def _has_valid_checksums(directory: Path) -> bool:
    try:
        return (directory / _CHECKSUM_FILENAME).read_bytes() == _compute_directory_checksums(
            directory
        )
    except OSError:
        return False


def build_directory_once(
    directory: Path, build: Callable[[Path], None], is_ready: Callable[[Path], bool]
) -> Path:
    """Build `directory` atomically and under a file lock, unless `is_ready` accepts it."""
    if is_ready(directory):
        return directory
    temporary_directory = directory.with_name(f"{directory.name}.draft")
    with (
        translate_write_errors(directory),
        acquire_lock(directory.with_name(f"{directory.name}.lock")),
    ):
        if not is_ready(directory):
            shutil.rmtree(temporary_directory, ignore_errors=True)
            temporary_directory.mkdir()
            try:
                build(temporary_directory)
                shutil.rmtree(directory, ignore_errors=True)
                temporary_directory.rename(directory)
            finally:
                shutil.rmtree(temporary_directory, ignore_errors=True)
    return directory


def get_cached_directory(name: str, build: Callable[[Path], None]) -> Path:
    """Return the flat cache directory `name`, calling `build` if it is missing or corrupt.

    The directory is protected from eviction until this process exits.
    """

    def build_with_checksums(temporary_directory: Path) -> None:
        build(temporary_directory)
        (temporary_directory / _CHECKSUM_FILENAME).write_bytes(
            _compute_directory_checksums(temporary_directory)
        )
        written_sizes.extend(file.stat().st_size for file in temporary_directory.iterdir())

    remove_stale_entries_once(get_cache_directory())
    directory = get_cache_directory() / name
    written_sizes: list[int] = []
    _leases[directory] = Lease(directory)
    build_directory_once(directory, build_with_checksums, _has_valid_checksums)
    if written_sizes:
        record_write(sum(written_sizes))
    return directory
