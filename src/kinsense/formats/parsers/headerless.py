"""Inference of the text and id columns of a table that has no header row."""

from collections.abc import Sequence

from kinsense.core.errors import InputError
from kinsense.formats.parsers.delimited import split_line

_MIN_TEXT_WORD_COUNT = 3


def infer_columns(lines: Sequence[str], name: str, text_field: str) -> tuple[str, list[str]] | None:
    """Name the columns of a table whose first row is data.

    Args:
        lines: The first lines of the table.
        name: File name for messages.
        text_field: The name to give the text column. A number selects that 1-based column.

    Returns:
        The separator and the column names: `text_field`, `id` for a first column of distinct
        values, and otherwise the 1-based column number. None if the first row may be a header.

    Raises:
        InputError: Several columns contain text, and `text_field` selects none.
    """
    lines = [line for line in lines if line.strip()]
    if not lines:
        return None
    separator, rows = _split_sample(lines)
    columns = list(zip(*rows, strict=True))
    header = [str(number) for number in range(1, len(columns) + 1)]
    if text_field not in header:
        numbers = [number for number, cells in zip(header, columns, strict=True) if _is_text(cells)]
        if not numbers or any(map(_starts_with_heading, columns)):
            return None
        if len(numbers) > 1:
            raise InputError(
                f"{name}: there is no header row, and columns {', '.join(numbers)} contain text. "
                f"Select one by number, as in --text-field {numbers[-1]}, or add a header row."
            )
        header[header.index(numbers[0])] = text_field
    first_cells = columns[0]
    if header[0] != text_field and len(set(first_cells)) == len(rows):
        header[0] = "id" if all(len(cell.split()) == 1 for cell in first_cells) else "1"
    return separator, header


def _split_sample(lines: Sequence[str]) -> tuple[str, list[list[str]]]:
    """Return the separator that splits most lines like the first, and those lines' cells."""
    for separator in "\t,;|":
        # A comma before a space is punctuation.
        if separator != "\t" and all(
            f"{separator} " in line for line in lines if separator in line
        ):
            continue
        rows = [
            line.rstrip("\r\n").split("\t") if separator == "\t" else split_line(line, separator)
            for line in lines
        ]
        rows = [row for row in rows if len(row) == len(rows[0])]
        if len(rows[0]) > 1 and 2 * len(rows) > len(lines):
            return separator, rows
    return "\t", [] if "\t" in lines[0] else [[line] for line in lines]


def _is_text(cells: Sequence[str]) -> bool:
    is_sentence = [
        sum(word.strip("\"'.,!?").isalpha() for word in cell.split()) >= _MIN_TEXT_WORD_COUNT
        for cell in cells
    ]
    return is_sentence[0] and 2 * sum(is_sentence) >= len(cells)


def _starts_with_heading(cells: Sequence[str]) -> bool:
    """Return whether a cell with no digit heads a column of numbers, dates or ids."""
    has_digit = [any(map(str.isdigit, cell)) for cell in cells]
    return len(cells) > 1 and not has_digit[0] and all(has_digit[1:]) and not _is_text(cells)
