"""Streaming rows to a file in the format that its suffix selects."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from itertools import islice, starmap
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from kinsense.core.errors import InputError, OutputError
from kinsense.core.io.artifacts import DATASET, RAGANATO_KEY_SUFFIX, RAGANATO_SUFFIX
from kinsense.core.io.checksums import make_checksum_placeholder
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import InputPaths, check_output, write_atomically
from kinsense.formats import record_writers
from kinsense.formats.dataset_header import (
    CHECKSUM_FIELD,
    HEADER_FIELD,
    METADATA_FIELD,
    METADATA_PREFIX,
    encode_header,
    flatten_metadata,
)
from kinsense.formats.records import Record
from kinsense.formats.rows import Row
from kinsense.formats.truncation import LAYOUT_FIELD, LayoutRecorder
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet, load_wordnet

ROW_FIELDS = tuple(field.name for field in fields(Row) if field.name != "metadata")
get_row_values = attrgetter(*ROW_FIELDS)

_SPOOL_BATCH_SIZE = 1000
COMPRESSION_BY_SUFFIX = {f".jsonl.{name}": name for name in ("gz", "bz2", "xz", "zst")}
_TEXT_SUFFIXES = (".jsonl", ".csv", ".tsv", ".arff", ".xml", RAGANATO_SUFFIX)
DATASET_SUFFIXES = (
    ".jsonl",
    ".parquet",
    ".csv",
    ".tsv",
    ".arff",
    RAGANATO_SUFFIX,
    ".xml",
    ".spacy",
)


def _get_output_suffix(path: StrPath) -> str:
    for suffix in (*DATASET_SUFFIXES, *COMPRESSION_BY_SUFFIX):
        if str(path).lower().endswith(suffix):
            return suffix
    raise InputError(f"{path}: unknown dataset suffix. Use one of {', '.join(DATASET_SUFFIXES)}.")


def get_key_path(path: StrPath) -> str:
    return str(path)[: -len(RAGANATO_SUFFIX)] + RAGANATO_KEY_SUFFIX


def check_dataset_output(
    path: StrPath, *, inputs: InputPaths = (), overwrite: bool = False
) -> None:
    """Validate an output path before expensive work begins.

    Args:
        path: The dataset file to be written.
        inputs: The files and directories that the work reads. None of them may be replaced.
        overwrite: Allow replacing an edited dataset, or a file that kinsense did not write.

    Raises:
        InputError: The suffix is not one of `DATASET_SUFFIXES`.
        OutputError: The file, or its key file, cannot or must not be replaced.
    """
    inputs = list(inputs)
    if _get_output_suffix(path) == RAGANATO_SUFFIX:
        check_output(get_key_path(path), DATASET, inputs=inputs, overwrite=overwrite)
    check_output(path, DATASET, inputs=inputs, overwrite=overwrite)


def write_rows(
    path: StrPath,
    rows: Iterable[Row],
    header: Mapping[str, Any] | None = None,
    entries: Iterable[Entry] = (),
    *,
    wordnet: WordNet | None = None,
    overwrite: bool = False,
) -> None:
    """Stream rows to a file, which is replaced atomically once it is complete.

    Args:
        path: Output file, ending in one of `DATASET_SUFFIXES`. JSON Lines may be compressed.
        rows: The rows.
        header: Provenance, from `dataset_header`.
        entries: The labeled words. Custom and corrected ones are stored in the header.
        wordnet: Lemmatizes the context in a `.data.xml` export. By default `load_wordnet()`.
        overwrite: Allow replacing an edited dataset or a file that kinsense did not write, and
            replacing a dataset with an empty one.

    Raises:
        InputError: The suffix is unknown.
        OutputError: The file cannot be written, or must not be replaced.
    """
    with stage_rows(path, rows, header or {}, entries, wordnet, overwrite):
        pass


@contextmanager
def stage_rows(
    path: StrPath,
    rows: Iterable[Row],
    header: Mapping[str, Any],
    entries: Iterable[Entry],
    wordnet: WordNet | None,
    overwrite: bool,
) -> Iterator[None]:
    """Write as `write_rows` does, but replace `path` only if the block also succeeds."""
    suffix = _get_output_suffix(path)
    with ExitStack() as stack:
        temporary_path = stack.enter_context(write_atomically(path, DATASET, overwrite=overwrite))
        # The first row's header describes all the rows, so they are read before any is written.
        spool = _RowSpool(rows, stack.enter_context(TemporaryFile(dir=temporary_path.parent)))
        if suffix in _TEXT_SUFFIXES:
            file_fields = {CHECKSUM_FIELD: make_checksum_placeholder(DATASET)}
        else:  # A compressed header cannot be updated in place.
            file_fields = {}
        export_header = encode_header({**file_fields, **header})
        match suffix:
            case ".arff":
                from kinsense.formats.exports.arff import write_arff

                write_arff(temporary_path, spool, export_header, spool.metadata_fields)
            case ".spacy":
                from kinsense.formats.exports.docbin import write_docbin

                write_docbin(temporary_path, spool, export_header)
            case ".xml":
                from kinsense.formats.exports.xml import write_lexical_sample

                write_lexical_sample(temporary_path, spool, export_header)
            case ".data.xml":
                from kinsense.formats.exports.xml import write_all_words

                key_path = stack.enter_context(
                    write_atomically(get_key_path(path), DATASET, overwrite=overwrite)
                )
                wordnet = wordnet or load_wordnet()
                write_all_words(temporary_path, key_path, spool, export_header, wordnet)
            case _:
                records = _make_records(spool, header, file_fields, entries)
                _write_records(temporary_path, suffix, records, spool.metadata_fields)
        if not (spool.layout.row_count or overwrite) and _is_larger(Path(path), temporary_path):
            raise OutputError(
                f"There are no rows to write, so {path} is unchanged. Pass overwrite=True to "
                "replace it with an empty dataset."
            )
        yield


def _is_larger(path: Path, other_path: Path) -> bool:
    return path.exists() and path.stat().st_size > other_path.stat().st_size


class _RowSpool:
    """Rows buffered in a temporary file, with their layout and their metadata field names."""

    def __init__(self, rows: Iterable[Row], stream: IO[bytes]) -> None:
        self.layout = LayoutRecorder()
        self._stream = stream
        self._batch_count = 0
        metadata_fields: dict[str, object] = {}
        rows = iter(rows)
        while batch := list(islice(rows, _SPOOL_BATCH_SIZE)):
            for row in batch:
                self.layout.add_row(row.id)
                metadata_fields.update(row.metadata or ())
            pickle.dump(
                [(*get_row_values(row), dict(row.metadata or ()) or None) for row in batch], stream
            )
            self._batch_count += 1
        self.metadata_fields = list(metadata_fields)

    def __iter__(self) -> Iterator[Row]:
        self._stream.seek(0)
        for _ in range(self._batch_count):
            yield from starmap(Row, pickle.load(self._stream))


def _make_records(
    spool: _RowSpool,
    header: Mapping[str, Any],
    file_fields: Mapping[str, object],
    entries: Iterable[Entry],
) -> Iterator[Record]:
    entries_by_word = {(entry.word, entry.pos): entry for entry in entries}
    first_header = {**file_fields, **header, LAYOUT_FIELD: spool.layout.to_dict()}
    seen_words: set[tuple[str, str]] = set()
    for row in spool:
        record = dict(zip(ROW_FIELDS, get_row_values(row), strict=True))
        if spool.metadata_fields:  # Every row has every field, so that readers infer one schema.
            metadata = row.metadata or {}
            record[METADATA_FIELD] = {name: metadata.get(name) for name in spool.metadata_fields}
        if (word := (row.word, row.pos)) not in seen_words:
            record[HEADER_FIELD] = encode_header(
                header if seen_words else first_header, entries_by_word.get(word)
            )
            seen_words.add(word)
        yield record


def _write_records(
    path: Path, suffix: str, records: Iterable[Record], metadata_fields: Sequence[str]
) -> None:
    if suffix in (".csv", ".tsv"):
        columns = (*ROW_FIELDS, *(METADATA_PREFIX + name for name in metadata_fields), HEADER_FIELD)
        records = ({**record, **flatten_metadata(record.get(METADATA_FIELD))} for record in records)
        record_writers.write_delimited(path, records, columns, "," if suffix == ".csv" else "\t")
    elif suffix == ".parquet":
        import pyarrow as pa

        types = {
            **dict.fromkeys(("start", "end", "offset"), pa.int64()),
            "window": pa.list_(pa.string()),
            "confidence": pa.float64(),
            METADATA_FIELD: pa.struct([(name, pa.string()) for name in metadata_fields]),
        }
        columns = (*ROW_FIELDS, *([METADATA_FIELD] if metadata_fields else []), HEADER_FIELD)
        record_writers.write_parquet(path, records, columns, types, DATASET)
    else:
        record_writers.write_json_lines(path, records, COMPRESSION_BY_SUFFIX.get(suffix))
