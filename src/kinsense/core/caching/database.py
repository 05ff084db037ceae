"""Transactions on the SQLite file of a `BlobCache`."""

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from kinsense.core.errors import OutputError
from kinsense.core.io.writing import translate_write_errors

T = TypeVar("T")

DATABASE_SUFFIX = ".blobs.sqlite"
ROW_OVERHEAD_BYTES = 80  # The approximate size of a row's key, metadata and index entries.
_BUSY_TIMEOUT_SECONDS = 600
_MAX_ATTEMPTS = 4
# WAL mode fails on network file systems. auto_vacuum shrinks the file when rows are evicted.
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS blobs (
        key BLOB PRIMARY KEY, last_used INTEGER, size INTEGER, checksum INTEGER, value BLOB
    );
    CREATE INDEX IF NOT EXISTS usage ON blobs (last_used, size);
    PRAGMA user_version = 1;
    COMMIT;
"""

# A connection must not cross a fork. Each lasts one transaction, and a fork waits for its end.
_connection_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_connection_lock.acquire,
        after_in_parent=_connection_lock.release,
        after_in_child=_connection_lock.release,
    )


def run_transaction(path: Path, operation: Callable[[sqlite3.Connection], T]) -> T | None:
    """Run `operation`, creating the database at `path` if it is missing or corrupt.

    Returns:
        The result of `operation`, or None if the parent directory of `path` does not exist.
    """
    for attempt in range(1, _MAX_ATTEMPTS + 1):
        try:
            return _run_in_new_connection(path, operation)
        except sqlite3.DatabaseError as error:
            # Any error may mean that another process deleted the file during the transaction.
            if not path.parent.exists():
                break
            error_code = error.sqlite_errorcode & 0xFF
            if attempt == _MAX_ATTEMPTS or error_code == sqlite3.SQLITE_BUSY:
                raise OutputError(
                    f"Cannot use the cache {path}: {error}. Free disk space, or set "
                    "KINSENSE_CACHE to a writable directory."
                ) from error
            if error_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with translate_write_errors(path):
                    path.unlink(missing_ok=True)
    return None


def _run_in_new_connection(path: Path, operation: Callable[[sqlite3.Connection], T]) -> T:
    with (
        _connection_lock,
        closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS)) as connection,
    ):
        connection.execute("PRAGMA synchronous = OFF")  # Checksums make fsync unnecessary.
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            connection.executescript(_SCHEMA)
        with connection:
            return operation(connection)
