"""Streaming prediction over a file of raw text, or of records with ids and spans."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import NamedTuple, TypeVar

from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.reading import StrPath, normalize_line_ends, read_lines
from kinsense.formats.detection import detect_input_format
from kinsense.formats.fields import get_pos_field, get_span_field, get_text_field
from kinsense.formats.parsers.types import Record, flatten_record, normalize_column_name
from kinsense.formats.records import RECORD_FORMATS, read_records
from kinsense.formats.spans import check_span
from kinsense.indexer.documents import StoredRecord
from kinsense.indexer.readers.cleaning import mask_html, mask_markup
from kinsense.indexer.readers.dispatch import read_sources
from kinsense.indexer.sources import Source
from kinsense.lexicon import Entry
from kinsense.text.chunking import group_lines

from .model import BATCH_SIZE, Model, Query
from .prediction import Prediction

T = TypeVar("T")

FORMATS = ("text", *RECORD_FORMATS, "sgml", "conllu", "subtitles")

_TEXT_FIELDS = ("text", "contents", "sentence")
_MIN_PASSAGE_CHARACTERS = 20_001
_MAX_PASSAGE_CHARACTERS = 40_001


class Result(NamedTuple):
    """A prediction and its location in the input.

    Attributes:
        id: The record's `id` field, else its 1-based number. None for raw text.
        line: 1-based line number in raw text, where spans are offsets from the start of the
            input. None for records.
        prediction: None for a record that contains none of the model's words.
    """

    id: object
    line: int | None
    prediction: Prediction | None


def predict_file(
    model: Model,
    path: StrPath,
    *,
    format: str | None = None,
    text_field: str | None = None,
    min_confidence: float = 0,
    encoding: str = "utf-8",
    batch_size: int = BATCH_SIZE,
) -> Iterator[Result]:
    """Stream the predictions for a file.

    Args:
        model: The trained model.
        path: A file, optionally compressed, a directory, an archive, or `-` for standard input.
        format: One of `FORMATS`. Detected by default.
        text_field: Field that holds the text, with dots if it is nested. By default `text`,
            `contents` or `sentence`.
        min_confidence: Probability below which the model abstains.
        encoding: The encoding of a file that is not UTF-8 or UTF-16. By default Windows-1252.
        batch_size: Texts per batch. With 1, each line is predicted before the next is read.

    Returns:
        An iterator of results, in input order. Spans index the text as stored.

    Raises:
        InputError: `format` is unknown, the file cannot be read, or a record is invalid.
    """
    format = format.lower() if format else None
    if format is not None and format not in FORMATS:
        raise InputError(f"Unknown format {format!r}. Choose from {', '.join(FORMATS)}.")
    input_format = detect_input_format(path, encoding)
    if input_format not in ("directory", "zip", "tar"):
        input_format = format or input_format
    if input_format in ("text", "markup"):
        lines = read_lines(path, encoding, keep_ends=True)
        passages = _split_passages(lines, line_by_line=batch_size == 1)
        return _predict_text(model, passages, min_confidence, batch_size)
    if input_format in RECORD_FORMATS:
        text_fields = (normalize_column_name(text_field),) if text_field else _TEXT_FIELDS
        records = read_records(path, input_format, [text_fields], encoding)
        queries = _parse_queries(model, records, text_fields)
    else:
        queries = _read_corpus_queries(Source(path, format, encoding, text_field))
    return _predict_rows(model, queries, min_confidence, batch_size)


def _split_passages(lines: Iterable[str], line_by_line: bool) -> Iterable[str]:
    """Join lines into independent passages, keeping hard-wrapped sentences intact."""
    if line_by_line:
        return lines
    groups = group_lines(
        lines,
        _MIN_PASSAGE_CHARACTERS,
        _MAX_PASSAGE_CHARACTERS,
        split_at_blank_lines=True,
        get_length=lambda line: len(line.rstrip("\r\n")) + 1,
    )
    return map("".join, groups)


def _predict_queries(
    model: Model, queries: Iterable[tuple[T, Query]], min_confidence: float, batch_size: int
) -> Iterator[tuple[T, list[Prediction]]]:
    """Predict each text with LF line endings, and map the spans back to the text as stored."""
    queries, lookahead = tee(queries)
    normalized_queries = (_normalize_query(query) for _, query in lookahead)
    for (key, query), predictions in zip(
        queries, model.pipe(normalized_queries, min_confidence, batch_size), strict=True
    ):
        if offsets := [offset - index for index, offset in enumerate(_find_crlfs(query.text))]:
            predictions = [
                replace(
                    prediction,
                    start=prediction.start + bisect_left(offsets, prediction.start),
                    end=prediction.end + bisect_left(offsets, prediction.end),
                )
                for prediction in predictions
            ]
        yield key, predictions


def _find_crlfs(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\r\n", text)] if "\r" in text else []


def _normalize_query(query: Query) -> Query:
    if query.span and (offsets := _find_crlfs(query.text)):
        start, end = (offset - bisect_left(offsets, offset - 1) for offset in query.span)
        query = query._replace(span=(start, end))
    return query._replace(text=normalize_line_ends(query.text))


def _predict_text(
    model: Model, passages: Iterable[str], min_confidence: float, batch_size: int
) -> Iterator[Result]:
    queries = ((passage, Query(mask_html(passage))) for passage in passages)
    offset, line = 0, 1
    for text, predictions in _predict_queries(model, queries, min_confidence, batch_size):
        previous_start = 0
        for prediction in predictions:
            line += normalize_line_ends(text[previous_start : prediction.start]).count("\n")
            previous_start = prediction.start
            yield Result(
                None,
                line,
                replace(prediction, start=offset + previous_start, end=offset + prediction.end),
            )
        offset += len(text)
        line += normalize_line_ends(text[previous_start:]).count("\n")


def _parse_queries(
    model: Model, records: Iterable[tuple[str, Record]], text_fields: tuple[str, ...]
) -> Iterator[tuple[object, Query]]:
    for number, (location, record) in enumerate(records, 1):
        if "." in text_fields[0]:
            record = {name.lower(): value for name, value in flatten_record(record).items()}
        field_name = next((field_name for field_name in text_fields if field_name in record), None)
        if field_name is None:
            raise InputError(
                f"{location}: the row has no `{text_fields[0]}`. Name the field with --text-field."
            )
        text = get_text_field(record, field_name, location) or ""
        span = get_span_field(record, text, location)
        word = get_text_field(record, "word", location)
        pos = get_pos_field(record, location)
        if span:
            check_span(text, span, _find_entries(model, word, text[slice(*span)]), location)
        yield (
            number if record.get("id") is None else record["id"],
            Query(text if span else mask_html(text), span, word, pos),
        )


def _find_entries(model: Model, word: str | None, form: str) -> list[Entry]:
    """Return the entries that a row's span must be a form of, in any part of speech."""
    try:
        entry = model.entry(word or form)
    except UnknownWordError:
        return [Entry(word, "n", ())] if word else []
    return [replace(entry, pos=pos) for pos in dict.fromkeys(entry.pos + "nv")]


def _read_corpus_queries(source: Source) -> Iterator[tuple[object, Query]]:
    for record in read_sources([source]):
        if isinstance(record, StoredRecord):
            yield record.id, Query(mask_markup(record))
        elif record.message:
            raise InputError(record.message)


def _predict_rows(
    model: Model, rows: Iterable[tuple[object, Query]], min_confidence: float, batch_size: int
) -> Iterator[Result]:
    for row_id, predictions in _predict_queries(model, rows, min_confidence, batch_size):
        yield from [Result(row_id, None, prediction) for prediction in predictions] or [
            Result(row_id, None, None)
        ]
