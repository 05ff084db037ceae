"""What becomes of an index's earlier sources: they are kept, have moved, or would be dropped."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import xxhash

from kinsense.core.errors import InputError
from kinsense.core.messages import format_truncated_list

from ..sources import Source, SourceFile, is_hidden
from ..storage import Manifest
from .batches import Batch, FileResult, StoredFile
from .parts import read_rows


class EarlierSources:
    """The sources of an existing index that a build does not name again."""

    def __init__(self, index_directory: Path, manifest: Manifest, named: list[Source]) -> None:
        self._index_directory = index_directory
        self._manifest = manifest
        self._named_roots = {source.root for source in named}
        earlier = {source.root: source for source in (Source(**s) for s in manifest.sources)}
        self._sources = {root: s for root, s in earlier.items() if root not in self._named_roots}
        self._new_roots = self._named_roots - earlier.keys()

    def get_available(self) -> list[Source]:
        """Return the sources whose files can still be read."""
        return [source for root, source in self._sources.items() if _has_files(Path(root))]

    def check_none_dropped(self, files: list[SourceFile]) -> None:
        """Raise InputError if indexing only `files` would remove an earlier source."""
        roots = self._exclude_covered(self._sources, files)
        if not roots or self._have_moved(roots, files):
            return
        names = [root if _has_files(Path(root)) else f"{root} (no longer there)" for root in roots]
        raise InputError(
            f"The index {self._index_directory} contains {format_truncated_list(names)}, which "
            "this build does not name and would remove. Pass --add (add=True) to keep the earlier "
            "sources, --replace (replace=True) to remove them, or another --index directory."
        )

    def keep_missing(self, files: list[SourceFile]) -> tuple[list[Source], list[SourceFile]]:
        """Return the sources that are neither on disk nor in `files`, and their stored files."""
        roots = [root for root in self._sources if not _has_files(Path(root))]
        if not roots or self._have_moved(roots, files):
            return [], []
        current_paths = {file.path for file in files}
        stored = [f for f in self._list_stored_files(roots) if f.path not in current_paths]
        if not self._manifest.has_metadata:
            # The parts also hold the other earlier sources, which are read again from `files`.
            reread = [file for file in files if file.root not in self._new_roots]
            absent = self._subtract_documents(self._read_digests(stored), reread)
            stored = [self._select_documents(file, absent) for file in stored]
        return [self._sources[root] for root in roots], list(stored)

    def _exclude_covered(self, roots: Iterable[str], files: list[SourceFile]) -> list[str]:
        """Omit the roots inside a named directory, since the build reads their files."""
        if not self._sources:
            return []
        paths = {file.path for file in files}
        paths |= {
            str(ancestor)
            for directory in set(map(os.path.dirname, paths))
            for ancestor in (Path(directory), *Path(directory).parents)
        }
        return [
            root
            for root in roots
            if self._named_roots.isdisjoint(map(str, Path(root).parents))
            or (root not in paths and _has_files(Path(root)))
        ]

    def _have_moved(self, roots: list[str], files: list[SourceFile]) -> bool:
        """Return whether new sources have the names of `roots`, and all their documents."""
        if not {Path(root).name for root in roots} <= {Path(r).name for r in self._new_roots}:
            return False
        new_first = sorted(files, key=lambda file: file.root not in self._new_roots)
        digests = self._read_digests(self._list_stored_files(roots))
        return not self._subtract_documents(digests, new_first)

    def _list_stored_files(self, roots: list[str]) -> list[StoredFile]:
        """List the indexed files of `roots`. In format version 1, each batch counts as a file."""
        root_set, files = set(roots), []
        for key in self._manifest.batches:
            batch = Batch(self._index_directory, [], key)
            batch.load_saved_result()
            if not batch.results:
                size = sum(part.size for part in batch.parts)
                count = sum(
                    1 for part in batch.parts for _ in read_rows(self._index_directory, part)
                )
                batch.results = [FileResult(roots[0], key, size, (0, 0), roots, count)]
            start, parts = 0, tuple(batch.parts)
            for result in batch.results:
                indices = range(start, start := start + result.document_count)
                if root := next(filter(root_set.__contains__, result.roots), None):
                    files.append(
                        StoredFile(
                            result.path,
                            result.name,
                            result.size,
                            result.timestamps,
                            self._sources[root],
                            root,
                            result=result,
                            parts=parts,
                            indices=indices,
                        )
                    )
        return files

    def _iterate_digests(self, files: list[StoredFile]) -> Iterator[tuple[int, int]]:
        """Yield the index and the digest of each document of `files`."""
        parts, digests = None, []
        for file in files:
            if file.parts is not parts:
                parts = file.parts
                digests = [
                    r.digest for part in parts for r in read_rows(self._index_directory, part)
                ]
            yield from ((index, digests[index]) for index in file.indices)

    def _read_digests(self, files: list[StoredFile]) -> set[int]:
        return {digest for _, digest in self._iterate_digests(files)}

    def _select_documents(self, file: StoredFile, digests: set[int]) -> StoredFile:
        indices = [index for index, digest in self._iterate_digests([file]) if digest in digests]
        return replace(file, indices=indices)

    def _subtract_documents(self, digests: set[int], files: list[SourceFile]) -> set[int]:
        """Remove the documents of `files` from `digests`, reading only until it is empty."""
        for document in Batch(self._index_directory, files, "").iterate_documents():
            digests.discard(xxhash.xxh3_64_intdigest(document.record))
            if not digests:
                break
        return digests


def _has_files(root: Path) -> bool:
    """Return False for a missing path, and for an empty directory such as an unused mount point."""
    return any(not is_hidden(e.name) for e in root.iterdir()) if root.is_dir() else root.exists()
