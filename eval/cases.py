"""The data types of an evaluation: tasks, their instances, answers and instance filters."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kinsense.formats.corpora.keys import split_item
from kinsense.formats.corpora.types import AnnotatedDocument
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.senses_file import parse_pos
from kinsense.lexicon.wordnet import to_lemma
from kinsense.text.types import Occurrence

LEXICAL_SAMPLE = "lexical sample"
ALL_WORDS = "all words"


class Case(NamedTuple):
    """One test instance.

    Attributes:
        item: The lexical item in a key file. Empty for all-words data.
        id: The instance id in a key file.
        entry: The entry with the candidate senses. It has none for an unknown word.
        first: The id of the word's first sense, or of the first that a sense map lists. It may
            not be a candidate if only attested senses are.
        gold: The acceptable sense ids. Empty if the key omits the instance.
        occurrence: The target in its context, if the data has one.
    """

    item: str
    id: str
    entry: Entry
    first: str | None
    gold: tuple[str, ...]
    occurrence: Occurrence | None = None


class Answer(NamedTuple):
    """A method's answer for one instance.

    Attributes:
        sense: The predicted sense id, or None if the instance was not attempted.
        confidence: A probability or a relatedness score, if the method provides one.
        shares: `(sense, weight)` pairs that sum to 1, if an answer file lists several senses.
    """

    sense: str | None = None
    confidence: float | None = None
    shares: tuple[tuple[str, float], ...] = ()

    def credit(self, gold: Collection[str]) -> float:
        """Return the total weight, in [0, 1], that the answer assigns to senses in `gold`."""
        if self.shares:
            return sum(weight for sense, weight in self.shares if sense in gold)
        return float(self.sense in gold)


@dataclass
class Task:
    """The instances of one data set. An all-words task retains its documents as context."""

    name: str
    kind: str
    cases: list[Case]
    documents: Sequence[AnnotatedDocument] = ()
    mapped: bool = False  # The gold labels were translated by a sense map.
    restricted: bool = False  # Some entries have a subset of their word's senses.
    notes: list[str] = field(default_factory=list)

    @property
    def allows_compounds(self) -> bool:
        """False for all-words data, which annotates compounds, and under a sense map."""
        return self.kind == LEXICAL_SAMPLE and not self.mapped


@dataclass(frozen=True)
class Selection:
    """A filter on the instances to score. All conditions must hold.

    Attributes:
        pos: The required part of speech.
        polysemous: Whether to require at least two candidate senses.
        first_sense_wrong: Whether to require a polysemous word whose first sense is not gold.
        polysemy: The required number of candidate senses.
        words: The word or words to include, optionally as `art.n` or `art#n`. Empty includes all.
        except_words: The word or words to exclude, in the same notation.
    """

    pos: str | None = None
    polysemous: bool = False
    first_sense_wrong: bool = False
    polysemy: int | None = None
    words: Collection[str] = ()
    except_words: Collection[str] = ()

    def keeps(self, case: Case) -> bool:
        """Return whether `case` passes the filter."""
        sense_count = len(case.entry.senses)
        if (self.polysemous or self.first_sense_wrong) and sense_count < 2:
            return False
        if self.first_sense_wrong and case.first in case.gold:
            return False
        if self._pos not in (None, case.entry.pos) or self.polysemy not in (None, sense_count):
            return False
        if not (self.words or self.except_words):
            return True
        keys = _get_entry_keys(case.entry)
        return not keys & self._excluded_words and (
            not self.words or bool(keys & self._included_words)
        )

    def absent_words(self, cases: Sequence[Case]) -> list[str]:
        """Return the sorted members of `words` and `except_words` that match no case."""
        absent = self._included_words | self._excluded_words
        for case in cases if absent else ():
            absent -= _get_entry_keys(case.entry)
        return sorted(f"{word}.{pos}" if pos else word for word, pos in absent)

    @cached_property
    def _pos(self) -> str | None:
        return parse_pos(self.pos) if self.pos else None

    @cached_property
    def _included_words(self) -> set[tuple[str, str | None]]:
        return _parse_word_keys(self.words)

    @cached_property
    def _excluded_words(self) -> set[tuple[str, str | None]]:
        return _parse_word_keys(self.except_words)


def _get_entry_keys(entry: Entry) -> set[tuple[str, str | None]]:
    word = to_lemma(entry.word)
    return {(word, None), (word, entry.pos)}


def _parse_word_keys(words: Collection[str]) -> set[tuple[str, str | None]]:
    words = [words] if isinstance(words, str) else words
    return {split_item(to_lemma(word).replace("#", ".")) for word in words}


SELECT_ALL = Selection()
