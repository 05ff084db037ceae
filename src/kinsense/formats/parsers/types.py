"""The records that parsers yield, and look-up of their fields by name."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Record = dict[str, Any]

Column = str | tuple[str, ...]
"""A column's name, or several names of which one is enough."""

ID_FIELDS = ("id", "docid", "doc_id", "_id")

_MAX_FLATTEN_DEPTH = 8


class InvalidRecord(NamedTuple):
    """A record that cannot be parsed. `problem` gives the cause and the remedy."""

    location: str
    problem: str


ParsedRecord = tuple[int, Record] | InvalidRecord
"""A record with its 1-based line, item or row number, or the reason that it is invalid."""


def normalize_column_name(cell: str) -> str:
    return cell.strip().lower()


def get_column_names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def find_field(names: Iterable[str], candidates: Sequence[str]) -> str | None:
    """Return the spelling in `names` of the first of `candidates` that it has, ignoring case."""
    if candidates[0] in names:
        return candidates[0]
    spellings = {normalize_column_name(name): name for name in names}
    return next(
        filter(None, (spellings.get(normalize_column_name(name)) for name in candidates)), None
    )


def flatten_record(record: Record, max_depth: int = _MAX_FLATTEN_DEPTH) -> Record:
    """Replace nested objects with dotted names, as in `{"data.text": ...}`."""
    if not max_depth or dict not in map(type, record.values()):
        return record
    flat_record = {}
    for name, value in record.items():
        if type(value) is dict and value:
            children = flatten_record(value, max_depth - 1)
            flat_record.update({f"{name}.{key}": child for key, child in children.items()})
        else:
            flat_record[name] = value
    return flat_record
