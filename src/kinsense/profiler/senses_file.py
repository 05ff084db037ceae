"""Writes a senses file that keeps WordNet's senses and adds the discovered ones."""

from collections.abc import Iterable
from typing import Any

import tomli_w

from kinsense.lexicon import Entry, Inventory, Sense
from kinsense.profiler.results import CandidateSense, WordProfile

_MAX_EXAMPLES = 12
_MAX_RELATIVES = 4
_HEADER = """\
# Senses discovered by `kinsense profile`. Pass this file as --senses, edited or not.
# Rename a table to name its sense, rewrite its gloss, or delete it to dismiss the sense.
"""


def format_senses_file(profiles: Iterable[WordProfile], senses: Inventory | None = None) -> str:
    """Return the TOML text of a senses file with a table for each candidate sense.

    Args:
        profiles: The profiled words. One without candidates keeps its senses unchanged.
        senses: The inventory that they were profiled with, if it has custom senses to retain.
    """
    words: dict[str, dict[str, Any]] = {}
    custom_entries = senses.custom_entries if senses else []
    for entry in custom_entries:
        own_senses = (sense for sense in entry.senses if sense.keys != (sense.id,))
        own_tables = {s.id[len(entry.word) + 1 :]: _describe_sense(entry, s) for s in own_senses}
        word_tables = words.setdefault(entry.spellings[0], {})
        word_tables.update(own_tables)
        if len(own_tables) < len(entry.senses):
            word_tables.setdefault("keep_wordnet", []).append(entry.pos)
    for profile in {(p.word, p.pos): p for p in profiles}.values():
        tables = words.setdefault(profile.word.replace("_", " "), {})
        if (
            not any((e.word, e.pos) == (profile.word, profile.pos) for e in custom_entries)
            and profile.senses
        ):
            tables.setdefault("keep_wordnet", []).append(profile.pos)
        for candidate in profile.candidates:
            name = candidate.name
            while name in tables:
                name += f"_{profile.pos}"
            tables[name] = describe_candidate(candidate, profile.pos)
    return "\n".join(
        [_HEADER, *(tomli_w.dumps({w: tables}) for w, tables in words.items() if tables)]
    )


def describe_candidate(candidate: CandidateSense, pos: str) -> dict[str, Any]:
    """Return the keys of a senses file's table for `candidate`."""
    parts = (", ".join(candidate.substitutes[:3]), ", ".join(candidate.keywords[:5]))
    return {
        "gloss": "; associated with ".join(filter(None, parts)),
        "pos": pos,
        "relatives": candidate.substitutes[:_MAX_RELATIVES],
        "examples": [example.text for example in candidate.members[:_MAX_EXAMPLES]],
    }


def _describe_sense(entry: Entry, sense: Sense) -> dict[str, Any]:
    fields = {
        "gloss": sense.gloss,
        "pos": entry.pos,
        "wordnet": sense.keys,
        "relatives": sense.relatives,
        "examples": sense.examples,
        "aliases": entry.aliases,
    }
    return {key: value for key, value in fields.items() if value} | {"weight": sense.count}
