"""Parser for senses files: TOML with one table per custom sense."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name
from kinsense.core.io.toml import read_toml
from kinsense.lexicon.senses import (
    NONE_OF_THESE,
    POS_NAMES,
    Entry,
    Sense,
    make_wordnet_sense,
    wordnet_entry,
)
from kinsense.lexicon.wordnet import WordNet, to_lemma

_QUOTING_HINT = (
    'Put strings in straight quotes, and a word with spaces or dots too, as in ["Node.js".runtime].'
)
_KEEP_WORDNET = "keep_wordnet"
_SENSE_KEYS = (
    "gloss",
    "relatives",
    "examples",
    "weight",
    "pos",
    "aliases",
    "wordnet",
    _KEEP_WORDNET,
)
_POS_SPELLINGS = {
    **{name: pos for pos, name in POS_NAMES.items()},
    **{pos: pos for pos in POS_NAMES},
    "adj": "a",
    "adv": "r",
    "s": "a",
}


def parse_pos(text: str) -> str:
    """Normalize a part of speech.

    Args:
        text: A letter or a name in any letter case, such as `v`, `Noun` or `adj`.

    Returns:
        `n`, `v`, `a` or `r`.

    Raises:
        InputError: `text` is not a part of speech.
    """
    pos = _POS_SPELLINGS.get(text.strip().lower())
    if pos is None:
        raise InputError(f"{text!r} is not a part of speech. Use n, v, a or r.")
    return pos


def merge_senses(sense_id: str, senses: Sequence[Sense]) -> Sense:
    """Merge `senses` into one sense with the id `sense_id`."""
    relative_lists = [sense.relatives for sense in senses if sense.relatives is not None]
    return Sense(
        sense_id,
        "; ".join(sense.gloss for sense in senses if sense.gloss),
        tuple(example for sense in senses for example in sense.examples),
        sum(sense.count for sense in senses),
        tuple(key for sense in senses for key in sense.keys),
        tuple(dict.fromkeys(word for words in relative_lists for word in words))
        if relative_lists
        else None,
    )


@dataclass
class _SenseTable:
    """The TOML table of one sense. A getter records an invalid value and returns a default."""

    title: str
    values: Mapping[str, Any]
    errors: list[str] = field(default_factory=list)

    def add_error(self, message: str) -> None:
        self.errors.append(f"[{self.title}]: {message}")

    def get_string(self, key: str) -> str:
        value = self.values.get(key, "")
        if not isinstance(value, str):
            self.add_error(f"{key} must be a quoted string; got {type(value).__name__}.")
            return ""
        return " ".join(value.split())

    def get_strings(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        if isinstance(value, str) and (key == "examples" or not re.search("[,;]", value)):
            value = [value]
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            self.add_error(f'{key} must be a list of strings, as in {key} = ["one", "two"].')
            return ()
        return tuple(dict.fromkeys(" ".join(item.split()) for item in value if item.strip()))

    def get_words(self, key: str) -> tuple[str, ...]:
        words = self.get_strings(key)
        for word in words:
            if not any(map(str.isalnum, word)):
                self.add_error(f"{key} contains {word!r}, which is not a word.")
        return words

    def get_flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            self.add_error(f"{key} must be true or false, without quotes; got {value!r}.")
        return value is True

    def get_weight(self, default: float) -> float:
        value = self.values.get("weight", default)
        if type(value) not in (int, float) or not 0 <= value < 1e15:
            self.add_error("weight must be an unquoted number in [0, 1e15).")
            return default
        return float(value)


def read_senses_file(path: StrPath, wordnet: WordNet) -> list[Entry]:
    """Parse a senses file. Raise one InputError that lists all of its validation errors."""
    errors: list[str] = []
    senses: dict[tuple[str, str], list[Sense]] = {}
    spellings: dict[tuple[str, str], list[str]] = {}
    document = read_toml(path, _QUOTING_HINT)
    extended_words = _pop_extended_words(document, errors)
    for word, name, table in _iterate_sense_tables(document, errors):
        pos, sense = _parse_sense(word, name, table, wordnet)
        siblings = senses.setdefault((to_lemma(word), pos), [])
        if any(other.id.lower() == sense.id.lower() for other in siblings):
            table.add_error("this sense is defined twice.")
        for key in set(sense.keys).intersection(key for other in siblings for key in other.keys):
            table.add_error(f"{key} already belongs to another sense.")
        siblings.append(sense)
        if table.get_flag(_KEEP_WORDNET):
            extended_words.setdefault(word, set()).add(pos)
        spellings.setdefault((to_lemma(word), pos), [word]).extend(table.get_words("aliases"))
    for word, parts_of_speech in extended_words.items():
        lemma = to_lemma(word)
        defined = {pos for other, pos in senses if other == lemma}
        known = [pos for pos in POS_NAMES if wordnet.get_senses(lemma, pos)]
        for pos in sorted(parts_of_speech or defined or known[:1] or "n"):
            own_senses = senses.get((lemma, pos), [])
            merged_keys = {key for sense in own_senses for key in sense.keys}
            kept = [s for s in wordnet_entry(wordnet, lemma, pos).senses if s.id not in merged_keys]
            senses[lemma, pos] = kept + own_senses
            spellings.setdefault((lemma, pos), [word])
            if not senses[lemma, pos]:
                errors.append(f"[{word}]: WordNet has no such {POS_NAMES[pos]}. Define a sense.")
    if not senses and not errors:
        errors.append("It defines no senses. Add a table such as [apple.company] with a gloss.")
    if errors:
        lines = "".join(f"\n  {message}" for message in errors)
        raise InputError(f"{get_display_name(path)} cannot be used as a senses file:{lines}")
    entries = []
    for (lemma, pos), entry_senses in senses.items():
        word, *aliases = dict.fromkeys(spellings[lemma, pos])
        entries.append(Entry(word, pos, tuple(entry_senses), tuple(aliases), custom=True))
    return entries


def _pop_extended_words(document: dict[str, Any], errors: list[str]) -> dict[str, set[str]]:
    """Remove each word's `keep_wordnet`, and return the parts of speech that it lists, by word."""
    extended_words: dict[str, set[str]] = {}
    for raw_word, tables in list(document.items()):
        items = tables.items() if isinstance(tables, dict) else ()
        for key in [k for k, v in items if k.lower() == _KEEP_WORDNET and not isinstance(v, dict)]:
            value = tables.pop(key)
            names = value if isinstance(value, list) else [] if isinstance(value, bool) else [value]
            if not all(str(name).lower() in _POS_SPELLINGS for name in names):
                errors.append(
                    f'[{raw_word}]: {key} must be true, false or parts of speech such as ["n"]; '
                    f"got {value!r}."
                )
            elif value:
                extended_words[_normalize_word(raw_word)] = set(map(parse_pos, names))
            if value and not tables:
                del document[raw_word]
    return extended_words


def _normalize_word(raw_word: str) -> str:
    return " ".join(raw_word.replace("_", " ").split())


def _iterate_sense_tables(
    document: Mapping[str, Any], errors: list[str]
) -> Iterable[tuple[str, str, _SenseTable]]:
    for raw_word, tables in document.items():
        word = _normalize_word(raw_word)
        if not isinstance(tables, dict) or not tables or not any(map(str.isalnum, word)):
            errors.append(f"{raw_word!r} has no senses. Write a table [word.name] for each.")
            continue
        for name, values in tables.items():
            if not isinstance(values, dict):
                errors.append(
                    f"[{raw_word}]: {name} belongs in a sense's table, [{raw_word}.name]."
                )
                continue
            settings = {key.lower(): value for key, value in values.items()}
            table = _SenseTable(f"{raw_word}.{name}", settings, errors)
            if len(settings) < len(values):
                table.add_error("a key is defined twice, in different letter case.")
            yield word, name, table


def _parse_sense(word: str, name: str, table: _SenseTable, wordnet: WordNet) -> tuple[str, Sense]:
    for key, value in table.values.items():
        if isinstance(value, dict) and key not in _SENSE_KEYS:
            table.add_error(f'put a word with dots in quotes, as in ["{table.title}".{key}].')
        elif key not in _SENSE_KEYS:
            close_matches = difflib.get_close_matches(key, _SENSE_KEYS, 1)
            hint = (
                f"Did you mean {close_matches[0]}?"
                if close_matches
                else f"Use {', '.join(_SENSE_KEYS)}."
            )
            table.add_error(f"unknown setting {key!r}. {hint}")
    if name.lower() in (NONE_OF_THESE, ""):
        table.add_error(
            f"{NONE_OF_THESE!r} is reserved for unmatched occurrences. Choose another name."
        )
    if not any(table.values.get(key) for key in ("gloss", "relatives", "examples", "wordnet")):
        table.add_error("give a gloss, relatives, examples or wordnet senses.")

    sense_indices = []
    for key in table.get_strings("wordnet"):
        if (sense_index := wordnet.find_sense(key)) is None:
            table.add_error(f"WordNet {wordnet.version} has no sense {key!r}.")
        elif sense_index not in sense_indices:
            sense_indices.append(sense_index)
    parts_of_speech = {
        wordnet.get_pos(wordnet.get_synset(sense_index)) for sense_index in sense_indices
    }
    if raw_pos := table.get_string("pos"):
        try:
            parts_of_speech.add(parse_pos(raw_pos))
        except InputError as error:
            table.add_error(str(error))
    if len(parts_of_speech) > 1:
        table.add_error("its pos and wordnet senses must all have one part of speech.")

    merged = merge_senses(
        table.title, [make_wordnet_sense(wordnet, sense_index) for sense_index in sense_indices]
    )
    return min(parts_of_speech, default="n"), replace(
        merged,
        gloss=table.get_string("gloss") or merged.gloss,
        examples=tuple(dict.fromkeys(table.get_strings("examples") + merged.examples)),
        count=table.get_weight(merged.count if sense_indices else 1),
        relatives=table.get_words("relatives") if "relatives" in table.values else None,
    )
