"""Lists of target words: one per line, or a table with a `word` column."""

import re
from collections.abc import Iterator

from kinsense.core.errors import InputError, UnknownWordError
from kinsense.core.io.reading import StrPath, get_display_name, read_text
from kinsense.core.progress import logger
from kinsense.formats.parsers.tables import parse_table
from kinsense.lexicon import Entry, Inventory, parse_pos

_WORD_COLUMNS = ("word", "words", "lemma")
_POS_COLUMNS = ("pos", "part of speech")
_SEPARATOR = re.compile(r"[\t,;|]")
_MAX_REPORTED_ERRORS = 20


def read_word_list(
    path: StrPath, inventory: Inventory, pos: str | None = None, skip_unknown: bool = False
) -> list[Entry]:
    """Read the entries of a word list.

    Args:
        path: A file whose lines are `word`, `word.v`, or a word and its part of speech in two
            cells; or a table with a `word` column.
        inventory: Resolves the words.
        pos: The part of speech of the words that do not specify one.
        skip_unknown: Log and omit words that `inventory` lacks, instead of raising.

    Returns:
        The entries, in file order.

    Raises:
        InputError: The file has no known word, or has invalid lines, which the message lists.
    """
    display_name, entries = get_display_name(path), []
    errors: list[str] = []
    for line_number, word, line_pos in _parse_word_list(path, errors):
        try:
            # Suggestions are slow, so compute them only for errors that will be reported.
            if not skip_unknown and len(errors) < _MAX_REPORTED_ERRORS:
                entries.append(inventory.entry(word, line_pos or pos))
            elif entry := inventory.find_entry(word, line_pos or pos):
                entries.append(entry)
            elif skip_unknown:
                logger.warning(
                    "%s, line %d: skipped %r, which is unknown.", display_name, line_number, word
                )
            else:
                errors.append(f"line {line_number}: unknown word")
        except UnknownWordError as error:
            suggestions = ", ".join(error.suggestions)
            errors.append(
                f"line {line_number}: unknown word {word!r}"
                + (suggestions and f" (try {suggestions})")
            )
        except InputError as error:
            errors.append(f"line {line_number}: {error}")
    _raise_errors(display_name, errors, "--skip-unknown omits unknown words")
    if not entries:
        raise InputError(f"{display_name} lists no known words. Put one word on each line.")
    return entries


def read_raw_word_list(path: StrPath) -> list[str]:
    """Return the words as written, such as `bank` or `bank.v`, without resolving them."""
    errors: list[str] = []
    words = [
        f"{word}.{parse_pos(pos)}" if pos else word
        for _, word, pos in _parse_word_list(path, errors)
    ]
    _raise_errors(get_display_name(path), errors, "its part of speech may follow in a second cell")
    return words


def _raise_errors(display_name: str, errors: list[str], hint: str) -> None:
    if errors:
        omitted_count = len(errors) - _MAX_REPORTED_ERRORS
        reported_errors = errors[:_MAX_REPORTED_ERRORS] + [f"and {omitted_count:,} more"] * (
            omitted_count > 0
        )
        title = f"{display_name} has invalid lines. Put one word on each line; {hint}."
        raise InputError("\n  ".join([title, *reported_errors]))


def _parse_word_list(path: StrPath, errors: list[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, word and part of speech of each row. Append to `errors`."""
    lines = ["" if line.lstrip().startswith("#") else line for line in read_text(path).split("\n")]
    rows = [
        (line_number, cells)
        for line_number, line in enumerate(lines, 1)
        if (cells := _split_cells(line))
    ]
    if not _has_header([cells for _, cells in rows[:10]]):
        for line_number, (word, *rest) in rows:
            if len(rest) > 1:
                errors.append(
                    f"line {line_number}: several cells, and no header names a word column"
                )
            else:
                yield line_number, word, "".join(rest)
        return

    def report_error(line_number: int, message: str) -> None:
        errors.append(f"line {line_number}: {message}")

    for line_number, record in parse_table(
        lines, get_display_name(path), [_WORD_COLUMNS], report_error
    ):
        word = next(record[column] for column in _WORD_COLUMNS if column in record).strip()
        if word:
            yield (
                line_number,
                word,
                next((record[c] for c in _POS_COLUMNS if c in record), "").strip(),
            )
        else:
            report_error(line_number, "the word is missing")


def _split_cells(line: str) -> list[str]:
    cells = (cell.strip().strip('"').strip() for cell in _SEPARATOR.split(line))
    return [] if line.lower().startswith("sep=") else [cell for cell in cells if cell]


def _has_header(rows: list[list[str]]) -> bool:
    """*Word* is a valid target, so it is a header only in row 0 or next to another cell."""
    return any(
        any(cell.lower() in _WORD_COLUMNS + _POS_COLUMNS[:1] for cell in cells)
        and (row_index == 0 or len(cells) > 1)
        and not any(cell.lower() in ("n", "v", "noun", "verb") for cell in cells)
        for row_index, cells in enumerate(rows)
    )
