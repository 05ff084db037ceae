"""Detection of a dataset that was cut at a line end.

The first row's header holds the file's row count, and hashes of the ids of some evenly spaced rows
and the last row. A file is truncated if it has the sampled rows up to some point, each at its
recorded index, and none of the later ones. Filtering or shuffling shifts the indices, so neither is
mistaken for truncation, unless it removes only rows at the end.
"""

from dataclasses import dataclass
from typing import Any

import xxhash

from kinsense.core.progress import logger

LAYOUT_FIELD = "layout"
_MAX_SAMPLE_SIZE = 32


def _hash_row_id(row_id: str) -> str:
    return xxhash.xxh32_hexdigest(str(row_id).encode(errors="surrogatepass"))


class LayoutRecorder:
    """Counts and samples a stream of row ids, in constant memory."""

    def __init__(self) -> None:
        self.row_count = 0
        self._stride = 1
        self._sampled_ids: list[str] = []
        self._last_id = ""

    def add_row(self, row_id: str) -> None:
        if self.row_count % self._stride == 0:
            self._sampled_ids.append(row_id)
            if len(self._sampled_ids) > _MAX_SAMPLE_SIZE:
                self._sampled_ids, self._stride = self._sampled_ids[::2], 2 * self._stride
        self.row_count += 1
        self._last_id = row_id

    def to_dict(self) -> dict[str, object]:
        """Return the value of the header's `LAYOUT_FIELD`."""
        hashes = " ".join(map(_hash_row_id, [*self._sampled_ids, self._last_id]))
        return {"row_count": self.row_count, "stride": self._stride, "id_hashes": hashes}


@dataclass
class _Part:
    """The rows that came from one written file, of which a concatenation has several."""

    start_index: int
    expected_count: int
    hashes_by_index: dict[int, str]
    row_count: int = 0
    is_in_order: bool = True


class TruncationCheck:
    """Compares the rows that are read with the layout that their header records."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []
        self._row_count = 0
        self._seen_hashes: set[str] = set()

    def add_row(self, row_id: str, header: dict[str, Any] | None = None) -> None:
        """Add the next row. If it carries a `header`, the layout is removed from that."""
        if header and (part := self._parse_layout(header.pop(LAYOUT_FIELD, None))):
            self._parts.append(part)
        id_hash = _hash_row_id(row_id)
        self._seen_hashes.add(id_hash)
        self._row_count += 1
        if self._parts:
            part = self._parts[-1]
            part.is_in_order &= part.hashes_by_index.get(part.row_count, id_hash) == id_hash
            part.row_count += 1

    def warn_if_truncated(self, name: str) -> None:
        """Log a warning for each truncated part of the file `name`."""
        for part in self._parts:
            later_hashes = {h for i, h in part.hashes_by_index.items() if i >= part.row_count}
            if part.is_in_order and later_hashes and later_hashes.isdisjoint(self._seen_hashes):
                logger.warning(
                    "%s is truncated after row %s: it has only the first %s of the %s rows that "
                    "were written. Unless you removed the rest on purpose, copy or generate it "
                    "again.",
                    name,
                    f"{part.start_index + part.row_count:,}",
                    f"{part.row_count:,}",
                    f"{part.expected_count:,}",
                )

    def _parse_layout(self, layout: Any) -> _Part | None:
        try:
            row_count, stride = int(layout["row_count"]), int(layout["stride"])
            *hashes, last_hash = layout["id_hashes"].split()
        except (AttributeError, KeyError, TypeError, ValueError):
            return None  # Release 0.1.0 recorded none, and the rows are valid without it.
        hashes_by_index = {number * stride: id_hash for number, id_hash in enumerate(hashes)}
        return _Part(self._row_count, row_count, {**hashes_by_index, row_count - 1: last_hash})
