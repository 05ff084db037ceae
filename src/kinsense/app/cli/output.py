"""JSON and table output that several commands share."""

import io
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from kinsense.core.errors import OutputError
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.eval import Evaluation, Table

MAX_DETAILED_WORDS = 20  # Reports on more words print one line per word, not one table.
_REDIRECTED_WIDTH = 120
_MAX_LINE_WIDTH = 100


class _StandardOutput(io.FileIO):
    """Standard output's descriptor. It reports the first failed write, and discards later ones."""

    _has_failed = False

    def write(self, data: Any, /) -> int:
        if self._has_failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise OutputError(
                f"Cannot write to standard output: {error.strerror or error}. The output is "
                "incomplete. Free disk space, or redirect it elsewhere."
            ) from error


@contextmanager
def guard_standard_output() -> Iterator[None]:
    """Turn a failed write to redirected standard output, as on a full disk, into OutputError.

    The final flush happens here, because at interpreter exit its failure could not be reported.
    """
    original = sys.__stdout__
    if original is None or original is not sys.stdout or original.isatty():
        yield
        return
    original.flush()
    sys.stdout = guarded = io.TextIOWrapper(
        io.BufferedWriter(_StandardOutput(original.fileno(), "w", closefd=False)),
        original.encoding,
        original.errors,
        line_buffering=original.write_through,  # Set by PYTHONUNBUFFERED.
    )
    try:
        yield
    finally:
        sys.stdout = original
        try:
            guarded.flush()
        except BrokenPipeError:
            sys.exit(1)  # As Typer does when the reader, such as `head`, has exited.


def print_json(value: object) -> None:
    """Print `value`, which may contain dataclasses and arrays, as one line of JSON."""
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    sys.stdout.write(orjson.dumps(value, default=str, option=options).decode())


def print_wrapped(text: str) -> None:
    """Print an indented paragraph, wrapped to the terminal's width."""
    width = min(shutil.get_terminal_size((_MAX_LINE_WIDTH, 0)).columns, _MAX_LINE_WIDTH)
    print(textwrap.TextWrapper(width, " " * 3, " " * 7, break_on_hyphens=False).fill(text))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    """Print a table. Rich markup in the cells is not interpreted."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else _REDIRECTED_WIDTH)
    if title:
        console.print(Text(title, style="bold"))
    console.print(table)
    console.print()


def print_tables(tables: Iterable["Table"]) -> None:
    for table in tables:
        print_table(table.columns, table.rows, table.title)


def report_evaluation(
    evaluation: "Evaluation",
    report_path: Path | None,
    confusion_words: Sequence[str],
    as_json: bool,
    overwrite: bool = False,
) -> None:
    """Print the scores and confusion matrices, and write the HTML report to `report_path`."""
    from kinsense.eval import confusion_table, result_tables, write_report

    if report_path:
        write_report(evaluation, report_path, overwrite=overwrite)
        logger.info("Wrote %s.", report_path)
    if as_json:
        print_json(evaluation.to_dict(confusion_words))
        return
    print_tables(result_tables(evaluation))
    for note in evaluation.notes:
        print(note)
    print_tables(
        confusion_table(evaluation, word, method)
        for word in confusion_words
        for method in evaluation.methods
    )
