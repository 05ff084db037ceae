"""The classifier of the `p1`, `p2` and `p3` methods."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kinsense.formats.rows import Row
from kinsense.lexicon.senses import Entry, ScoredSense
from kinsense.text.pos_tagger import tag_windows
from kinsense.text.types import Occurrence

from ..prediction import get_senses_by_label
from .baselines import predict_first_sense
from .neighbors import WindowNeighbors, compute_fallback_mask, factorize_values


class ThesisClassifier:
    """The vote of `WindowKNN` on POS windows, without the import time of scikit-learn."""

    def __init__(self, entry: Entry, fallback: bool = False) -> None:
        self.entry = entry
        self.fallback = fallback

    def fit(self, rows: Sequence[Row], group_duplicates: bool = True) -> Self:
        computed_windows = iter(tag_windows(row.occurrence for row in rows if row.window is None))
        windows = np.array([row.window or next(computed_windows) for row in rows], dtype=object)
        # Class indices follow sense order, so ties resolve to the earlier sense.
        sense_indices = {
            sense: index for index, sense in enumerate(get_senses_by_label(self.entry))
        }
        self.senses_, labels = np.unique(
            [sense_indices[row.sense] for row in rows], return_inverse=True
        )
        groups = factorize_values([(row.sense, *row.occurrence) for row in rows])
        self.neighbors_ = WindowNeighbors.fit(windows, labels, groups if group_duplicates else None)
        return self

    @property
    def k_(self) -> int:
        return self.neighbors_.k

    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        windows = np.array(tag_windows(occurrences), dtype=object)
        probabilities = self.neighbors_.predict_proba(windows)
        senses = list(get_senses_by_label(self.entry).values())
        first_sense = predict_first_sense(self.entry)
        fallback_mask = (
            compute_fallback_mask(probabilities, first_sense.probability) & self.fallback
        )
        return [
            first_sense
            if is_fallback
            else ScoredSense(senses[self.senses_[row.argmax()]], float(row.max()))
            for row, is_fallback in zip(probabilities, fallback_mask, strict=True)
        ]

    def get_params(self) -> dict[str, Any]:
        return {"entry": self.entry, "fallback": self.fallback}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"senses": self.senses_, **self.neighbors_.to_arrays()}

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        self.senses_, self.neighbors_ = arrays["senses"], WindowNeighbors.from_arrays(arrays)
        return self
