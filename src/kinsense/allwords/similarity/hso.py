"""Hirst and St-Onge's measure: short paths with few direction changes between two synsets.

A path goes Up, Down or Horizontally, in one of the patterns U, D, H, UD, UH, DH, HD and UHD.
Down links have a high fan-out, so the search is bidirectional and follows them only in reverse.
"""

from itertools import product

import numpy as np

from kinsense.allwords.similarity.compiled import CachedTables, Kernel
from kinsense.allwords.similarity.config import MeasureSettings
from kinsense.allwords.similarity.links import Links
from kinsense.allwords.similarity.pairs import DeduplicatingMeasure
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged
from kinsense.lexicon.wordnet import WordNet

_LINKS = {
    "U": ("hype", "mero"),
    "D": ("hypo", "holo", "enta", "caus"),
    "H": ("attr", "sim", "ants", "also", "pert"),
}
_MOVES = "UHDdh"  # edge types; a lowercase letter follows a link in reverse
_MAX_PATH_LENGTH = 5
_STRONG_SCORE = 16
_ADJACENT_FLAG = 1  # scores as strong if one word contains the other
_REVERSE_OUTCOMES = (
    _ADJACENT_FLAG,
    1 << _STRONG_SCORE,
    _ADJACENT_FLAG,
)  # U, H, D from second to first


def _enumerate_paths(first_move: str, second_move: str) -> list[str]:
    lengths = product(range(_MAX_PATH_LENGTH + 1), repeat=2)
    return [first_move * a + second_move * b for a, b in lengths if a + b <= _MAX_PATH_LENGTH]


# Half-paths, from the first synset and from the second.
_FORWARD_PATHS = _enumerate_paths("U", "H")
_BACKWARD_PATHS = [path for path in _enumerate_paths("h", "d") if path != "h" * _MAX_PATH_LENGTH]


def _score_path(forward: str, backward: str) -> int:
    """Return the score of two half-paths that meet, as the bit `1 << score`."""
    if "h" in backward and (forward or "d" not in backward):
        return 0  # an invalid pattern, or one that the forward search finds
    path = forward + backward[::-1].upper()
    if path in ("", "H"):
        return 1 << _STRONG_SCORE
    if len(path) == 1:
        return 0
    pattern, short_end = "".join(dict.fromkeys(path)), path[-1] != path[-2]
    turns = {"UD": 1, "UH": 1, "DH": 1 - short_end, "HD": 1 - short_end, "UHD": 1 + short_end}
    return 1 << (8 - len(path) - turns.get(pattern, 0)) if len(path) <= _MAX_PATH_LENGTH else 0


def _build_transitions(paths: list[str]) -> Integers:
    return np.array([[paths.index(w + m) if w + m in paths else -1 for m in _MOVES] for w in paths])


class HirstStOnge(DeduplicatingMeasure):
    def __init__(self, wordnet: WordNet, settings: MeasureSettings) -> None:
        self._wordnet = wordnet
        tables = CachedTables("walks", wordnet.fingerprint, lambda: _build_graph(wordnet))
        self._graph = tables.load_ragged("graph")
        self._outcomes = np.array(
            [[_score_path(o, b) for o in _FORWARD_PATHS] for b in _BACKWARD_PATHS]
        )
        self._transitions = _build_transitions(_FORWARD_PATHS), _build_transitions(_BACKWARD_PATHS)

    def _score_pairs(self, senses: Integers, first: Integers, second: Integers) -> Floats:
        synsets = self._wordnet.sense_synset[senses]
        order = np.argsort(first, kind="stable")
        outcome_masks = _SEARCH_KERNEL(
            len(senses),
            synsets,
            first,
            second,
            order,
            *self._graph,
            *self._transitions,
            self._outcomes,
        )
        scores = np.floor(np.log2(np.maximum(outcome_masks, 1)))
        for pair in np.flatnonzero(outcome_masks & _ADJACENT_FLAG):
            first_lemma, second_lemma = (
                self._wordnet.get_lemma(senses[side[pair]]) for side in (first, second)
            )
            if first_lemma in second_lemma or second_lemma in first_lemma:
                scores[pair] = _STRONG_SCORE
        return scores


def _build_graph(wordnet: WordNet) -> dict[str, Ragged]:
    """Build an adjacency table with a row for each synset and each of `_MOVES`."""
    links, synset_count = Links(wordnet), len(wordnet.synset_pos)
    row_indices, targets = [], []
    for move_index, move in enumerate(_MOVES):
        for table in map(links.get_synset_targets, _LINKS[move.upper()]):
            endpoints = (
                (table.row_indices, table.values)
                if move.isupper()
                else (table.values, table.row_indices)
            )
            row_indices.append(endpoints[0] * len(_MOVES) + move_index)
            targets.append(endpoints[1].astype(np.int32))
    row_count = synset_count * len(_MOVES)
    return {
        "graph": Ragged.from_row_indices(
            np.concatenate(row_indices), np.concatenate(targets), row_count
        )
    }


def _search_paths(
    synsets: Integers,
    first: Integers,
    second: Integers,
    order: Integers,
    starts: Integers,
    targets: Integers,
    forward: Integers,
    backward: Integers,
    outcomes: Integers,
) -> Integers:
    """Return a bit mask of the outcomes of each pair's paths. `order` sorts pairs by `first`."""
    visited = np.zeros((len(starts) - 1) // len(_MOVES), np.int32)  # a bit for each half-path
    queue = np.empty((len(visited) * len(forward), 2), np.int32)
    can_score = outcomes.sum(axis=1) > 0
    backward_states = []
    for synset in synsets:
        count = _expand_paths(synset, starts, targets, backward, visited, queue)
        visited[queue[:count, 0]] = 0
        backward_states.append(queue[:count][can_score[queue[:count, 1]]])

    outcome_masks = np.zeros(len(first), np.int64)
    source, count = -1, 0
    for pair in order:
        if first[pair] != source:
            visited[queue[:count, 0]] = 0
            source = first[pair]
            count = _expand_paths(synsets[source], starts, targets, forward, visited, queue)
        states = backward_states[second[pair]]
        for state in range(len(states)):
            paths = visited[states[state, 0]]
            if paths:
                for path in range(len(forward)):
                    if paths >> path & 1:
                        outcome_masks[pair] |= outcomes[states[state, 1], path]
        for move, outcome in enumerate(_REVERSE_OUTCOMES):
            row = synsets[second[pair]] * len(_MOVES) + move
            for link in range(starts[row], starts[row + 1]):
                if targets[link] == synsets[source]:
                    outcome_masks[pair] |= outcome
    return outcome_masks


def _expand_paths(
    start: int,
    starts: Integers,
    targets: Integers,
    moves: Integers,
    visited: Integers,
    queue: Integers,
) -> int:
    """Fill `queue` with each (synset, half-path) reachable from `start`; return the count."""
    queue[0, 0], queue[0, 1] = start, 0
    visited[start] = 1
    head, count = 0, 1
    while head < count:
        for move in range(moves.shape[1]):
            path = moves[queue[head, 1], move]
            if path < 0:
                continue
            row = queue[head, 0] * moves.shape[1] + move
            for link in range(starts[row], starts[row + 1]):
                if not visited[targets[link]] >> path & 1:
                    visited[targets[link]] |= 1 << path
                    queue[count, 0], queue[count, 1] = targets[link], path
                    count += 1
        head += 1
    return count


_SEARCH_KERNEL = Kernel(_search_paths, _expand_paths, interpreter_budget=60)
