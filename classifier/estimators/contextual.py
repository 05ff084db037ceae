"""The `contextual` method as a scikit-learn estimator."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from kinsense.contextual import WordModel, word_preset
from kinsense.contextual.adaptation import LogitAdjustment
from kinsense.contextual.encoder.registry import check_encoder_identity, get_encoder_spec
from kinsense.contextual.frozen.word_model import FrozenWordModel
from kinsense.core.errors import InputError
from kinsense.formats import GIVEN, OWN, Occurrence, Row
from kinsense.lexicon import Entry, Inventory, WordNet
from kinsense.lexicon.senses import ScoredSense

from ..labels import LabelResolver
from ..occurrences import to_occurrences
from .base import TextClassifier


class ContextualClassifier(TextClassifier):
    """A zero-shot classifier of one word's senses, which adapts to any rows it is fitted on.

    `X` holds raw sentences, `(text, start, end)` triples or rows, or is a data frame.

    Args:
        entry: An `Entry` or a WordNet word.
        fast: Whether to use the small encoder.
        wordnet: The database that defines the senses. Defaults to `load_wordnet()`.

    Attributes:
        classes_: Every sense id in sense order, then `"none"` for a custom entry or if a gold
            row has that label.
        model_: The fitted `WordModel`.
    """

    def __init__(
        self, entry: Entry | str, fast: bool = False, wordnet: WordNet | None = None
    ) -> None:
        self.entry = entry
        self.fast = fast
        self.wordnet = wordnet

    def fit(
        self,
        X: Iterable[Any] = (),
        y: Iterable[str] | None = None,
    ) -> Self:
        """Adapt the model to `X`.

        Labels of generated rows are weak supervision. Those of `y`, given rows and reviewed rows
        are treated as gold.

        Args:
            X: The occurrences. May be empty.
            y: One sense label per item. If None, rows keep their labels and other items are
                unlabeled.

        Raises:
            InputError: A label is not a sense of the entry, or `X` and `y` differ in length.
        """
        inventory = Inventory(wordnet=self.wordnet)
        entry = self.entry if isinstance(self.entry, Entry) else inventory.entry(self.entry)
        items = X if isinstance(X, str) or hasattr(X, "columns") else list(X)
        occurrences = to_occurrences(items, entry)
        rows = [item if isinstance(item, Row) else None for item in items]
        rows = [None] * len(occurrences) if hasattr(X, "columns") else rows
        senses = [row.sense if row else "" for row in rows] if y is None else list(map(str, y))
        kinds = [_get_row_kind(row) if row else OWN if y is None else GIVEN for row in rows]
        if len(occurrences) != len(senses):
            raise InputError(
                f"y must have one sense for each item of X; "
                f"got {len(senses)} for {len(occurrences)}."
            )
        model = WordModel(entry, inventory.wordnet, word_preset(self.fast, entry.pos))
        sense_ids = {sense: _resolve_sense_id(sense, entry, inventory) for sense in set(senses)}
        model.learn(occurrences, [sense_ids[sense] for sense in senses], kinds)
        return self._set_model(model)

    def _set_model(self, model: WordModel | FrozenWordModel) -> Self:
        self.model_, self.classes_ = model, np.array(model.labels)
        return self

    def predict_proba(self, X: Iterable[Any]) -> NDArray[np.float64]:
        """Return probabilities in the order of `classes_`, shape (sample_count, class_count)."""
        check_is_fitted(self)
        occurrences = to_occurrences(X, self.model_.entry)
        probabilities = self.model_.compute_probabilities(occurrences).astype(np.float64) + 1e-12
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        return self.model_.answer(occurrences, compounds)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return the learned adjustments and the identity of the encoder."""
        if isinstance(self.model_, FrozenWordModel):
            return self.model_.to_arrays()
        return {
            **self.model_.to_arrays(),
            "encoder": np.array(get_encoder_spec(self.fast).identity),
        }

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        assert isinstance(self.entry, Entry), "entry must be an Entry to load arrays"
        wordnet = Inventory(wordnet=self.wordnet).wordnet
        if "encoder" not in arrays:
            adjustment = LogitAdjustment(**arrays) if arrays else None
            return self._set_model(FrozenWordModel(self.entry, wordnet, self.fast, adjustment))
        check_encoder_identity(str(arrays["encoder"]), self.fast)
        model = WordModel(self.entry, wordnet, word_preset(self.fast, self.entry.pos))
        model.load_arrays(arrays)
        return self._set_model(model)


def _get_row_kind(row: Row) -> str:
    """A confidence of 1 marks a reviewed row, whose label is treated as gold."""
    return GIVEN if row.confidence == 1 else row.kind


def _resolve_sense_id(label: str, entry: Entry, inventory: Inventory) -> str:
    _, sense_id = LabelResolver(inventory, [entry]).resolve_label(entry.word, entry.pos, label)
    if label and sense_id is None:
        sense_ids = ", ".join(sense.id for sense in entry.senses)
        raise InputError(f"{label!r} is not a sense of {entry.name}. Use one of {sense_ids}.")
    return sense_id or ""
