"""Conversion of estimator input to occurrences."""

import re
from collections.abc import Iterable
from typing import Any

from kinsense.core.errors import InputError
from kinsense.formats.rows import Row
from kinsense.lexicon.inflection import find_word
from kinsense.lexicon.senses import POS_NAMES, Entry
from kinsense.text.types import Occurrence


def to_occurrences(X: Iterable[Any], word: Entry | str | None) -> list[Occurrence]:
    """Convert rows, `(text, start, end)` triples, a data frame or raw sentences to occurrences.

    In a raw sentence the target is the first occurrence of `word`: an entry, `"bank"` or
    `"bank.n"`. A data frame needs a `text` column, and may have `start` and `end`.
    """
    if isinstance(X, str):
        raise InputError(f"X must be a list of sentences; got the single string {X!r:.80}.")
    if hasattr(X, "columns"):
        frame: Any = X
        if "text" not in frame.columns:
            raise InputError(
                f"X has no `text` column; got {list(frame.columns)}. Rename the sentence column."
            )
        has_spans = {"start", "end"} <= set(frame.columns)
        X = frame[list(Occurrence._fields)].to_numpy() if has_spans else frame["text"]
    return [_to_occurrence(item, word) for item in X]


def _to_occurrence(item: Any, word: Entry | str | None) -> Occurrence:
    if isinstance(item, Row):
        return item.occurrence
    if isinstance(item, str):
        return _find_first_occurrence(item, word)
    try:
        text, start, end = item
        occurrence = Occurrence(str(text), int(start), int(end))
    except (TypeError, ValueError):
        raise InputError(f"Expected a sentence or (text, start, end); got {item!r:.80}.") from None
    if not 0 <= occurrence.start < occurrence.end <= len(occurrence.text):
        raise InputError(f"start={start}, end={end} is not a span of {text!r:.80}.")
    return occurrence


def _find_first_occurrence(text: str, word: Entry | str | None) -> Occurrence:
    if word is None:
        raise InputError(
            "Raw sentences require a target word. Set the estimator's `word` or `entry` parameter."
        )
    if isinstance(word, Entry):
        entries = [word]
    elif pos_match := re.fullmatch(r"(.+)[.#]([nvar])", word):
        entries = [Entry(pos_match[1], pos_match[2], ())]
    else:
        entries = [Entry(word, pos, ()) for pos in POS_NAMES]
    spans = [span for entry in entries for span in find_word(text, entry)]
    if not spans:
        raise InputError(
            f"No form of {entries[0].word!r} is in {text!r:.80}. "
            "Remove the sentence, or pass it as (text, start, end)."
        )
    return Occurrence(text, *min(spans))
