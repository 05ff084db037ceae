"""File locks for mutual exclusion between threads and processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kinsense.core.io.writing import translate_write_errors
from kinsense.core.progress import logger


@contextmanager
def acquire_lock(lock_file: Path, resource_name: object = None) -> Iterator[None]:
    """Hold a lock on `lock_file`. If `resource_name` is given, log it when the call blocks."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file)
    with translate_write_errors(lock_file.parent):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=resource_name is None)
        except Timeout:
            logger.info("Waiting for another command that is writing %s.", resource_name)
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
