"""Evaluation on sense-tagged test sets: scores, significance tests, reports and experiments."""

from .cases import Answer, Case, Selection
from .confusion import Confusion
from .experiments import Experiment, run_experiments
from .metrics import Score, TTest
from .plots import plot_experiments
from .reporting.report import write_report
from .reporting.tables import Table, confusion_table, result_tables, summary_table
from .results import Evaluation
from .runner import evaluate, evaluate_model
from .scoring import score

__all__ = [
    "Answer",
    "Case",
    "Confusion",
    "Evaluation",
    "Experiment",
    "Score",
    "Selection",
    "TTest",
    "Table",
    "confusion_table",
    "evaluate",
    "evaluate_model",
    "plot_experiments",
    "result_tables",
    "run_experiments",
    "score",
    "summary_table",
    "write_report",
]
