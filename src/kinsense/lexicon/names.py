"""Lexicons of personal names: given names, honorifics, and the names of WordNet's people."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from kinsense.lexicon.wordnet import WordNet

PERSON_LEXFILE = 18  # noun.person
TIME_LEXFILE = 28  # noun.time
HONORIFICS = frozenset(["mr", "mrs", "ms", "miss", "mx", "dr", "prof", "messrs"])
_GIVEN_NAMES_PATH = Path(__file__).with_name("data") / "given_names.txt"


def is_given_name(word: str) -> bool:
    """Return whether `word`, in any letter case, is a frequent given name."""
    return word.lower() in _load_given_names()


def is_lowercase_text(text: str) -> bool:
    """Return whether `text` is uncapitalized throughout, as a transcript or a chat message is.

    The pronoun *I* counts as a capital only in a text that has final punctuation.
    """
    is_punctuated = text.rstrip().endswith((".", "!", "?"))
    return (text if is_punctuated else re.sub(r"\bI\b", "i", text)).islower()


def count_namesakes(wordnet: WordNet, word: str) -> int:
    """Return the number of WordNet's people whose full name starts or ends with `word`."""
    return _count_name_parts(wordnet)[word.lower()]


@cache
def _load_given_names() -> frozenset[str]:
    lines = _GIVEN_NAMES_PATH.read_text(encoding="utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))


@cache
def _count_name_parts(wordnet: WordNet) -> Counter[str]:
    counts: Counter[str] = Counter()
    for synset in np.flatnonzero(wordnet.synset_lexfile == PERSON_LEXFILE).tolist():
        names = [word.lower().split("_") for word in wordnet.get_words(synset) if word.istitle()]
        full_names = [parts for parts in names if len(parts) > 1]
        if full_names and wordnet.get_related_synsets(synset, "instance_hypernym"):
            counts.update({part for parts in full_names for part in (parts[0], parts[-1])})
    return counts
