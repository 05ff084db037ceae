"""Detection of WordNet compounds and phrasal verbs around a target word."""

import re
from typing import NamedTuple

from kinsense.lexicon.lemmatization import find_lemmas
from kinsense.lexicon.wordnet import WordNet

_MAX_CONTEXT_WORDS = 3  # words on each side of the target
_WORDS_BEFORE = re.compile(r"(?:[^\W_][\w'’]*(?:\s+|-))*$")
_WORDS_AFTER = re.compile(r"(?:['’]s)?(?:(?:\s+|-)[^\W_][\w'’]*)*")
_WORD = re.compile(r"[^\W_][\w'’]*")
_PARTICLES = frozenset(
    [
        "apart",
        "around",
        "aside",
        "away",
        "back",
        "down",
        "forward",
        "in",
        "off",
        "on",
        "out",
        "over",
        "through",
        "together",
        "up",
    ]
)
_OBJECT_PRONOUNS = frozenset(["me", "you", "him", "her", "it", "us", "them"])


class Compound(NamedTuple):
    """A WordNet multiword lemma and its character span."""

    lemma: str
    pos: str
    start: int
    end: int


def find_enclosing_compound(
    wordnet: WordNet, text: str, start: int, end: int, lemma: str, pos: str
) -> Compound | None:
    """Return the longest compound that contains `text[start:end]`, a form of `lemma`.

    Nouns and adjectives can match compound nouns. Verbs match only phrasal verbs.
    """
    before = _WORDS_BEFORE.search(text, max(0, start - 80), start)
    after = _WORDS_AFTER.match(text, end, end + 80)
    assert before and after  # both patterns match the empty string
    starts = [word.start() for word in _WORD.finditer(text, *before.span())][-_MAX_CONTEXT_WORDS:]
    ends = [word.end() for word in _WORD.finditer(text, *after.span())][:_MAX_CONTEXT_WORDS]
    if pos == "v":
        starts = []
    spans = [(left, right) for left in (*starts, start) for right in (end, *ends)]
    for left, right in sorted(spans, key=lambda span: span[0] - span[1]):
        if (left, right) != (start, end):
            for compound_pos in {"n": "n", "v": "v", "a": "na", "r": "r"}[pos]:
                if compound_lemma := _find_compound_lemma(
                    wordnet, text[left:right], compound_pos, lemma
                ):
                    return Compound(compound_lemma, compound_pos, left, right)
    if pos == "v" and len(ends) > 1:
        pronoun, particle = text[end : ends[0]].strip(), text[ends[0] : ends[1]].strip()
        phrasal_lemma = f"{lemma}_{particle.lower()}"
        is_separated = pronoun.lower() in _OBJECT_PRONOUNS and particle.lower() in _PARTICLES
        if is_separated and wordnet.get_senses(phrasal_lemma, "v"):
            return Compound(phrasal_lemma, "v", start, ends[1])
    return None


def _find_compound_lemma(wordnet: WordNet, phrase: str, pos: str, target_lemma: str) -> str | None:
    for spelling in (phrase, phrase.replace("-", " "), "-".join(phrase.split())):
        for lemma in find_lemmas(wordnet, spelling, pos):
            if lemma != target_lemma and re.search("[_-]", lemma):
                return lemma
    return None
