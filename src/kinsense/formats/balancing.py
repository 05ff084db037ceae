"""Resampling a word's rows to a target sense distribution."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from kinsense.formats.rows import Row
from kinsense.lexicon.senses import NONE_OF_THESE, Entry, Sense

OVERSAMPLING_SEPARATOR = "+"  # The nth duplicate of a row has the id `ID+n`.
UNLISTED_SENSE = Sense(NONE_OF_THESE, "none of these")
_DUPLICATE_SUFFIX = re.compile(rf"{re.escape(OVERSAMPLING_SEPARATOR)}[0-9]+$")


def scale_sizes(weights: Mapping[str, float], largest: int) -> dict[str, int]:
    """Scale `weights` so that the maximum is `largest`. A positive weight gets at least 1."""
    max_weight = max(weights.values(), default=0) or 1
    return {
        sense: max(1, round(largest * weight / max_weight)) if weight and largest else 0
        for sense, weight in weights.items()
    }


def get_wordnet_weights(entry: Entry) -> dict[str, float]:
    """Return each sense's tagged count, smoothed if any is zero."""
    return dict(zip((sense.id for sense in entry.senses), entry.get_frequencies(), strict=True))


def list_senses(entry: Entry, rows: Iterable[Row]) -> tuple[Sense, ...]:
    """Return the entry's senses, followed by `UNLISTED_SENSE` if a row has that label."""
    if any(row.sense == NONE_OF_THESE for row in rows):
        return (*entry.senses, UNLISTED_SENSE)
    return entry.senses


def group_by_sense(rows: Iterable[Row], entry: Entry) -> dict[str, list[Row]]:
    """Group `rows` by sense in the order of `entry`, with other labels last and no empty group."""
    groups: dict[str, list[Row]] = {sense.id: [] for sense in entry.senses}
    for row in rows:
        groups.setdefault(row.sense, []).append(row)
    return {sense: group for sense, group in groups.items() if group}


def resample_by_wordnet_counts(rows: Iterable[Row], entry: Entry, seed: int = 0) -> list[Row]:
    """Apply the thesis's `p2`: undersample or oversample sense i to `Nh * Fi / Fh` rows.

    F is WordNet's tagged count, N the row count, and h the most frequent sense that has rows. Rows
    whose label is not in `entry` are unchanged.
    """
    groups = group_by_sense(rows, entry)
    weights = {
        sense: weight for sense, weight in get_wordnet_weights(entry).items() if sense in groups
    }
    reference_size = len(groups[max(weights, key=weights.__getitem__)]) if weights else 0
    sizes = scale_sizes(weights, reference_size)
    return [
        row
        for sense, group in groups.items()
        for row in resample_rows(group, sizes.get(sense, len(group)), seed)
    ]


def remove_oversampling(rows: Sequence[Row]) -> list[Row]:
    """Return `rows` without the duplicates that `resample_rows` added.

    A user's own id may also end in `+1`, so a duplicate must repeat another row's occurrence.
    """
    keys = [(_DUPLICATE_SUFFIX.sub("", row.id), row.sense, row.text, row.start) for row in rows]
    seen_keys = {key for key, row in zip(keys, rows, strict=True) if key[0] == row.id}
    distinct_rows = []
    for key, row in zip(keys, rows, strict=True):
        if key[0] == row.id or key not in seen_keys:
            seen_keys.add(key)
            distinct_rows.append(row)
    return distinct_rows


def resample_rows(rows: Sequence[Row], size: int, seed: int) -> list[Row]:
    """Return exactly `size` rows, by seeded sampling or by even oversampling."""
    repeat_count, remainder = divmod(size, len(rows))
    sampled_rows = [
        rows[index] for index in sorted(random.Random(seed).sample(range(len(rows)), remainder))
    ]
    return [
        replace(row, id=f"{row.id}{OVERSAMPLING_SEPARATOR}{copy_number}") if copy_number else row
        for copy_number, group in enumerate([*[rows] * repeat_count, sampled_rows])
        for row in group
    ]
