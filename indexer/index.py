"""Read access to an index: the sentences that contain a word or phrase."""

import shlex
from array import array
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import xxhash
from numpy.typing import NDArray

from kinsense.core.caching import BlobCache, CacheScope
from kinsense.core.errors import InputError, StoreError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.reading import StrPath

from . import ranking, storage
from .matching import Hit, Matcher, get_form_terms, normalize_form
from .metadata import Condition, resolve_field, select_documents
from .postings import PostingsReader
from .ranking import Rows
from .table import DocumentTable

T = TypeVar("T")

_COUNT_SAMPLE_SIZE = 48
_NEGATION_STEMS = ("can", "don", "haven", "won")  # Lucene indexes "won't" as "won" and "t"


class CorpusIndex:
    """An index opened for reading. It is thread-safe and picklable.

    The JVM starts only when a form is not in the postings cache.

    Args:
        path: The index directory.

    Attributes:
        path: The absolute index directory.
        fingerprint: Hash of the documents' ids and texts.
        generation: Changes with every build that writes to the index. Use it in cache keys.
        documents: Number of documents.
        sources: Paths of the indexed sources.
        metadata_fields: Names of the documents' metadata fields, most frequent first. It is empty
            for an index of format version 1.
        conditions: The conditions of `where` that restrict this object.
        cache_scope: The `BlobCache` scope for values derived from the index.

    Raises:
        StoreError: The index is missing, incomplete, corrupt or of a newer format version.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = storage.resolve_path(path)
        self.cache_scope = CacheScope.from_manifest(self.path / storage.MANIFEST_FILE)
        self._manifest = storage.read_manifest(self.path)
        self.fingerprint = self._manifest.fingerprint
        self.generation = self._manifest.version_key
        self.documents = self._manifest.documents
        self.sources = [str(source["path"]) for source in self._manifest.sources]
        self.metadata_fields = list(self._manifest.metadata_fields)
        self.conditions: tuple[str, ...] = ()
        self._table = DocumentTable(self.path, self._manifest)
        self._cache = BlobCache("postings", self.cache_scope)
        self._postings = PostingsReader(self.path, self._manifest, self._cache)
        self._row_mask: NDArray[np.bool_] | None = None
        self._count_form = lru_cache(1024)(self._load_count)

    def __repr__(self) -> str:
        restriction = f".where({list(self.conditions)!r})" if self.conditions else ""
        return f"CorpusIndex({str(self.path)!r}){restriction}"

    def __reduce__(self) -> tuple[object, ...]:
        return _reopen_index, (self.path, self.conditions, self.fingerprint, self.cache_scope)

    def where(self, conditions: str | Iterable[str]) -> "CorpusIndex":
        """Return a view of the documents whose metadata satisfies all of `conditions`.

        The view can be used wherever an index can, and has its own `fingerprint`, `generation`
        and `documents`.

        Args:
            conditions: Strings such as `year=2017`, `year>=2017`, `date<2016-06`, `source=news`,
                `section=a,b` (either value) or `section!=a`. Case is ignored. With none, the
                result is this object.

        Raises:
            InputError: A condition is invalid or names an unknown field, or no document matches.
            StoreError: The index has format version 1, which has no metadata.
        """
        texts = [conditions] if isinstance(conditions, str) else list(conditions)
        if not texts:
            return self
        self._check_has_metadata()
        all_texts = tuple(dict.fromkeys([*self.conditions, *map(str.strip, texts)]))
        parsed = {text: Condition.parse(text, self.metadata_fields) for text in all_texts}
        mask_bits = self._cache.get_or_compute(
            f"{self._manifest.version_key} where {compute_fingerprint(list(parsed.values()))}",
            lambda: np.packbits(select_documents(self._table.iterate_metadata(), parsed)).tobytes(),
        )
        view = object.__new__(CorpusIndex)  # copy.copy would go through __reduce__.
        view.__dict__.update(self.__dict__)
        view.conditions = all_texts
        mask = np.unpackbits(np.frombuffer(mask_bits, np.uint8), count=self._manifest.documents)
        view._row_mask = mask.view(bool)
        view.documents = int(np.count_nonzero(mask))
        mask_digest = xxhash.xxh3_64_hexdigest(mask_bits)
        view.fingerprint = compute_fingerprint(self._manifest.fingerprint, mask_digest)
        view.generation = compute_fingerprint(self._manifest.version_key, mask_digest)
        view._count_form = lru_cache(1024)(view._load_count)
        return view

    def resolve_fields(self, names: Iterable[str]) -> list[str]:
        """Return the spellings that `metadata_fields` has for `names`, ignoring case.

        Raises:
            InputError: A name is not a metadata field.
            StoreError: `names` is not empty, and the index has format version 1.
        """
        if names := list(names):
            self._check_has_metadata()
        return [resolve_field(name, self.metadata_fields) for name in names]

    def has_document(self, document_id: str) -> bool:
        """Return whether a document has this id and, in a view, satisfies the conditions.

        Raises:
            StoreError: The index has format version 1, which has no look-up by id.
        """
        self._check_has_metadata()
        row = self._table.find_row(document_id)
        return row is not None and (self._row_mask is None or bool(self._row_mask[row]))

    def get_metadata(self, document: Hit | str) -> dict[str, str]:
        """Return the metadata fields of a document.

        Args:
            document: A hit, or a document id as in `Hit.doc` and a dataset row's `doc`.

        Raises:
            InputError: No document has that id.
            StoreError: The index has format version 1, which has no metadata.
        """
        self._check_has_metadata()
        if isinstance(document, Hit) and document.metadata:
            return dict(document.metadata)
        document_id = document.doc if isinstance(document, Hit) else document
        if (row := self._table.find_row(document_id)) is None:
            raise InputError(f"The index {self.path} has no document with the id {document_id!r}.")
        return self._table.read_metadata(row)

    def count(self, forms: str | Iterable[str]) -> int:
        """Count the occurrences of `forms`.

        Args:
            forms: Words or phrases, matched case-insensitively.

        Returns:
            The total. For a phrase, or in a view from `where`, it is estimated from a sample if
            the form is in more than 48 documents.
        """
        return sum(map(self._count_form, _normalize_forms(forms)))

    def count_documents(self, form: str) -> int:
        """Count the documents that contain `form`, ignoring the punctuation in a phrase."""
        return len(self._find_rows(_normalize_forms(form)))

    def rank_documents(
        self,
        forms: str | Iterable[str],
        term_weights: Mapping[str, float],
        limit: int,
        *,
        exclude: Collection[int] = (),
        seed: int = 0,
    ) -> list[int]:
        """Rank the documents that contain one of `forms` by the other terms that they contain.

        A document's score is the sum of weight times IDF over its terms, with BM25's length
        normalization. Documents with none of the terms score 0, and are ranked too.

        Args:
            forms: Words or phrases, of which a document must contain one.
            term_weights: The weight of each word or phrase. Terms are not stemmed.
            limit: Maximum number of documents.
            exclude: Document numbers to omit.
            seed: Determines the order of equal scores.

        Returns:
            Document numbers for `read_hits`, best first. They are valid for this `generation`.
        """
        normalized_forms = _normalize_forms(forms)
        rows = self._find_rows(normalized_forms)
        rows = rows[~np.isin(rows, np.fromiter(exclude, np.int32, len(exclude)))]
        if limit <= 0 or not len(rows):
            return []
        mean_length = self._manifest.text_bytes / self._manifest.documents
        scores = ranking.compute_scores(
            rows,
            self._table.get_sizes(rows) / mean_length,
            (
                (self._find_rows(_normalize_forms(term)), weight)
                for term, weight in sorted(term_weights.items())
            ),
            self.documents,
        )
        sort_keys = ranking.compute_sort_keys(
            self._table.get_digests(rows), f"{seed} {normalized_forms}"
        )
        ranked_rows = ranking.iterate_by_score(rows, scores, sort_keys, limit)
        if not all(map(_is_exact_term, normalized_forms)):
            ranked_rows = (row for row in ranked_rows if self.read_hits(row, normalized_forms))
        return list(islice(ranked_rows, limit))

    def read_hits(self, document: int, forms: str | Iterable[str]) -> list[Hit]:
        """Return the sentences of one document that contain one of `forms`, in text order.

        Args:
            document: A document number from `rank_documents`.
            forms: Words or phrases, matched exactly but case-insensitively.
        """
        matcher = _get_matcher(tuple(_normalize_forms(forms)))
        hits = matcher.find_hits(self._table.read_document(document))
        metadata = self._table.read_metadata(document) if hits else {}
        for hit in hits:
            hit.metadata = metadata
        return hits

    def sentences(self, forms: str | Iterable[str], *, seed: int = 0) -> Iterator[Hit]:
        """Stream every sentence that contains one of `forms`.

        Args:
            forms: Words or phrases, matched exactly but case-insensitively.
            seed: Determines the order, together with the forms and the documents.

        Yields:
            Hits, round-robin: every document gives one sentence before any gives a second.
        """
        indexed_forms = [form for form in _normalize_forms(forms) if len(self._find_rows([form]))]
        if not indexed_forms:
            return
        rows = self._find_rows(indexed_forms)
        sort_keys = ranking.compute_sort_keys(
            self._table.get_digests(rows), f"{seed} {indexed_forms}"
        )
        matcher = Matcher(indexed_forms)
        revisit_queue: deque[tuple[int, int, array[int] | None]] = deque()
        first_visits = ((row, key, None) for row, key in ranking.iterate_by_key(rows, sort_keys))
        for row, sort_key, offsets in chain(first_visits, _drain_queue(revisit_queue)):
            document = self._table.read_document(row)
            offsets = offsets or matcher.find_offsets(document)
            if hit := matcher.pop_hit(document, offsets, sort_key):
                hit.metadata = self._table.read_metadata(row)
                yield hit
            if offsets:
                revisit_queue.append((row, sort_key, offsets))

    def _find_rows(self, forms: list[str]) -> Rows:
        rows = ranking.merge_rows([self._postings.get_postings(form)[0] for form in forms])
        return rows if self._row_mask is None else rows[self._row_mask[rows]]

    def _load_count(self, form: str) -> int:
        if self._row_mask is None and _is_exact_term(form):
            return self._postings.get_postings(form)[1]
        if not len(rows := self._find_rows([form])):
            return 0
        key = f"{self.generation} count {form}"
        return int(
            self._cache.get_or_compute(key, lambda: b"%d" % self._estimate_count(form, rows))
        )

    def _estimate_count(self, form: str, rows: Rows) -> int:
        matcher = _get_matcher((form,))
        sample = rows[np.argsort(self._table.get_digests(rows))[:_COUNT_SAMPLE_SIZE]].tolist()
        hits = (hit for row in sample for hit in matcher.find_hits(self._table.read_document(row)))
        return round(sum(len(hit.spans) for hit in hits) * len(rows) / len(sample))

    def _check_has_metadata(self) -> None:
        if not self._manifest.has_metadata:
            command = shlex.join(["kinsense", "index", *self.sources, "--index", str(self.path)])
            raise StoreError(
                f"The index {self.path} has format version 1, which stores no metadata. To add "
                f"it, index the same sources again, with the same options: {command}"
            )


def open_index(index: CorpusIndex | StrPath) -> CorpusIndex:
    """Return `index` if it is already open, else open the directory that it names."""
    return index if isinstance(index, CorpusIndex) else CorpusIndex(index)


def _drain_queue(queue: deque[T]) -> Iterator[T]:
    while queue:
        yield queue.popleft()


def _normalize_forms(forms: str | Iterable[str]) -> list[str]:
    normalized = {normalize_form(form) for form in ([forms] if isinstance(forms, str) else forms)}
    return sorted(form for form in normalized if any(map(str.isalnum, form)))


def _is_exact_term(form: str) -> bool:
    """Return whether Lucene's postings for `form` need no check against the text."""
    return get_form_terms(form) == [form] and form not in _NEGATION_STEMS


@lru_cache(256)
def _get_matcher(forms: tuple[str, ...]) -> Matcher:
    return Matcher(forms)


@lru_cache(4)
def _reopen_index(
    path: Path, conditions: tuple[str, ...], fingerprint: str, _scope: CacheScope
) -> CorpusIndex:
    """Unpickle an index. The cache keeps it open in a worker across tasks."""
    index = CorpusIndex(path).where(conditions)
    if index.fingerprint != fingerprint:
        raise storage.make_corruption_error(path, "its documents have changed")
    return index
