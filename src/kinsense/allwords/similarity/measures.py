"""The ten relatedness measures, by their Perl names."""

from collections.abc import Callable
from typing import Protocol

from kinsense.allwords.similarity import hierarchy
from kinsense.allwords.similarity.config import MeasureSettings
from kinsense.allwords.similarity.gloss.lesk import Lesk
from kinsense.allwords.similarity.gloss.vector import Vector, VectorPairs
from kinsense.allwords.similarity.hso import HirstStOnge
from kinsense.allwords.similarity.ragged import Floats, Integers
from kinsense.core.methods import list_methods
from kinsense.lexicon.wordnet import WordNet


class Measure(Protocol):
    def compute_scores(self, first: Integers, second: Integers) -> Floats:
        """Return the relatedness of each pair of sense indices, or NaN where it is undefined."""
        ...


_MEASURE_CLASSES: dict[str, Callable[[WordNet, MeasureSettings], Measure]] = {
    "path": hierarchy.ShortestPath,
    "wup": hierarchy.WuPalmer,
    "lch": hierarchy.LeacockChodorow,
    "res": hierarchy.Resnik,
    "lin": hierarchy.Lin,
    "jcn": hierarchy.JiangConrath,
    "hso": HirstStOnge,
    "lesk": Lesk,
    "vector": Vector,
    "vector_pairs": VectorPairs,
}
MEASURES = list_methods(family="measure")


def build_measure(name: str, wordnet: WordNet, settings: MeasureSettings) -> Measure:
    """Build the measure whose canonical name is `name`."""
    return _MEASURE_CLASSES[name](wordnet, settings)
