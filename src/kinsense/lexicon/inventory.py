"""The sense inventory: WordNet, overridden by an optional senses file."""

import copy
import difflib
import math
import re
from collections.abc import Iterable
from typing import Self

from kinsense.core.errors import UnknownWordError
from kinsense.core.io.reading import StrPath
from kinsense.lexicon.inflection import get_entry_forms
from kinsense.lexicon.lemmatization import find_lemmas, get_lemma_count
from kinsense.lexicon.senses import POS_NAMES, Entry, wordnet_entry
from kinsense.lexicon.senses_file import parse_pos, read_senses_file
from kinsense.lexicon.wordnet import WordNet, load_wordnet, to_lemma

_MAX_FREQUENCY_RATIO = 20
_MAX_SUGGESTIONS = 5
_TYPO_PATTERN_BONUS = 0.2
_LOG_COUNT_WEIGHT = 0.01
_PHONETIC_RULES = (
    (r"a([^aeiou])e$", r"ai\1"),
    (r"o([^aeiou])e$", r"oa\1"),
    (r"e([^aeiou])e$", r"ea\1"),
    (r"ight", "ite"),
    (r"ee|ie|ei", "ea"),
    (r"ph", "f"),
    (r"c(?=[eiy])|z", "s"),
    (r"ck|c(?!h)", "k"),
    (r"y", "i"),
    (r"(.)\1", r"\1"),
)
_WORD_WITH_POS = re.compile(r"(.+)[.#]([nvar])", re.IGNORECASE)


class Inventory:
    """WordNet's entries, overridden by those of a senses file.

    Args:
        senses_file: A TOML file of custom senses.
        wordnet: The database. Defaults to `load_wordnet()`.

    Attributes:
        wordnet: The database in use.
        senses_file: The constructor's argument.
        custom_entries: The entries that `senses_file` defines.

    Raises:
        InputError: `senses_file` is unreadable or invalid.
    """

    def __init__(self, senses_file: StrPath | None = None, wordnet: WordNet | None = None) -> None:
        self.wordnet = wordnet or load_wordnet()
        self.senses_file = senses_file
        self.custom_entries = read_senses_file(senses_file, self.wordnet) if senses_file else []
        self._overrides: dict[str, Entry] = {}
        self._overrides_by_form: dict[tuple[str, str | None], Entry] = {}
        self._custom_entries_by_form: dict[str, list[Entry]] = {}
        for entry in self.custom_entries:
            self._custom_entries_by_form.setdefault(to_lemma(entry.word), []).append(entry)
        for entry in self.custom_entries:
            for form in get_entry_forms(entry):
                self._custom_entries_by_form.setdefault(to_lemma(form), []).append(entry)

    def with_entries(self, entries: Iterable[Entry]) -> Self:
        """Return a copy in which `entries` replace those with the same names, or add words."""
        extended = copy.copy(self)
        overrides = extended._overrides = self._overrides | {e.name: e for e in entries}
        extended._overrides_by_form = {
            (to_lemma(form), pos): entry
            for entry in reversed(overrides.values())
            for form in (entry.word, *get_entry_forms(entry))
            for pos in (None, entry.pos)
        }
        extended.custom_entries = [overrides.get(e.name, e) for e in self.custom_entries]
        return extended

    def entry(self, word: str, pos: str | None = None) -> Entry:
        """Look up a word.

        Args:
            word: Any inflected form, in any letter case, optionally with a POS suffix (`bank.v`).
            pos: A part of speech, as `parse_pos` accepts it. Defaults to the first of noun, verb,
                adjective and adverb in which `word` is a lemma, or else an inflected form. An
                entry over 20 times rarer than another, such as the noun *begin*, is skipped.

        Returns:
            The custom entry if there is one, else WordNet's.

        Raises:
            UnknownWordError: The inventory does not contain `word`.
            InputError: `pos` is invalid.
        """
        if entry := self.find_entry(word, pos):
            return entry
        raise self._make_unknown_word_error(*_parse_word_queries(word, pos)[-1])

    def find_entry(self, word: str, pos: str | None = None) -> Entry | None:
        """Look up a word as `entry` does, but return None if it is unknown."""
        entries = (self._find_entry(*query) for query in _parse_word_queries(word, pos))
        entry = next(filter(None, entries), None)
        return entry and self._overrides.get(entry.name, entry)

    def _find_entry(self, word: str, pos: str | None) -> Entry | None:
        lemma = to_lemma(word)
        for entry in self._custom_entries_by_form.get(lemma, ()):
            if pos in (None, entry.pos):
                return entry
        for spelling in (lemma, lemma.replace("-", "_"), lemma.replace("_", "-")):
            base_forms = [
                (base_form, candidate_pos)
                for candidate_pos in pos or POS_NAMES
                for base_form in find_lemmas(self.wordnet, spelling, candidate_pos)
            ]
            exact_matches = [
                (base_form, candidate_pos)
                for base_form, candidate_pos in base_forms
                if base_form == spelling
            ]
            entries = [
                wordnet_entry(self.wordnet, *base_form) for base_form in exact_matches or base_forms
            ]
            counts = [1 + sum(sense.count for sense in entry.senses) for entry in entries]
            for entry, count in zip(entries, counts, strict=True):
                if count * _MAX_FREQUENCY_RATIO >= max(counts):
                    return entry
        return self._overrides_by_form.get((lemma, pos))

    def _make_unknown_word_error(self, word: str, pos: str | None) -> UnknownWordError:
        if pos and (other_entry := self._find_entry(word, None)):
            return UnknownWordError(
                f"WordNet has no {POS_NAMES[pos]} {word!r}, but it has the "
                f"{POS_NAMES[other_entry.pos]}. Use {other_entry.name}.",
                [other_entry.name],
            )
        lemma = to_lemma(word)[:100]
        # A typo usually preserves the approximate length, and the prefix or the suffix.
        candidates = {
            name[:-2]
            for name in self.wordnet.entries
            if abs(len(name) - 2 - len(lemma)) <= 2
            and (name[0] == lemma[:1] or name[-5:-2] == lemma[-3:])
            and pos in (None, name[-1])
        }
        candidates |= self._custom_entries_by_form.keys()
        suggestions = [
            match.replace("_", " ") for match in self._rank_suggestions(lemma, candidates)
        ]
        hint = f"Did you mean {', '.join(suggestions)}? " if suggestions else ""
        return UnknownWordError(
            f"WordNet has no {POS_NAMES.get(pos or '', 'word')} {word!r}. {hint}"
            "To use a word that it lacks, define its senses in a senses file.",
            suggestions,
        )

    def _rank_suggestions(self, lemma: str, candidates: set[str]) -> list[str]:
        """Return the closest candidates by spelling, pronunciation and tagged count."""
        phonetic_key = _get_phonetic_key(lemma)

        def compute_score(candidate: str) -> float:
            similarity = difflib.SequenceMatcher(None, candidate, lemma).ratio()
            is_homophone = _get_phonetic_key(candidate) == phonetic_key
            is_transposition = sorted(candidate) == sorted(lemma)
            count = sum(get_lemma_count(self.wordnet, candidate, pos) for pos in POS_NAMES)
            bonus = _TYPO_PATTERN_BONUS * (is_homophone or is_transposition)
            return similarity + bonus + _LOG_COUNT_WEIGHT * math.log1p(count)

        matches = difflib.get_close_matches(lemma, candidates, n=100, cutoff=0.75)
        return sorted(matches, key=compute_score, reverse=True)[:_MAX_SUGGESTIONS]


def _get_phonetic_key(word: str) -> str:
    """Normalize the common alternative spellings of a sound, so that homophones are equal."""
    for pattern, replacement in _PHONETIC_RULES:
        word = re.sub(pattern, replacement, word)
    return word


def as_inventory(senses: StrPath | Inventory | None) -> Inventory:
    """Convert a `senses` argument to an Inventory. A path or None uses the default WordNet."""
    return senses if isinstance(senses, Inventory) else Inventory(senses)


def _parse_word_queries(word: str, pos: str | None) -> list[tuple[str, str | None]]:
    """Return the (word, pos) queries for `word`: literal first, then with a POS suffix parsed."""
    pos_match = _WORD_WITH_POS.fullmatch(word.strip())
    literal_query = (word.strip(), parse_pos(pos) if pos else None)
    return [literal_query, (pos_match[1], pos_match[2].lower())] if pos_match else [literal_query]
