"""Document metadata: the derived fields, the stored form, and conditions on field values."""

import difflib
import json
import operator
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import orjson
import xxhash

from kinsense.core.errors import InputError
from kinsense.core.messages import format_truncated_list

_CHECKSUM_SIZE = 8
_MAX_COUNTED_VALUES = 2**14
_MAX_LISTED_VALUES = 12
_PATH_FIELDS = ("source", "file")
_ISO_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01])(?:[T ]\d\d.*)?)?)?")
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_CONDITION = re.compile(r"([^<>=!]+)(<=|>=|!=|==?|<|>)([^<>=].*)", re.DOTALL)
_ORDERINGS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def add_derived_fields(fields: Mapping[str, str], source: str, file: str) -> dict[str, str]:
    """Return `fields` with `source`, `file` and `year`, unless the record has its own."""
    metadata = {"source": source, "file": file, **fields}
    if _ISO_DATE.fullmatch(date := fields.get("date", "")):
        metadata.setdefault("year", date[:4])
    return metadata


def pack_metadata(metadata: Mapping[str, str]) -> bytes:
    """Serialize `metadata` as one line: a checksum, then a JSON object."""
    try:
        data = orjson.dumps(metadata)
    except orjson.JSONEncodeError:  # Unpaired surrogates become "?", as they do in the text.
        data = json.dumps(metadata, ensure_ascii=False).encode(errors="replace")
    return b"%08x%b\n" % (xxhash.xxh32_intdigest(data), data)


def unpack_metadata(line: bytes) -> dict[str, str] | None:
    """Parse the output of `pack_metadata`. Return None if `line` fails its checksum."""
    data = line[_CHECKSUM_SIZE:-1]
    is_intact = line[:_CHECKSUM_SIZE] == b"%08x" % xxhash.xxh32_intdigest(data)
    return orjson.loads(data) if is_intact else None


def resolve_field(name: str, fields: Collection[str]) -> str:
    """Return the spelling of `name` in `fields`, ignoring case, or raise InputError."""
    name = name.strip()
    spellings = {field.casefold(): field for field in fields}
    if field := name if name in fields else spellings.get(name.casefold()):
        return field
    names = dict.fromkeys([*difflib.get_close_matches(name, fields), *fields])
    raise InputError(
        f"The index has no metadata field {name!r}. "
        f"Its fields are {format_truncated_list(list(names), 20)}."
    )


@dataclass(frozen=True)
class Condition:
    """A test of one metadata field. `operands` are the case-folded alternatives."""

    field: str
    operator: str
    operands: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, fields: Collection[str]) -> "Condition":
        """Parse a condition such as `year>=2017` or `section=a,b` on one of `fields`."""
        match = _CONDITION.fullmatch(text.strip())
        if not match:
            raise InputError(
                f"Invalid condition {text!r}. Write FIELD=VALUE, or use !=, <, <=, > or >=, as in "
                "'year>=2017'. In a shell, quote a condition that contains < or >."
            )
        field, operand = resolve_field(match[1], fields), match[3].strip().casefold()
        if match[2] in _ORDERINGS:
            operand = _strip_quotes(operand)
            is_date = _ISO_DATE.fullmatch(operand.upper())
            if not is_date and (field == "date" or not _NUMBER.fullmatch(operand)):
                raise InputError(
                    f"Invalid condition {text!r}: {match[2]} takes a number, or a date as in "
                    f"2016, 2016-06 or 2016-06-30; got {match[3].strip()!r}."
                )
            return cls(field, match[2], (operand,))
        # The whole operand is an alternative too, since a title may contain commas.
        operands = dict.fromkeys(map(_strip_quotes, [operand, *operand.split(",")]))
        return cls(field, "!=" if match[2] == "!=" else "=", tuple(operands))

    def matches(self, value: str | None) -> bool:
        """Test a document's value. A missing value, None, satisfies only `!=`."""
        if value is None:
            return self.operator == "!="
        if self.operator in _ORDERINGS:
            order = _compare_values(value, self.operands[0])
            return order is not None and _ORDERINGS[self.operator](order, 0)
        is_equal = any(self._is_equal(value, operand) for operand in self.operands)
        return is_equal == (self.operator == "=")

    def _is_equal(self, value: str, operand: str) -> bool:
        if self.field in _PATH_FIELDS:
            return f"/{operand.strip('/')}/" in f"/{value.casefold()}/"
        return value.casefold() == operand or _compare_values(value, operand) == 0


def select_documents(
    documents: Iterable[Mapping[str, str]], conditions: Mapping[str, Condition]
) -> list[bool]:
    """Return whether each document's metadata satisfies all `conditions`, keyed by their text.

    Raises:
        InputError: No document satisfies one condition, or all of them together.
    """
    tests = [
        (condition.field, lru_cache(_MAX_COUNTED_VALUES)(condition.matches), Counter[str]())
        for condition in conditions.values()
    ]
    has_match = [False] * len(tests)
    mask = []
    for metadata in documents:
        is_selected = True
        for index, (field, matches, value_counts) in enumerate(tests):
            if matches(value := metadata.get(field)):
                has_match[index] = True
                continue
            is_selected = False
            if value and not has_match[index] and len(value_counts) < _MAX_COUNTED_VALUES:
                value_counts[value] += 1
        mask.append(is_selected)
    for text, is_matched, (field, _, value_counts) in zip(
        conditions, has_match, tests, strict=True
    ):
        if not is_matched:
            values = [repr(value[:40]) for value, _ in value_counts.most_common(_MAX_LISTED_VALUES)]
            raise InputError(
                f"No document satisfies {text!r}. Frequent values of {field}: {', '.join(values)}."
            )
    if not any(mask):
        raise InputError(
            f"No document satisfies all of {', '.join(map(repr, conditions))}. Remove a "
            "condition, or write alternatives in one, as in year=2016,2017."
        )
    return mask


def _strip_quotes(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _compare_values(value: str, operand: str) -> int | None:
    """Return -1, 0 or 1 for two numbers or two dates, and None if they have no order.

    A date operand denotes a period, and equals every date within it.
    """
    if _NUMBER.fullmatch(operand) and _NUMBER.fullmatch(value):
        return int(Decimal(value).compare(Decimal(operand)))
    if not (_ISO_DATE.fullmatch(operand := operand.upper()) and _ISO_DATE.fullmatch(value)):
        return None
    value, operand = value[: len(operand)].replace(" ", "T"), operand.replace(" ", "T")
    if value != operand and operand.startswith(value):  # 2016 is neither before nor after 2016-06.
        return None
    return (value > operand) - (value < operand)
