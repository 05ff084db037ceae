"""Per-word sense classifiers, and the models that apply them to text."""

from importlib import import_module
from typing import TYPE_CHECKING

from .inputs import Result, predict_file
from .model import Model, Query, load_model
from .prediction import Prediction
from .training import FEATURES, LEARNERS, METHODS, train

if TYPE_CHECKING:
    from .estimators.contextual import ContextualClassifier
    from .estimators.sense_classifier import SenseClassifier
    from .estimators.window_knn import WindowKNN
    from .features import EncoderVectors, NearbyWords, TagWindows

__all__ = [
    "FEATURES",
    "LEARNERS",
    "METHODS",
    "ContextualClassifier",
    "EncoderVectors",
    "Model",
    "NearbyWords",
    "Prediction",
    "Query",
    "Result",
    "SenseClassifier",
    "TagWindows",
    "WindowKNN",
    "load_model",
    "predict_file",
    "train",
]

# scikit-learn takes a second to import, so the estimators are imported on first access.
_LAZY_ESTIMATOR_MODULES = {
    "ContextualClassifier": "estimators.contextual",
    "EncoderVectors": "features",
    "NearbyWords": "features",
    "SenseClassifier": "estimators.sense_classifier",
    "TagWindows": "features",
    "WindowKNN": "estimators.window_knn",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_ESTIMATOR_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY_ESTIMATOR_MODULES[name]}"), name)
