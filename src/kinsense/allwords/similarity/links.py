"""WordNet's relations, with the names and semantics of WordNet::Similarity."""

from functools import cache

import numpy as np

from kinsense.allwords.similarity.compiled import CachedTables
from kinsense.allwords.similarity.ragged import Integers, Ragged
from kinsense.lexicon.wordnet import RELATION_NAMES, WordNet

_SEMANTIC_RELATIONS = {
    "hype": ("hypernym", "instance_hypernym"),
    "hypo": ("hyponym", "instance_hyponym"),
    "holo": ("member_holonym", "substance_holonym", "part_holonym"),
    "mero": ("member_meronym", "substance_meronym", "part_meronym"),
    "attr": ("attribute",),
    "sim": ("similar",),
    "enta": ("entailment",),
    "caus": ("cause",),
}
_LEXICAL_RELATIONS = {"also": "also", "pert": "pertainym", "part": "participle", "ants": "antonym"}
LINK_NAMES = (*_SEMANTIC_RELATIONS, *_LEXICAL_RELATIONS)


class Links:
    """Adjacency tables of synsets for each of `LINK_NAMES`, in database order."""

    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self._tables = CachedTables("links", wordnet.fingerprint, lambda: _build_tables(wordnet))
        self._get_table = cache(self._tables.load_ragged)

    def get_synset_targets(self, name: str) -> Ragged:
        """Return a row of targets for each synset. Lexical links start from its first word."""
        return self._get_table(name)

    def get_sense_targets(self, name: str, senses: Integers) -> Ragged:
        """Return a row of target synsets for each of `senses`."""
        if name in _LEXICAL_RELATIONS:
            return self._get_table(f"{name}-by-sense").take(senses)
        return self._get_table(name).take(self._wordnet.sense_synset[senses])


def _build_tables(wordnet: WordNet) -> dict[str, Ragged]:
    synset_count = len(wordnet.synset_pos)
    sources = np.repeat(np.arange(synset_count), np.diff(wordnet.pointer_starts))
    codes, targets, source_words, _ = wordnet.pointer_table.T
    tables = {}
    for name, relations in _SEMANTIC_RELATIONS.items():
        is_relation = np.isin(codes, [RELATION_NAMES.index(relation) for relation in relations])
        indices = np.flatnonzero(is_relation & (source_words == 0))
        _, first_indices = np.unique(
            sources[indices] * synset_count + targets[indices], return_index=True
        )
        indices = indices[np.sort(first_indices)]
        tables[name] = Ragged.from_row_indices(sources[indices], targets[indices], synset_count)
    for name, relation in _LEXICAL_RELATIONS.items():
        by_synset: list[list[int]] = [[]] * synset_count
        by_sense: list[list[int]] = [[]] * len(wordnet.sense_synset)
        for synset in np.unique(sources[codes == RELATION_NAMES.index(relation)]).tolist():
            words = wordnet.get_words(synset)
            by_synset[synset] = _find_lexical_targets(wordnet, synset, words[0], relation)
            for word in words:
                if (sense := wordnet.find_sense_in_synset(synset, word)) is not None:
                    by_sense[sense] = _find_lexical_targets(wordnet, synset, word, relation)
        tables[name], tables[f"{name}-by-sense"] = (
            Ragged.from_rows(by_synset),
            Ragged.from_rows(by_sense),
        )
    return tables


def _find_lexical_targets(wordnet: WordNet, synset: int, word: str, relation: str) -> list[int]:
    """Return one target synset for each word sense linked to `word`.

    As in Perl, a link counts if its source word contains `word`, and a link between whole
    synsets (word number 0) joins their last words.
    """
    words = wordnet.get_words(synset)
    linked = dict.fromkeys(
        (link.target, wordnet.get_words(link.target)[link.target_word - 1].lower())
        for link in wordnet.get_pointers(synset)
        if link.relation == relation and word.lower() in words[link.source_word - 1].lower()
    )
    return [target for target, _ in linked]
