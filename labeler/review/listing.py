"""The one definition of a corrected dataset: the listed rows, with the verdicts applied.

Generation ignores the verdicts, so a rejected row is never replaced by one that nobody has seen.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from kinsense.formats.balancing import group_by_sense, remove_oversampling, resample_rows
from kinsense.formats.rows import Row
from kinsense.lexicon import Entry
from kinsense.lexicon.wordnet import to_lemma

from ..relatives.base import LISTED
from .word_corrections import Verdict, WordCorrections, get_labels

_DROP_REASONS = {
    "rejected": "rejected in review",
    "unresolved": "reviewed as a sense that was split or removed",
}
_SWITCHED_OFF_REASON = "its relative is switched off"


@dataclass(frozen=True)
class ReviewedRow:
    """A listed row.

    Attributes:
        row: The row as generated.
        verdict: The effect of its review, or None if it needs one. `unresolved` means that the
            sense that it was given no longer exists. Rejected and unresolved rows are not in the
            dataset.
        label: Its sense after merges and review.
        generated: False if the current settings do not generate it, and only its review lists it.
        note: Why an earlier review no longer determines the label, or None.
    """

    row: Row
    verdict: Literal["accepted", "rejected", "relabelled", "unresolved"] | None
    label: str
    generated: bool = True
    note: str | None = None

    @property
    def is_reviewed(self) -> bool:
        """Whether the row needs no further review."""
        return self.verdict not in (None, "unresolved")


class RowListing:
    """Lists one word's generated and reviewed rows, and derives the dataset from that list.

    Args:
        generated_rows: The balanced rows, generated without the verdicts.
        entry: The word and its senses, with or without `corrections` applied.
        corrections: The word's corrections.
        kinds: The kinds of reviewed row to list besides `generated_rows`. None lists all.
        seed: Seeds the oversampling.

    Attributes:
        entry: The word and its senses, with `corrections` applied.
        corrections: The word's corrections.
        listed_rows: The distinct generated rows, then the other reviewed rows.
        drops: The number of rows that the corrections remove, by reason.
    """

    def __init__(
        self,
        generated_rows: Sequence[Row],
        entry: Entry,
        corrections: WordCorrections,
        kinds: Collection[str] | None = None,
        seed: int = 0,
    ) -> None:
        self.entry, self.corrections = corrections.apply(entry), corrections
        self._generated_rows, self._kinds, self._seed = generated_rows, kinds, seed
        self._distinct_rows = remove_oversampling(generated_rows)
        self._generated_ids = {row.id for row in generated_rows}
        self._excluded_lemmas = {
            sense.id: set(map(to_lemma, sense.excluded)) for sense in self.entry.senses
        }
        self._user_lemmas = {
            lemma
            for sense in self.entry.senses
            for lemma in map(to_lemma, (*(sense.relatives or ()), *sense.added))
            if lemma not in self._excluded_lemmas[sense.id]
        }
        self.drops = Counter[str]()
        self.listed_rows = list(self._list_rows())
        self.drops.update(
            _DROP_REASONS[listed.verdict]
            for listed in self.listed_rows
            if listed.verdict in _DROP_REASONS
        )

    @cached_property
    def dataset_rows(self) -> list[Row]:
        """The rows to write. A reviewed row has the user's label and confidence 1."""
        rows = [
            replace(listed.row, sense=listed.label, confidence=1.0)
            if listed.verdict
            else self._apply_merges(listed.row)
            for listed in self.listed_rows
            if listed.verdict not in _DROP_REASONS
        ]
        if rows == self._distinct_rows:
            return list(self._generated_rows)
        return self._restore_oversampling(rows)

    def attach_verdict(self, row: Row) -> ReviewedRow:
        """Return `row` with the effect of its current verdict."""
        entry, corrections = self.entry, self.corrections
        generated_label = corrections.get_merged_id(entry, row.sense)
        listed = ReviewedRow(row, None, generated_label, row.id in self._generated_ids)
        if (verdict := corrections.verdicts.get(row.id)) is None:
            return listed
        if verdict.sense is None:
            return replace(listed, verdict="rejected")
        if label := corrections.get_label(entry, verdict):
            is_accepted = label == generated_label
            return replace(listed, verdict="accepted" if is_accepted else "relabelled", label=label)
        labels = corrections.get_allowed_labels(entry, verdict)
        if missing_labels := labels - get_labels(entry):
            note = f"Reviewed as {min(missing_labels)}, which is no longer a sense."
        else:
            note = "Reviewed as a merged sense, which was split since."
        # The label of a row that is not generated may be the id of the former merged sense.
        agrees = listed.generated and generated_label in labels
        return replace(listed, verdict=None if agrees else "unresolved", note=note)

    def _list_rows(self) -> Iterator[ReviewedRow]:
        verdicts = self.corrections.verdicts
        other_verdicts = list(self._select_other_verdicts())
        # Another seed can retrieve a reviewed sentence from another document, under another id.
        reviewed_occurrences = {verdict.row.occurrence for verdict in other_verdicts}
        for row in self._distinct_rows:
            if self._is_excluded(row, [row.sense]):
                self.drops[_SWITCHED_OFF_REASON] += 1
            elif row.id in verdicts or row.occurrence not in reviewed_occurrences:
                yield self.attach_verdict(row)
        # A rejected row that had a label stays listed, so that the rejection can be undone.
        labelled_ids = {
            row_id for row_id, verdict in self.corrections.undo_stack if verdict and verdict.sense
        }
        for verdict in other_verdicts:
            if verdict.sense or verdict.row.id in labelled_ids:
                yield self.attach_verdict(verdict.row)

    def _select_other_verdicts(self) -> Iterator[Verdict]:
        """Yield the verdicts on rows that are not generated, but that the settings permit."""
        verdicts = self.corrections.verdicts
        for row_id in sorted(verdicts.keys() - self._generated_ids):
            verdict, row = verdicts[row_id], verdicts[row_id].row
            if self._kinds is not None and row.kind not in self._kinds:
                continue
            is_listed = to_lemma(row.relative or "") in self._user_lemmas
            if is_listed or not (
                row.relation == LISTED or self._is_excluded(row, [row.sense, *verdict.members])
            ):
                yield verdict
            elif verdict.sense:
                self.drops[_SWITCHED_OFF_REASON] += 1

    def _is_excluded(self, row: Row, sense_ids: Iterable[str]) -> bool:
        return row.relative is not None and any(
            to_lemma(row.relative)
            in self._excluded_lemmas.get(self.corrections.get_merged_id(self.entry, sense_id), ())
            for sense_id in sense_ids
        )

    def _apply_merges(self, row: Row) -> Row:
        label = self.corrections.get_merged_id(self.entry, row.sense)
        return row if label == row.sense else replace(row, sense=label)

    def _restore_oversampling(self, rows: list[Row]) -> list[Row]:
        """Give each oversampled sense its generated ratio to the others. No row is removed."""
        sizes, distinct_counts = (
            Counter(self.corrections.get_merged_id(self.entry, row.sense) for row in source)
            for source in (self._generated_rows, self._distinct_rows)
        )
        groups = group_by_sense(rows, self.entry)
        reference_labels = [label for label in sizes if sizes[label] == distinct_counts[label]]
        reference_size = sum(sizes[label] for label in reference_labels)
        retained_size = sum(len(groups.get(label, ())) for label in reference_labels)
        scale = retained_size / reference_size if reference_size else 1
        for label, group in groups.items():
            if sizes[label] > distinct_counts[label]:
                size = max(len(group), round(scale * sizes[label]))
                groups[label] = resample_rows(group, size, self._seed)
        return [row for group in groups.values() for row in group]
