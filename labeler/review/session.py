"""The review of one word's dataset: its rows are generated once, and verdicts applied on demand."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Literal

from kinsense.core.errors import InputError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.formats.rows import Row
from kinsense.indexer import CorpusIndex
from kinsense.lexicon import Entry

from ..pipeline import WordJob
from ..results import LabelledWord
from .corrections import Corrections
from .listing import ReviewedRow, RowListing
from .precision import Precision, estimate_precision, review_sample
from .unused_relatives import explain_unused_relatives
from .word_corrections import WordCorrections

ReviewAction = Literal["accept", "reject", "relabel", "clear", "undo"]


def compute_session_id(job: WordJob) -> str:
    """Hash the inputs that determine which rows `job` generates."""
    return compute_fingerprint(job.entry, job.settings, job.index.fingerprint)


class ReviewSession:
    """Generates the rows of `job` without its verdicts, and keeps them.

    Attributes:
        id: The result of `compute_session_id`.
        job: The job, without corrections other than those applied to its entry.
        generated: Its result.
        sample_ranks: The position of each generated row in the random sample, by row id.
        unused_relatives: Why a relative that the user supplied gave no rows, by relative.
    """

    def __init__(self, job: WordJob) -> None:
        self.id = compute_session_id(job)
        self.job = replace(job, corrections=WordCorrections())
        self.generated = self.job.run()
        rows = self.generated.rows
        self.sample_ranks = {
            row.id: rank for rank, row in enumerate(review_sample(rows, len(rows)))
        }
        self.unused_relatives = explain_unused_relatives(self.job, rows)


class ReviewedDataset:
    """A snapshot of a session under the current senses and corrections.

    Args:
        session: The generated rows.
        entry: The word's current senses, without corrections.
        corrections: The corrections file.
    """

    def __init__(self, session: ReviewSession, entry: Entry, corrections: Corrections) -> None:
        self.session, self._entry, self._corrections = session, entry, corrections
        settings = session.job.settings
        self._listing = RowListing(
            session.generated.rows,
            entry,
            corrections.get_word_corrections(entry),
            settings.kinds,
            settings.seed,
        )

    @cached_property
    def listed_rows(self) -> list[ReviewedRow]:
        """The generated rows in the order of the random sample, then the other reviewed rows."""
        ranks = self.session.sample_ranks
        return sorted(
            self._listing.listed_rows, key=lambda listed: ranks.get(listed.row.id, len(ranks))
        )

    @cached_property
    def word(self) -> LabelledWord:
        """The dataset. Unless it is stale, `label --corrections` writes the same rows."""
        generated, listing = self.session.generated, self._listing
        drops = dict((Counter(generated.drops) + listing.drops).most_common())
        return replace(generated, entry=listing.entry, rows=listing.dataset_rows, drops=drops)

    @property
    def revision(self) -> str:
        """A hash that changes whenever the listed rows, their labels or their verdicts do."""
        return compute_fingerprint(
            [(listed.row.id, listed.verdict, listed.label) for listed in self.listed_rows]
        )

    def is_stale(self, index: CorpusIndex | None) -> bool:
        """Return whether the senses, the relatives or `index` differ from those of generation."""
        job = replace(self.session.job, entry=self._listing.entry)
        return index is None or compute_session_id(replace(job, index=index)) != self.session.id

    def estimate_precision(self) -> Precision:
        """Use the random sample up to its first row without a verdict, which avoids bias."""
        sample = takewhile(lambda listed: listed.generated and listed.is_reviewed, self.listed_rows)
        rows = (listed.row for listed in sample)
        return estimate_precision(rows, self._entry, self._listing.corrections)

    def find_row(self, row_id: str) -> ReviewedRow | None:
        """Return the listed row with `row_id`, or None."""
        return self._rows_by_id.get(row_id)

    def find_last_reviewed_row(self) -> ReviewedRow | None:
        """Return the listed row whose review is the latest that can be undone, or None."""
        undo_stack = self._listing.corrections.undo_stack
        return next(filter(None, (self.find_row(id) for id, _ in reversed(undo_stack))), None)

    def save_review(
        self, listed: ReviewedRow, action: ReviewAction, sense: str | None = None
    ) -> ReviewedRow:
        """Save a review, which this snapshot does not reflect.

        Args:
            listed: One of `listed_rows`.
            action: `accept` confirms the row's current label, which may be the user's. `clear`
                removes its verdict, and `undo` restores the one before its latest review.
            sense: The new label, for `relabel`.

        Returns:
            The row with its new verdict.

        Raises:
            InputError: The label is not a sense of the word, or `sense` does not match `action`.
        """
        if (action == "relabel") != (sense is not None):
            raise InputError(
                "sense is required for action 'relabel', and invalid for the others; "
                f"got action={action!r}, sense={sense!r}."
            )
        corrections, row = self._corrections, listed.row
        match action:
            case "accept" | "relabel":
                corrections.relabel(self._entry, row, sense or listed.label)
            case "reject":
                corrections.reject(row)
            case "clear":
                corrections.unreview(row)
            case "undo":
                corrections.undo(row)
        return self._attach_current_verdict(row, listed.generated)

    def _attach_current_verdict(self, row: Row, is_generated: bool) -> ReviewedRow:
        corrections = self._corrections.get_word_corrections(self._entry)
        return RowListing([row] * is_generated, self._entry, corrections).attach_verdict(row)

    @cached_property
    def _rows_by_id(self) -> dict[str, ReviewedRow]:
        return {listed.row.id: listed for listed in self._listing.listed_rows}
