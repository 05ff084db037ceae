"""The thesis's classifier as a scikit-learn estimator."""

from collections.abc import Hashable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from kinsense.core.errors import InputError

from .neighbors import MAX_K, WindowNeighbors, compute_fallback_mask, factorize_values

MAX_WIDTH = 15  # The cost doubles with each column.


class WindowKNN(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """k-nearest neighbors over tag windows, equivalent to Weka's `IBk -K 200 -X -I`.

    Args:
        k: The neighbor count. If None, `fit` selects it by leave-one-out validation.
        max_k: The largest `k` that validation considers.
        first_sense: If given, `predict` falls back to this class as `p3` does, unless the maximum
            probability exceeds `first_sense_share`.
        first_sense_share: The fallback threshold.

    Attributes:
        classes_: The sorted distinct labels of `y`.
        k_: The neighbor count in use.
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        max_k: int = MAX_K,
        first_sense: Hashable | None = None,
        first_sense_share: float = 0.0,
    ) -> None:
        self.k = k
        self.max_k = max_k
        self.first_sense = first_sense
        self.first_sense_share = first_sense_share

    def fit(self, X: ArrayLike, y: ArrayLike, groups: Any = None) -> Self:
        """Store the windows and select `k_`.

        Args:
            X: Tags as strings or numbers, shape (sample_count, width), with width at most 15.
            y: Labels, shape (sample_count,).
            groups: Group labels, shape (sample_count,). Validation holds out a whole group, such
                as the duplicates of an oversampled row.

        Raises:
            InputError: `k` or `max_k` is not a positive integer, or `X` has too many columns.
        """
        for name, value in (("k", 1 if self.k is None else self.k), ("max_k", self.max_k)):
            if not isinstance(value, int | np.integer) or value < 1:
                raise InputError(f"{name} must be a positive integer; got {value!r}.")
        windows, senses = validate_data(self, X, y, dtype=None)
        if windows.shape[1] > MAX_WIDTH:
            raise InputError(f"X must have at most {MAX_WIDTH} columns; got {windows.shape[1]}.")
        check_classification_targets(senses)
        check_consistent_length(windows, groups)
        self.classes_ = np.unique(senses)
        labels = np.searchsorted(self.classes_, senses)
        group_ids = None if groups is None else factorize_values(list(groups))
        try:
            self.neighbours_ = WindowNeighbors.fit(windows, labels, group_ids, self.k, self.max_k)
        except TypeError as error:
            raise TypeError("Each tag in the argument must be a string or a number.") from error
        self.k_ = self.neighbours_.k
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return probabilities in the order of `classes_`, shape (sample_count, class_count)."""
        check_is_fitted(self)
        return self.neighbours_.predict_proba(validate_data(self, X, dtype=None, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the class of each window after any fallback, shape (sample_count,)."""
        probabilities = self.predict_proba(X)
        predictions: NDArray[Any] = self.classes_[probabilities.argmax(axis=1)]
        if self.first_sense is None:
            return predictions
        fallback_mask = compute_fallback_mask(probabilities, self.first_sense_share)
        return np.where(fallback_mask, np.array(self.first_sense), predictions)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags
