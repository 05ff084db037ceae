"""Writing Lucene indexes, and reading those that pyserini built.

Segments are never merged or reordered, and each commit lists their keys and sizes. That list maps
Lucene document ids to rows of the document table without a call into Java.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import orjson

from kinsense.core.errors import InputError, OutputError, StoreError

from . import integrity
from .jvm import bind_java_method, cast_java, load_java_class, lock_jvm, translate_java_errors

TEXT_FIELD = "contents"
_ID_FIELD = "id"
_SEGMENT_FIELD = "segment"
_SEGMENT_LIST = "kinsense.segments"
_LUCENE_FILE_PREFIX = re.compile(r"_[0-9a-z]+(_.*)?\.|(pending_)?segments")


def open_directory(directory_path: Path | str) -> Any:
    return load_java_class(".store.FSDirectory").open(
        load_java_class("java.io.File")(str(directory_path)).toPath()
    )


def list_segments(reader: Any) -> dict[str, int]:
    """Return the key and document count of each segment in `reader`, in Lucene's order."""
    return dict(orjson.loads(reader.getIndexCommit().getUserData().get(_SEGMENT_LIST) or "[]"))


def _make_write_error(directory_path: Path, cause: str) -> OutputError:
    return OutputError(
        f"Cannot write {directory_path}: {cause}. "
        "Choose a directory that is writable and has free space."
    )


@contextmanager
def _open_writer(directory_path: Path) -> Iterator[Any]:
    """Open an IndexWriter that rolls back uncommitted changes on exit."""
    make_error = partial(_make_write_error, directory_path)
    with lock_jvm(make_error):
        config = load_java_class(".index.IndexWriterConfig")(
            load_java_class(".analysis.core.WhitespaceAnalyzer")()
        )
        config.setMergePolicy(load_java_class(".index.NoMergePolicy").INSTANCE)
        config.setRAMBufferSizeMB(128.0)
        writer = load_java_class(".index.IndexWriter")(open_directory(directory_path), config)
    try:
        with translate_java_errors(make_error):
            yield writer
    finally:
        with lock_jvm(make_error):
            writer.rollback()


def write_segment(directory_path: Path, key: str, documents: Iterable[tuple[str, str]]) -> None:
    """Index ids and space-separated terms, with positions, in the fields that pyserini reads."""
    with _open_writer(directory_path) as writer:
        with lock_jvm(partial(_make_write_error, directory_path)):
            store = load_java_class(".document.Field$Store")
            id_field = load_java_class(".document.StringField")(_ID_FIELD, "", store.YES)
            sort_key = load_java_class(".document.BinaryDocValuesField")(
                _ID_FIELD, load_java_class(".util.BytesRef")()
            )
            text_field = load_java_class(".document.TextField")(TEXT_FIELD, "", store.NO)
            segment_field = load_java_class(".document.StringField")(_SEGMENT_FIELD, key, store.NO)
            # Reuse one Document, since creating Java objects from Python is slow.
            document = load_java_class(".document.Document")()
            for field in (id_field, sort_key, text_field, segment_field):
                document.add(field)
            set_id = bind_java_method(id_field, "setStringValue", "(Ljava/lang/String;)V")
            set_sort_key = bind_java_method(sort_key, "setBytesValue", "([B)V")
            set_text = bind_java_method(text_field, "setStringValue", "(Ljava/lang/String;)V")
            add_document = bind_java_method(writer, "addDocument", "(Ljava/lang/Iterable;)J")
            commit = bind_java_method(writer, "commit", "()J")
        for document_id, terms in documents:
            set_id(document_id)
            set_sort_key(document_id.encode())
            set_text(terms)
            add_document(document)
        commit()


def check_no_foreign_files(directory_path: Path) -> None:
    """Raise if the directory has a user's file that Lucene would delete because of its name."""
    for file in directory_path.iterdir():
        if _LUCENE_FILE_PREFIX.match(file.name) and not integrity.LUCENE_FILE.fullmatch(file.name):
            raise OutputError(f"Lucene would delete {file}. Move it out of the index's directory.")


def get_major_version() -> int:
    """Return the major version of the Lucene in pyserini's jar."""
    return int(load_java_class(".util.Version").LATEST.major)


def describe_newer_version(directory_path: Path | str) -> str | None:
    """Name both versions if a newer Lucene wrote the index. Lucene reports that as corruption."""
    version, installed_version = integrity.read_major_version(directory_path), get_major_version()
    if version is None or version <= installed_version:
        return None
    return f"Lucene {version} wrote it, and the installed pyserini has Lucene {installed_version}"


def list_commit_files(directory_path: Path, reader: Any) -> list[Path]:
    """Return the files of the commit that `reader` has open."""
    # One JNI call. Lucene's file names contain no comma.
    names = load_java_class("java.util.ArrayList")(
        reader.getIndexCommit().getFileNames()
    ).toString()
    return [directory_path / name for name in sorted(names.strip("[]").split(", "))]


def find_reusable_segments(directory_path: Path) -> dict[str, int]:
    """Return the committed segments. If they are corrupt or incompatible, delete Lucene's files."""
    major_version = integrity.read_major_version(directory_path)
    if major_version is not None:
        with suppress(StoreError), lock_jvm(StoreError):
            if major_version == get_major_version():
                directory = open_directory(directory_path)
                reader = load_java_class(".index.DirectoryReader").open(directory)
                try:
                    if integrity.verify_files(list_commit_files(directory_path, reader)) is None:
                        return list_segments(reader)
                finally:
                    reader.close()
    for file in integrity.list_files(directory_path):
        file.unlink()
    return {}


def commit_segments(
    directory_path: Path,
    segments: dict[str, int],
    add: Sequence[Path] = (),
    remove: Sequence[str] = (),
) -> None:
    """Add and remove segments in one commit, after which the index contains `segments`."""
    with (
        lock_jvm(partial(_make_write_error, directory_path)),
        _open_writer(directory_path) as writer,
    ):
        for work_directory in add:
            writer.addIndexes(open_directory(work_directory))
        delete = bind_java_method(writer, "deleteDocuments", "([Lorg/apache/lucene/index/Term;)J")
        delete(tuple(load_java_class(".index.Term")(_SEGMENT_FIELD, key) for key in remove))
        data = load_java_class("java.util.HashMap")()
        data.put(_SEGMENT_LIST, orjson.dumps(list(segments.items())).decode())
        writer.setLiveCommitData(data.entrySet())
        writer.commit()


def read_stored_documents(
    directory_path: str,
) -> Iterator[tuple[str | None, str | None, str | None]]:
    """Yield the id, contents and raw text of each document of a pyserini index."""

    def make_error(cause: str) -> InputError:
        return InputError(
            f"{directory_path}: not a Lucene index that this pyserini can read ({cause}). "
            "Upgrade pyserini, or index the corpus's own files."
        )

    with lock_jvm(make_error):
        if mismatch := describe_newer_version(directory_path):
            raise make_error(mismatch)
        reader = load_java_class(".index.DirectoryReader").open(open_directory(directory_path))
        live = load_java_class(".index.MultiBits").getLiveDocs(
            cast_java(".index.IndexReader", reader)
        )
        stored, count = reader.storedFields(), reader.maxDoc()
    try:
        for number in range(count):
            with lock_jvm(make_error):
                if live is not None and not live.get(number):
                    continue
                document = stored.document(number)
                fields = document.get(_ID_FIELD), document.get(TEXT_FIELD), document.get("raw")
            yield fields
    finally:
        with lock_jvm(make_error):
            reader.close()
