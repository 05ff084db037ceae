"""Competition between a word's senses and those of the WordNet compound that encloses it."""

from collections.abc import Sequence

import numpy as np

from kinsense.contextual.vectors import Floats
from kinsense.lexicon.multiword import find_enclosing_compound
from kinsense.lexicon.senses import Entry, ScoredSense, make_wordnet_sense
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence


def find_compound_senses(entry: Entry, wordnet: WordNet, occurrence: Occurrence) -> list[int]:
    """Return the sense indices of the WordNet compound that encloses `occurrence`, if any."""
    if entry.custom:
        return []
    compound = find_enclosing_compound(wordnet, *occurrence, entry.word, entry.pos)
    return [] if compound is None else list(wordnet.get_senses(compound.lemma, compound.pos))


def choose_sense(
    entry: Entry,
    wordnet: WordNet,
    word_probabilities: Floats,
    compound_senses: Sequence[int],
    compound_probabilities: Floats,
) -> ScoredSense:
    """Return the most probable sense of the compound or the word.

    Args:
        entry: The word.
        wordnet: The database of `compound_senses`.
        word_probabilities: P(sense | not the compound), optionally followed by "none of these".
        compound_senses: Sense indices, possibly none.
        compound_probabilities: The probability of each of `compound_senses`.
    """
    word_probability = 1 - compound_probabilities.sum()
    probabilities = np.concatenate([compound_probabilities, word_probability * word_probabilities])
    senses = [*(make_wordnet_sense(wordnet, s) for s in compound_senses), *entry.senses, None]
    best_index = int(probabilities.argmax())
    return ScoredSense(senses[best_index], float(probabilities[best_index]))
