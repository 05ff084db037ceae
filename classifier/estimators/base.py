"""Base classes of the scikit-learn estimators whose input is text."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags


class TextEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator whose `X` is a sequence of occurrences rather than a 2-D array."""

    _requires_fit: ClassVar[bool] = True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self._requires_fit
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class TextClassifier(ClassifierMixin, TextEstimator):  # type: ignore[misc]
    """A classifier of occurrences that predicts the class of maximum probability."""

    classes_: NDArray[Any]

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        raise NotImplementedError

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """Return the most probable class of each item of `X`, shape (sample_count,)."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])
