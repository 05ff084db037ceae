"""The state that results from replaying one word's records of a corrections file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from kinsense.formats.rows import Row
from kinsense.lexicon import NONE_OF_THESE, Entry, Sense
from kinsense.lexicon.senses_file import merge_senses
from kinsense.lexicon.wordnet import to_lemma

from .decisions import DECISION_ACTIONS, CandidateDecision, apply_decisions, parse_decision


@dataclass(frozen=True)
class Verdict:
    """The result of reviewing one row.

    Attributes:
        row: The row as generated.
        sense: The sense that the user assigned, or None if the row was rejected.
        members: The ids merged into `sense` at the time of the review, or empty if there was no
            merge. The verdict does not distinguish between them.
    """

    row: Row
    sense: str | None
    members: tuple[str, ...] = ()

    @property
    def sense_ids(self) -> tuple[str, ...]:
        """The unmerged senses that the verdict allows."""
        return self.members or (() if self.sense is None else (self.sense,))


@dataclass
class WordCorrections:
    """The corrections in effect for one word.

    Attributes:
        relatives: By sense id, each overridden relative: True if added, False if excluded.
        merges: Groups of merged sense ids.
        verdicts: The verdicts, by row id.
        undo_stack: For each review that can be undone, oldest first, the row id and the verdict
            that it replaced.
        decisions: The decisions on a profile's candidate senses, by id.
    """

    relatives: dict[str, dict[str, bool]] = field(default_factory=dict)
    merges: list[list[str]] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    undo_stack: list[tuple[str, Verdict | None]] = field(default_factory=list, repr=False)
    decisions: dict[str, CandidateDecision] = field(default_factory=dict)

    def copy(self) -> Self:
        """Return a snapshot, which later changes do not affect."""
        return type(self)(
            {sense_id: dict(overrides) for sense_id, overrides in self.relatives.items()},
            list(map(list, self.merges)),
            dict(self.verdicts),
            list(self.undo_stack),
            dict(self.decisions),
        )

    def apply(self, entry: Entry) -> Entry:
        """Return `entry` with its senses added and merged, and its relatives overridden.

        A merged sense keeps the id and position of its first member.
        """
        entry = apply_decisions(entry, self.decisions.values())
        groups: dict[str, list[Sense]] = {}
        for sense in entry.senses:
            groups.setdefault(self.get_merged_id(entry, sense.id), []).append(sense)
        senses = []
        for sense_id, members in groups.items():
            # The overrides of the merged sense come last, so they take precedence.
            overrides = {
                to_lemma(word): (word, is_enabled)
                for source_id in (*self._get_merge_group(sense_id), sense_id)
                for word, is_enabled in self.relatives.get(source_id, {}).items()
            }
            sense = merge_senses(sense_id, members) if len(members) > 1 else members[0]
            added = tuple(word for word, is_enabled in overrides.values() if is_enabled)
            excluded = tuple(word for word, is_enabled in overrides.values() if not is_enabled)
            senses.append(replace(sense, added=added, excluded=excluded) if overrides else sense)
        return replace(entry, senses=tuple(senses))

    def get_merged_id(self, entry: Entry, sense_id: str) -> str:
        """Return the id that `sense_id` has after merging."""
        if not (group := self._get_merge_group(sense_id)):
            return sense_id
        return next((sense.id for sense in entry.senses if sense.id in group), sense_id)

    def get_allowed_labels(self, entry: Entry, verdict: Verdict) -> set[str]:
        """Return the labels that `verdict` allows: several if its merged sense was split since."""
        return {self.get_merged_id(entry, sense_id) for sense_id in verdict.sense_ids}

    def get_label(self, entry: Entry, verdict: Verdict) -> str | None:
        """Return the one label of `entry` that `verdict` assigns, or None if there is none."""
        labels = self.get_allowed_labels(entry, verdict)
        return labels.pop() if len(labels) == 1 and labels <= get_labels(entry) else None

    def count_orphans(self, entry: Entry) -> dict[str, int]:
        """Return the number of corrections that name each sense id that `entry` lacks."""
        counts = Counter(
            sense_id for verdict in self.verdicts.values() for sense_id in verdict.sense_ids
        )
        counts.update({sense_id: len(words) for sense_id, words in self.relatives.items()})
        counts.update(decision.sense for decision in self.decisions.values() if decision.sense)
        labels = get_labels(entry)
        return {
            sense_id: count
            for sense_id, count in counts.items()
            if count and self.get_merged_id(entry, sense_id) not in labels
        }

    def find_undo_index(self, row_id: str) -> int | None:
        """Return the index in `undo_stack` of the row's latest review, or None."""
        indices = reversed(range(len(self.undo_stack)))
        return next((index for index in indices if self.undo_stack[index][0] == row_id), None)

    def apply_change(self, change: Mapping[str, Any]) -> None:
        """Apply one record of the corrections file."""
        match change:
            case {
                "action": "add" | "exclude" | "reset" as action,
                "sense": str(sense),
                "relative": str(word),
            }:
                self._override_relative(action, sense, word)
            case {"action": "merge", "senses": [*senses]} if all(type(s) is str for s in senses):
                overlapping_groups = [group for group in self.merges if set(group) & set(senses)]
                self.merges = [group for group in self.merges if group not in overlapping_groups]
                self.merges.append(sorted(set(senses).union(*overlapping_groups)))
            case {"action": "split", "sense": str(sense)}:
                self.merges = [group for group in self.merges if sense not in group]
            case {"action": "review", "sense": str() | None as label, "row": dict(values)}:
                row = _parse_row(values)
                self._set_verdict(row.id, self._make_verdict(row, label), bool(change.get("undo")))
            case {"action": "unreview", "id": str(row_id)}:
                self._set_verdict(row_id, None, bool(change.get("undo")))
            case {"action": "rename", "sense": str(), "to": str()}:
                pass  # `SenseRenames` rewrites the other records.
            case {"action": str(name)} if name in DECISION_ACTIONS:
                decision = parse_decision(change)
                self.decisions[decision.id] = decision
            case {"action": "retract", "id": str(decision_id)}:
                self.decisions.pop(decision_id, None)
            case _:
                raise ValueError("unknown action, or a field is missing")

    def _get_merge_group(self, sense_id: str) -> list[str]:
        return next((group for group in self.merges if sense_id in group), [])

    def _override_relative(self, action: str, sense_id: str, word: str) -> None:
        """A change to a merged sense replaces the overrides of all its members."""
        for member_id in self._get_merge_group(sense_id) or [sense_id]:
            overrides = self.relatives[member_id] = {
                other_word: is_enabled
                for other_word, is_enabled in self.relatives.get(member_id, {}).items()
                if to_lemma(other_word) != to_lemma(word)
            }
            if action == "exclude" or (action == "add" and member_id == sense_id):
                overrides[word] = action == "add"

    def _make_verdict(self, row: Row, label: str | None) -> Verdict:
        members = self._get_merge_group(label) if label else []
        previous = self.verdicts.get(row.id)
        # Confirming a merged sense agrees with an earlier, more specific verdict, so that is kept.
        if previous and previous.sense and set(previous.sense_ids) <= set(members):
            return previous
        return Verdict(row, label, tuple(members))

    def _set_verdict(self, row_id: str, verdict: Verdict | None, is_undo: bool) -> None:
        if is_undo and (index := self.find_undo_index(row_id)) is not None:
            verdict = self.undo_stack.pop(index)[1]
        else:
            self.undo_stack.append((row_id, self.verdicts.get(row_id)))
        if verdict:
            self.verdicts[row_id] = verdict
        else:
            self.verdicts.pop(row_id, None)


def get_labels(entry: Entry) -> set[str]:
    """Return the labels that a row of `entry` can have."""
    return {NONE_OF_THESE, *(sense.id for sense in entry.senses)}


def _parse_row(values: Mapping[str, Any]) -> Row:
    row = Row(**{**values, "window": values.get("window") and tuple(values["window"])})
    text_fields = (row.id, row.kind, row.word, row.pos, row.sense, row.text)
    if (
        not all(isinstance(value, str) for value in text_fields)
        or not row.text[row.start : row.end]
    ):
        raise ValueError("the row is incomplete")
    return row
