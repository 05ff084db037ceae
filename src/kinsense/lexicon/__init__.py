"""Sense inventories (WordNet and senses files) and inflectional morphology."""

from kinsense.lexicon.inflection import find_word, forms, inflect
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import NONE_OF_THESE, POS_NAMES, Entry, Sense, wordnet_entry
from kinsense.lexicon.senses_file import parse_pos
from kinsense.lexicon.substitution import substitute
from kinsense.lexicon.wordnet import WordNet, load_wordnet

__all__ = [
    "NONE_OF_THESE",
    "POS_NAMES",
    "Entry",
    "Inventory",
    "Sense",
    "WordNet",
    "find_word",
    "forms",
    "inflect",
    "load_wordnet",
    "parse_pos",
    "substitute",
    "wordnet_entry",
]
