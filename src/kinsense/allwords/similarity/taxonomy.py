"""The is-a hierarchies of nouns and verbs, and the common subsumers of synset pairs."""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinsense.allwords.similarity.compiled import CachedTables, Kernel
from kinsense.allwords.similarity.links import Links
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged
from kinsense.lexicon.wordnet import WordNet

_MAX_CHAINS = 62  # one bit each; WordNet 3.0 has at most 12 for a synset
_HIERARCHY_COUNT = 2  # nouns and verbs, the first two parts of speech


class Taxonomy:
    """The nodes are the synsets, followed by a virtual root for nouns and one for verbs.

    Attributes:
        chains: For each synset, the concatenation of its hypernym chains up to the root.
        upward_distances: For each of `chains.values`, the length of the shortest upward path.
        path_distances: The same, where the path may also ascend above the node and descend.
        depths: The depth of each node.
        heights: The height of each part of speech's hierarchy, in nodes.
    """

    def __init__(self, wordnet: WordNet) -> None:
        tables = CachedTables("taxonomy", wordnet.fingerprint, lambda: _build_tables(wordnet))
        self._wordnet = wordnet
        self.chains = tables.load_ragged("chains")
        self.upward_distances, self.path_distances = (
            tables.load_array("climbs"),
            tables.load_array("routes"),
        )
        self.depths: Floats = tables.load_array("depths")
        self.heights: Floats = tables.load_array("heights")

    def find_subsumers(
        self, first: Integers, second: Integers, priority: Floats, distances: Integers
    ) -> tuple[Integers, Integers]:
        """Find the common subsumer of highest priority for each pair. The nearest wins a tie.

        Args:
            first: Synset indices, shape (pair_count,).
            second: Synset indices, shape (pair_count,).
            priority: The priority of each node, shape (node_count,).
            distances: `upward_distances` or `path_distances`.

        Returns:
            Each pair's subsumer, or -1 if it has none, and the length of the path through it.
        """
        pos = self._wordnet.synset_pos
        return _SUBSUMER_KERNEL(len(first), first, second, pos, *self.chains, distances, priority)


def _build_tables(wordnet: WordNet) -> dict[str, NDArray[Any] | Ragged]:
    links = Links(wordnet)
    parents = links.get_synset_targets("hype")
    pos, synset_count = wordnet.synset_pos.tolist(), len(wordnet.synset_pos)
    ancestors_in_progress = set()

    @cache
    def get_chains(synset: int) -> list[tuple[int, ...]]:
        ancestors_in_progress.add(synset)  # some WordNets have cycles
        parent_chains = [
            get_chains(parent)
            for parent in parents.get_row(synset).tolist()
            if parent not in ancestors_in_progress
        ]
        ancestors_in_progress.remove(synset)
        tails = [chain for chains in parent_chains for chain in chains] or [
            (synset_count + pos[synset],)
        ]
        return [(synset, *tail) for tail in tails[:_MAX_CHAINS]]

    nodes: list[list[int]] = []
    upward_distances: list[int] = []
    path_distances: list[int] = []
    depths, heights = np.ones(synset_count + _HIERARCHY_COUNT), np.ones(4)
    is_leaf = links.get_synset_targets("hypo").lengths == 0
    for synset in range(synset_count):
        chains = get_chains(synset) if pos[synset] < _HIERARCHY_COUNT else []
        nodes.append([node for chain in chains for node in chain])
        if len(chains) == 1:
            upward_distances += range(len(chains[0]))
            path_distances += range(len(chains[0]))
        else:
            upward = {node: min(c.index(node) for c in chains if node in c) for node in nodes[-1]}
            shortest = dict(upward)
            for chain in chains:
                for upper, lower in pairwise(reversed(chain)):
                    shortest[lower] = min(shortest[lower], shortest[upper] + 1)
            upward_distances += map(upward.__getitem__, nodes[-1])
            path_distances += map(shortest.__getitem__, nodes[-1])
        if chains:
            # Perl sorts the lengths as text, so that 11 comes before 8.
            depths[synset] = min((len(chain) - 1 for chain in chains), key=str) + 1
            if is_leaf[synset]:
                heights[pos[synset]] = max(heights[pos[synset]], min(map(len, chains)))
    return {
        "chains": Ragged.from_rows(nodes),
        "climbs": np.array(upward_distances, np.int16),
        "routes": np.array(path_distances, np.int16),
        "depths": depths,
        "heights": heights,
    }


def _find_subsumers(
    first: Integers,
    second: Integers,
    pos: Integers,
    starts: Integers,
    nodes: Integers,
    distances: Integers,
    priority: Floats,
) -> tuple[Integers, Integers]:
    """Mark the first synset's chains, then ascend each chain of the second to intersect them."""
    subsumers = np.full(len(first), -1, np.int32)
    lengths = np.zeros(len(first), np.int32)
    chain_masks = np.zeros(len(priority), np.int64)  # a bit for each marked chain with the node
    marked_distance = np.zeros(len(priority), np.int16)
    marked, all_chains = -1, 0
    for pair in range(len(first)):
        first_synset, second_synset = first[pair], second[pair]
        if pos[first_synset] != pos[second_synset]:
            continue
        if first_synset != marked:
            if marked >= 0:
                for index in range(starts[marked], starts[marked + 1]):
                    chain_masks[nodes[index]] = 0
            marked, bit = first_synset, 1
            for index in range(starts[first_synset], starts[first_synset + 1]):
                chain_masks[nodes[index]] |= bit
                marked_distance[nodes[index]] = distances[index]
                if nodes[index] >= len(pos):
                    bit <<= 1
            all_chains = bit - 1
        best, best_priority, best_length, remaining_chains = -1, -np.inf, 0, all_chains
        for index in range(starts[second_synset], starts[second_synset + 1]):
            node = nodes[index]
            if chain_masks[node] & remaining_chains:
                remaining_chains &= ~chain_masks[node]
                length = marked_distance[node] + distances[index]
                node_priority = priority[node]
                if node_priority > best_priority or (
                    node_priority == best_priority and length < best_length
                ):
                    best, best_priority, best_length = node, node_priority, length
            if node >= len(pos):
                remaining_chains = all_chains
        subsumers[pair], lengths[pair] = best, best_length
    return subsumers, lengths


_SUBSUMER_KERNEL = Kernel(_find_subsumers, interpreter_budget=50_000)
