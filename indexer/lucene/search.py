"""Term and phrase queries against Lucene."""

import re
import weakref
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kinsense.core.caching import BlobCache
from kinsense.core.errors import StoreError

from .. import storage
from ..ranking import Rows
from . import integrity, writer
from .jvm import bind_java_method, cast_java, is_forked, load_java_class, lock_jvm


class Searcher:
    """Returns matches as rows of the document table, in a few JNI calls per query."""

    def __init__(self, index_directory: Path, manifest: storage.Manifest, cache: BlobCache) -> None:
        self._index_directory = index_directory
        with lock_jvm(self._make_corruption_error):
            if mismatch := writer.describe_newer_version(index_directory):
                raise StoreError(
                    f"Cannot search the index {index_directory}: {mismatch}. Use the Python and "
                    "pyserini that built it (Lucene 10 needs Python 3.12 and pyserini 2), or run "
                    "`kinsense index` with --rebuild."
                )
            self._reader = load_java_class(".index.DirectoryReader").open(
                writer.open_directory(index_directory)
            )
            close_reader = bind_java_method(self._reader, "close", "()V")
            weakref.finalize(self, lambda: is_forked() or close_reader())
            # Lucene verifies the checksums of postings only when it merges them.
            files = writer.list_commit_files(index_directory, self._reader)
            if damage := integrity.verify_files(files, cache):
                raise self._make_corruption_error(damage)
            reader = cast_java(".index.IndexReader", self._reader)
            self._searcher = load_java_class(".search.IndexSearcher")(reader)
            self._searcher.setQueryCache(None)
            terms = load_java_class(".index.MultiTerms").getTerms(reader, writer.TEXT_FIELD)
            self._terms = terms and terms.iterator()
            self._rows = self._map_documents(writer.list_segments(self._reader), manifest)
        # During an update, Lucene's counts include documents that are not in the manifest.
        self.has_unpublished_documents = len(self._rows) > manifest.documents

    def _make_corruption_error(self, cause: str) -> StoreError:
        return storage.make_corruption_error(self._index_directory, cause)

    def _map_documents(self, segments: dict[str, int], manifest: storage.Manifest) -> Rows:
        """Map each Lucene document id to its table row, or to -1 if it is not in `manifest`."""
        starts, row_count = {}, 0
        for key, size in manifest.segments:
            starts[key] = row_count
            row_count += size
        if starts.keys() - segments.keys() or sum(segments.values()) != self._reader.maxDoc():
            raise self._make_corruption_error("Lucene lacks some of its documents")
        return np.concatenate(
            [
                np.arange(starts[key], starts[key] + size) if key in starts else np.full(size, -1)
                for key, size in segments.items()
            ]
        ).astype(np.int32)

    def find(self, terms: list[str]) -> tuple[Rows, int]:
        """Return the rows with `terms` as a phrase, and the term frequency (0 for a phrase)."""
        with lock_jvm(self._make_corruption_error):
            lucene_ids, occurrence_count = (
                self._find_term(terms[0]) if len(terms) == 1 else (self._find_phrase(terms), 0)
            )
        rows = self._rows[lucene_ids]
        return np.sort(rows[rows >= 0]), occurrence_count

    def _find_term(self, term: str) -> tuple[NDArray[np.intp], int]:
        if not self._terms or not self._terms.seekExact(
            load_java_class(".util.BytesRef")(term.encode())
        ):
            return np.empty(0, np.intp), 0
        matches = load_java_class(".util.FixedBitSet")(len(self._rows))
        getattr(matches, "or")(cast_java(".search.DocIdSetIterator", self._terms.postings(None, 0)))
        words = np.array(matches.getBits(), dtype="<i8")
        bits = np.unpackbits(words.view(np.uint8), bitorder="little")
        return np.flatnonzero(bits.view(bool)), self._terms.totalTermFreq()

    def _find_phrase(self, terms: list[str]) -> NDArray[np.intp]:
        builder = load_java_class(".search.PhraseQuery$Builder")()
        for term in terms:
            builder.add(load_java_class(".index.Term")(writer.TEXT_FIELD, term))
        query = builder.build()
        count = self._searcher.count(query)
        if not count:
            return np.empty(0, np.intp)
        matches = self._searcher.search(query, count)
        score_docs = load_java_class("java.util.Arrays").toString(matches.scoreDocs)
        return np.array(re.findall(r"doc=(\d+)", score_docs), dtype=np.intp)
