"""Checksummed disk caches. A key must include every input that its value depends on."""

from kinsense.core.caching.blobs import BlobCache
from kinsense.core.caching.directories import build_directory_once, get_cached_directory
from kinsense.core.caching.eviction import CacheInfo, clear_cache, get_cache_info
from kinsense.core.caching.scopes import CacheScope, remove_stale_scopes

__all__ = [
    "BlobCache",
    "CacheInfo",
    "CacheScope",
    "build_directory_once",
    "clear_cache",
    "get_cache_info",
    "get_cached_directory",
    "remove_stale_scopes",
]
