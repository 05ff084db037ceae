"""Corpus sources, their reading options, and discovery of their files."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath

from .storage import is_index_directory, resolve_path

FORMATS = (
    *("jsonl", "json", "sgml", "text", "stories", "lines", "csv", "tsv", "parquet", "pyserini"),
    *("arrow", "conllu", "subtitles"),
)
_FILE_SUFFIXES = re.compile(r"(?<=.)(?:\.[A-Za-z][A-Za-z0-9]{0,6})?(?:\.(?:gz|bz2|xz|zst))?$")


@dataclass(frozen=True)
class Source:
    """A corpus path and its reading options.

    Attributes:
        path: A file, an archive, a directory tree or a pyserini index.
        format: One of `FORMATS`. By default it is detected from each file's name and content.
        encoding: Text encoding. A byte-order mark overrides it.
        text_field: Field or column of the text. By default `contents` or `text`.
        id_field: Field or column of the id. By default `id`, `docid`, `doc_id` or `_id`.
        name: The `source` metadata of documents that have no such field of their own. By default
            the last component of `path`, without its suffixes and with any first subdirectory.

    Raises:
        InputError: `format` is unknown.
    """

    path: StrPath
    format: str | None = None
    encoding: str = "utf-8"
    text_field: str | None = None
    id_field: str | None = None
    name: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "format", (self.format or "").strip().lower() or None)
        if self.format is not None and self.format not in FORMATS:
            raise InputError(f"Unknown format {self.format!r}. Use one of {', '.join(FORMATS)}.")

    @property
    def root(self) -> str:
        """The absolute path, which identifies the source in an index."""
        return escape_path(str(resolve_path(self.path)))

    def to_record(self) -> dict[str, object]:
        """Return the source as the manifest stores it."""
        return {**asdict(self), "path": self.root}


@dataclass(frozen=True)
class SourceFile:
    """One file of a source. `name` is its relative path, which is used in document ids.

    `root` is `source.root`, resolved once.
    """

    path: str
    name: str
    size: int
    timestamps: tuple[int, int]
    source: Source
    root: str = ""

    @property
    def signature(self) -> tuple[object, ...]:
        """A value that changes whenever reading the file could give different documents."""
        source = self.source
        settings = source.format, source.encoding, source.text_field, source.id_field
        names = escape_path(self.path), self.name, self.root, source.name
        return names, self.size, self.timestamps, settings

    def get_display_names(self) -> tuple[str, str]:
        """Return the `source` and `file` metadata. Neither reveals an absolute path."""
        root_name = Path(self.root).name
        if escape_path(self.path) == self.root:
            return self.source.name or _FILE_SUFFIXES.sub("", root_name, count=1), self.name
        file_name = f"{root_name}/{self.name}"
        return self.source.name or "/".join(file_name.split("/")[:-1][:2]), file_name


def escape_path(path: str) -> str:
    """Escape undecodable bytes in `path`, since ids and manifests must be valid Unicode."""
    return os.fsencode(path).decode(errors="backslashreplace")


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def find_files(
    sources: Iterable[Source], index_dir: Path, skipped_indexes: list[str] | None = None
) -> list[SourceFile]:
    """List the distinct files of `sources` in path order.

    Index directories are excluded. Those other than `index_dir` are appended to `skipped_indexes`.
    """
    files: dict[str, SourceFile] = {}
    for source in sources:
        root = resolve_path(source.path)
        if root == index_dir or is_index_directory(root):
            raise InputError(
                f"{source.path} is an index directory, not a corpus. Name the corpus's own files, "
                "and another directory for --index."
            )
        try:
            walker = _SourceWalker(source, escape_path(str(root)), {str(index_dir)})
            source_files = list(walker.walk_path(str(root), ""))
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check the path.") from error
        if not source_files:
            raise InputError(f"{source.path} contains no files. Check the path.")
        files.update((file.path, file) for file in source_files)
        if skipped_indexes is not None:
            skipped_indexes += walker.skipped_indexes
    return [files[path] for path in sorted(files)]


@dataclass
class _SourceWalker:
    """Lists the files of one source. `visited` holds the real paths of directories to skip."""

    source: Source
    root: str
    visited: set[str]
    skipped_indexes: list[str] = field(default_factory=list)

    def walk_path(self, path: str, name: str) -> Iterator[SourceFile]:
        path_object = Path(path)
        if not path_object.is_dir():
            if path_object.exists() and not path_object.is_file():
                raise InputError(f"{path} is a pipe or a device. Save the corpus as a file first.")
            yield self._make_file(path, name or path_object.name, path_object.stat())
            return
        if (real_path := os.path.realpath(path)) in self.visited:
            return
        self.visited.add(real_path)
        if is_index_directory(path_object):
            self.skipped_indexes.append(path)
            return
        entries = sorted(os.scandir(path), key=lambda entry: entry.name)
        commits = [entry for entry in entries if entry.name.startswith("segments_")]
        if commits and any(entry.name.endswith(".si") for entry in entries):
            # A Lucene index counts as one file, which changes when its commit does.
            size = sum(entry.stat().st_size for entry in entries)
            timestamps = max(entry.stat().st_mtime_ns for entry in commits), 0
            name = escape_path(name or path_object.name)
            yield SourceFile(path, name, size, timestamps, self.source, self.root)
            return
        for entry in entries:
            if is_hidden(entry.name):
                continue
            child_name = f"{name}/{entry.name}" if name else entry.name
            if entry.is_file():
                yield self._make_file(entry.path, child_name, entry.stat())
            else:
                yield from self.walk_path(entry.path, child_name)

    def _make_file(self, path: str, name: str, status: os.stat_result) -> SourceFile:
        # ctime detects an edit that preserves the size and mtime.
        timestamps = status.st_mtime_ns, status.st_ctime_ns
        return SourceFile(
            path, escape_path(name), status.st_size, timestamps, self.source, self.root
        )
