"""The result of labelling one word, and its summary statistics."""

from collections import Counter
from dataclasses import dataclass, field

from kinsense.formats.balancing import OVERSAMPLING_SEPARATOR, group_by_sense, list_senses
from kinsense.formats.rows import OWN, Row
from kinsense.lexicon.senses import Entry


@dataclass(frozen=True)
class SenseSummary:
    """The row counts of one sense.

    Attributes:
        sense: The sense id.
        gloss: Its definition.
        rows: The number of rows, oversampled duplicates included.
        own: The number of distinct occurrences of the target word.
        copies: The number of oversampled duplicates.
        relatives: The number of distinct rows from each relative, in descending order.
    """

    sense: str
    gloss: str
    rows: int
    own: int
    copies: int
    relatives: dict[str, int]


@dataclass(frozen=True)
class WordSummary:
    """The row counts of one word.

    Attributes:
        word: The lemma.
        pos: Its part of speech.
        rows: The total number of rows.
        senses: The counts of each sense.
        empty: The ids of the senses without rows.
        drops: The number of dropped sentences, by reason.
        unlisted_share: The share of the sampled occurrences that fit no listed sense, in [0, 1].
            None if the method does not measure it.
        empty_reasons: Why a sense has no rows, by sense id, where the method knows.
        no_rows_reason: In a `LabelReport`, the cause and the remedy if the word has no rows at all.
    """

    word: str
    pos: str
    rows: int
    senses: list[SenseSummary]
    empty: list[str]
    drops: dict[str, int]
    unlisted_share: float | None = None
    empty_reasons: dict[str, str] = field(default_factory=dict)
    no_rows_reason: str | None = None


@dataclass(frozen=True)
class LabelledWord:
    """The result of labelling one word.

    Attributes:
        entry: The word and its senses, with corrections applied.
        rows: The dataset rows.
        drops: The number of dropped sentences, by reason, in descending order.
        unlisted_share: The share of the sampled occurrences that fit no listed sense, in [0, 1].
            None if the method does not measure it.
        empty_reasons: Why a sense has no rows, by sense id, where the method knows.
    """

    entry: Entry
    rows: list[Row]
    drops: dict[str, int]
    unlisted_share: float | None = None
    empty_reasons: dict[str, str] = field(default_factory=dict)

    def summarize(self) -> WordSummary:
        """Count the rows of each sense."""
        groups, senses = group_by_sense(self.rows, self.entry), []
        for sense in list_senses(self.entry, self.rows):
            rows = groups.get(sense.id, [])
            distinct_rows = [row for row in rows if OVERSAMPLING_SEPARATOR not in row.id]
            own_count = sum(row.kind == OWN for row in distinct_rows)
            relatives = dict(Counter(r.relative for r in distinct_rows if r.relative).most_common())
            duplicate_count = len(rows) - len(distinct_rows)
            senses.append(
                SenseSummary(
                    sense.id, sense.gloss, len(rows), own_count, duplicate_count, relatives
                )
            )
        empty_senses = [sense.sense for sense in senses if not sense.rows]
        return WordSummary(
            self.entry.word,
            self.entry.pos,
            len(self.rows),
            senses,
            empty_senses,
            self.drops,
            self.unlisted_share,
            {sense: why for sense, why in self.empty_reasons.items() if sense in empty_senses},
        )
