"""Validation that a user's `start` and `end` select the intended word."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from kinsense.core.errors import InputError
from kinsense.lexicon import Entry, find_word
from kinsense.lexicon.wordnet import to_lemma

_MIN_SPELLING_SIMILARITY = 0.7  # SequenceMatcher ratio, which admits `color` for `colours`.
_OFFSET_HINT = (
    "Offsets count characters from 0, not tokens or bytes, and `end` is exclusive. "
    "Correct `start` and `end`, or omit both."
)
_TWO_WORD_CHARACTERS = re.compile(r"[^\W_]{2}")


def check_span(
    text: str,
    span: tuple[int, int],
    entries: Sequence[Entry],
    location: str,
    has_aliases: bool = False,
) -> None:
    """Reject a span that evidently misses its word, as token or byte offsets do.

    A span of whole words may be a variant spelling or a synonym, so it is rejected only if it is
    unlike the word, and the word is elsewhere in the text.

    Args:
        text: The text of the row.
        span: Its `start` and `end`.
        entries: The entries that the row's `word` may refer to. Empty if it has no `word`.
        location: The file and row, for the message.
        has_aliases: Whether the word may have aliases that `entries` lacks.

    Raises:
        InputError: The span is not a form of the word.
    """
    start, end = span
    form = text[start:end]
    if any(
        entry.spellings[0].lower() in form.lower() or find_word(form, entry) for entry in entries
    ):
        return
    is_whole_words = any(map(str.isalnum, form)) and not any(
        offset and _TWO_WORD_CHARACTERS.match(text, offset - 1) for offset in span
    )
    word_spans = [word_span for entry in entries for word_span in find_word(text, entry)]
    if is_whole_words and (has_aliases or not word_spans or _is_similar(form, entries)):
        return
    expected = f"a form of {entries[0].word!r}" if entries else "a whole word"
    if word_spans:
        expected += f" (which is at {word_spans[0][0]} to {word_spans[0][1]})"
    raise InputError(
        f"{location}: the span from {start} to {end} is {form[:40]!r}, not {expected}. "
        + _OFFSET_HINT
    )


def _is_similar(form: str, entries: Sequence[Entry]) -> bool:
    return any(
        SequenceMatcher(None, to_lemma(form), to_lemma(entry.word)).ratio()
        >= _MIN_SPELLING_SIMILARITY
        for entry in entries
    )
