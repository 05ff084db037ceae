"""Mapping the sense keys of an older WordNet version to the current one."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache

from kinsense.lexicon.compiler import POS_BY_SENSE_KEY_TYPE
from kinsense.lexicon.wordnet import WordNet, to_lemma

_SENSE_KEY = re.compile(r"(?P<lemma>.+)%(?P<type>[1-5]):\d\d:\d\d:(?P<head>[^:]*):\d*")
_POSITION_MARKER = re.compile(r"\((?:a|p|ip)\)")
_MIN_SPELLING_SIMILARITY = 0.75  # SequenceMatcher ratio: one letter in four may differ.


def parse_sense_key(name: str) -> tuple[str, str] | None:
    """Return the lemma and part of speech of a sense key, or None if `name` is not one."""
    match = _SENSE_KEY.fullmatch(name)
    return (match["lemma"], POS_BY_SENSE_KEY_TYPE[match["type"]]) if match else None


def update_sense_keys(wordnet: WordNet, names: Iterable[str]) -> tuple[str, ...]:
    """Map sense keys to those of `wordnet`, without duplicates. Other names are unchanged."""
    return tuple(
        dict.fromkeys(_update_sense_key(wordnet, name) if "%" in name else name for name in names)
    )


def respell_sense_keys(wordnet: WordNet, names: Iterable[str], word: str) -> tuple[str, ...]:
    """Map keys of a spelling variant (`colorless` for `colourless`) to the keys of `word`."""
    return tuple(
        dict.fromkeys(
            _respell_sense_key(wordnet, name, word) if "%" in name else name for name in names
        )
    )


@cache
def _respell_sense_key(wordnet: WordNet, name: str, word: str) -> str:
    sense = wordnet.find_sense(name)
    if sense is None or (lemma := wordnet.get_lemma(sense)).count("_") != to_lemma(word).count("_"):
        return name
    if SequenceMatcher(None, lemma, to_lemma(word)).ratio() < _MIN_SPELLING_SIMILARITY:
        return name
    word_sense = wordnet.find_sense_in_synset(wordnet.get_synset(sense), word)
    return name if word_sense is None else wordnet.sense_keys[word_sense]


@cache
def _update_sense_key(wordnet: WordNet, name: str) -> str:
    key = _POSITION_MARKER.sub("", name.lower())
    sense = wordnet.find_sense(key)
    if sense is None:  # Senseval-2 writes `one-s` for `one's`
        sense = wordnet.find_sense(key.replace("-s_", "'s_"))
    if sense is None and (match := _SENSE_KEY.fullmatch(key)) and match["type"] == "5":
        sense = _find_satellite(wordnet, match["lemma"], match["head"])
    return name if sense is None else wordnet.sense_keys[sense]


def _find_satellite(wordnet: WordNet, lemma: str, head: str) -> int | None:
    """Return the only adjective sense of `lemma` in the cluster of `head`, else None.

    A satellite's key contains the first word of its head synset and two lexical ids. Releases
    reorder those words and renumber the ids, but rarely move a sense to another cluster.
    """

    def is_in_cluster(sense: int) -> bool:
        synset = wordnet.get_synset(sense)
        is_satellite = "%5:" in wordnet.sense_keys[sense]
        heads = wordnet.get_related_synsets(synset, "similar") if is_satellite else [synset]
        return any(
            head == to_lemma(word)
            for head_synset in heads
            for word in wordnet.get_words(head_synset)
        )

    senses = list(filter(is_in_cluster, wordnet.get_senses(lemma, "a")))
    return senses[0] if len(senses) == 1 else None
