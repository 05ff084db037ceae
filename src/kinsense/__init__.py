"""Sense-tagged training data and word sense disambiguation from raw text, with no labels.

The entry points load on first use, so that importing this package is fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kinsense.allwords import Similarity, Tagger
    from kinsense.classifier import load_model, train
    from kinsense.core import KinsenseError
    from kinsense.eval import evaluate
    from kinsense.formats import read_dataset
    from kinsense.indexer import build_index
    from kinsense.labeler import build_dataset, write_dataset
    from kinsense.lexicon import Inventory
    from kinsense.profiler import profile_words

__version__ = "0.1.0"

__all__ = [
    "Inventory",
    "KinsenseError",
    "Similarity",
    "Tagger",
    "build_dataset",
    "build_index",
    "evaluate",
    "load_model",
    "profile_words",
    "read_dataset",
    "train",
    "write_dataset",
]

_ENTRY_POINT_PACKAGES = {
    "Inventory": "lexicon",
    "KinsenseError": "core",
    "Similarity": "allwords",
    "Tagger": "allwords",
    "build_dataset": "labeler",
    "build_index": "indexer",
    "evaluate": "eval",
    "load_model": "classifier",
    "profile_words": "profiler",
    "read_dataset": "formats",
    "train": "classifier",
    "write_dataset": "labeler",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Hidden from type checkers, which would otherwise accept any attribute.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _ENTRY_POINT_PACKAGES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_ENTRY_POINT_PACKAGES[name]}"), name)
