"""The spelling and attested inflections of a target word, which constrain substitution."""

from functools import cached_property

from kinsense.indexer import CorpusIndex
from kinsense.lexicon.inflection import (
    PENN_TAGS_BY_POS,
    NounNumber,
    forms,
    get_noun_number,
    inflect,
)
from kinsense.lexicon.senses import Entry, Sense
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.pos_tagger import PADDING, SpanTags

from ..relatives.base import get_sense_synsets

_MIN_BASE_FORM_COUNT = 200  # With fewer occurrences, the absence of a form is inconclusive.
_MIN_PLURAL_RATIO = 0.01
_MIN_DEGREE_RATIO = 0.002
_MODIFIER_TAGS = ("JJ", "JJR", "NN")
_NON_DETERMINER_TAGS = ("IN", "TO", "WRB", "VB", "VBP", "VBZ", "VBD", PADDING)


class TargetWord:
    """Checks forms against the corpus, because the lexicon allows *informations* and *huger*."""

    def __init__(self, entry: Entry, index: CorpusIndex, wordnet: WordNet) -> None:
        self._word, self._pos = entry.spellings[0], entry.pos
        self._index = index
        self._wordnet = wordnet

    def get_spelling(self, sense: Sense) -> str:
        """Return the word with its capitalization in `sense`, as in *Turkey*."""
        synsets = get_sense_synsets(sense, self._wordnet)
        words = [w.replace("_", " ") for synset in synsets for w in self._wordnet.get_words(synset)]
        spellings = [word for word in words if word.lower() == self._word]
        return self._word if self._word in spellings or not spellings else spellings[0]

    @cached_property
    def number(self) -> NounNumber | None:
        return get_noun_number(self._word, self._is_attested("NNS")) if self._pos == "n" else None

    @cached_property
    def unattested_degrees(self) -> set[str]:
        degrees = PENN_TAGS_BY_POS[self._pos][1:] if self._pos in "ar" else ()
        return {tag for tag in degrees if self._is_attested(tag) is False}

    def would_lack_determiner(self, inflection_tag: str, tags: SpanTags) -> bool:
        """Whether a count noun would head a phrase with no determiner, as in *make room for*."""
        if inflection_tag != "NN" or not self._is_count_noun:
            return False
        return (
            next((tag for tag in tags.before[::-1] if tag not in _MODIFIER_TAGS), "")
            in _NON_DETERMINER_TAGS
        )

    @cached_property
    def _is_count_noun(self) -> bool:
        return self._word.islower() and forms(self._word, "n")[self._word] == ("NN",)

    def _is_attested(self, tag: str) -> bool | None:
        """Return whether the corpus attests the form for `tag`, or None if it is too small."""
        base_count = self._index.count(self._word)
        inflected_count = self._index.count(inflect(self._word, self._pos, tag) or ())
        if inflected_count > max(
            1, base_count * (_MIN_PLURAL_RATIO if tag == "NNS" else _MIN_DEGREE_RATIO)
        ):
            return True
        return False if base_count >= _MIN_BASE_FORM_COUNT else None
