"""The row type of a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kinsense.text.types import Occurrence

RELATIVE = "relative"
OWN = "own"


@dataclass(frozen=True, slots=True)
class Row:
    """One sense-labeled occurrence of a word.

    Attributes:
        id: Identifier that is stable across runs.
        kind: `RELATIVE` (the word replaces a relative), `OWN` (a corpus occurrence of the word) or
            `GIVEN` (labeled by the user).
        word: Lemma of the target word.
        pos: WordNet part of speech: `n`, `v`, `a` or `r`.
        sense: Sense key or custom sense id.
        text: The sentence.
        start: Character offset of the target in `text`.
        end: Exclusive end offset of the target.
        window: The seven Penn tags centered on the target.
        relative: The relative that the target replaced.
        relation: The relative's relation to the sense.
        original: The sentence before substitution.
        doc: Id of the source document.
        offset: Character offset of the sentence in that document.
        confidence: Confidence in the label, in [0, 1].
        metadata: The requested metadata fields of the source document, such as its date.
    """

    id: str
    kind: str
    word: str
    pos: str
    sense: str
    text: str
    start: int
    end: int
    window: tuple[str, ...] | None = None
    relative: str | None = None
    relation: str | None = None
    original: str | None = None
    doc: str | None = None
    offset: int | None = None
    confidence: float | None = None
    metadata: Mapping[str, str] | None = field(default=None, hash=False)

    @property
    def occurrence(self) -> Occurrence:
        return Occurrence(self.text, self.start, self.end)
