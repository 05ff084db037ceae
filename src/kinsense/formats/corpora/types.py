"""Types of sense-tagged evaluation data: lexical-sample instances and all-words documents."""

from dataclasses import dataclass
from typing import NamedTuple

from kinsense.text.types import Occurrence


@dataclass(frozen=True, slots=True)
class Instance:
    """One occurrence of a target word in a lexical sample.

    Attributes:
        id: Instance id, unique within `item`.
        word: The target lemma.
        pos: WordNet part of speech, if the file gives one.
        occurrence: The context and the target's span.
        answers: Gold senses, any of which is correct. May be empty.
        item: The word as the file names it, such as `art.n`.
    """

    id: str
    word: str
    pos: str | None
    occurrence: Occurrence
    answers: tuple[str, ...] = ()
    item: str = ""


class AnnotatedToken(NamedTuple):
    """A span of a sentence. Tokens with an `id` are targets. `pos` is None for function words."""

    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    id: str | None = None
    answers: tuple[str, ...] = ()


class AnnotatedSentence(NamedTuple):
    text: str
    tokens: tuple[AnnotatedToken, ...]


class AnnotatedDocument(NamedTuple):
    """A document of an all-words corpus.

    Attributes:
        id: Document id.
        sentences: Each sentence's detokenized text and tokens.
    """

    id: str
    sentences: tuple[AnnotatedSentence, ...]
