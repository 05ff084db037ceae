"""The select stage: applies `kinds`, `min_confidence` and the user's verdicts."""

from collections import Counter
from collections.abc import Sequence

from kinsense.formats.balancing import group_by_sense
from kinsense.formats.rows import OWN, Row
from kinsense.lexicon.senses import Entry

from .config import LabelSettings
from .drop_counts import DropCounter
from .review.listing import RowListing
from .review.word_corrections import WordCorrections
from .streams import Candidates, RowPool

_UNSEEN_SENSE_COUNT = 0.5  # A sense that is absent from the sample is rare, not impossible.


class RowSelector:
    """Selects the rows of one entry that may enter the dataset."""

    def __init__(self, entry: Entry, settings: LabelSettings, corrections: WordCorrections) -> None:
        self.drops = DropCounter()
        self._entry = entry
        self._settings = settings
        self._sense_ids = [sense.id for sense in entry.senses]
        self._corrections = corrections

    def select_rows(self, candidates: Candidates) -> RowPool:
        """Return the rows to balance, which do not depend on the verdicts."""
        return candidates if isinstance(candidates, RowPool) else self._build_pool(candidates)

    def apply_verdicts(self, rows: Sequence[Row]) -> list[Row]:
        """Return the dataset that the balanced `rows` and the verdicts define."""
        settings = self._settings
        listing = RowListing(rows, self._entry, self._corrections, settings.kinds, settings.seed)
        for reason, drop_count in listing.drops.items():
            self.drops.add(reason, drop_count)
        return listing.dataset_rows

    def _build_pool(self, rows: list[Row]) -> RowPool:
        selected_rows = []
        for row in rows:
            if row.sense not in self._sense_ids:
                self.drops.add("fits no listed sense")
            elif (row.confidence or 0) < self._settings.min_confidence:
                self.drops.add("below the confidence floor")
            elif row.kind in self._settings.kinds:
                selected_rows.append(row)
        sample = [row for row in rows if row.kind == OWN] or selected_rows
        counts = Counter(row.sense for row in sample)
        groups = group_by_sense(selected_rows, self._entry)
        return RowPool(
            {sense_id: iter(groups.get(sense_id, ())) for sense_id in self._sense_ids},
            lambda: {
                sense_id: counts[sense_id] or _UNSEEN_SENSE_COUNT for sense_id in self._sense_ids
            },
        )
