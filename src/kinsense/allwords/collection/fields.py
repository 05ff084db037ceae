"""The fields that pass through from records to the output: their names, values and types."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from typing import Any

import orjson

from kinsense.allwords.collection.results import TOKEN_COLUMNS
from kinsense.core.errors import InputError
from kinsense.core.messages import format_truncated_list
from kinsense.formats.parsers.types import find_field

_RESERVED_NAMES = frozenset(("id", "trace", *TOKEN_COLUMNS))
_MAX_LISTED_FIELDS = 20
_SCALAR_TYPES = {bool: "bool", int: "int64", float: "float64", str: "string", date: "date32"}

Converter = Callable[[Any], object]


class KeptFields:
    """Selects fields from each record, and records the types of their values.

    Attributes:
        output_names: Each field's name in the output. A token's own column name gets the prefix
            `record_`.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.output_names: dict[str, str] = {}
        for name in dict.fromkeys(map(str.strip, names)):
            output_name = name
            while (
                output_name.lower() in _RESERVED_NAMES or output_name in self.output_names.values()
            ):
                output_name = f"record_{output_name}"
            self.output_names[name] = output_name
        self._value_types: dict[str, set[str]] = {}
        self._available_names: dict[str, None] = {}

    def select_values(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Return the kept values of a record's flattened `fields`, with None for a missing one."""
        values = dict.fromkeys(self.output_names.values())
        if values and len(self._available_names) <= _MAX_LISTED_FIELDS:
            self._available_names.update(dict.fromkeys(fields))
        for name, output_name in self.output_names.items():
            for value in _find_values(fields, name):
                values[output_name] = value
                value_types = self._value_types.setdefault(output_name, set())
                if value is not None:
                    value_types.add(_get_type_name(value))
        return values

    def check_all_found(self) -> None:
        """Raise InputError if no record so far had one of the fields."""
        for name, output_name in self.output_names.items():
            if output_name not in self._value_types:
                names = format_truncated_list(list(self._available_names), _MAX_LISTED_FIELDS)
                raise InputError(
                    f"No record has a field {name!r} to keep. Correct or remove it; the fields "
                    f"besides the text are: {names or 'none'}."
                )

    def get_arrow_type(self, output_name: str) -> tuple[object, Converter]:
        """Return a type for all of a field's values, and a converter from their JSON form."""
        import pyarrow as pa

        match sorted(self._value_types.get(output_name, ())):
            case ["bool" | "int64" as name]:
                return pa.type_for_alias(name), lambda value: value
            case ["float64"] | ["float64", "int64"]:
                return pa.float64(), float
            case ["date32"]:
                return pa.date32(), date.fromisoformat
            case ["timestamp" | "utc timestamp" as name]:
                zone = None if name == "timestamp" else "UTC"
                return pa.timestamp("us", zone), datetime.fromisoformat
            case ["strings"]:
                return pa.list_(pa.string()), list
        return pa.string(), format_value


def _find_values(fields: Mapping[str, Any], name: str) -> list[Any]:
    """Return the value of `name`, or else the object nested under it, in a list of 0 or 1."""
    if key := find_field(fields, [name]):
        return [fields[key]]
    prefix = f"{name.lower()}."
    nested = {key[len(prefix) :]: v for key, v in fields.items() if key.lower().startswith(prefix)}
    return [nested] if nested else []


def _get_type_name(value: object) -> str:
    if isinstance(value, datetime):
        return "utc timestamp" if value.tzinfo else "timestamp"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "strings"
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return "json"
    return _SCALAR_TYPES.get(type(value), "json")


def dump_json(value: object) -> bytes:
    """Serialize a value. A named tuple becomes an array, and a type that JSON lacks a string."""
    return orjson.dumps(
        value, default=lambda item: list(item) if isinstance(item, tuple) else str(item)
    )


def format_value(value: object) -> str:
    """Return a string or a date as plain text, and any other value as JSON."""
    data = dump_json(value)
    return str(orjson.loads(data)) if data.startswith(b'"') else data.decode()
