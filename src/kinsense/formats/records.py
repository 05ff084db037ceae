"""The reader of files of records with named fields: JSON, CSV, TSV, Parquet and Arrow.

`parse_records` yields values exactly as stored and reports invalid records without stopping, as
corpora need. `read_records` adds the rules of datasets on top of it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from kinsense.core.errors import InputError
from kinsense.core.io.decoding import decode_blocks
from kinsense.core.io.reading import StrPath, get_display_name, open_bytes, split_lines
from kinsense.formats.parsers.columnar import (
    COLUMNAR_FORMATS,
    is_saved_dataset,
    list_saved_dataset_files,
    parse_columnar,
)
from kinsense.formats.parsers.json_values import parse_json
from kinsense.formats.parsers.tables import parse_table_rows
from kinsense.formats.parsers.types import (
    Column,
    InvalidRecord,
    ParsedRecord,
    get_column_names,
    normalize_column_name,
)
from kinsense.formats.parsers.types import Record as Record

RECORD_FORMATS = ("jsonl", "json", "csv", "tsv", *COLUMNAR_FORMATS)

# A spreadsheet evaluates a cell that starts like a formula, unless an apostrophe precedes it.
# Cells with leading apostrophes are escaped too, so that unescaping always removes exactly one.
FORMULA_PREFIX = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")

_FORMAT_SUFFIX = re.compile(r"(\.\w+)(?:\.(?:gz|bz2|xz|zstd?))?$")
_LOCATION_UNITS = {"json": "item", "parquet": "row", "arrow": "row", "pyserini": "document"}


def get_format_suffix(path: StrPath) -> str:
    """Return the lower-case suffix before any compression suffix: `.jsonl` for `A.JSONL.GZ`."""
    match = _FORMAT_SUFFIX.search(str(path).lower())
    return match[1] if match else ""


def describe_location(format: str, number: int) -> str:
    """Return the location of record `number` for a message, such as `line 3` or `row 3`."""
    return f"{_LOCATION_UNITS.get(format, 'line')} {number}"


def read_records(
    path: StrPath, format: str, required_columns: Sequence[Column], encoding: str = "utf-8"
) -> Iterator[tuple[str, Record]]:
    """Stream the records of a dataset, or of input to `predict`.

    Args:
        path: A file, optionally compressed, a saved Hugging Face dataset, or `-` for standard
            input.
        format: One of `RECORD_FORMATS`.
        required_columns: As for `parse_records`.
        encoding: As for `decode_blocks`.

    Yields:
        The file name and location for messages, and the record. Field names are in lower case,
        empty strings become None, and formula escapes are removed from CSV and TSV cells.

    Raises:
        InputError: The file cannot be read, or a record is invalid.
    """
    if is_saved_dataset(path):
        for file in list_saved_dataset_files(path):
            yield from read_records(file, "arrow", required_columns)
        return
    name = get_display_name(path)
    with open_bytes(path) as stream:
        if format in COLUMNAR_FORMATS:
            records = parse_columnar(stream, name, format)
        else:
            blocks = decode_blocks(stream, name, encoding)
            records = parse_records(blocks, name, format, required_columns)
        for parsed in records:
            if isinstance(parsed, InvalidRecord):
                raise InputError(f"{name}, {parsed.location}: {parsed.problem}")
            number, record = parsed
            if format in ("csv", "tsv"):
                record = {column: _unescape_formula(cell) for column, cell in record.items()}
            yield f"{name}, {describe_location(format, number)}", _normalize_record(record)


def parse_records(
    blocks: Iterator[str], name: str, format: str, required_columns: Sequence[Column]
) -> Iterator[ParsedRecord]:
    """Parse decoded text as records, in file order.

    Args:
        blocks: The output of `decode_blocks`.
        name: File name for messages.
        format: `jsonl`, `json`, `csv` or `tsv`.
        required_columns: Columns that identify a table's header row, the last of which is the
            text. If it is the only one, and is a column number or has alternative names, a table
            may have no header.

    Raises:
        InputError: Parsing cannot continue, as after an unclosed quote.
    """
    text_fields = get_column_names(required_columns[-1])
    if format in ("json", "jsonl"):
        return parse_json(blocks, name, text_fields, is_json_lines=format == "jsonl")
    return _parse_delimited(blocks, name, required_columns, text_fields)


def _parse_delimited(
    blocks: Iterator[str], name: str, required_columns: Sequence[Column], text_fields: Sequence[str]
) -> Iterator[ParsedRecord]:
    sample = next(blocks, "")
    lines = split_lines(chain([sample], blocks), name, keep_ends=True)
    may_lack_header = len(required_columns) == 1 and (
        len(text_fields) > 1 or text_fields[0].isdigit()
    )
    default_column = text_fields[0] if may_lack_header else None
    for number, row in parse_table_rows(lines, name, required_columns, sample, default_column):
        yield InvalidRecord(f"line {number}", row) if isinstance(row, str) else (number, row)


def _normalize_record(record: Record) -> Record:
    return {
        normalize_column_name(name): None if isinstance(value, str) and not value else value
        for name, value in record.items()
    }


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_PREFIX.match(cell) else cell
