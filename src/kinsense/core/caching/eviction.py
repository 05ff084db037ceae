"""The cache's size limit, with least-recently-used eviction.

The unit of eviction is a cached directory or a database row. `KINSENSE_CACHE` may contain other
programs' files, so only paths that are recognizably kinsense's are counted or deleted.
"""

import re
import shutil
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kinsense.core.caching.database import DATABASE_SUFFIX, ROW_OVERHEAD_BYTES, run_transaction
from kinsense.core.caching.leases import LEASE_SUFFIX, get_lease_path, lock_unused_entry
from kinsense.core.caching.scopes import SCOPE_PATTERN, SCOPES_DIRECTORY, remove_stale_scopes
from kinsense.core.config import get_cache_directory, get_cache_size_limit
from kinsense.core.errors import OutputError

_LOW_WATER_MARK = 0.9  # Eviction stops at this fraction of the limit.
_CHECK_INTERVAL = 0.02  # The fraction of the limit that a process writes between checks.
_OBSOLETE_RETENTION_SECONDS = 24 * 3600  # Release 0.1.0 may still be running on the same cache.
_OBSOLETE_DATABASE = re.compile(
    r"(postings|uses|tags|lessons|(vectors|senses-\d+-wordnet-[0-9a-f]{16})-[0-9a-f]{16})\.sqlite"
)
_HASH_PATTERN = "[0-9a-f]" * 16
_KIND_SUFFIX = re.compile(r"(-(\d+|wordnet|[0-9a-f]{16}))*(\..*)?$")

_unchecked_byte_counts: dict[Path, int] = {}


@dataclass(frozen=True)
class CacheInfo:
    """The disk usage of the cache.

    Attributes:
        directory: The cache directory.
        size: The total size of its entries, in bytes.
        size_limit: The size above which entries are evicted, in bytes.
        sizes_by_kind: Bytes for each kind of entry, such as `wordnet`, in descending order.
    """

    directory: Path
    size: int
    size_limit: int
    sizes_by_kind: dict[str, int]


class _Usage(NamedTuple):
    """The size of an entry, or of those rows of a database that share a time of last use."""

    last_used: float
    size: float
    path: Path
    is_rows: bool = False


def get_cache_info() -> CacheInfo:
    """Measure the cache, after deleting the entries of indexes that no longer exist.

    Returns:
        Its location, size and size limit.

    Raises:
        InputError: `KINSENSE_CACHE_SIZE` is invalid.
    """
    remove_stale_scopes()
    sizes: Counter[str] = Counter()
    for entry in _measure_entries():
        name = "unfinished" if entry.path.parent.name == "unfinished" else entry.path.name
        sizes[_KIND_SUFFIX.sub("", name, count=1)] += int(entry.size)
    return CacheInfo(
        get_cache_directory(), sizes.total(), get_cache_size_limit(), dict((+sizes).most_common())
    )


def clear_cache() -> int:
    """Delete every cache entry that no running process depends on.

    Indexes, outputs and downloaded resources are not affected.

    Returns:
        The number of bytes freed.
    """
    remove_stale_scopes()
    return sum(int(entry.size) for entry in _measure_entries() if delete_entry(entry.path))


@cache
def remove_stale_entries_once(cache_directory: Path) -> None:
    """Delete stale scopes and the databases of release 0.1.0, once per process and directory."""
    remove_stale_scopes()
    for path in _find_obsolete_entries(cache_directory):
        if time.time() - _measure_entry(path).last_used > _OBSOLETE_RETENTION_SECONDS:
            delete_entry(path)


def record_write(byte_count: int) -> None:
    """Enforce the size limit on the first write of this process, and at intervals after it."""
    cache_directory, size_limit = get_cache_directory(), get_cache_size_limit()
    byte_count += _unchecked_byte_counts.get(cache_directory, size_limit)
    is_check_due = byte_count >= _CHECK_INTERVAL * size_limit
    _unchecked_byte_counts[cache_directory] = 0 if is_check_due else byte_count
    if is_check_due:
        # If another process is evicting, a second pass would delete twice as much.
        with suppress(OSError), lock_unused_entry(cache_directory / "eviction"):
            _enforce_size_limit(size_limit)


def delete_entry(path: Path) -> bool:
    """Delete a cached directory or database unless it is leased, and return whether it is gone."""
    try:
        with lock_unused_entry(path):
            _delete_files(path)
    except OSError:
        return False
    return True


def _delete_files(entry_path: Path) -> None:
    for suffix in ("", ".draft", "-journal", ".lock"):
        path = entry_path.with_name(entry_path.name + suffix)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _enforce_size_limit(size_limit: int) -> None:
    if sum(entry.size for entry in _measure_entries()) <= size_limit:
        return
    remove_stale_scopes()
    entries = _measure_entries()
    excess = sum(entry.size for entry in entries) - _LOW_WATER_MARK * size_limit
    usages = sorted(usage for entry in entries for usage in _split_by_last_use(entry))
    cutoffs: dict[Path, float] = {}
    for usage in usages:
        if excess <= 0:
            break
        if usage.is_rows:
            cutoffs[usage.path] = usage.last_used
            excess -= usage.size
        elif delete_entry(usage.path):
            excess -= usage.size
    newest_times = {usage.path: usage.last_used for usage in usages}
    for path, cutoff in cutoffs.items():
        if cutoff == newest_times[path]:
            delete_entry(path)
        else:
            _delete_rows(path, cutoff)


def _split_by_last_use(entry: _Usage) -> list[_Usage]:
    """Return the row groups of a database, or else the whole entry. A leased database has none."""
    if not entry.path.name.endswith(DATABASE_SUFFIX):
        return [entry]
    query = f"SELECT last_used, total(size + {ROW_OVERHEAD_BYTES}) FROM blobs GROUP BY last_used"
    try:
        with lock_unused_entry(entry.path):
            groups = run_transaction(entry.path, lambda db: db.execute(query).fetchall())
    except (OSError, OutputError):
        return []
    if not groups:
        return [entry]
    scale = entry.size / sum(size for _, size in groups)  # Includes SQLite's overhead.
    return [_Usage(time_ms / 1000, size * scale, entry.path, True) for time_ms, size in groups]


def _delete_rows(path: Path, cutoff: float) -> None:
    statement = "DELETE FROM blobs WHERE last_used <= ?"
    try:
        run_transaction(path, lambda db: db.execute(statement, (round(cutoff * 1000),)).rowcount)
    except OutputError:  # A full disk has no space for the rollback journal.
        delete_entry(path)


def _measure_entries() -> list[_Usage]:
    root = get_cache_directory()
    paths = {*_find_obsolete_entries(root)}
    for directory in (root, *(root / SCOPES_DIRECTORY).glob(SCOPE_PATTERN)):
        with suppress(OSError):
            paths.update(directory.glob(f"*{DATABASE_SUFFIX}"))
    paths.update(path.with_suffix("") for path in root.glob(f"*{LEASE_SUFFIX}"))
    paths.update(path.parents[2] for path in root.glob("kernels/*/*/*.nbi"))  # numba writes these.
    # Release 0.1.0 wrote no lease files.
    paths.update(path.parent for path in root.glob(f"*-{_HASH_PATTERN}/checksums"))
    return list(map(_measure_entry, paths))


def _find_obsolete_entries(root: Path) -> Iterator[Path]:
    yield from (path for path in root.glob("*.sqlite") if _OBSOLETE_DATABASE.fullmatch(path.name))
    yield from root.glob(f"unfinished/{_HASH_PATTERN}")


def _measure_entry(path: Path) -> _Usage:
    size, last_used = 0, 0.0
    with suppress(OSError):  # Another process may be deleting the entry.
        last_used = get_lease_path(path).stat().st_mtime
    with suppress(OSError):
        for file in path.rglob("*") if path.is_dir() else [path]:
            status = file.stat()
            size, last_used = size + status.st_size, max(last_used, status.st_mtime)
    return _Usage(last_used, size, path)
