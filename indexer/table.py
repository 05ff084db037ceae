"""Random access to the stored documents and their metadata, through the document table."""

import io
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from . import storage
from .metadata import unpack_metadata
from .ranking import Rows
from .storage import Column

_METADATA_BUFFER_SIZE = 512
_DIGEST_SUFFIX = re.compile(r"#([0-9a-f]{16})\Z")


class DocumentTable:
    """The documents of one generation of an index, by table row.

    Files are opened on each read: a large index has more parts than the file descriptor limit.

    Raises:
        StoreError: The table is missing or corrupt.
    """

    def __init__(self, index_directory: Path, manifest: storage.Manifest) -> None:
        self._index_directory = index_directory
        self._has_metadata = manifest.has_metadata
        self._text_paths, self._metadata_paths = (
            [str(storage.get_data_path(index_directory, key, suffix)) for key in manifest.parts]
            for suffix in ("txt", "meta")
        )
        file = storage.get_data_path(index_directory, manifest.table, "table")
        try:
            table = np.asarray(np.memmap(file, np.uint64, "r"))
        except (OSError, ValueError) as error:
            raise storage.make_corruption_error(index_directory, error) from error
        if xxhash.xxh3_64_hexdigest(table.data) != manifest.table:
            cause = "the document table fails its checksum"
            raise storage.make_corruption_error(index_directory, cause)
        self._table: NDArray[np.uint64] = table.reshape(-1, manifest.table_column_count)

    def get_digests(self, rows: Rows) -> NDArray[np.uint64]:
        return np.asarray(self._table[rows, Column.DIGEST])

    def get_sizes(self, rows: Rows) -> NDArray[np.uint64]:
        return np.asarray(self._table[rows, Column.END] - self._table[rows, Column.START])

    def read_document(self, row: int) -> storage.StoredDocument:
        digest, part, start, end, has_duplicate_id, *_ = self._table[row].tolist()
        try:
            with io.FileIO(self._text_paths[part]) as stream:
                stream.seek(start)
                record = stream.read(end - start)
        except OSError as error:
            raise storage.make_corruption_error(self._index_directory, error) from error
        return storage.unpack_document(self._index_directory, record, digest, has_duplicate_id)

    def read_metadata(self, row: int) -> dict[str, str]:
        """Return a document's metadata, which is empty in format version 1."""
        if not self._has_metadata:
            return {}
        values = self._table[row].tolist()
        return next(self._read_part_metadata(values[Column.PART], [values[Column.METADATA_START]]))

    def iterate_metadata(self) -> Iterator[dict[str, str]]:
        """Yield the metadata of every row, without reading the text."""
        part_numbers = np.arange(len(self._metadata_paths) + 1, dtype=np.uint64)
        bounds = np.searchsorted(self._table[:, Column.PART], part_numbers)
        for part in range(len(self._metadata_paths)):
            starts = self._table[bounds[part] : bounds[part + 1], Column.METADATA_START]
            yield from self._read_part_metadata(part, starts.tolist())

    def _read_part_metadata(self, part: int, starts: list[int]) -> Iterator[dict[str, str]]:
        buffer_size = _METADATA_BUFFER_SIZE if len(starts) == 1 else 2**16
        try:
            with io.BufferedReader(io.FileIO(self._metadata_paths[part]), buffer_size) as stream:
                for start in starts:
                    stream.seek(start)
                    if (metadata := unpack_metadata(stream.readline())) is None:
                        cause = "a document's metadata fails its checksum"
                        raise storage.make_corruption_error(self._index_directory, cause)
                    yield metadata
        except OSError as error:
            raise storage.make_corruption_error(self._index_directory, error) from error

    def find_row(self, document_id: str) -> int | None:
        """Return the row of the document with the unique id `document_id`, if there is one."""
        id_hashes, rows = self._rows_by_id_hash
        candidates = [storage.hash_id(document_id)]
        if suffix := _DIGEST_SUFFIX.search(document_id):
            candidates.append(int(suffix[1], 16))
        for id_hash in map(np.uint64, candidates):
            index = int(np.searchsorted(id_hashes, id_hash))
            if index < len(rows) and id_hashes[index] == id_hash:
                return int(rows[index])
        return None

    @cached_property
    def _rows_by_id_hash(self) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        rows = np.argsort(self._table[:, Column.ID_HASH])
        return self._table[rows, Column.ID_HASH], rows
