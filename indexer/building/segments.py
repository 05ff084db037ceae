"""Stage 2: deduplicating documents, and indexing groups of them as Lucene segments."""

import os
import shutil
from array import array
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from threading import Event

import xxhash

from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.writing import translate_write_errors
from kinsense.core.parallel import Workers, limit_worker_count
from kinsense.core.progress import track_progress
from kinsense.core.resources import get_java_home

from .. import analysis, storage
from ..lucene import writer
from ..storage import Column
from .batches import group_by_content
from .parts import Part, read_rows

SEGMENT_BYTES = 32 * 2**20
_MEMORY_PER_THREAD = 512 * 2**20  # A segment takes about 128 MB of heap, which is a quarter of RAM.


@dataclass(frozen=True)
class Segment:
    """Documents added to and removed from Lucene as a unit. `rows` is their slice of the table."""

    index_directory: Path
    key: str
    parts: dict[int, str]
    rows: "array[int]"

    @property
    def document_count(self) -> int:
        return len(self.rows) // storage.TABLE_COLUMN_COUNT

    @property
    def work_directory(self) -> Path:
        return self.index_directory / storage.WORK_DIRECTORY / self.key


class Deduplicator:
    """Keeps the first copy of each story, and builds the document table."""

    def __init__(self, index_directory: Path, generation: int) -> None:
        self.table = array("Q")
        self.parts: list[str] = []
        self.segments: list[tuple[str, int]] = []
        self.duplicate_count = 0
        self._index_directory = index_directory
        self._generation = generation
        self._story_hashes: set[int] = set()
        self._id_hashes: set[int] = set()

    def build_segments(self, parts: Iterable[Part]) -> Iterator[Segment]:
        for group in group_by_content(parts, lambda part: part, SEGMENT_BYTES // 2, SEGMENT_BYTES):
            first_part, first_row = len(self.parts), len(self.table)
            for part in group:
                self._add_unique_documents(part)
            if rows := self.table[first_row:]:
                key = compute_fingerprint(self._generation, compute_rows_digest(rows))
                keys = dict(enumerate(self.parts[first_part:], first_part))
                segment = Segment(self._index_directory, key, keys, rows)
                self.segments.append((key, segment.document_count))
                yield segment

    def _add_unique_documents(self, part: Part) -> None:
        for row in read_rows(self._index_directory, part):
            digest, story_hash, id_hash, start, end, metadata_start = row
            if story_hash in self._story_hashes:
                self.duplicate_count += 1
                continue
            has_duplicate_id = id_hash in self._id_hashes
            self.table.extend((digest, len(self.parts), start, end, has_duplicate_id))
            self.table.extend((metadata_start, digest if has_duplicate_id else id_hash))
            self._story_hashes.add(story_hash)
            self._id_hashes.add(id_hash)
        self.parts.append(part.key)


def compute_rows_digest(rows: "array[int]") -> str:
    """Hash the texts and ids of `rows`, independently of their storage location."""
    digests = get_column(rows, Column.DIGEST)
    return xxhash.xxh3_64_hexdigest((digests + get_column(rows, Column.HAS_DUPLICATE_ID)).tobytes())


def get_column(rows: "array[int]", column: Column) -> "array[int]":
    return rows[column :: storage.TABLE_COLUMN_COUNT]


def index_segments(segments: Iterator[Segment], workers: Workers) -> list[Segment]:
    """Index `segments`. Local threads share one JVM, so Lucene is JIT-compiled only once."""
    get_java_home()  # Download Java in this process, where progress is displayed.
    thread_count = workers.jobs or limit_worker_count(_MEMORY_PER_THREAD)
    if workers.scheduler or thread_count == 1:
        return list(workers.map(_index_segment, segments))
    stop_event = Event()
    pool = ThreadPoolExecutor(thread_count)
    try:
        futures = [pool.submit(_index_segment, segment, stop_event) for segment in segments]
        return [future.result() for future in track_progress(futures, "Indexing")]
    finally:
        stop_event.set()
        pool.shutdown(cancel_futures=True)


def _index_segment(segment: Segment, stop_event: Event | None = None) -> Segment:
    """Write a one-segment Lucene index to the segment's work directory."""
    if segment.work_directory.exists():
        return segment
    temporary_path = segment.work_directory.with_name(f"{segment.key}-{os.urandom(4).hex()}")
    try:
        with translate_write_errors(segment.index_directory):
            writer.write_segment(
                temporary_path, segment.key, _read_segment_documents(segment, stop_event or Event())
            )
            # A cluster may run the same task twice.
            if not segment.work_directory.exists():
                temporary_path.rename(segment.work_directory)
    finally:
        shutil.rmtree(temporary_path, ignore_errors=True)
    return segment


def _read_segment_documents(segment: Segment, stop_event: Event) -> Iterator[tuple[str, str]]:
    rows = zip(*(get_column(segment.rows, column) for column in Column), strict=True)
    for part, part_rows in groupby(rows, key=lambda row: row[Column.PART]):
        text = storage.read_data_file(segment.index_directory, segment.parts[part], "txt")
        for digest, _, start, end, has_duplicate_id, *_ in part_rows:
            if stop_event.is_set():
                raise KeyboardInterrupt
            document = storage.unpack_document(
                segment.index_directory, text[start:end], digest, has_duplicate_id
            )
            yield document.id, analysis.extract_terms(document.record[document.start :])
