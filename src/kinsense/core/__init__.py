"""Shared infrastructure: errors, I/O, caching, resources, progress and parallelism."""

from kinsense.core.errors import (
    InputError,
    KinsenseError,
    OutputError,
    ResourceError,
    StoreError,
    UnknownWordError,
)
from kinsense.core.parallel import Workers
from kinsense.core.progress import show_progress

__all__ = [
    "InputError",
    "KinsenseError",
    "OutputError",
    "ResourceError",
    "StoreError",
    "UnknownWordError",
    "Workers",
    "show_progress",
]
