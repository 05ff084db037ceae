"""The output formats of a tagged collection."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import orjson

from kinsense.allwords.collection import encoding
from kinsense.allwords.collection.fields import Converter, KeptFields, format_value
from kinsense.allwords.collection.results import TOKEN_COLUMN_TYPES, TOKEN_COLUMNS
from kinsense.allwords.output import OUTPUT_FORMATS, STYLES, TABLE_HEADER, Output
from kinsense.core.errors import InputError
from kinsense.core.io.artifacts import TAGGED_OUTPUT
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import write_atomically
from kinsense.formats import record_writers
from kinsense.formats.dataset_writer import get_key_path
from kinsense.formats.exports import all_words
from kinsense.formats.records import get_format_suffix
from kinsense.lexicon.wordnet import WordNet

_TABULAR_FORMATS = ("csv", "tsv", "parquet")
_STREAM_FORMATS = (*STYLES, "conllu")
_FORMAT_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **{f".{name}": name for name in (*_TABULAR_FORMATS, "conllu")},
    ".xml": "raganato",
}
_UNSUPPORTED_SUFFIXES = (".xlsx", ".xls", ".arff", ".spacy", ".zip")
_COMPRESSION_FORMATS: dict[str, Any] = {f".{name}": name for name in ("gz", "bz2", "xz", "zst")}


def infer_output_format(path: StrPath | None) -> str | None:
    """Return the format that the suffix of `path` selects, or None for a text file or no path."""
    suffix = get_format_suffix(path) if path else ""
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise InputError(
            f"{path}: tagged text cannot be written as {suffix}. "
            "Name a .jsonl, .csv, .tsv, .parquet, .conllu, .data.xml or .txt file."
        )
    return _FORMAT_BY_SUFFIX.get(suffix)


@dataclass(frozen=True)
class Destination:
    """One output: a format, and a path or None for standard output.

    Raises:
        InputError: The format is unknown, or cannot be written to `path`.
    """

    output: Output | str
    path: StrPath | None

    def __post_init__(self) -> None:
        if self.format not in OUTPUT_FORMATS:
            raise InputError(
                f"Unknown output {self.format!r}. Choose from {', '.join(OUTPUT_FORMATS)}."
            )
        if self.format not in _STREAM_FORMATS and (self.path is None or self._compression):
            raise InputError(f"{self.format} needs an uncompressed file. Name one with --out.")

    @property
    def format(self) -> str:
        return self.output.style if isinstance(self.output, Output) else self.output

    @property
    def paths(self) -> list[StrPath]:
        """The files to write. Raganato's XML has its key beside it."""
        if self.path is None:
            return []
        if self.format != "raganato":
            return [self.path]
        stem = Path(self.path).with_suffix("")
        is_standard = stem.suffix.lower() == ".data"
        return [self.path, get_key_path(f"{stem}.xml" if is_standard else f"{stem}.data.xml")]

    @property
    def _compression(self) -> Any:
        return _COMPRESSION_FORMATS.get(Path(self.path or "").suffix.lower())

    def make_encoder(self, is_plain_text: bool, wordnet: WordNet) -> encoding.Encoder:
        """Return the function that makes this output's payload from a task's results."""
        if self.format in _TABULAR_FORMATS or (self.format == "jsonl" and not is_plain_text):
            return encoding.encode_token_records
        if self.format not in STYLES:
            return encoding.SentenceEncoder(wordnet)
        output = self.output if isinstance(self.output, Output) else Output(self.output)
        encode = encoding.encode_plain_text if is_plain_text else encoding.encode_prefixed_lines
        return partial(encode, output)

    @contextmanager
    def open_stream(self, overwrite: bool) -> Iterator[IO[bytes]]:
        """Open standard output, or a file that replaces `path` when the block succeeds."""
        from xopen import xopen

        if self.path is None:
            yield sys.stdout.buffer
            return
        with (
            write_atomically(self.path, TAGGED_OUTPUT, overwrite=overwrite) as temporary_path,
            xopen(temporary_path, "wb", threads=0, format=self._compression) as stream,
        ):
            yield stream


@dataclass(frozen=True)
class CollectionWriter:
    """Converts the payloads of consecutive tasks to one output.

    Attributes:
        destination: The format and the path.
        kept_fields: The fields that pass through. Parquet needs them to have seen every record.
        header: The provenance, for CoNLL-U and XML.
        is_plain_text: Whether the input has no records, so that the text styles show no id.
        has_trace: Whether tabular formats get a `trace` column.
        overwrite: See `check_output`.
    """

    destination: Destination
    kept_fields: KeptFields
    header: str
    is_plain_text: bool
    has_trace: bool
    overwrite: bool

    def write(self, payloads: Iterator[bytes]) -> None:
        if self.destination.format in _STREAM_FORMATS:
            self._write_stream(payloads)
            return
        with ExitStack() as stack:
            path, *key_paths = (
                stack.enter_context(write_atomically(path, TAGGED_OUTPUT, overwrite=self.overwrite))
                for path in self.destination.paths
            )
            if key_paths:
                documents = _decode_documents(payloads, "record")
                all_words.write_raganato(path, key_paths[0], documents, self.header)
            else:
                self._write_table(path, _decode_lines(payloads))

    def _write_stream(self, payloads: Iterator[bytes]) -> None:
        prefix = ""
        if self.destination.format == "conllu":
            sentences = all_words.format_conllu(_decode_documents(payloads, "id"), self.header)
            payloads = map(str.encode, sentences)
        elif self.destination.format == "table" and not self.is_plain_text:
            names = ["id", *self.kept_fields.output_names.values()]
            prefix = f"{encoding.format_line_prefix('table', names)}{TABLE_HEADER}\n"
        with self.destination.open_stream(self.overwrite) as stream:
            for payload in payloads:
                stream.write(prefix.encode() + payload)
                prefix = ""
                if self.destination.path is None:
                    stream.flush()

    def _write_table(self, path: Path, records: Iterator[dict[str, Any]]) -> None:
        extra_columns = [*["trace"] * self.has_trace, *self.kept_fields.output_names.values()]
        columns = ["id", *TOKEN_COLUMNS, *extra_columns]
        if self.destination.format == "parquet":
            extra_types = {name: self.kept_fields.get_arrow_type(name) for name in extra_columns}
            types = {**TOKEN_COLUMN_TYPES, **{name: t for name, (t, _) in extra_types.items()}}
            converters = {name: converter for name, (_, converter) in extra_types.items()}
            record_writers.write_parquet(path, _convert_values(records, converters), columns, types)
        else:
            records = _convert_values(records, dict.fromkeys(extra_columns, _format_cell))
            delimiter = "," if self.destination.format == "csv" else "\t"
            record_writers.write_delimited(path, records, columns, delimiter)


def _decode_lines(payloads: Iterable[bytes]) -> Iterator[Any]:
    return map(orjson.loads, chain.from_iterable(map(bytes.splitlines, payloads)))


def _decode_documents(
    payloads: Iterable[bytes], id_attribute: str
) -> Iterator[all_words.ExportedDocument]:
    """Group the lines of `SentenceEncoder` into documents, without holding one in memory."""
    for (_, record_id, fields), lines in groupby(_decode_lines(payloads), itemgetter(0, 1, 2)):
        attributes = {id_attribute: record_id}
        for name, value in fields.items():
            attributes[f"record_{name}" if name in attributes else name] = value
        sentences = (
            all_words.ExportedSentence(text, [all_words.Word(*word) for word in words], spans)
            for *_, text, words, spans in lines
        )
        yield all_words.ExportedDocument(attributes, sentences)


def _convert_values(
    records: Iterable[dict[str, Any]], converters: Mapping[str, Converter]
) -> Iterator[dict[str, Any]]:
    for record in records:
        for name, convert in converters.items():
            if record[name] is not None:
                record[name] = convert(record[name])
        yield record


def _format_cell(value: object) -> object:
    return format_value(value) if isinstance(value, list | dict) else value
