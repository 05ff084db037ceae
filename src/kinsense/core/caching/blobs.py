"""A persistent map from strings to bytes."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import xxhash

from kinsense.core.caching.database import DATABASE_SUFFIX, ROW_OVERHEAD_BYTES, run_transaction
from kinsense.core.caching.eviction import delete_entry, record_write, remove_stale_entries_once
from kinsense.core.caching.leases import Lease
from kinsense.core.caching.scopes import CacheScope
from kinsense.core.config import get_cache_directory
from kinsense.core.errors import OutputError
from kinsense.core.io.writing import translate_write_errors

# A hit refreshes a row's time of last use only if it is this old, so most reads write nothing.
_REFRESH_INTERVAL_MS = 10 * 60 * 1000


class BlobCache:
    """A thread-, fork- and process-safe SQLite map. A corrupt or evicted value is a miss.

    Args:
        name: The stem of the database's file name.
        scope: The index generation that the values derive from. They are deleted when that index
            is gone or has another generation, and nothing more is stored.
        pinned: Whether to protect the values from eviction for the lifetime of this object.
    """

    def __init__(self, name: str, scope: CacheScope | None = None, *, pinned: bool = False) -> None:
        self._name = name
        self._scope = scope
        self._lease = Lease(self._path) if pinned and self._create_directory() else None

    def get_or_compute(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """Return the value stored under `key`, computing and storing it on a miss."""
        return self.get_or_compute_many([key], lambda _: [compute()])[0]

    def get_or_compute_many(
        self,
        keys: Sequence[str],
        compute: Callable[[list[int]], Iterable[bytes]],
        write_batch_size: int = 4096,
    ) -> list[bytes]:
        """Return the value of each key, computing the missing values together.

        Args:
            keys: Cache keys. A repeated key is computed once.
            compute: Takes the indices in `keys` of the misses, and yields their values in order.
                It is not called if nothing is missing.
            write_batch_size: Values per write, so that a killed job keeps its finished work.
        """
        first_indices: dict[str, int] = {}
        for index, key in enumerate(keys):
            first_indices.setdefault(key, index)
        stored = zip(first_indices, self.get_many(list(first_indices)), strict=True)
        values = {key: value for key, value in stored if value is not None}
        if missing := [index for key, index in first_indices.items() if key not in values]:
            computed = zip((keys[index] for index in missing), compute(missing), strict=True)
            while batch := dict(islice(computed, write_batch_size)):
                self.put_many(batch)
                values.update(batch)
        return [values[key] for key in keys]

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        """Return the value of each key, or None on a miss."""
        remove_stale_entries_once(get_cache_directory())
        path, hashes, now = self._path, list(map(_hash_key, keys)), _get_time_ms()

        def select_rows(db: sqlite3.Connection) -> list[tuple[bytes, int, int] | None]:
            db.execute("BEGIN")  # One file lock for all keys.
            query = "SELECT value, checksum, last_used FROM blobs WHERE key = ?"
            return [db.execute(query, (key_hash,)).fetchone() for key_hash in hashes]

        rows = run_transaction(path, select_rows) if keys and path.exists() else None
        values: list[bytes | None] = [None] * len(keys)
        refreshes = []
        for index, row in enumerate(rows or ()):
            if row and isinstance(row[0], bytes) and _compute_checksum(row[0]) == row[1]:
                values[index] = row[0]
                if not isinstance(row[2], int) or now - row[2] >= _REFRESH_INTERVAL_MS:
                    refreshes.append((now, hashes[index]))
        if refreshes:
            statement = "UPDATE blobs SET last_used = ? WHERE key = ?"
            with suppress(OutputError):  # A read-only cache still serves hits.
                run_transaction(path, lambda db: db.executemany(statement, refreshes).rowcount)
        return values

    def put_many(self, values: Mapping[str, bytes]) -> None:
        """Store `values` in one transaction."""
        if not values or not self._create_directory():
            return
        now = _get_time_ms()
        rows = [
            (_hash_key(key), now, len(value), _compute_checksum(value), value)
            for key, value in values.items()
        ]
        statement = "REPLACE INTO blobs VALUES (?, ?, ?, ?, ?)"
        run_transaction(self._path, lambda db: db.executemany(statement, rows).rowcount)
        record_write(sum(len(value) + ROW_OVERHEAD_BYTES for value in values.values()))

    def delete(self) -> None:
        """Unpin and delete all values, unless another object pins them."""
        if self._lease:
            self._lease.release()
        delete_entry(self._path)

    @property
    def _path(self) -> Path:
        directory = self._scope.directory if self._scope else get_cache_directory()
        return directory / f"{self._name}{DATABASE_SUFFIX}"

    def _create_directory(self) -> bool:
        """Create the parent directory of the database. Return False if the scope is stale."""
        with translate_write_errors(self._path):
            if self._scope:
                return self._scope.create_directory()
            self._path.parent.mkdir(parents=True, exist_ok=True)
            return True


def _get_time_ms() -> int:
    return time.time_ns() // 10**6


def _hash_key(key: str) -> bytes:
    return xxhash.xxh3_128_digest(key.encode(errors="surrogatepass"))


def _compute_checksum(value: bytes) -> int:
    return xxhash.xxh3_64_intdigest(value) >> 1
