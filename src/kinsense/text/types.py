"""The internal type for a word in context."""

from typing import NamedTuple


class Occurrence(NamedTuple):
    """A word in context.

    Attributes:
        text: The context, usually a sentence.
        start: The word's start offset in `text`, in characters.
        end: Its exclusive end offset.
    """

    text: str
    start: int
    end: int
