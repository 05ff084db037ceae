"""Look-up of the documents that contain a form, in the disk cache and then in Lucene."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from kinsense.core.caching import BlobCache

from . import storage
from .lucene import integrity
from .lucene.search import Searcher
from .matching import get_form_terms
from .ranking import Rows

_COUNT_SIZE = 8


class _UncacheablePostings(Exception):
    """Carries a result past the cache: during an update, Lucene's counts are transient."""

    def __init__(self, value: bytes) -> None:
        self.value = value


class PostingsReader:
    """The postings of one generation of an index. The JVM starts on the first cache miss.

    Attributes:
        get_postings: Takes a normalized form. Returns the sorted table rows that contain its
            terms in sequence, and the frequency of a single term (0 for several).

    Raises:
        StoreError: One of Lucene's files is missing or fails its checksum.
    """

    def __init__(self, index_directory: Path, manifest: storage.Manifest, cache: BlobCache) -> None:
        self._index_directory = index_directory
        self._manifest = manifest
        self._cache = cache
        self._lock = threading.Lock()
        self._searcher: Searcher | None = None
        self.get_postings: Callable[[str], tuple[Rows, int]] = lru_cache(1024)(self._load_postings)
        self._check_files()

    def _check_files(self) -> None:
        """Verify Lucene's files. During a build some are partial, so `Searcher` does it."""
        work_directory = self._index_directory / storage.WORK_DIRECTORY
        if work_directory.exists():
            return
        segment_count = len(self._manifest.segments)
        damage = integrity.find_damage(self._index_directory, segment_count, self._cache)
        if damage and not work_directory.exists():
            raise storage.make_corruption_error(self._index_directory, damage)

    def _load_postings(self, form: str) -> tuple[Rows, int]:
        terms = get_form_terms(form)
        key = f"{self._manifest.version_key} terms {' '.join(terms)}"
        try:
            value = self._cache.get_or_compute(key, lambda: self._search_postings(terms))
        except _UncacheablePostings as uncacheable:
            value = uncacheable.value
        rows = np.frombuffer(value, np.int32, offset=_COUNT_SIZE)
        return rows, int.from_bytes(value[:_COUNT_SIZE])

    def _search_postings(self, terms: list[str]) -> bytes:
        """Query Lucene, and return the term frequency followed by the int32 rows."""
        with self._lock:
            if self._searcher is None:
                self._searcher = Searcher(self._index_directory, self._manifest, self._cache)
        rows, count = self._searcher.find(terms)
        value = count.to_bytes(_COUNT_SIZE) + rows.tobytes()
        if self._searcher.has_unpublished_documents:
            raise _UncacheablePostings(value)
        return value
