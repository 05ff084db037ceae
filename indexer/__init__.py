"""Building a Lucene index from corpora, and retrieving sentences that contain a word or phrase."""

from .build import build_index
from .config import Corpus, default_index, read_corpora, resolve_corpora
from .index import CorpusIndex
from .matching import Hit
from .report import IndexReport
from .sources import FORMATS, Source

__all__ = [
    "FORMATS",
    "Corpus",
    "CorpusIndex",
    "Hit",
    "IndexReport",
    "Source",
    "build_index",
    "default_index",
    "read_corpora",
    "resolve_corpora",
]
