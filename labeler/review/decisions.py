"""Decisions on the candidate senses of a profile, and their effect on a word's senses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from kinsense.core.io.headers import compute_fingerprint
from kinsense.lexicon import Entry, Sense

DECISION_ACTIONS = ("define", "extend", "dismiss")


@dataclass(frozen=True)
class CandidateDecision:
    """What the user decided about one candidate sense.

    Attributes:
        id: A hash of `examples`, so a later decision on the same candidate replaces this one.
        action: `define` adds a sense, `extend` adds `examples` to one, and `dismiss` does neither.
        examples: Corpus sentences of the candidate.
        sense: The id of the added or extended sense, or None for `dismiss`.
        gloss: The definition of an added sense.
        relatives: The relatives of an added sense.
    """

    id: str
    action: Literal["define", "extend", "dismiss"]
    examples: tuple[str, ...]
    sense: str | None
    gloss: str
    relatives: tuple[str, ...]


def parse_decision(change: Mapping[str, Any]) -> CandidateDecision:
    """Parse a record whose action is in `DECISION_ACTIONS`. Raise ValueError if it is invalid."""
    examples, relatives = (_parse_strings(change, key) for key in ("examples", "relatives"))
    action, gloss = change["action"], change.get("gloss", "")
    sense = None if action == "dismiss" else change.get("sense")
    if not examples:
        raise ValueError("examples must have at least one sentence")
    if not isinstance(gloss, str) or not (action == "dismiss" or isinstance(sense, str)):
        raise ValueError("sense and gloss must be strings")
    decision_id = compute_fingerprint(examples)
    return CandidateDecision(decision_id, action, examples, sense, gloss, relatives)


def apply_decisions(entry: Entry, decisions: Iterable[CandidateDecision]) -> Entry:
    """Return `entry` with the added senses and examples. Applying them again changes nothing."""
    senses = {sense.id: sense for sense in entry.senses}
    for decision in sorted(decisions, key=lambda decision: decision.action != "define"):
        sense_id, examples = decision.sense, decision.examples
        if sense_id in senses:
            sense = senses[sense_id]
            new_examples = tuple(text for text in examples if text not in sense.examples)
            senses[sense_id] = replace(sense, examples=sense.examples + new_examples)
        elif sense_id and decision.action == "define" and not _has_examples(entry, examples):
            senses[sense_id] = Sense(
                sense_id, decision.gloss, examples, count=1, relatives=decision.relatives
            )
    if (new_senses := tuple(senses.values())) == entry.senses:
        return entry
    return replace(entry, senses=new_senses, custom=True)  # Only a custom entry's examples count.


def _has_examples(entry: Entry, examples: tuple[str, ...]) -> bool:
    """Return whether a sense has all of `examples`, as after a merge with the added sense."""
    return any(set(examples) <= set(sense.examples) for sense in entry.senses)


def _parse_strings(change: Mapping[str, Any], key: str) -> tuple[str, ...]:
    values = change.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise ValueError(f"{key} must be a list of strings")
    return tuple(values)
