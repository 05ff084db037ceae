"""Shared locks that protect a cache entry from eviction while any process uses it.

An entry's lease file also marks the entry as kinsense's, and its mtime is the time of last use.
"""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LEASE_SUFFIX = ".kinsense-lease"


def get_lease_path(entry_path: Path) -> Path:
    return entry_path.with_name(entry_path.name + LEASE_SUFFIX)


class Lease:
    """Protects `entry_path` until this object is released or garbage-collected."""

    def __init__(self, entry_path: Path) -> None:
        descriptors: list[int] = []
        self.release = weakref.finalize(self, lambda: list(map(os.close, descriptors)))
        # Where a lease cannot be taken, as in a read-only cache, eviction is impossible too.
        with suppress(OSError):
            lease_path = get_lease_path(entry_path)
            lease_path.parent.mkdir(parents=True, exist_ok=True)
            descriptors.append(_lock_file(lease_path, exclusive=False))
            os.utime(lease_path)


@contextmanager
def lock_unused_entry(entry_path: Path) -> Iterator[None]:
    """Block new leases on `entry_path`. Raise OSError if a process already holds one."""
    lease_path = get_lease_path(entry_path)
    if sys.platform == "win32":
        lease_path.unlink(missing_ok=True)  # Fails while any process has the file open.
        yield
        return
    descriptor = _lock_file(lease_path, exclusive=True)
    try:
        yield
        lease_path.unlink(missing_ok=True)
    finally:
        os.close(descriptor)


def _lock_file(path: Path, exclusive: bool) -> int:
    """Return a locked descriptor of `path`. Only a shared lock blocks."""
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(
                    descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH
                )
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)  # The previous holder deleted the file.
