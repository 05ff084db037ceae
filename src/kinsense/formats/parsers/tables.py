"""The parser of delimited files: CSV and TSV, including the variants that spreadsheets export."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name, read_lines
from kinsense.formats.parsers.delimited import has_literal_quotes, split_line, split_rows
from kinsense.formats.parsers.headerless import infer_columns
from kinsense.formats.parsers.types import Column, get_column_names, normalize_column_name

_SEPARATORS = "\t,;|"
_MAX_HEADER_LINE = 20
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


class _MissingHeaderError(InputError):
    """No row has the required column names."""


def read_table(
    path: StrPath, required_columns: Sequence[Column], encoding: str = "utf-8"
) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream the rows of a delimited file.

    The header is the first row that has `required_columns` under any common separator. Title lines
    above it, empty rows and repeated headers are skipped.

    Yields:
        Each row's first line number, and its unmodified cells by lower-case column name.

    Raises:
        InputError: There is no header, or a row is malformed.
    """
    name = get_display_name(path)

    def raise_input_error(line: int, problem: str) -> None:
        raise InputError(f"{name}, line {line}: {problem}")

    lines = read_lines(path, encoding, keep_ends=True)
    return parse_table(lines, name, required_columns, raise_input_error)


def parse_table(
    lines: Iterable[str],
    name: str,
    required_columns: Sequence[Column],
    report: Callable[[int, str], None],
) -> Iterator[tuple[int, dict[str, str]]]:
    """Parse `lines` as `read_table` does, but pass each row with too many cells to `report`."""
    for line, row in parse_table_rows(lines, name, required_columns):
        if isinstance(row, str):
            report(line, row)
        else:
            yield line, row


def parse_table_rows(
    lines: Iterable[str],
    name: str,
    required_columns: Sequence[Column],
    sample: str = "",
    default_column: str | None = None,
) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Yield each row's line number with its cells, or with an error message if it is invalid.

    Args:
        lines: The lines of the table.
        name: File name for messages.
        required_columns: Columns that identify the header row.
        sample: The start of the text, which shows whether a TSV file uses quoting.
        default_column: If given, the table may have no header, and its text column gets this name.
    """
    lines = iter(lines)
    first_lines: list[str] = []
    try:
        separator, header = _find_header(lines, name, required_columns, first_lines)
        first_row_line = len(first_lines) + 1
        is_padded = first_lines[-1].count(f"{separator} ") == len(header) - 1 > 0
    except _MissingHeaderError:
        if not (inferred := default_column and infer_columns(first_lines, name, default_column)):
            raise
        (separator, header), lines, first_row_line = inferred, chain(first_lines, lines), 1
        is_padded = False
    named_columns = [(index, column) for index, column in enumerate(header) if column]
    is_unquoted = separator == "\t" and has_literal_quotes(sample)
    for line, cells in split_rows(
        lines, name, separator, len(header), first_row_line, is_unquoted, is_padded
    ):
        if not any(map(str.strip, cells)):
            continue
        if (
            normalize_column_name(cells[0][:200]) == header[0]
            and list(map(normalize_column_name, cells)) == header
        ):
            continue
        if len(header) == 1 and any(map(str.strip, cells[1:])):
            cells = [separator.join(cells)]
        if any(map(str.strip, cells[len(header) :])):
            yield (
                line,
                f"{len(cells)} cells under {len(header)} column names. "
                f"Put double quotes around any cell that holds {separator!r}.",
            )
            continue
        cells += [""] * (len(header) - len(cells))
        yield line, {column: cells[index] for index, column in named_columns}


def _find_header(
    lines: Iterator[str], name: str, required: Sequence[Column], consumed_lines: list[str]
) -> tuple[str, list[str]]:
    """Return the separator and the normalized column names. Append to `consumed_lines`."""
    alternatives = list(map(get_column_names, required))
    separators = _SEPARATORS
    widest_row: list[str] = []
    for number, line in enumerate(islice(lines, _MAX_HEADER_LINE), 1):
        consumed_lines.append(line)
        if hint := _SEPARATOR_HINT.fullmatch(line):
            separators = hint[1]
            continue
        splits = {
            separator: list(map(normalize_column_name, split_line(line, separator)))
            for separator in separators
        }
        for separator, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            if any(cells) and all(_has_column(cells, names) for names in alternatives):
                if duplicates := [
                    column for names in alternatives for column in names if cells.count(column) > 1
                ]:
                    raise InputError(
                        f"{name}, line {number}: two columns are named {duplicates[0]!r}. "
                        "Rename one."
                    )
                return separator, cells
        widest_row = max(widest_row, *splits.values(), key=len)
    expected = ", ".join(" or ".join(map(repr, names)) for names in alternatives)
    found = ", ".join(repr(cell[:30]) for cell in widest_row[:12]) or "nothing"
    raise _MissingHeaderError(
        f"{name}: no header row names {expected or 'any column'}; found {found}. "
        "Add a first row of column names, or rename the columns."
    )


def _has_column(cells: Sequence[str], names: Sequence[str]) -> bool:
    if not set(map(normalize_column_name, names)) & set(cells):
        return False
    # pandas writes numbers as default column names. Beside other cells, a number is data.
    return not names[0].isdigit() or all(cell.isdigit() for cell in cells if cell)
