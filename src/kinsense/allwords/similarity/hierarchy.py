"""The six measures that compare two nouns, or two verbs, through the is-a hierarchy."""

from abc import ABC, abstractmethod

import numpy as np

from kinsense.allwords.similarity.config import MeasureSettings
from kinsense.allwords.similarity.information_content import load_node_counts
from kinsense.allwords.similarity.ragged import Floats, Integers
from kinsense.allwords.similarity.taxonomy import Taxonomy
from kinsense.lexicon.wordnet import WordNet


class _HierarchyMeasure(ABC):
    """Scores each pair from its common subsumer of highest `_priority`."""

    def __init__(self, wordnet: WordNet, settings: MeasureSettings) -> None:
        self._wordnet = wordnet
        self._taxonomy = Taxonomy(wordnet)
        self._priority = np.zeros(len(self._taxonomy.depths))
        self._distances = self._taxonomy.upward_distances

    def compute_scores(self, first: Integers, second: Integers) -> Floats:
        first, second = self._wordnet.sense_synset[first], self._wordnet.sense_synset[second]
        subsumers, lengths = self._taxonomy.find_subsumers(
            first, second, self._priority, self._distances
        )
        valid = np.flatnonzero(subsumers >= 0)
        scores = np.full(len(first), np.nan)
        scores[valid] = self._score_pairs(
            first[valid], second[valid], self._priority[subsumers[valid]], lengths[valid]
        )
        return scores

    @abstractmethod
    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        """Score synset pairs from their subsumer's `priority` and the `lengths` of the paths."""


class ShortestPath(_HierarchyMeasure):
    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        return 1 / (lengths + 1.0)


class LeacockChodorow(_HierarchyMeasure):
    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        heights = self._taxonomy.heights[self._wordnet.synset_pos[first]]
        return -np.log((lengths + 1) / (2 * heights))


class WuPalmer(_HierarchyMeasure):
    def __init__(self, wordnet: WordNet, settings: MeasureSettings) -> None:
        super().__init__(wordnet, settings)
        self._priority = self._taxonomy.depths.copy()
        self._distances = self._taxonomy.path_distances

    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        return 2 * priority / (2 * priority + lengths)


class Resnik(_HierarchyMeasure):
    """A node's priority is its information content, or 0 if its count is 0."""

    def __init__(self, wordnet: WordNet, settings: MeasureSettings) -> None:
        super().__init__(wordnet, settings)
        counts = load_node_counts(wordnet, self._taxonomy, settings.information_content)
        self._totals = np.maximum(counts[len(wordnet.synset_pos) :], 1)
        nonzero = np.flatnonzero(counts[: len(wordnet.synset_pos)])
        probabilities = counts[nonzero] / self._totals[wordnet.synset_pos[nonzero]]
        self._priority[nonzero] = np.abs(np.log(probabilities))

    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        return priority


class Lin(Resnik):
    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        first_ic, second_ic = self._priority[first], self._priority[second]
        return np.divide(
            2 * priority,
            first_ic + second_ic,
            out=np.zeros(len(priority)),
            where=first_ic * second_ic > 0,
        )


class JiangConrath(Resnik):
    def _score_pairs(
        self, first: Integers, second: Integers, priority: Floats, lengths: Integers
    ) -> Floats:
        first_ic, second_ic = self._priority[first], self._priority[second]
        distances = first_ic + second_ic - 2 * priority
        # Perl replaces a zero distance with the distance that a count of 0.01 would give.
        min_distances = -np.log((self._totals - 0.01) / self._totals)
        zero_indices = np.flatnonzero(distances == 0)
        distances[zero_indices] = min_distances[self._wordnet.synset_pos[first[zero_indices]]]
        return np.where(first_ic * second_ic > 0, 1 / distances, 0)
