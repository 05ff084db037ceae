"""Generates sense-tagged datasets from an indexed corpus. `pipeline` shows the stages."""

from .config import BALANCES, METHODS, LabelSettings
from .datasets import Labeler, LabelReport, build_dataset, write_dataset
from .fitting import fit_model
from .relatives.base import Relative
from .relatives.inspection import SenseRelatives, find_relatives, starter_senses_file
from .results import LabelledWord, SenseSummary, WordSummary
from .review.corrections import Corrections, Verdict, WordCorrections
from .review.precision import Precision, estimate_precision, review_sample
from .word_lists import read_word_list

__all__ = [
    "BALANCES",
    "METHODS",
    "Corrections",
    "LabelReport",
    "LabelSettings",
    "Labeler",
    "LabelledWord",
    "Precision",
    "Relative",
    "SenseRelatives",
    "SenseSummary",
    "Verdict",
    "WordCorrections",
    "WordSummary",
    "build_dataset",
    "estimate_precision",
    "find_relatives",
    "fit_model",
    "read_word_list",
    "review_sample",
    "starter_senses_file",
    "write_dataset",
]
