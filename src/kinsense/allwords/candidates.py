"""Cached look-up of the candidate senses of a token."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from kinsense.lexicon.inflection import get_entry_forms
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.senses import POS_NAMES, Entry, get_sense_indices, wordnet_entry
from kinsense.lexicon.senses_file import parse_pos
from kinsense.lexicon.wordnet import WordNet, to_lemma

Reading = tuple[str, str]  # a lemma and its part of speech
WORD_CACHE_SIZE = 50_000


class Candidate(NamedTuple):
    """The fields that a `TaggedToken` takes from its sense, in the same order."""

    lemma: str
    pos: str
    sense: str
    number: int
    synset: str | None
    gloss: str

    @property
    def name(self) -> str:
        return f"{self.lemma}#{self.pos}#{self.number}"


class Candidates:
    """The WordNet senses of one or more lemmas. Tokens of the same word share an instance.

    Attributes:
        readings: The (lemma, pos) pairs.
        sense_indices: The WordNet sense indices of all candidates.
        custom: Whether the senses come from a senses file.
    """

    custom = False

    def __init__(
        self,
        wordnet: WordNet,
        readings: Sequence[Reading],
        proper: bool = False,
        excluded_senses: Collection[int] = (),
    ) -> None:
        self._wordnet = wordnet
        self._candidate_cache: dict[int, Candidate] = {}
        self.readings = readings
        self.sense_indices = [
            sense
            for reading in readings
            for sense in wordnet.get_senses(*reading)
            if sense not in excluded_senses
        ]
        if proper:
            self.sense_indices = (
                list(filter(wordnet.is_capitalized, self.sense_indices)) or self.sense_indices
            )

    def __len__(self) -> int:
        return len(self.sense_indices)

    def __getitem__(self, index: int) -> Candidate:
        if index not in self._candidate_cache:
            self._candidate_cache[index] = self._build_candidate(index)
        return self._candidate_cache[index]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        keys = {self._wordnet.sense_keys[sense] for sense in self.sense_indices}
        full_entries = (wordnet_entry(self._wordnet, *reading) for reading in self.readings)
        entries = (
            replace(e, senses=tuple(s for s in e.senses if s.id in keys)) for e in full_entries
        )
        return tuple(entry for entry in entries if entry.senses)

    @cached_property
    def first_sense_index(self) -> int:
        """The index of sense 1. Among several lemmas, the most frequent sense 1 is chosen."""
        first_senses = [self._wordnet.get_senses(*reading).start for reading in self.readings]
        indices = [
            self.sense_indices.index(sense) for sense in first_senses if sense in self.sense_indices
        ]
        return max(
            indices,
            key=lambda index: self._wordnet.sense_tag_counts[self.sense_indices[index]],
            default=0,
        )

    def get_sense_indices(self, index: int) -> list[int]:
        """Return the WordNet sense indices of the candidate at `index`."""
        return [self.sense_indices[index]]

    def aggregate_scores(self, sense_scores: list[float]) -> list[float]:
        """Convert a score for each of `sense_indices` to a score for each candidate."""
        return sense_scores

    def _build_candidate(self, index: int) -> Candidate:
        wordnet, sense = self._wordnet, self.sense_indices[index]
        synset = wordnet.get_synset(sense)
        return Candidate(
            wordnet.get_lemma(sense),
            wordnet.get_pos(synset),
            wordnet.sense_keys[sense],
            wordnet.get_sense_number(sense),
            wordnet.get_synset_name(synset),
            wordnet.get_definition(synset),
        )


class CustomCandidates(Candidates):
    """The senses of a word in the user's senses file, which replace WordNet's."""

    custom = True

    def __init__(self, wordnet: WordNet, entry: Entry) -> None:
        super().__init__(wordnet, ())
        self.readings = [(entry.word, entry.pos)]
        self.entries = (entry,)
        self.first_sense_index = 0
        self.sense_indices = [
            sense for index in range(len(self)) for sense in self.get_sense_indices(index)
        ]

    def __len__(self) -> int:
        return len(self.entries[0].senses)

    def get_sense_indices(self, index: int) -> list[int]:
        return get_sense_indices(self.entries[0].senses[index], self._wordnet)

    def aggregate_scores(self, sense_scores: list[float]) -> list[float]:
        scores = dict(zip(self.sense_indices, sense_scores, strict=True))
        return [
            max(scores[sense] for sense in self.get_sense_indices(index))
            for index in range(len(self))
        ]

    def _build_candidate(self, index: int) -> Candidate:
        entry = self.entries[0]
        sense = entry.senses[index]
        return Candidate(entry.word, entry.pos, sense.id, index + 1, None, sense.gloss)


class CandidateLookup:
    """Finds a token's candidates in the senses file, or else in WordNet."""

    def __init__(self, inventory: Inventory) -> None:
        self.wordnet = inventory.wordnet
        self.custom_entries: dict[str, list[Entry]] = {}
        for entry in inventory.custom_entries:
            for form in get_entry_forms(entry):
                self.custom_entries.setdefault(to_lemma(form), []).append(entry)
        self.find_candidates = lru_cache(WORD_CACHE_SIZE)(self._find_candidates)
        self._get_shared_candidates = lru_cache(WORD_CACHE_SIZE)(partial(Candidates, self.wordnet))

    def _find_candidates(
        self,
        word: str,
        is_lemma: bool,
        pos: str | None,
        others: tuple[Reading, ...],
        proper: bool,
        excluded_senses: tuple[int, ...] = (),
    ) -> Candidates | None:
        word, pos = to_lemma(word), pos and parse_pos(pos)
        for entry in self.custom_entries.get(word, ()):
            if pos in (None, entry.pos):
                return CustomCandidates(self.wordnet, entry)
        allowed_pos = pos or "".join(POS_NAMES)
        readings = [(word, p) for p in allowed_pos if is_lemma and self.wordnet.get_senses(word, p)]
        readings = readings or [
            (f, p) for p in allowed_pos for f in self.wordnet.get_base_forms(word, p)
        ]
        readings += [other for other in others if self.wordnet.get_senses(*other)]
        if not readings:
            return None
        unique_readings = tuple(dict.fromkeys(readings))
        return self._get_shared_candidates(unique_readings, proper, excluded_senses) or None
