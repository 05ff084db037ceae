"""The base class of the measures that are expensive enough to deduplicate their input."""

from abc import ABC, abstractmethod

import numpy as np

from kinsense.allwords.similarity.ragged import Floats, Integers


class DeduplicatingMeasure(ABC):
    """Scores each distinct pair once, and prepares each distinct sense once."""

    def compute_scores(self, first: Integers, second: Integers) -> Floats:
        if not len(first):
            return np.zeros(0)
        is_present = np.zeros(max(first.max(), second.max()) + 1, bool)
        is_present[first] = is_present[second] = True
        senses, indices = np.flatnonzero(is_present), np.cumsum(is_present) - 1
        keys, inverse = np.unique(
            indices[second] * len(senses) + indices[first], return_inverse=True
        )
        second, first = np.divmod(keys, len(senses))
        return self._score_pairs(senses, first, second)[inverse]

    @abstractmethod
    def _score_pairs(self, senses: Integers, first: Integers, second: Integers) -> Floats:
        """Score pairs of indices into `senses`. The pairs are sorted by `second`."""
