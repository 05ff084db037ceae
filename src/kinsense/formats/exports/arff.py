"""Weka's ARFF: the sentence as a string, the seven tags as nominal values, and the sense last."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from kinsense.formats.dataset_header import METADATA_PREFIX
from kinsense.formats.rows import Row
from kinsense.text.pos_tagger import WINDOW_RADIUS, tag_windows

_BATCH_SIZE = 2000
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_TAG_NAMES = [
    f"m{-position}" if position < 0 else f"p{position}"
    for position in range(-WINDOW_RADIUS, WINDOW_RADIUS + 1)
]


def write_arff(
    path: Path, rows: Iterable[Row], header: str, metadata_fields: Sequence[str] = ()
) -> None:
    words: dict[str, None] = {}
    senses: dict[str, None] = {}
    tags: set[str] = set()
    rows = iter(rows)
    # Nominal attributes precede the data and list every value, so spool the rows to a file.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as data:
        while batch := list(islice(rows, _BATCH_SIZE)):
            computed_windows = iter(
                tag_windows(row.occurrence for row in batch if row.window is None)
            )
            for row in batch:
                window, word = row.window or next(computed_windows), f"{row.word}.{row.pos}"
                tags.update(window)
                words[word] = senses[row.sense] = None
                metadata = map((row.metadata or {}).get, metadata_fields)
                cells: tuple[str | int | None, ...]
                cells = row.id, row.text, row.start, row.end, word, *window, *metadata, row.sense
                data.write(",".join(map(_format_cell, cells)) + "\n")
        attributes = {
            **{"id": "string", "text": "string", "start": "numeric", "end": "numeric"},
            "word": _format_nominal(words),
            **dict.fromkeys(_TAG_NAMES, _format_nominal(sorted(tags))),
            **{_format_cell(METADATA_PREFIX + name): "string" for name in metadata_fields},
            "sense": _format_nominal(senses),
        }
        with path.open("w", encoding="utf-8", newline="") as stream:
            stream.write(f"% {header}\n@relation kinsense\n")
            stream.writelines(f"@attribute {name} {kind}\n" for name, kind in attributes.items())
            stream.write("@data\n")
            data.seek(0)
            shutil.copyfileobj(data, stream)


def _format_cell(value: str | int | None) -> str:
    if value is None:
        return "?"
    return f"'{value.translate(_ESCAPES)}'" if isinstance(value, str) else str(value)


def _format_nominal(values: Iterable[str]) -> str:
    return "{" + ",".join(map(_format_cell, values)) + "}"
