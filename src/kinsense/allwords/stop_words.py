"""Stop lists: the built-in one, and files of words or of /regular expressions/."""

import re
from dataclasses import dataclass
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, read_text
from kinsense.lexicon.wordnet import to_lemma

BUILT_IN_NAME = "english"

_WORD_CLASSES = {
    "determiners": "a an the this that these those each every either neither some any no all both "
    "another other such several few many much more most",
    "pronouns": "i me my mine myself we us our ours ourselves you your yours yourself yourselves "
    "he him his himself she her hers herself it its itself they them their theirs themselves "
    "oneself someone somebody something anyone anybody anything everyone everybody everything "
    "nobody nothing none others who whom whose which what whoever whichever whatever",
    "prepositions": "about above across after against along among around as at before behind below "
    "beneath beside besides between beyond by despite down during except for from in inside into "
    "like near of off on onto out outside over past per since than through throughout till to "
    "toward towards under until up upon versus via with within without",
    "conjunctions": "and or but nor so yet because although though if unless whether while whereas "
    "when where how why there",
    "auxiliaries": "am is are was were be been being can could may might must shall should will "
    "would",
}
FUNCTION_WORDS = frozenset(" ".join(_WORD_CLASSES.values()).split())
AUXILIARIES = frozenset(_WORD_CLASSES["auxiliaries"].split())
PRONOUNS = frozenset(_WORD_CLASSES["pronouns"].split())
# Multiword prepositions and conjunctions, whose components are not disambiguated.
_PHRASES = (
    "according_to as_opposed_to as_soon_as as_well_as by_means_of in_accordance_with "
    "in_addition_to in_order_for in_order_that in_order_to in_spite_of in_terms_of instead_of "
    "on_behalf_of prior_to rather_than regardless_of so_as_to such_as with_regard_to "
    "with_respect_to"
)
FUNCTION_PHRASES = frozenset(tuple(phrase.split("_")) for phrase in _PHRASES.split())


@dataclass(frozen=True)
class StopList:
    words: frozenset[str] = frozenset()
    patterns: tuple[re.Pattern[str], ...] = ()

    @property
    def cache_key(self) -> list[str]:
        """The list's contents, for use in a cache key."""
        return [*sorted(self.words), *(f"/{pattern.pattern}/" for pattern in self.patterns)]

    def __contains__(self, word: str) -> bool:
        return word in self.words or any(pattern.fullmatch(word) for pattern in self.patterns)

    def matches_word(self, word: str, pos: str | None) -> bool:
        """Return whether an input word is listed, either alone or as `word#pos`."""
        return to_lemma(word) in self or f"{to_lemma(word)}#{pos}" in self


def read_stop_list(source: StrPath) -> StopList:
    """Load the built-in list, `english`, or a file with a word or a /pattern/ on each line."""
    if source == BUILT_IN_NAME and not Path(source).is_file():
        return StopList(FUNCTION_WORDS)
    words, patterns = [], []
    for line_number, line in enumerate(map(str.strip, read_text(source).split("\n")), 1):
        if pattern_match := re.fullmatch("/(.+)/i?", line):
            try:
                patterns.append(re.compile(pattern_match[1], re.IGNORECASE))
            except (re.error, RecursionError, OverflowError) as error:
                raise InputError(
                    f"{source}, line {line_number}: {line} is not a regular expression ({error}). "
                    "Correct it, or write the word without slashes."
                ) from None
        elif not line.startswith("#"):
            words += [to_lemma(word) for word in re.split("[,;\t]", line) if word.strip()]
    return StopList(frozenset(words), tuple(patterns))
