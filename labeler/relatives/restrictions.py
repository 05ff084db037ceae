"""The words that `contextual` never replaces: names of people and of groups of people."""

import re
from functools import lru_cache

from kinsense.lexicon.wordnet import WordNet, to_lemma

_COGNITION_LEXFILE, _GROUP_LEXFILE, _PERSON_LEXFILE = 9, 14, 18
# Lowercase words for such groups descend from these senses.
_GROUP_HYPERNYMS = (
    *("person_of_color%1:18:00::", "black_person%1:18:00::", "white_person%1:18:00::"),
    *("religious_person%1:18:00::", "nonreligious_person%1:18:00::", "ethnic%1:18:00::"),
    *("amerindian%1:18:00::", "aborigine%1:18:00::", "mixed-blood%1:18:00::"),
    *("ethnic_group%1:14:00::", "race%1:14:00::", "religion%1:14:00::", "religion%1:09:00::"),
    "romany%1:18:00::",
)
# A capitalized group is a people or a faith if it descends from one of these. A company is not.
_NAMED_GROUP_HYPERNYMS = ("people%1:14:00::", "tribe%1:14:00::", "order%1:14:03::")
_SLUR_DOMAINS = ("ethnic_slur%1:10:00::", "disparagement%1:10:00::")
_OFFENSIVE_GLOSS = re.compile(r"\b(?:offensive|derogatory|disparaging) (?:term|name|word)|\bslur\)")


@lru_cache(2**16)
def get_restriction(wordnet: WordNet, word: str, pos: str) -> str | None:
    """Return why `word` must not be replaced, or None.

    Every sense counts, since the sense in a sentence is not known. A group that WordNet
    capitalizes is often written in lowercase, and a person's name is not.
    """
    lemma, is_capitalized = to_lemma(word), not word.islower()
    if pos not in "na":
        return None
    if pos == "a" and is_capitalized:
        return "names a group of people"
    for sense in wordnet.get_senses(lemma, "n"):
        synset = wordnet.get_synset(sense)
        lexfile = wordnet.synset_lexfile[synset]
        if lexfile not in (_COGNITION_LEXFILE, _GROUP_LEXFILE, _PERSON_LEXFILE):
            continue
        if lexfile == _PERSON_LEXFILE and wordnet.is_capitalized(sense) and is_capitalized:
            is_instance = wordnet.get_related_synsets(synset, "instance_hypernym")
            return "a person's name" if is_instance else "names a group of people"
        roots = (*_GROUP_HYPERNYMS, *_SLUR_DOMAINS, *_NAMED_GROUP_HYPERNYMS * is_capitalized)
        if _get_ancestors(wordnet, synset) & _find_synsets(wordnet, roots):
            return "names a group of people"
    return None


def is_slur(wordnet: WordNet, synset: int) -> bool:
    """Return whether substituting the synset's word would insult a sentence's real subject."""
    domains = set(wordnet.get_related_synsets(synset, "usage"))
    return bool(
        domains & _find_synsets(wordnet, _SLUR_DOMAINS)
        or _OFFENSIVE_GLOSS.search(wordnet.get_definition(synset))
    )


def _get_ancestors(wordnet: WordNet, synset: int) -> set[int]:
    """Return the synset, its hypernyms at any depth, and their usage domains."""
    ancestors, frontier = set[int](), {synset}
    while frontier:
        ancestors |= frontier
        links = (wordnet.get_related_synsets(s, "hypernym", "usage") for s in frontier)
        frontier = set().union(*links) - ancestors
    return ancestors


@lru_cache(8)
def _find_synsets(wordnet: WordNet, sense_keys: tuple[str, ...]) -> set[int]:
    senses = map(wordnet.find_sense, sense_keys)
    return {wordnet.get_synset(sense) for sense in senses if sense is not None}
