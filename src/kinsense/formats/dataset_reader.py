"""Reading datasets, including user-written ones that have only the required fields."""

import re
import sys

from kinsense.core.errors import InputError, StoreError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.reading import StrPath, get_display_name
from kinsense.formats.dataset import Dataset
from kinsense.formats.dataset_header import HEADER_FIELD, decode_header, decode_metadata
from kinsense.formats.detection import detect_input_format
from kinsense.formats.fields import (
    get_float_field,
    get_integer_field,
    get_pos_field,
    get_span_field,
    get_text_field,
)
from kinsense.formats.records import RECORD_FORMATS, Record, read_records
from kinsense.formats.rows import Row
from kinsense.formats.spans import check_span
from kinsense.formats.truncation import TruncationCheck
from kinsense.lexicon import Entry, find_word
from kinsense.lexicon.compiler import POS_BY_SENSE_KEY_TYPE

GIVEN = "given"  # The kind of a user-labeled row.
WINDOW_SIZE = 7

_REQUIRED_FIELDS = ("word", "sense", "text")


def read_dataset(path: StrPath, encoding: str = "utf-8") -> Dataset:
    """Read a dataset. Each row needs only `word`, `sense` and `text`.

    Args:
        path: A JSON Lines, JSON, Parquet, Arrow, CSV or TSV file, a saved Hugging Face dataset, or
            `-` for standard input.
        encoding: The encoding of a file that is not UTF-8 or UTF-16. By default Windows-1252.

    Returns:
        The rows, the header and any user-defined entries.

    Raises:
        InputError: The file cannot be read, or a row is invalid.
        StoreError: A header is corrupt or too new, or the rows mix WordNet versions.
    """
    format = detect_input_format(path, encoding)
    if format not in RECORD_FORMATS and str(path) == "-":
        format = "jsonl"
    elif format not in RECORD_FORMATS:
        raise InputError(
            f"{path}: a dataset's name must end in .jsonl, .json, .parquet, .arrow, .csv or .tsv."
        )
    dataset = Dataset([], source=get_display_name(path))
    entries: dict[str, Entry] = {}
    truncation_check = TruncationCheck()
    wordnet_fields = {"wordnet": "", "wordnet_fingerprint": ""}
    for location, record in read_records(path, format, _REQUIRED_FIELDS, encoding):
        header = None
        if record.get(HEADER_FIELD):
            header, entry = decode_header(record[HEADER_FIELD], location)
            for name in wordnet_fields:
                if value := header.get(name):
                    wordnet_fields[name] = wordnet_fields[name] or value
                    _check_same_wordnet(wordnet_fields[name], value, location)
            if not dataset.header.get("wordnet"):
                dataset.header = header
            if entry:
                entries[entry.name] = entry
        dataset.rows.append(_parse_row(record, location, entries))
        truncation_check.add_row(dataset.rows[-1].id, header)
    truncation_check.warn_if_truncated(dataset.source)
    dataset.entries = tuple(entries.values())
    return dataset


def _check_same_wordnet(earlier_version: str, version: str, location: str) -> None:
    """Compare two version numbers, or two fingerprints."""
    if earlier_version != version:
        raise StoreError(
            f"{location}: these rows were made with WordNet {version}, and earlier ones with "
            f"{earlier_version}. Keep them in separate files."
        )


def _parse_row(record: Record, location: str, entries: dict[str, Entry]) -> Row:
    def get_text(name: str) -> str | None:
        return get_text_field(record, name, location)

    def get_label(name: str) -> str:
        return sys.intern((get_text(name) or "").strip())

    word, sense, text = get_label("word"), get_label("sense"), get_text("text")
    if not (word and sense and text):
        missing = next(name for name in _REQUIRED_FIELDS if not get_label(name))
        raise InputError(f"{location}: the row has no `{missing}`. Fill it in, or delete the row.")
    wordnet_pos = _infer_pos(sense)
    pos = get_pos_field(record, location) or wordnet_pos or "n"
    start, end = get_span_field(record, text, location) or _find_span(text, word, pos, location)
    if not text.startswith(word, start, end):
        header_entry = entries.get(f"{word}.{pos}")
        # Only a custom word has aliases, and a senses file defines them if the header does not.
        has_aliases = not (header_entry or wordnet_pos)
        entry = header_entry or Entry(word.replace("_", " "), pos, ())
        check_span(text, (start, end), [entry], location, has_aliases)
    confidence = get_float_field(record, "confidence", location)
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError(f"{location}: `confidence` must be from 0 to 1; got {confidence}.")
    return Row(
        id=get_text("id") or compute_fingerprint(word, text, start),
        kind=sys.intern(get_label("kind").lower()) or GIVEN,
        word=word,
        pos=pos,
        sense=sense,
        text=text,
        start=start,
        end=end,
        window=_parse_window(record.get("window"), location),
        relative=get_text("relative"),
        relation=get_text("relation"),
        original=get_text("original"),
        doc=get_text("doc"),
        offset=get_integer_field(record, "offset", location),
        confidence=confidence,
        metadata=decode_metadata(record),
    )


def _infer_pos(sense: str) -> str | None:
    """Return the part of speech that a WordNet sense name encodes."""
    if key := re.search(r"%([1-5]):", sense):
        return POS_BY_SENSE_KEY_TYPE[key[1]]
    numbered = re.search(r"[#.]([nvars])[#.][0-9]+$", sense.lower())
    return numbered[1].replace("s", "a") if numbered else None


def _find_span(text: str, word: str, pos: str, location: str) -> tuple[int, int]:
    spans = find_word(text, Entry(word, pos, ()))
    if len(spans) != 1:
        raise InputError(
            f"{location}: the text has {word!r} {len(spans)} times. "
            "Give `start` and `end`, the span of the labelled word."
        )
    return spans[0]


def _parse_window(value: object, location: str) -> tuple[str, ...] | None:
    if value is None:
        return None
    tags = value.split() if isinstance(value, str) else value
    if not isinstance(tags, list) or len(tags) != WINDOW_SIZE:
        raise InputError(f"{location}: `window` must have {WINDOW_SIZE} tags, or be omitted.")
    return tuple(sys.intern(str(tag)) for tag in tags)
