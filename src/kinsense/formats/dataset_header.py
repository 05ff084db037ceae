"""The dataset header: provenance, and any user-defined senses.

The header is stored as JSON text in the `kinsense` field of each word's first row. Every line of
a dataset is therefore a row, and the header survives filtering by word and concatenation.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import orjson

from kinsense.core.errors import StoreError
from kinsense.core.io.headers import make_header, parse_header
from kinsense.formats.truncation import TruncationCheck as TruncationCheck
from kinsense.lexicon.senses import Entry, Sense

HEADER_FIELD = "kinsense"
CHECKSUM_FIELD = "checksum"  # In the first header of a file.
METADATA_FIELD = "metadata"
METADATA_PREFIX = f"{METADATA_FIELD}."  # A table has one column for each metadata field.
FORMAT_VERSION = 1


def dataset_header(
    *,
    wordnet: str | None = None,
    corpus: str | None = None,
    settings: Mapping[str, object] | None = None,
    **metadata: object,
) -> dict[str, Any]:
    """Build the header of a new dataset.

    Args:
        wordnet: WordNet version of the sense keys.
        corpus: Fingerprint of the corpus index.
        settings: The labeling options.
        **metadata: Further fields to store.

    Returns:
        The header, with its artifact kind and format version.
    """
    settings = dict(settings or {})
    return make_header(
        "dataset", FORMAT_VERSION, wordnet=wordnet, corpus=corpus, settings=settings, **metadata
    )


def encode_header(header: Mapping[str, Any], entry: Entry | None = None) -> str:
    entry_field = {"entry": asdict(entry)} if entry and _is_user_defined(entry) else {}
    return orjson.dumps({**dataset_header(), **header, **entry_field}, default=str).decode()


def _is_user_defined(entry: Entry) -> bool:
    """Return whether `entry` comes from a senses file or has user corrections."""
    return entry.custom or any(
        len(sense.keys) > 1 or sense.added or sense.excluded for sense in entry.senses
    )


def decode_header(cell: object, location: str) -> tuple[dict[str, Any], Entry | None]:
    header = parse_header(str(cell).encode(), location, "dataset", FORMAT_VERSION)
    fields = header.pop("entry", None)
    header.pop(CHECKSUM_FIELD, None)
    try:
        header["settings"] = dict(header.get("settings") or {})
        return header, None if fields is None else decode_entry(fields)
    except (KeyError, TypeError, ValueError):
        raise StoreError(f"{location}: the dataset's header is damaged. Build it again.") from None


def flatten_metadata(metadata: Mapping[str, object] | None) -> dict[str, object]:
    """Return a row's metadata as the cells of `metadata.NAME` columns."""
    return {METADATA_PREFIX + name: value for name, value in (metadata or {}).items()}


def decode_metadata(record: Mapping[str, Any]) -> dict[str, str] | None:
    """Return a row's metadata, from its `metadata` object or its `metadata.NAME` columns."""
    nested = record.get(METADATA_FIELD)
    fields = dict(nested) if isinstance(nested, dict) else {}
    for name, value in record.items():
        if name.startswith(METADATA_PREFIX):
            fields[name.removeprefix(METADATA_PREFIX)] = value
    return {name: str(value) for name, value in fields.items() if value not in (None, "")} or None


def decode_entry(fields: Mapping[str, Any]) -> Entry:
    """Deserialize an entry from its JSON fields."""

    def convert_lists_to_tuples(record: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in dict(record).items()
        }

    senses = tuple(Sense(**convert_lists_to_tuples(sense)) for sense in fields["senses"])
    return Entry(**{**convert_lists_to_tuples(fields), "senses": senses})
