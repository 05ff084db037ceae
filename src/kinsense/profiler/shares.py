"""Shares of a sample, with intervals, overall and by metadata."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kinsense.indexer import CorpusIndex
from kinsense.indexer.metadata import Condition
from kinsense.labeler.review.precision import compute_wilson_interval
from kinsense.profiler.results import Share

Mask = NDArray[np.bool_]

MISSING_VALUE, OTHER_VALUES = "(none)", "(other)"
_MAX_GROUP_COUNT = 30
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?")


def estimate_share(is_member: Mask, documents: Sequence[str]) -> Share:
    """Return the share with a Wilson interval at the sample's effective size.

    Occurrences in one document tend to have one sense, so they count as fewer observations.
    """
    size = len(is_member)
    share = float(is_member.mean()) if size else 0.0
    _, document_numbers, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    if 0 < share < 1:
        residuals = np.bincount(document_numbers, is_member - share)
        effective_size = share * (1 - share) * size**2 / max(float(residuals @ residuals), 1e-9)
    else:
        effective_size = len(sizes)
    trial_count = min(size, effective_size) if len(sizes) > 1 else len(sizes)
    low, high = compute_wilson_interval(share * trial_count, trial_count)
    return Share(round(share, 4), round(low, 4), round(high, 4))


def make_grouper(by: str, index: CorpusIndex) -> Callable[[Mapping[str, str]], str]:
    """Return a function from a document's metadata to its group.

    Args:
        by: A field, whose dates are reduced to years, or a condition such as `year>=2017`.
        index: Supplies the known fields.
    """
    if re.search("[<>=]", by):
        index.where(by)  # Raises the errors of an invalid condition.
        condition = Condition.parse(by, index.metadata_fields)

        def apply_condition(metadata: Mapping[str, str]) -> str:
            if (value := metadata.get(condition.field)) is None:
                return MISSING_VALUE
            return by if condition.matches(value) else f"not {by}"

        return apply_condition
    [field] = index.resolve_fields([by])

    def get_value(metadata: Mapping[str, str]) -> str:
        value = metadata.get(field, MISSING_VALUE)
        return value[:4] if _ISO_DATE.fullmatch(value) else value

    return get_value


def group_rows(values: Sequence[str]) -> dict[str, Mask]:
    """Return the rows of each value in sorted order, with the rarest values pooled at the end."""
    frequent = {value for value, _ in Counter(values).most_common(_MAX_GROUP_COUNT)}
    pooled = np.array([value if value in frequent else OTHER_VALUES for value in values], object)
    order = sorted(
        set(pooled), key=lambda v: (v in (MISSING_VALUE, OTHER_VALUES), v.isdigit() and len(v), v)
    )
    return {value: pooled == value for value in order}
