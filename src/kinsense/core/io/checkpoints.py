"""The cache in which a job keeps its finished work until its output is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kinsense.core.caching import BlobCache, CacheScope
from kinsense.core.config import get_cache_directory
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.locking import acquire_lock
from kinsense.core.io.reading import StrPath


@contextmanager
def lock_checkpoints(output_path: StrPath, scope: CacheScope | None = None) -> Iterator[BlobCache]:
    """Yield the checkpoints of `output_path`, and delete them if the block succeeds.

    They are not evicted meanwhile, and a concurrent command with the same `output_path` blocks.

    Args:
        output_path: The file that the job writes.
        scope: The index generation that the checkpoints derive from, if any.
    """
    name = f"unfinished-{compute_fingerprint(str(Path(output_path).resolve()))}"
    with acquire_lock(get_cache_directory() / "locks" / name, output_path):
        cache = BlobCache(name, scope, pinned=True)
        yield cache
        cache.delete()
