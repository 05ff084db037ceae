"""The balance stage: reads only as many rows of each sense as `balance` and `per_sense` need."""

from collections.abc import Callable, Iterator, Mapping

from kinsense.core.progress import report_task
from kinsense.formats.balancing import get_wordnet_weights, resample_rows, scale_sizes
from kinsense.formats.rows import Row
from kinsense.lexicon.senses import Entry

from .config import LabelSettings
from .streams import RowBuffer, RowPool

_Buffers = Mapping[str, RowBuffer]  # By sense id.


def balance_rows(entry: Entry, pool: RowPool, settings: LabelSettings) -> list[Row]:
    """Return the entry's rows, grouped by sense. A sense with too few rows is oversampled."""
    max_rows, is_thesis = settings.per_sense, settings.family == "thesis"
    with report_task(f"Sampling rows for {entry.name}") as advance:
        buffers = {
            sense_id: RowBuffer(_report_rows(stream, advance))
            for sense_id, stream in pool.streams.items()
        }
        if settings.balance is None:
            return _read_all_senses(buffers, max_rows)
        if settings.balance == "corpus" and is_thesis:
            return _sample_proportionally(buffers, pool, max_rows)
        if settings.balance == "uniform":
            counts = {sense_id: len(b.read_rows(max_rows)) for sense_id, b in buffers.items()}
            sizes = {sense_id: max(counts.values()) for sense_id in counts if counts[sense_id]}
        elif settings.balance == "corpus":
            sizes = _compute_sizes(buffers, pool.estimate_corpus_counts(), max_rows)
        else:
            sizes = _compute_sizes(buffers, get_wordnet_weights(entry), max_rows)
        # The thesis samples from all matches. Otherwise the first rows are already a sample.
        read_all = max_rows is None and is_thesis
        return [
            row
            for sense_id, size in sizes.items()
            for row in resample_rows(
                buffers[sense_id].read_rows(None if read_all else size), size, settings.seed
            )
        ]


def _report_rows(rows: Iterator[Row], advance: Callable[[float], None]) -> Iterator[Row]:
    for row in rows:
        advance(1)
        yield row


def _read_all_senses(buffers: _Buffers, max_rows: int | None) -> list[Row]:
    return [row for buffer in buffers.values() for row in buffer.read_rows(max_rows)]


def _compute_sizes(
    buffers: _Buffers, weights: Mapping[str, float], max_rows: int | None
) -> dict[str, int]:
    """Return sizes proportional to `weights`, scaled to the highest-weighted sense with rows."""
    weights = {sense_id: w for sense_id, w in weights.items() if buffers[sense_id].read_rows(1)}
    top_sense = max(weights, key=weights.__getitem__, default=None)
    return scale_sizes(weights, len(buffers[top_sense].read_rows(max_rows))) if top_sense else {}


def _sample_proportionally(buffers: _Buffers, pool: RowPool, max_rows: int | None) -> list[Row]:
    """Downsample all senses by one factor, using corpus counts estimated from the rows read."""
    if max_rows is None:
        return _read_all_senses(buffers, None)
    rows: list[Row] = []
    for _ in range(2):  # The first pass improves the estimate for the second.
        sizes = _compute_sizes(buffers, pool.estimate_corpus_counts(), max_rows)
        if max(sizes.values(), default=0) < max_rows:  # No sense needs downsampling.
            sizes = dict.fromkeys(sizes, max_rows)
        rows = [
            row for sense_id, size in sizes.items() for row in buffers[sense_id].read_rows(size)
        ]
    return rows
