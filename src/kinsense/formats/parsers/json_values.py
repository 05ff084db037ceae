"""The parser of JSON Lines and JSON, including the layouts that pandas and web APIs write."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import orjson

from kinsense.core.errors import InputError
from kinsense.core.io.reading import MAX_LINE_CHARACTERS, split_lines
from kinsense.formats.parsers.types import (
    ID_FIELDS,
    InvalidRecord,
    ParsedRecord,
    Record,
    find_field,
    flatten_record,
)

NOT_AN_OBJECT_MESSAGE = 'not a JSON object. Write each record as {"text": "..."}.'

_MAX_VALUE_CHARACTERS = 4 * MAX_LINE_CHARACTERS
_NEXT_BRACKET = re.compile(r'(?:[^][{}"]++|"(?:[^"\\]++|\\.)*+")*+([][{}])')

_ParsedValue = tuple[int, Any] | InvalidRecord


def parse_json(
    blocks: Iterator[str], name: str, text_fields: Sequence[str], is_json_lines: bool
) -> Iterator[ParsedRecord]:
    """Parse a sequence of JSON values, each of which is a record or a collection of records.

    Args:
        blocks: The output of `decode_blocks`.
        name: File name for messages.
        text_fields: Field names, any of which distinguishes a record from a collection. A string
            becomes a record with the first of them.
        is_json_lines: Whether records are numbered by line. If so, an array of strings is taken
            for one record's tokens, and is invalid.

    Raises:
        InputError: A line or a value is over the size limit.
    """
    lines = split_lines(blocks, name, max_length=None if is_json_lines else _MAX_VALUE_CHARACTERS)
    text_field, number = text_fields[0], 0
    for parsed in _parse_values(lines, name, is_json_lines):
        if isinstance(parsed, InvalidRecord):
            number += 1
            yield parsed
            continue
        line, value = parsed
        if is_json_lines and line > number:
            number = line - 1
        if type(value) is dict and type(value.get(text_field)) is str:
            number += 1
            yield number, value
            continue
        for item in _expand_value(value, text_fields, is_json_lines):
            number += 1
            if isinstance(item, dict | str):
                yield number, item if isinstance(item, dict) else {text_field: item}
            else:
                location = f"line {line}" if is_json_lines else f"item {number}"
                yield InvalidRecord(location, NOT_AN_OBJECT_MESSAGE)


def _parse_values(lines: Iterator[str], name: str, is_json_lines: bool) -> Iterator[_ParsedValue]:
    """Parse a value per line, unless the first value continues past its line."""
    is_first = True
    for number, line in enumerate(lines, 1):
        try:
            # Concatenated files have a byte-order mark at the start of each part.
            yield number, orjson.loads(line.removeprefix("\ufeff"))
        except orjson.JSONDecodeError as error:
            if not line.strip():
                continue
            if is_first and _is_multiline_start(line.strip(), is_json_lines):
                yield from _parse_multiline_values(enumerate(chain([line], lines), number), name)
                return
            yield InvalidRecord(
                f"line {number}",
                f"not JSON ({error.msg}). Each line must hold one complete JSON object; "
                "if the file is truncated, get a fresh copy.",
            )
        is_first = False


def _is_multiline_start(line: str, is_json_lines: bool) -> bool:
    if line == "{" or line.startswith("["):
        return True
    return not is_json_lines and (line.endswith(("{", "[", ",")) or "}{" in line)


def _parse_multiline_values(lines: Iterable[tuple[int, str]], name: str) -> Iterator[_ParsedValue]:
    """Parse consecutive arrays and objects, each of which ends where its brackets balance."""
    pieces: list[str] = []
    depth = size = first_line = 0
    for number, line in lines:
        start = position = 0
        first_line = first_line if pieces else number
        while bracket := _NEXT_BRACKET.match(line, position):
            position = bracket.end()
            depth += 1 if bracket[1] in "[{" else -1
            if depth <= 0:
                yield _parse_value("\n".join([*pieces, line[start:position]]), first_line)
                pieces, depth, size, start, first_line = [], 0, 0, position, number
        if pieces or line[start:].strip(", \t"):
            pieces.append(line[start:])
            size += len(pieces[-1]) + 1
        if size > _MAX_VALUE_CHARACTERS:
            raise InputError(
                f"{name}: one JSON value longer than {_MAX_VALUE_CHARACTERS:,} characters. "
                "Convert it to JSON Lines, as with jq -c '.[]'."
            )
    if pieces:
        yield _parse_value("\n".join(pieces), first_line)


def _parse_value(text: str, first_line: int) -> _ParsedValue:
    try:
        return first_line, orjson.loads(text.lstrip(",\ufeff"))
    except orjson.JSONDecodeError as error:
        return InvalidRecord(
            f"line {first_line + error.lineno - 1}", f"not JSON ({error.msg}). Correct the syntax."
        )


def _expand_value(value: Any, text_fields: Sequence[str], is_json_lines: bool) -> Iterable[Any]:
    """Return the items of a collection, or `value` alone if it is not one."""
    if isinstance(value, list):
        return value if not is_json_lines or (value and isinstance(value[0], dict)) else [value]
    if not isinstance(value, dict):
        return [value]
    if (text_field := find_field(value, text_fields)) is not None:
        return _transpose_columns(value, text_field, is_json_lines)
    if _has_field(value, text_fields):
        return [value]
    if isinstance(rows := value.get("data"), list) and isinstance(value.get("columns"), list):
        # pandas' `split` orientation
        return [_zip_row(value["columns"], row) for row in rows]
    arrays = [child for child in value.values() if isinstance(child, list) and child]
    record_arrays = [array for array in arrays if _has_field(array[0], text_fields)]
    if len(record_arrays) == 1:
        return record_arrays[0]
    if is_json_lines:
        return [value]
    if isinstance(rows, list) and (not rows or isinstance(rows[0], dict | str)):
        return rows
    if len(value) == len(arrays) == 1:
        return arrays[0]
    if value and all(_has_field(child, text_fields) for child in value.values()):
        return _add_index_ids(value)  # pandas' `index` orientation
    return [value]


def _has_field(value: object, names: Sequence[str]) -> bool:
    if not isinstance(value, dict):
        return False
    return find_field(flatten_record(value) if "." in names[0] else value, names) is not None


def _zip_row(columns: list[object], row: object) -> Record | None:
    if not isinstance(row, list) or len(row) != len(columns):
        return None
    return dict(zip(map(str, columns), row, strict=True))


def _transpose_columns(value: Record, text_field: str, is_json_lines: bool) -> Iterable[Any]:
    """Return the rows of a table stored by column, as pandas does by default, else `value`."""
    text_column = value[text_field]
    if isinstance(text_column, dict) and all(
        isinstance(column, dict) and column.keys() == text_column.keys()
        for column in value.values()
    ):
        return _add_index_ids(
            {index: {name: value[name][index] for name in value} for index in text_column}
        )
    if not is_json_lines and all(
        isinstance(column, list) and len(column) == len(text_column)
        for column in (text_column, *value.values())
    ):
        return (dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True))
    return [value]


def _add_index_ids(rows_by_index: dict[str, Record]) -> Iterator[Record]:
    """Use a data frame's index as the `id` of each row that has no id-like field."""
    for index, row in rows_by_index.items():
        yield row if find_field(row, ID_FIELDS) else {"id": index, **row}
