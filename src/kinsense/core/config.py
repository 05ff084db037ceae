"""Locations of downloaded resources and caches, and the size limit of the cache."""

import os
import re
from pathlib import Path

from platformdirs import user_cache_path

from kinsense.core.errors import InputError

DEFAULT_CACHE_SIZE = "5GB"
_SIZE = re.compile(r"(\d{1,18}(?:\.\d+)?) *(?:([KMGT])(i?))?B?", re.IGNORECASE | re.ASCII)


def get_resource_directory() -> Path:
    """Return the directory for Java, WordNet and the POS tagger. `KINSENSE_HOME` overrides it."""
    return Path(os.environ.get("KINSENSE_HOME") or user_cache_path("kinsense"))


def get_cache_directory() -> Path:
    """Return the directory for recomputable data. `KINSENSE_CACHE` overrides it."""
    return Path(os.environ.get("KINSENSE_CACHE") or get_resource_directory() / "cache")


def get_cache_size_limit() -> int:
    """Return the cache's size limit in bytes. `KINSENSE_CACHE_SIZE` overrides it."""
    setting = os.environ.get("KINSENSE_CACHE_SIZE") or DEFAULT_CACHE_SIZE
    if not (match := _SIZE.fullmatch(setting.strip())):
        raise InputError(
            f"KINSENSE_CACHE_SIZE must be a size such as 500MB or 20GB; got {setting!r}."
        )
    exponent = " KMGT".index((match[2] or " ").upper())
    return int(float(match[1]) * (1024 if match[3] else 1000) ** exponent)
