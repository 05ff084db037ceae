"""Writers of JSON Lines, CSV, TSV and Parquet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from kinsense.core.io.checksums import make_checksum_placeholder
from kinsense.formats.records import FORMULA_PREFIX, Record

_PARQUET_ROW_GROUP_SIZE = 10_000


def write_json_lines(path: Path, records: Iterable[Record], compression: Any = None) -> None:
    from xopen import xopen

    with xopen(path, "wb", threads=0, format=compression) as stream:
        for record in records:
            stream.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


def write_delimited(
    path: Path, records: Iterable[Record], columns: Sequence[str], delimiter: str
) -> None:
    # Excel detects UTF-8 only from a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerow(columns)
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(
            [_escape_formula(record.get(name)) for name in columns] for record in records
        )


def write_parquet(
    path: Path,
    records: Iterable[Record],
    columns: Sequence[str],
    types: Mapping[str, Any] | None = None,
    kind: str | None = None,
) -> None:
    """Write Parquet.

    Args:
        path: The output file.
        records: The records.
        columns: The column names.
        types: The Arrow type of each column that is not a string.
        kind: If given, the artifact kind for a checksum placeholder in the file's metadata.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema(
        [(name, (types or {}).get(name, pa.string())) for name in columns],
        {"checksum": make_checksum_placeholder(kind)} if kind else None,
    )
    records = iter(records)
    with pq.ParquetWriter(path, schema, compression="zstd", write_page_checksum=True) as writer:
        while batch := list(islice(records, _PARQUET_ROW_GROUP_SIZE)):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def _escape_formula(value: object) -> object:
    cell = " ".join(value) if isinstance(value, tuple) else value
    return f"'{cell}" if isinstance(cell, str) and FORMULA_PREFIX.match(cell) else cell
