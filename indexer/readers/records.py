"""Reader of records with named fields, and of pyserini's stored documents."""

from collections.abc import Iterable, Iterator
from typing import IO

import orjson

from kinsense.core.errors import InputError
from kinsense.formats.detection import TEXT_FIELDS
from kinsense.formats.parsers.columnar import parse_columnar
from kinsense.formats.parsers.json_values import NOT_AN_OBJECT_MESSAGE
from kinsense.formats.parsers.types import (
    ID_FIELDS,
    InvalidRecord,
    ParsedRecord,
    find_field,
    flatten_record,
)
from kinsense.formats.records import describe_location, parse_records

from ..documents import MAX_DOCUMENT_CHARACTERS, RawRecord, SourceLocation, StoredRecord
from ..lucene import writer
from .sgml import extract_body_text

_ID_FIELDS = (*ID_FIELDS, "_id.$oid")  # MongoDB exports an id as {"_id": {"$oid": "..."}}.


def read_text_records(
    blocks: Iterator[str], location: SourceLocation, format: str
) -> Iterator[RawRecord]:
    """Read a JSON Lines, JSON, CSV or TSV file."""
    records = parse_records(blocks, location.display_name, format, [_get_text_fields(location)])
    return _convert_records(records, format, location)


def read_columnar(stream: IO[bytes], location: SourceLocation, format: str) -> Iterator[RawRecord]:
    """Read a Parquet or Arrow file."""
    text_fields = _get_text_fields(location)
    named_fields = [*text_fields, *_get_id_fields(location)] if location.is_for_index else None
    records = parse_columnar(stream, location.display_name, format, named_fields)
    for parsed in records:
        if not isinstance(parsed, InvalidRecord) and parsed[0] == 1:
            # Every row has the same columns, so one error replaces a report for each row.
            names = flatten_record(parsed[1])
            root_names = [name.partition(".")[0] for name in text_fields]
            if find_field(names, [*text_fields, *root_names]) is None:
                problem = _describe_missing_text(names, location)
                raise InputError(f"{location.display_name}: {problem}")
        yield from _convert_records([parsed], format, location)


def read_pyserini(directory: str, location: SourceLocation) -> Iterator[RawRecord]:
    """Read the documents of an index built with `--storeRaw` or `--storeContents`."""
    for number, (name, contents, raw) in enumerate(writer.read_stored_documents(directory), 1):
        name = name or f"{location.name}:{number}"
        if raw is None and contents is None:
            raise InputError(
                f"{location.display_name}: this Lucene index does not store its text. "
                "Index the corpus's own files, or rebuild it with pyserini's --storeRaw."
            )
        record = _convert_raw_document(raw or "", number, location)
        if contents is not None and not (raw and location.source.text_field):
            fields = record.fields if isinstance(record, StoredRecord) else {}
            record = StoredRecord(name, contents, fields, id_field="id")
        yield record._replace(id=name) if isinstance(record, StoredRecord) else record


def _convert_raw_document(raw: str, number: int, location: SourceLocation) -> RawRecord:
    try:
        return _convert_record(orjson.loads(raw), "pyserini", number, location)
    except orjson.JSONDecodeError:
        return StoredRecord("", extract_body_text(raw) or raw, {})


def _convert_records(
    parsed_records: Iterable[ParsedRecord], format: str, location: SourceLocation
) -> Iterator[RawRecord]:
    for parsed in parsed_records:
        if isinstance(parsed, InvalidRecord):
            yield location.skip_unreadable(parsed.location, parsed.problem)
        else:
            number, fields = parsed
            yield _convert_record(fields, format, number, location)


def _convert_record(value: object, format: str, number: int, location: SourceLocation) -> RawRecord:
    fields = flatten_record(value) if isinstance(value, dict) else None
    if fields is None:
        problem = NOT_AN_OBJECT_MESSAGE
    elif (text_field := find_field(fields, _get_text_fields(location))) is None:
        problem = _describe_missing_text(fields, location)
    elif not isinstance(text := fields[text_field], str) and text is not None:
        problem = f"the field {text_field!r} is not a string. Name the text with --text-field."
    elif text and len(text) > MAX_DOCUMENT_CHARACTERS:
        problem = f"longer than {MAX_DOCUMENT_CHARACTERS:,} characters. Split the document."
    elif (
        id_field := find_field(fields, _get_id_fields(location))
    ) is None and location.source.id_field:
        problem = f"no field is named {location.source.id_field!r}. Correct --id-field."
    else:
        name = fields[id_field] if id_field else None
        name = "" if name is None or isinstance(name, list) else str(name).strip()
        del fields[text_field]
        name = name or f"{location.name}:{number}"
        return StoredRecord(name, text or "", fields, id_field=id_field)
    return location.skip_unreadable(describe_location(format, number), problem)


def _get_text_fields(location: SourceLocation) -> tuple[str, ...]:
    return (location.source.text_field,) if location.source.text_field else TEXT_FIELDS


def _get_id_fields(location: SourceLocation) -> tuple[str, ...]:
    return (location.source.id_field,) if location.source.id_field else _ID_FIELDS


def _describe_missing_text(names: Iterable[str], location: SourceLocation) -> str:
    expected = " or ".join(map(repr, _get_text_fields(location)))
    found = ", ".join(repr(name[:30]) for name in list(names)[:12]) or "none"
    return f"no field is named {expected}; found {found}. Name the text with --text-field."
