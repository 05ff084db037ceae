"""The `first-sense` and `random` baselines, which require no training."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import NDArray

from kinsense.lexicon.senses import Entry, ScoredSense
from kinsense.text.types import Occurrence


def predict_first_sense(entry: Entry) -> ScoredSense:
    """Return the first sense, with its relative frequency as the probability."""
    frequencies = entry.get_frequencies()
    return ScoredSense(entry.senses[0], frequencies[0] / sum(frequencies), fallback=True)


def draw_random_sense(entry: Entry, generator: random.Random) -> ScoredSense:
    """Draw a sense uniformly. The caller's seeding of `generator` determines the sequence."""
    return ScoredSense(generator.choice(entry.senses), 1 / len(entry.senses))


@dataclass
class _Baseline:
    entry: Entry

    def get_params(self) -> dict[str, Any]:
        return dict(vars(self))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {}

    def load_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        return self


class FirstSense(_Baseline):
    """Predicts the first sense for every occurrence."""

    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        return [predict_first_sense(self.entry)] * len(occurrences)


@dataclass
class RandomSense(_Baseline):
    """Predicts a random sense, determined by `seed` and the occurrence."""

    seed: int = 0

    def answer(
        self, occurrences: Sequence[Occurrence], compounds: bool = True
    ) -> list[ScoredSense]:
        generators = (
            random.Random(f"{self.seed} {tuple(occurrence)!a}") for occurrence in occurrences
        )
        return [draw_random_sense(self.entry, generator) for generator in generators]
