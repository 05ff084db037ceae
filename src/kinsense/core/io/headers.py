"""Metadata headers of artifacts: indexes, datasets and models."""

from collections.abc import Mapping
from typing import Any, Protocol

import orjson
import xxhash

from kinsense.core.errors import StoreError
from kinsense.core.io.reading import StrPath

_SELECTION_HINT = (
    "with `kinsense --wordnet DIR COMMAND` or KINSENSE_WORDNET=DIR, or build it again."
)


class WordNetIdentity(Protocol):
    """The attributes of a `WordNet` that an artifact records."""

    version: str
    fingerprint: str


def compute_fingerprint(*parts: object) -> str:
    """Return a short, stable hash of JSON-serializable values and dataclasses."""
    return xxhash.xxh3_64_hexdigest(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS, default=str))


def make_header(kind: str, version: int, **metadata: object) -> dict[str, Any]:
    """Create the header of an artifact of type `kind` and format `version`."""
    return {"kinsense": kind, "format_version": version, **metadata}


def parse_header(data: bytes, path: StrPath, kind: str, version: int) -> dict[str, Any]:
    """Parse a header. Raise StoreError if its type is not `kind` or it is newer than `version`."""
    try:
        header = orjson.loads(data)
    except orjson.JSONDecodeError:
        header = None
    if not isinstance(header, dict) or not isinstance(header.get("format_version"), int):
        raise StoreError(f"{path} is damaged, or is not a kinsense {kind}. Build it again.")
    if header.get("kinsense") != kind:
        raise StoreError(f"{path} is a kinsense {header.get('kinsense')}; give a {kind} instead.")
    if header["format_version"] > version:
        raise StoreError(
            f"{path} has {kind} format version {header['format_version']}, and this kinsense "
            f"reads up to version {version}. Upgrade kinsense."
        )
    return header


def get_wordnet_fields(wordnet: WordNetIdentity) -> dict[str, str]:
    """Return the header fields that `check_wordnet` reads."""
    return {"wordnet": wordnet.version, "wordnet_fingerprint": wordnet.fingerprint}


def check_wordnet(header: Mapping[str, Any], path: StrPath, wordnet: WordNetIdentity) -> None:
    """Raise StoreError if `header` records a version or fingerprint other than `wordnet`'s."""
    version = wordnet.version
    recorded_version = header.get("wordnet")
    if recorded_version and recorded_version != version:
        raise StoreError(
            f"{path} was made with WordNet {recorded_version}, but WordNet {version} is in use. "
            f"Select {recorded_version} {_SELECTION_HINT}"
        )
    recorded_fingerprint = header.get("wordnet_fingerprint")
    if recorded_fingerprint not in (None, wordnet.fingerprint):
        raise StoreError(
            f"{path} was made with another edition of WordNet {version}: its fingerprint is "
            f"{recorded_fingerprint}, and that of the one in use is {wordnet.fingerprint}. "
            f"Select that edition {_SELECTION_HINT}"
        )
