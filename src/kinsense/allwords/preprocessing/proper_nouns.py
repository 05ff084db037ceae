"""Separates names from capitalized common nouns, and withholds the senses of namesakes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from kinsense.allwords.tokens import PosToken, Reason, Token
from kinsense.lexicon.inflection import has_mass_use
from kinsense.lexicon.instances import (
    has_conflicting_name,
    has_instance_evidence,
    is_instance_sense,
)
from kinsense.lexicon.names import (
    HONORIFICS,
    PERSON_LEXFILE,
    TIME_LEXFILE,
    count_namesakes,
    is_given_name,
    is_lowercase_text,
)
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.normalization import is_headline

# Lexicographer files: act, cognition, food, plant, process, state, substance.
_MASS_NOUN_LEXFILES = (4, 9, 13, 20, 22, 26, 27)
# Lexicographer files: act, artifact, communication, food, group, person, possession, substance.
_DEFINITE_NOUN_LEXFILES = (4, 6, 10, 13, 14, 18, 21, 27)
_FOOD_LEXFILE = 13
_INNER_CAPITALIZED_WORD = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+\b")
_LOWERCASE_WORD = re.compile(r"\b[a-z]+\b")
_COORDINATORS = frozenset([",", "and", "or", "&", "/"])
_COPULAS = frozenset(["is", "are", "was", "were"])


@dataclass
class NameContext:
    """What a document has shown about its names so far.

    Attributes:
        lowercase_words: The words that occur in lowercase.
        capitalized_words: The words that are capitalized inside a sentence, and never lowercase.
        surnames: The last words of full names that WordNet lacks. After "Chris Christie", a bare
            "Christie" is not the novelist.
        person_synsets: The people whom the text has identified.
    """

    lowercase_words: frozenset[str] = frozenset()
    capitalized_words: frozenset[str] = frozenset()
    surnames: set[str] = field(default_factory=set)
    person_synsets: set[int] = field(default_factory=set)

    @classmethod
    def from_sentences(cls, sentences: Iterable[str]) -> "NameContext":
        text = "\n".join(sentence for sentence in sentences if not is_headline(sentence))
        lowercase_words = frozenset(_LOWERCASE_WORD.findall(text))
        capitalized_words = _INNER_CAPITALIZED_WORD.findall(text)
        return cls(
            lowercase_words,
            frozenset(word for word in capitalized_words if word.lower() not in lowercase_words),
        )


class Phrase(NamedTuple):
    """A token, with the range of the sentence's words that it covers."""

    token: Token
    first: int
    stop: int
    is_custom: bool


class _NameKind(Enum):
    """The category of a word that is written or tagged as a proper noun."""

    PERSONAL = auto()  # absent from WordNet, or an unsupported namesake: Obama, Smith, Jack
    COMMON = auto()  # only in lowercase: Apple, Sugar
    TITLE = auto()  # a kind of person: Senator, Mr.
    INSTANCE = auto()  # an instance that the context supports: Turkey, Shakespeare
    CLASS = auto()  # capitalized, but not an instance: Monday, Congress


def resolve_proper_nouns(
    wordnet: WordNet,
    text: str,
    words: Sequence[PosToken],
    phrases: Sequence[Phrase],
    context: NameContext,
) -> list[Token]:
    """Mark names as `Reason.NAME`, and exclude the instance senses that lack evidence.

    Args:
        wordnet: The database.
        text: The sentence's text, with normalized letter case.
        words: Its tagged words.
        phrases: Its tokens.
        context: The document's names. It is updated in place.
    """
    return _Resolver(wordnet, text, words, phrases, context).resolve_tokens()


class _Resolver:
    def __init__(
        self,
        wordnet: WordNet,
        text: str,
        words: Sequence[PosToken],
        phrases: Sequence[Phrase],
        context: NameContext,
    ) -> None:
        self._wordnet, self._text, self._words, self._context = wordnet, text, words, context
        self._is_lowercase = is_lowercase_text(text)
        self._phrases = [
            phrase if phrase.is_custom else phrase._replace(token=self._exclude_instances(phrase))
            for phrase in phrases
        ]
        self._kinds = {
            index: self._classify_name(phrase)
            for index, phrase in enumerate(self._phrases)
            if self._is_proper_noun(phrase)
        }

    def resolve_tokens(self) -> list[Token]:
        common_indices = self._find_common_nouns()
        tokens = []
        for index, phrase in enumerate(self._phrases):
            token = phrase.token
            is_name = index in self._kinds and index not in common_indices
            is_unknown_name = token.excluded_senses and not self._get_senses(token)
            if is_unknown_name or (is_name and not self._has_sense(index)):
                token = self._mark_as_name(index)
            elif is_name and self._kinds[index] is _NameKind.INSTANCE:
                token = token._replace(proper=True)
                self._context.person_synsets.update(
                    self._wordnet.get_synset(sense)
                    for sense in self._get_senses(token)
                    if self._get_lexfile(sense) == PERSON_LEXFILE
                )
            tokens.append(token)
        return tokens

    def _get_surface_form(self, token: Token) -> str:
        return self._text[token.start : token.end]

    def _get_tag(self, word_index: int) -> str:
        return self._words[word_index].tag if 0 <= word_index < len(self._words) else ""

    def _get_spelling(self, word_index: int) -> str:
        return self._words[word_index].spelling if 0 <= word_index < len(self._words) else ""

    def _get_lexfile(self, sense: int) -> int:
        return int(self._wordnet.synset_lexfile[self._wordnet.get_synset(sense)])

    def _get_senses(self, token: Token) -> list[int]:
        readings = [(token.lemma, token.pos), *token.others] if token.lemma and token.pos else []
        senses = (sense for reading in readings for sense in self._wordnet.get_senses(*reading))
        return [sense for sense in senses if sense not in token.excluded_senses]

    def _get_determiner(self, phrase: Phrase) -> str:
        """Return the determiner of the noun phrase that `phrase` heads, or an empty string."""
        index = phrase.first - 1
        while self._get_tag(index).startswith("JJ"):
            index -= 1
        is_head = not self._get_tag(phrase.stop).startswith(("NN", "HYPH"))
        has_determiner = self._get_tag(index) in ("DT", "PRP$")
        return self._get_spelling(index) if is_head and has_determiner else ""

    def _exclude_instances(self, phrase: Phrase) -> Token:
        token = phrase.token
        if token.pos != "n" or token.reason:
            return token
        excluded_senses = tuple(
            sense
            for sense in self._get_senses(token)
            if is_instance_sense(self._wordnet, sense) and not self._is_supported(sense, phrase)
        )
        return token._replace(excluded_senses=excluded_senses) if excluded_senses else token

    def _is_supported(self, sense: int, phrase: Phrase) -> bool:
        token = phrase.token
        arguments = self._wordnet, sense, self._text, token.start, token.end
        word = self._get_surface_form(token)
        if word in self._context.surnames and self._get_spelling(phrase.first - 1) != "in":
            return False
        if word[0].isupper() and self._wordnet.get_synset(sense) in self._context.person_synsets:
            return not has_conflicting_name(*arguments)
        # "Roberts" is not the plural of Robert.
        is_inflected = word.endswith("s") and not self._wordnet.get_lemma(sense).endswith("s")
        return not is_inflected and has_instance_evidence(*arguments)

    def _is_proper_noun(self, phrase: Phrase) -> bool:
        token, tag = phrase.token, self._get_tag(phrase.first)
        word = self._get_surface_form(token)
        if phrase.is_custom or token.reason not in (None, Reason.NOT_IN_WORDNET):
            return False
        if not word[:1].isupper():  # In a transcript, a bare "jack" is a name.
            is_bare = not (
                self._get_tag(phrase.first - 1).startswith(("DT", "JJ", "PRP$", "NN", "CD", "POS"))
                or self._get_tag(phrase.stop) in ("NN", "NNS")
            )
            is_count_noun = tag == "NN" and is_bare and not has_mass_use(word)
            return self._is_lowercase and is_given_name(word) and (tag == "NNP" or is_count_noun)
        if tag == "NN" and len(word) > 1 and word.isupper():
            return not self._text.isupper()  # an acronym
        if word in self._context.surnames or (
            word in self._context.capitalized_words and token.pos == "n"
        ):
            return True
        if not (tag.startswith("NNP") and self._get_tag(phrase.stop - 1).startswith("NNP")):
            return False
        # The POS tagger often tags a sentence-initial plural, as in "Dogs bark", as a proper noun.
        is_initial_plural = phrase.stop == 1 and token.lemma not in (None, word.lower())
        return not is_initial_plural or self._get_tag(1) in ("NNP", "VBZ")

    def _classify_name(self, phrase: Phrase) -> _NameKind:
        wordnet, token = self._wordnet, phrase.token
        word = self._get_surface_form(token)
        if word.lower().rstrip(".") in HONORIFICS:
            return _NameKind.TITLE
        senses = self._get_senses(token)
        if word.isupper() or word.endswith("."):  # ISIS is not Isis, nor Mass. the Mass
            spellings = {word, f"{word}.", word.replace(".", ""), word.replace(" ", "_")}
            senses = [
                s
                for s in senses
                if spellings.intersection(wordnet.get_words(wordnet.get_synset(s)))
            ]
        if not senses:
            return _NameKind.PERSONAL
        if any(is_instance_sense(wordnet, sense) for sense in senses):
            return _NameKind.INSTANCE
        if self._is_personal_name(phrase, senses):
            return _NameKind.PERSONAL
        if wordnet.is_capitalized(senses[0]):
            return _NameKind.CLASS
        if self._get_lexfile(senses[0]) == PERSON_LEXFILE:
            return _NameKind.TITLE
        # The spelling must match: "Salt" is not the treaty SALT.
        spellings = {word, (token.lemma or "").title()}
        has_proper_sense = any(
            spellings.intersection(wordnet.get_words(wordnet.get_synset(sense)))
            for sense in senses
            if wordnet.is_capitalized(sense)
        )
        return _NameKind.CLASS if has_proper_sense else _NameKind.COMMON

    def _has_namesake(self, token: Token) -> bool:
        return any(self._get_lexfile(sense) == PERSON_LEXFILE for sense in token.excluded_senses)

    def _is_personal_name(self, phrase: Phrase, senses: Sequence[int]) -> bool:
        """Return whether a word that has `senses` is nevertheless a given name or a surname."""
        word = self._get_surface_form(phrase.token)
        if self._get_determiner(phrase):
            return False
        if word in self._context.surnames:
            return True
        if not is_given_name(word):  # "Smith" and "Newton"; "Ham" may yet be a common noun
            proper_senses = list(filter(self._wordnet.is_capitalized, senses))
            return (
                self._has_namesake(phrase.token)
                and (bool(proper_senses) or self._get_lexfile(senses[0]) == PERSON_LEXFILE)
                and not self._wordnet.sense_tag_counts[proper_senses].any()
            )
        if self._get_lexfile(senses[0]) != TIME_LEXFILE:
            return True
        # "June phoned" and "I met April", but "in June", "June was hot" and "June 5".
        previous_tag, next_tag = self._get_tag(phrase.first - 1), self._get_tag(phrase.stop)
        is_subject = next_tag in ("VBD", "VBN", "VBZ") and (
            self._get_spelling(phrase.stop) not in _COPULAS
        )
        is_object = (
            previous_tag.startswith("VB") and self._get_spelling(phrase.first - 1) not in _COPULAS
        )
        is_date = "CD" in (previous_tag, next_tag) or previous_tag in ("IN", "JJ", "TO", "HYPH")
        return (is_subject or is_object) and not is_date

    def _get_neighbor_kind(self, index: int, step: int) -> _NameKind | None:
        """Return the kind of the adjacent proper noun, ignoring dates and skipping an initial."""
        neighbor = index + step
        if 0 <= neighbor < len(self._phrases) and re.fullmatch(
            r"[A-Z]\.", self._get_surface_form(self._phrases[neighbor].token)
        ):
            return _NameKind.PERSONAL
        kind = self._kinds.get(neighbor)
        is_date = kind is _NameKind.CLASS and (
            self._get_lexfile(self._get_senses(self._phrases[neighbor].token)[0]) == TIME_LEXFILE
        )
        return None if is_date else kind

    def _has_sense(self, index: int) -> bool:
        """Return whether a proper noun keeps its senses."""
        kind, token = self._kinds[index], self._phrases[index].token
        previous, following = (self._get_neighbor_kind(index, step) for step in (-1, 1))
        if kind is _NameKind.PERSONAL:
            return False
        if kind is _NameKind.INSTANCE or "_" in (token.lemma or ""):
            return True
        follows_name = previous is _NameKind.PERSONAL or (
            self._get_spelling(self._phrases[index].first - 1).rstrip(".") in HONORIFICS
        )
        if kind is _NameKind.CLASS:
            is_date = self._get_lexfile(self._get_senses(token)[0]) == TIME_LEXFILE
            return is_date or not (follows_name or following is _NameKind.PERSONAL)
        return (
            kind is _NameKind.TITLE
            and following is not None
            and not self._follows_given_name(index)
        )

    def _follows_given_name(self, index: int) -> bool:
        previous_word = self._get_spelling(self._phrases[index].first - 1)
        is_capitalized = self._get_neighbor_kind(index, -1) is not None
        return is_capitalized and (
            is_given_name(previous_word) or previous_word.rstrip(".") in HONORIFICS
        )

    def _mark_as_name(self, index: int) -> Token:
        token = self._phrases[index].token
        previous, following = (self._get_neighbor_kind(index, step) for step in (-1, 1))
        if following is None and (
            previous is _NameKind.PERSONAL or self._follows_given_name(index)
        ):
            self._context.surnames.add(self._get_surface_form(token))
        return Token(token.start, token.end, None, "n", Reason.NAME)

    def _find_common_nouns(self) -> set[int]:
        """Return the indices of the capitalized tokens that are common nouns in their context."""
        isolated_indices = [
            index
            for index in self._kinds
            if not self._get_neighbor_kind(index, -1) and not self._get_neighbor_kind(index, 1)
        ]
        common_indices = set()
        for group in self._group_coordinated(isolated_indices):
            candidates = [
                index
                for index in group
                if self._kinds[index] in (_NameKind.COMMON, _NameKind.TITLE)
            ]
            # The members of a list are alike: "Salt and Eggs", but "Stone and Obama".
            has_name = any(self._kinds[index] is _NameKind.PERSONAL for index in group)
            common_count = sum(self._is_common_noun(self._phrases[index]) for index in candidates)
            if common_count > has_name:
                common_indices.update(candidates)
        return common_indices

    def _group_coordinated(self, indices: Sequence[int]) -> list[list[int]]:
        groups = [[index] for index in indices[:1]]
        for previous, index in pairwise(indices):
            gap = self._words[self._phrases[previous].stop : self._phrases[index].first]
            if all(word.spelling in _COORDINATORS for word in gap):
                groups[-1].append(index)
            else:
                groups.append([index])
        return groups

    def _is_common_noun(self, phrase: Phrase) -> bool:
        word, lemma = self._get_surface_form(phrase.token), phrase.token.lemma or ""
        lexfile = self._get_lexfile(self._get_senses(phrase.token)[0])
        is_plural = lemma != word.lower()
        determiner, next_tag = self._get_determiner(phrase), self._get_tag(phrase.stop)
        # A company or a person acts and owns: "Shell said", "Apple's profit".
        is_agent = next_tag == "POS" or (
            next_tag == "VBD" and self._get_spelling(phrase.stop) not in _COPULAS
        )
        if word.lower() in self._context.lowercase_words and (determiner or not is_agent):
            return True
        if determiner == "the":  # "the Committee", but "the Giants"
            return not is_plural and lexfile in _DEFINITE_NOUN_LEXFILES
        if determiner or self._get_spelling(phrase.first - 1) == "as":
            return True
        if is_agent or count_namesakes(self._wordnet, word) > 1 or self._has_namesake(phrase.token):
            return False
        if is_plural:
            return lexfile == _FOOD_LEXFILE
        return has_mass_use(lemma) and lexfile in _MASS_NOUN_LEXFILES
