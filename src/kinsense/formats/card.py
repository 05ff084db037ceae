"""The dataset card: a Markdown summary of a dataset's provenance and contents."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from statistics import fmean
from typing import Any

from kinsense.core.io.artifacts import CARD
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import write_atomically
from kinsense.core.messages import format_truncated_list
from kinsense.formats.balancing import list_senses
from kinsense.formats.rows import OWN, RELATIVE, Row
from kinsense.lexicon.senses import POS_NAMES, Entry, Sense

_MAX_RELATIVES = 5
_MAX_SOURCES = 20
# A whole value, or the operand of a condition such as `source=/data/news`.
_ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[=~<>]))\s*(?:[/\\]|~/|[A-Za-z]:[/\\]).*", re.DOTALL)
_DESCRIPTION = (
    "Made by kinsense. The rows are model-labelled, so some labels are wrong. In a `relative` row "
    "the word stands in the place of a related word, and `original` has the untouched sentence. "
    "An `own` row is a real use of the word. The sentences keep the licence of their corpus."
)


def card_path(dataset: StrPath) -> Path:
    """Return the path of a dataset's card.

    Args:
        dataset: Path of the dataset, such as `data.jsonl`.

    Returns:
        That path with `.card.md` appended.
    """
    return Path(f"{dataset}.card.md")


class DatasetCard:
    """Accumulates statistics one word at a time, so that the dataset need not be in memory.

    Args:
        header: The dataset's header, from `dataset_header`.
        sources: Names or paths of the corpora. A card is shared, so of an absolute path it shows
            only the last component.
    """

    def __init__(self, header: Mapping[str, Any], sources: Iterable[object] = ()) -> None:
        self._header = header
        self._sources = [str(_remove_directories(source)) for source in sources]
        self._sections: list[str] = []
        self._row_count = 0
        self._drop_counts: Counter[str] = Counter()

    def add(
        self,
        entry: Entry,
        rows: Sequence[Row],
        drops: Mapping[str, int] | None = None,
        *,
        unlisted_share: float | None = None,
        empty_reasons: Mapping[str, str] | None = None,
    ) -> None:
        """Add the statistics of one word.

        Args:
            entry: The word and its senses.
            rows: All of the word's rows.
            drops: Number of dropped sentences for each reason.
            unlisted_share: The share of the sampled occurrences that fit no listed sense.
            empty_reasons: Why a sense has no rows, by sense id.
        """
        self._row_count += len(rows)
        self._drop_counts.update(drops or {})
        columns = ("Sense", "Gloss", "Rows", "Relative", "Own", "Mean confidence", "Top relatives")
        lines = [
            _summarize_sense(sense, [row for row in rows if row.sense == sense.id])
            for sense in list_senses(entry, rows)
        ]
        parts = [
            f"### {_escape_markdown(entry.word)} ({POS_NAMES[entry.pos]})",
            _format_table(columns, lines),
        ]
        if unlisted_share is not None:
            parts.append(f"Sampled occurrences that fit no listed sense: {unlisted_share:.0%}.")
        parts += (
            f"No rows for {_escape_markdown(sense_id)}: {_escape_markdown(reason).rstrip('.')}."
            for sense_id, reason in (empty_reasons or {}).items()
        )
        if drops:
            counts = (
                f"{_escape_markdown(reason)} {count:,}"
                for reason, count in Counter(drops).most_common()
            )
            parts.append(f"Dropped: {'; '.join(counts)}.")
        self._sections.append("\n\n".join(parts))

    def render(self, title: str) -> str:
        """Return the card as Markdown, with `title` as its heading."""
        settings = self._header.get("settings", {})
        provenance = [
            ("Corpus", format_truncated_list(self._sources, _MAX_SOURCES)),
            ("Corpus fingerprint", self._header.get("corpus")),
            ("WordNet", self._header.get("wordnet")),
            ("WordNet fingerprint", self._header.get("wordnet_fingerprint")),
            ("Format version", self._header.get("format_version")),
        ]
        parts = [
            f"# {_escape_markdown(title)}",
            f"Rows: {self._row_count:,}. Words: {len(self._sections):,}.",
            _DESCRIPTION,
            "## Sources",
            _format_table(("Source", "Value"), (item for item in provenance if item[1])),
            "## Settings",
            _format_table(
                ("Setting", "Value"),
                ((name, _remove_directories(value)) for name, value in settings.items()),
            ),
            "## Dropped sentences",
            _format_table(("Reason", "Count"), self._drop_counts.most_common())
            if self._drop_counts
            else "None.",
            "## Senses",
            *self._sections,
        ]
        return "\n\n".join(parts) + "\n"

    def save(self, dataset: StrPath, *, overwrite: bool = False) -> Path:
        """Write the card for the dataset at path `dataset`, and return the card's path.

        A card that was edited is replaced only if `overwrite` is set.
        """
        with write_atomically(card_path(dataset), CARD, overwrite=overwrite) as temporary_path:
            temporary_path.write_text(
                self.render(Path(dataset).name), encoding="utf-8", errors="replace"
            )
        return card_path(dataset)


def _remove_directories(value: object) -> object:
    """Reduce each absolute POSIX or Windows path in `value` to its last component."""
    if isinstance(value, list | tuple):
        return list(map(_remove_directories, value))
    if value is None:
        return None
    return _ABSOLUTE_PATH.sub(lambda path: PureWindowsPath(path[0].strip()).name, str(value))


def _summarize_sense(sense: Sense, rows: Sequence[Row]) -> tuple[object, ...]:
    kinds = Counter(row.kind for row in rows)
    confidences = [row.confidence for row in rows if row.confidence is not None]
    mean = f"{fmean(confidences):.2f}" if confidences else None
    relatives = Counter(row.relative for row in rows if row.relative).most_common(_MAX_RELATIVES)
    top_relatives = ", ".join(f"{word} {count}" for word, count in relatives)
    return sense.id, sense.gloss, len(rows), kinds[RELATIVE], kinds[OWN], mean, top_relatives


def _format_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *(map(_escape_markdown, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escape_markdown(value: object) -> str:
    """Format `value` as literal Markdown text on one line."""
    if isinstance(value, list | tuple):
        return ", ".join(map(_escape_markdown, value))
    text = "" if value is None else " ".join(str(value).split())
    return re.sub(r"[\\`*\[\]<>|&~]|\b_|_\b", r"\\\g<0>", text)
