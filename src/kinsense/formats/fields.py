"""Typed access to the fields of a record.

Each getter returns None for a missing field, and raises an InputError that starts with `location`
for an invalid value.
"""

import re

from kinsense.core.errors import InputError
from kinsense.formats.records import Record
from kinsense.lexicon import parse_pos


def get_text_field(record: Record, name: str, location: str) -> str | None:
    value = record.get(name)
    if isinstance(value, list | dict):
        raise InputError(f"{location}: `{name}` must be a string; got a {type(value).__name__}.")
    return None if value is None else str(value)


def get_float_field(record: Record, name: str, location: str) -> float | None:
    value = record.get(name)
    try:
        # Spreadsheets in many countries write a decimal comma.
        return None if value is None else float(str(value).replace(",", "."))
    except ValueError:
        raise InputError(f"{location}: `{name}` must be a number; got {value!r:.40}.") from None


def get_integer_field(record: Record, name: str, location: str) -> int | None:
    value = record.get(name)
    if value is None or type(value) is int:
        return value
    # pandas writes 12.0 in a column with missing values.
    if match := re.fullmatch(r"(-?[0-9]{1,18})(?:[.,]0{1,2})?", str(value).strip()):
        return int(match[1])
    raise InputError(
        f"{location}: `{name}` must be an integer with no separators; got {value!r:.40}."
    )


def get_span_field(record: Record, text: str, location: str) -> tuple[int, int] | None:
    """Return the `start` and `end` fields, validated against `text`."""
    start, end = (
        get_integer_field(record, "start", location),
        get_integer_field(record, "end", location),
    )
    if start is None and end is None:
        return None
    if start is None or end is None or not 0 <= start < end <= len(text):
        raise InputError(
            f"{location}: start {start} and end {end} are not a span of a text of {len(text)} "
            "characters. Use 0-based character offsets, or omit both."
        )
    return start, end


def get_pos_field(record: Record, location: str) -> str | None:
    pos_name = (get_text_field(record, "pos", location) or "").strip()
    try:
        return parse_pos(pos_name) if pos_name else None
    except InputError as error:
        raise InputError(f"{location}: {error}") from None
