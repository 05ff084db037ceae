"""A feature transformer and a standard learner, combined as one serializable estimator."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from kinsense.core.errors import InputError
from kinsense.core.methods import get_method
from kinsense.lexicon.senses import Entry, ScoredSense
from kinsense.text.types import Occurrence

from ..features import EncoderVectors, NearbyWords, TagTerms
from ..occurrences import to_occurrences
from ..prediction import get_senses_by_label
from .base import TextClassifier
from .learners import LEARNERS, Learner, LearnerConfig


class SenseClassifier(TextClassifier):
    """A supervised classifier of one word's senses.

    `X` holds raw sentences, `(text, start, end)` triples or rows, or is a data frame.

    Args:
        entry: An `Entry` or a word. Required for raw sentences.
        learner: `knn`, `logistic`, `bayes`, `svm` or `tree`.
        features: `windows`, `words` or `vectors`.
        C: The inverse regularization strength of `logistic` (default 30) and `svm` (default 1).
        k: The neighbor count of `knn`. Defaults to the square root of the row count, at most 15.
        fast: Whether `vectors` uses the small encoder.
        seed: The random state of `svm` and `tree`.

    Attributes:
        classes_: The sorted distinct labels of `y`.
    """

    def __init__(
        self,
        entry: Entry | str | None = None,
        learner: str = "logistic",
        features: str = "words",
        *,
        C: float | None = None,
        k: int | None = None,
        fast: bool = False,
        seed: int = 0,
    ) -> None:
        self.entry = entry
        self.learner = learner
        self.features = features
        self.C = C
        self.k = k
        self.fast = fast
        self.seed = seed

    def _make_transformer(self) -> TagTerms | NearbyWords | EncoderVectors:
        transformers: dict[str, TagTerms | NearbyWords | EncoderVectors] = {
            "windows": TagTerms(),
            "words": NearbyWords(),
            "vectors": EncoderVectors(fast=self.fast),
        }
        if self.features.lower() not in transformers:
            raise InputError(
                f"Unknown features {self.features!r}. Choose from {', '.join(transformers)}."
            )
        return transformers[self.features.lower()]

    def _get_learner(self) -> Learner:
        return LEARNERS[get_method(self.learner, family="learner").name]

    def fit(self, X: Iterable[Any], y: ArrayLike) -> Self:
        """Fit the features and the learner.

        Args:
            X: The occurrences.
            y: Their labels, shape (sample_count,).

        Raises:
            InputError: `learner` or `features` is unknown, `X` is empty, or the lengths differ.
        """
        learner = self._get_learner()
        self.features_ = self._make_transformer()
        occurrences = to_occurrences(X, self.entry)
        self.classes_, labels = np.unique(np.asarray(y).tolist(), return_inverse=True)
        if not 0 < len(occurrences) == len(labels):
            raise InputError(
                f"X must be non-empty, and y must have one sense for each item of X; "
                f"got {len(labels)} for {len(occurrences)}."
            )
        self.arrays_: Mapping[str, NDArray[Any]] = {}
        if len(self.classes_) > 1:
            matrix = self.features_.fit_transform(occurrences)
            config = LearnerConfig(self.C, self.k, self.seed)
            self.arrays_ = learner.fit(matrix, labels, config)
        return self

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return probabilities in the order of `classes_`, shape (sample_count, class_count)."""
        check_is_fitted(self)
        occurrences = to_occurrences(X, self.entry)
        if len(self.classes_) == 1 or not occurrences:
            return np.ones((len(occurrences), len(self.classes_)))
        matrix = self.features_.transform(occurrences)
        return self._get_learner().predict_proba(self.arrays_, matrix)

    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        if not isinstance(self.entry, Entry):
            raise InputError(f"entry must be an Entry from Inventory.entry; got {self.entry!r}.")
        senses = get_senses_by_label(self.entry)
        return [
            ScoredSense(senses[self.classes_[row.argmax()]], float(row.max()))
            for row in self.predict_proba(occurrences)
        ]

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        feature_arrays = self.features_.to_arrays() if len(self.classes_) > 1 else {}
        return {"classes": self.classes_, **feature_arrays, **self.arrays_}

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        self._get_learner()  # Rejects an unknown learner at load time.
        self.classes_, self.arrays_ = arrays["classes"], arrays
        self.features_ = self._make_transformer()
        if len(self.classes_) > 1:
            self.features_.load_arrays(arrays)
        return self
