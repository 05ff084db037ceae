"""Selection of the fields of a record that the index keeps as metadata."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from ..documents import StoredRecord
from .dates import normalize_date
from .html_text import resolve_entities

MAX_VALUE_CHARACTERS = 500
MAX_FIELD_COUNT = 32

_MAX_NAME_CHARACTERS = 100
# In order of precedence, without separators: `pubdate` also matches `pub_date` and `pubDate`.
_TITLE_NAMES = ("title", "headline", "webtitle", "head", "hl")
_DATE_NAMES = (
    *("date", "datetime", "published", "publishedat", "publisheddate", "publishdate", "pubdate"),
    *("publicationdate", "datepublished", "publishtime", "created", "createdat", "createdutc"),
    *("creationdate", "datecreated", "timestamp", "time", "year"),
)
_NAME_SEPARATOR = re.compile(r"[\s_-]")
_ID_DATE = re.compile(r"[A-Z]{3}(?:_ENG_)?([0-9]{8})\.[0-9]+")


class _Schema(NamedTuple):
    """The metadata key of each field, and the keys that may hold a title or a date."""

    keys: tuple[str | None, ...]
    title_keys: list[str]
    date_keys: list[str]


def extract_metadata(record: StoredRecord) -> dict[str, str]:
    """Return the short scalar fields but the id, with a normalized `title` and `date`.

    A `date` field that is not a complete date keeps its value under `raw_date`.
    """
    schema = _analyze_names(tuple(record.fields), record.id_field)
    metadata: dict[str, str] = {}
    for key, value in zip(schema.keys, record.fields.values(), strict=True):
        is_kept = (
            len(metadata) < MAX_FIELD_COUNT or key in schema.title_keys or key in schema.date_keys
        )
        if key and is_kept and (text := _format_value(value)):
            metadata[key] = text
    for key in schema.title_keys:
        if key in metadata:
            metadata["title"] = resolve_entities(metadata[key])
            break
    dates = [normalize_date(metadata[key]) for key in schema.date_keys if key in metadata]
    iso_date = next(filter(None, dates), None)
    # Newswire ids contain the date, and settle the order of day and month in AQUAINT's APW.
    if record.markup == "sgml" and (match := _ID_DATE.fullmatch(record.id)):
        iso_date = max(iso_date or "", normalize_date(match[1]) or "", key=len)
    raw_date = metadata.pop("date", None)
    if raw_date and raw_date != iso_date and len(dates[0] or "") < len("YYYY-MM"):
        metadata["raw_date"] = raw_date
    if iso_date:
        metadata["date"] = iso_date
    return metadata


@lru_cache(maxsize=256)
def _analyze_names(names: tuple[str, ...], id_field: str | None) -> _Schema:
    keys = tuple(
        name.strip().lower() if name != id_field and len(name) <= _MAX_NAME_CHARACTERS else None
        for name in names
    )
    return _Schema(keys, _rank_keys(keys, _TITLE_NAMES), _rank_keys(keys, _DATE_NAMES))


def _rank_keys(keys: Iterable[str | None], names: tuple[str, ...]) -> list[str]:
    """Return the keys that spell one of `names`, at the top level or in a `meta` object."""
    ranks = {}
    for key in filter(None, keys):
        parent, _, name = _NAME_SEPARATOR.sub("", key).rpartition(".")
        if name in names and parent in ("", "meta", "metadata", "data"):
            ranks[key] = parent, names.index(name), key != name
    return sorted(ranks, key=ranks.__getitem__)


def _format_value(value: object) -> str | None:
    if isinstance(value, str):
        return " ".join(value.split()) if len(value) <= MAX_VALUE_CHARACTERS else None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, int | Decimal) else None
