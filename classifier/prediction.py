"""The estimator protocol that a model requires, and the prediction type that it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

from numpy.typing import NDArray

from kinsense.lexicon.senses import NONE_OF_THESE, Entry, ScoredSense, Sense
from kinsense.text.types import Occurrence


class Estimator(Protocol):
    """A fitted classifier of one entry, restorable from its parameters and arrays."""

    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> Sequence[ScoredSense]:
        """Predict each occurrence. `compounds` permits senses of an enclosing WordNet compound."""
        ...

    def get_params(self) -> dict[str, Any]: ...

    def to_arrays(self) -> dict[str, NDArray[Any]]: ...

    def load_arrays(self, arrays: dict[str, NDArray[Any]]) -> Self: ...


@dataclass(frozen=True, slots=True)
class Prediction:
    """The predicted sense of one occurrence.

    Attributes:
        word: The entry's lemma.
        pos: The entry's part of speech: `n`, `v`, `a` or `r`.
        form: The surface form.
        start: The start offset of `form` in the input text.
        end: Its exclusive end offset.
        sense: A sense key, a custom id or `"none"`. None if the model abstained.
        gloss: The sense's definition. None if the model abstained.
        probability: The probability of the best sense, even if the model abstained.
        fallback: Whether the first-sense fallback replaced the classifier's prediction.
        abstained: Whether `probability` is below `min_confidence`.
        sentence: The context that was classified.
    """

    word: str
    pos: str
    form: str
    start: int
    end: int
    sense: str | None
    gloss: str | None
    probability: float
    fallback: bool
    abstained: bool
    sentence: str


def get_senses_by_label(entry: Entry) -> dict[str, Sense | None]:
    """Map each valid label of `entry` to its sense, in sense order. `"none"` maps to None."""
    return {**{sense.id: sense for sense in entry.senses}, NONE_OF_THESE: None}
