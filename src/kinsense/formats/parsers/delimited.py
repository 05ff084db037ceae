"""Splitting the lines of a CSV or TSV file into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from kinsense.core.errors import InputError
from kinsense.core.io.reading import MAX_LINE_CHARACTERS

_QUOTED_CELL = r'"(?:[^"]++|"")*+'
# Any prefix of what a CSV writer produces, which quotes each cell that contains a quotation mark.
_QUOTED_TSV_PREFIX = re.compile(
    rf'(?:(?:{_QUOTED_CELL}"|[^"\t\r\n]*+)[\t\r\n])*+(?:{_QUOTED_CELL}"?|[^"\t\r\n]*+)'
)


def has_literal_quotes(sample: str) -> bool:
    """Return whether the start of a TSV file shows that it was written without quoting."""
    return not _QUOTED_TSV_PREFIX.fullmatch(sample)


def split_line(line: str, separator: str) -> list[str]:
    """Split a single line leniently, as for a header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    line = line[:MAX_LINE_CHARACTERS].rstrip("\r\n")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def split_rows(
    lines: Iterator[str],
    name: str,
    separator: str,
    column_count: int,
    line_number: int,
    is_unquoted: bool,
    is_padded: bool,
) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line number and the cells of each row.

    Args:
        lines: The lines of the rows. Line endings inside a quoted cell are kept.
        name: File name for messages.
        separator: The delimiter. With a tab, quotation marks may be literal.
        column_count: The expected number of cells in a row.
        line_number: The number of the first of `lines`.
        is_unquoted: The result of `has_literal_quotes`.
        is_padded: Whether a space follows each separator, and is not part of the cell.

    Raises:
        InputError: A quoted cell of a CSV file is not closed.
    """
    pending: deque[str] = deque()

    def read_line() -> str | None:
        return pending.popleft() if pending else next(lines, None)

    for line in iter(read_line, None):
        cells = line.rstrip("\r\n").split(separator)
        row_lines = [line]
        if separator != "\t" and '"' in line:
            try:
                cells = _parse_quoted_row(row_lines, iter(read_line, None), separator)
            except csv.Error as error:
                raise InputError(
                    f"{name}, line {line_number}: a quoted cell is not closed properly, or is "
                    f"longer than {MAX_LINE_CHARACTERS:,} characters ({error}). "
                    'Inside quotes, write " as "".'
                ) from None
        elif '"' in line and _may_be_quoted(cells, is_unquoted and len(cells) == column_count):
            if quoted_cells := _parse_quoted_tsv_row(
                row_lines, iter(read_line, None), column_count
            ):
                cells = quoted_cells
            else:
                pending.extendleft(reversed(row_lines[1:]))
                del row_lines[1:]
        if is_padded and f'{separator} "' not in line:  # The CSV parser has skipped those spaces.
            cells[1:] = [cell.removeprefix(" ") for cell in cells[1:]]
        yield line_number, cells
        line_number += len(row_lines)


def _may_be_quoted(cells: list[str], needs_escaped_quote: bool) -> bool:
    return any(
        cell.startswith('"') and (not needs_escaped_quote or '""' in cell[1:]) for cell in cells
    )


def _parse_quoted_row(row_lines: list[str], lines: Iterator[str], separator: str) -> list[str]:
    """Parse the row that starts at `row_lines[0]`, appending each further line that it takes."""

    def record_lines() -> Iterator[str]:
        yield row_lines[0]
        for line in lines:
            row_lines.append(line)
            yield line

    # Leading spaces are part of a cell, unless they precede its opening quote.
    is_padded = re.search(rf'(?:^|{re.escape(separator)}) +"', row_lines[0]) is not None
    reader = csv.reader(
        record_lines(), delimiter=separator, skipinitialspace=is_padded, strict=True
    )
    return next(reader)


def _parse_quoted_tsv_row(
    row_lines: list[str], lines: Iterator[str], column_count: int
) -> list[str] | None:
    """Parse a row as `_parse_quoted_row` does. Return None if its quotation marks are literal."""
    try:
        cells = _parse_quoted_row(row_lines, lines, "\t")
    except csv.Error:
        return None
    # A quotation that opens in one complete row and closes in another is not a multi-line cell.
    spans_rows = (
        column_count > 1
        and row_lines[0].count("\t") == column_count - 1
        and sum(line.count("\t") == column_count - 1 for line in row_lines) > 1
        and all("\t" in line or not line.strip() for line in row_lines)
    )
    return None if spans_rows else cells
