"""Stage 1: reading batches of source files into parts."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar, cast

import orjson
import xxhash

from kinsense.core.errors import InputError, StoreError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.parallel import Workers
from kinsense.core.progress import report_task

from .. import analysis, storage
from ..documents import Document, SkippedRecord, SkipReason
from ..metadata import add_derived_fields, pack_metadata, unpack_metadata
from ..readers.dispatch import read_documents
from ..sources import SourceFile, escape_path
from .parts import PackedDocument, Part, read_part, write_parts

T = TypeVar("T")

BATCH_BYTES = 4 * 2**20
MAX_PROBLEMS = 1000
_MAX_ID_CHARACTERS = 500
_FILE_OVERHEAD_BYTES = 4096
_MIN_PARALLEL_BYTES = 2 * BATCH_BYTES


@dataclass
class FileResult:
    """A source file's identity, and the counts from reading it.

    `roots` are the paths of the sources that it may belong to. There are several only for
    documents from format version 1, which did not record their source.
    """

    path: str
    name: str
    size: int
    timestamps: tuple[int, int]
    roots: list[str]
    document_count: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class StoredFile(SourceFile):
    """A file of a source that has moved. Its documents are copied from the index's own parts.

    Attributes:
        result: The result of reading the original file.
        parts: The parts of the batch that contained it.
        indices: The indices of its documents among those of `parts`.
    """

    result: FileResult
    parts: tuple[Part, ...]
    indices: range | list[int]


@dataclass
class Batch:
    """Source files that one task reads, with the results once `is_read` is set."""

    index_directory: Path
    files: list[SourceFile]
    key: str
    is_read: bool = False
    parts: list[Part] = field(default_factory=list)
    results: list[FileResult] = field(default_factory=list)
    field_counts: Counter[str] = field(default_factory=Counter)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def has_saved_result(self) -> bool:
        return storage.get_data_path(self.index_directory, self.key, "json").exists()

    def load_saved_result(self) -> None:
        """Load the parts and results that `read` saved. Raise StoreError if they are corrupt."""
        data = storage.read_data_file(self.index_directory, self.key, "json")
        try:
            saved = orjson.loads(data)
            self.parts = [Part(*part) for part in saved["parts"]]
            self.results = [FileResult(**result) for result in saved.get("files", ())]
            self.field_counts = Counter(saved.get("fields"))
        except (ValueError, KeyError, TypeError) as error:
            cause = f"{self.key}.json is invalid"
            raise storage.make_corruption_error(self.index_directory, cause) from error

    def reuse_saved_result(self) -> None:
        """Set `is_read` if an earlier run read the same files and its parts are intact."""
        try:
            self.load_saved_result()
            for part in self.parts:
                deque(read_part(self.index_directory, part), maxlen=0)
        except StoreError:
            return
        self.is_read = True

    def read(self) -> Iterator[Part]:
        """Read the files, yielding each part as soon as it is written."""
        self.parts, self.results, self.field_counts = [], [], Counter()
        for part in write_parts(self.index_directory, self.iterate_documents()):
            self.parts.append(part)
            yield part
        parts = [tuple(part) for part in self.parts]
        saved = {"parts": parts, "files": self.results, "fields": dict(self.field_counts)}
        storage.write_data_file(self.index_directory, self.key, "json", orjson.dumps(saved))
        self.is_read = True

    def iterate_documents(self) -> Iterator[PackedDocument]:
        """Yield the documents of every file, and record the counts in `results`."""
        stored_documents: dict[tuple[Part, ...], _StoredDocuments] = {}
        for file in self.files:
            if isinstance(file, StoredFile):
                if file.parts not in stored_documents:
                    stored_documents = {file.parts: _StoredDocuments(self.index_directory, file)}
                yield from self._copy_file(file, stored_documents[file.parts])
            else:
                yield from self._read_file(file)

    def _read_file(self, file: SourceFile) -> Iterator[PackedDocument]:
        result = FileResult(
            escape_path(file.path), file.name, file.size, file.timestamps, [file.root]
        )
        self.results.append(result)
        source_name, file_name = file.get_display_names()
        for record in read_documents(file):
            if isinstance(record, Document):
                text = analysis.normalize_text(record.text)
                if (story_hash := analysis.compute_story_hash(text)) is not None:
                    name = " ".join(record.id[:_MAX_ID_CHARACTERS].split())
                    metadata = add_derived_fields(record.metadata, source_name, file_name)
                    result.document_count += 1
                    yield PackedDocument(
                        storage.pack_document(name, text),
                        self._pack_metadata(metadata),
                        story_hash,
                        storage.hash_id(name),
                    )
                    continue
                record = SkippedRecord(SkipReason.EMPTY)
            result.left_out[record.reason.value] = result.left_out.get(record.reason.value, 0) + 1
            if record.message and len(result.problems) < MAX_PROBLEMS:
                result.problems.append(record.message)

    def _copy_file(self, file: StoredFile, stored: "_StoredDocuments") -> Iterator[PackedDocument]:
        self.results.append(replace(file.result, document_count=len(file.indices)))
        # Format version 1 has no metadata, and the source is certain only if it has one root.
        fallback = {"source": file.get_display_names()[0]} if len(file.result.roots) == 1 else {}
        for index in file.indices:
            document = stored.read_document(index)
            metadata = unpack_metadata(document.metadata) or fallback
            yield document._replace(metadata=self._pack_metadata(metadata))

    def _pack_metadata(self, metadata: dict[str, str]) -> bytes:
        self.field_counts.update(metadata.keys())
        return pack_metadata(metadata)


class _StoredDocuments:
    """Sequential access to the documents in a stored file's parts, with one part in memory."""

    def __init__(self, index_directory: Path, file: StoredFile) -> None:
        self._index_directory = index_directory
        self._documents = enumerate(
            document for part in file.parts for document in read_part(index_directory, part)
        )

    def read_document(self, index: int) -> PackedDocument:
        """Return document `index`, which must exceed that of the previous call."""
        for current_index, document in self._documents:
            if current_index == index:
                return document
        raise storage.make_corruption_error(self._index_directory, "a part lacks a document")


def iterate_parts(batches: list[Batch], workers: Workers) -> Generator[Part, None, None]:
    """Yield every part in order as it becomes available, updating `batches` in place."""
    unread_batches = [batch for batch in batches if not batch.is_read]
    size = sum(batch.size for batch in unread_batches)
    # In-process reading avoids worker start-up for a small job, and streams a single large file.
    in_process = not workers.scheduler and (len(unread_batches) == 1 or size < _MIN_PARALLEL_BYTES)
    with (
        report_task("Reading the corpus", size if len(unread_batches) > 1 else None) as advance,
        closing(
            cast(Generator[Batch, None, None], workers.map(_read_batch, unread_batches))
        ) as results,
    ):
        for index, batch in enumerate(batches):
            if batch.is_read:
                yield from batch.parts
                continue
            if not in_process:
                batches[index] = next(results)
            yield from batch.read() if in_process else batches[index].parts
            advance(batch.size)


def _read_batch(batch: Batch) -> Batch:
    """Read a batch in a worker."""
    if not (batch.index_directory / storage.TEXT_DIRECTORY).is_dir():
        raise InputError(
            f"A worker cannot access {batch.index_directory}. Put it on a shared file system."
        )
    for _ in batch.read():
        pass
    return batch


def group_files(files: list[SourceFile], index_directory: Path, generation: int) -> list[Batch]:
    """Group `files` into batches, each keyed by the signatures of its files."""

    def get_name_and_weight(file: SourceFile) -> tuple[str, int]:
        return file.name, file.size + _FILE_OVERHEAD_BYTES

    return [
        Batch(
            index_directory,
            group,
            compute_fingerprint(
                storage.FORMAT_VERSION, generation, [file.signature for file in group]
            ),
        )
        for group in group_by_content(files, get_name_and_weight, BATCH_BYTES // 2, BATCH_BYTES)
    ]


def group_by_content(
    items: Iterable[T],
    get_name_and_weight: Callable[[T], tuple[str, int]],
    min_weight: int,
    max_weight: int,
) -> Iterator[list[T]]:
    """Group consecutive items by content-defined chunking on the hashes of their names.

    A group weighs about `min_weight` to `max_weight`. Adding or removing an item changes only the
    neighboring groups, so the results of the others are reused.
    """
    group: list[T] = []
    total_weight = 0
    for item in items:
        name, weight = get_name_and_weight(item)
        if group and weight >= max_weight:
            yield group
            group, total_weight = [], 0
        group.append(item)
        total_weight += weight
        uniform_hash = xxhash.xxh3_64_intdigest(name.encode()) / 2**64
        if total_weight >= max_weight or (
            total_weight >= min_weight and uniform_hash < weight / (max_weight - min_weight)
        ):
            yield group
            group, total_weight = [], 0
    if group:
        yield group
