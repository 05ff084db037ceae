"""Profiles of words in a corpus: the share of each sense, and the senses that WordNet lacks."""

from kinsense.profiler.profiles import profile_word, profile_words
from kinsense.profiler.report import write_profile_report
from kinsense.profiler.results import (
    CandidateSense,
    Collocate,
    Example,
    GroupShares,
    NameUsage,
    SenseProfile,
    Share,
    WordProfile,
)
from kinsense.profiler.senses_file import format_senses_file

__all__ = [
    "CandidateSense",
    "Collocate",
    "Example",
    "GroupShares",
    "NameUsage",
    "SenseProfile",
    "Share",
    "WordProfile",
    "format_senses_file",
    "profile_word",
    "profile_words",
    "write_profile_report",
]
