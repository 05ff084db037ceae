"""The input, intermediate and result types of the all-words tagger."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol, runtime_checkable

from kinsense.allwords.candidates import Candidates
from kinsense.lexicon.wordnet import to_lemma
from kinsense.text.types import Occurrence


class Reason(StrEnum):
    """The reason that a token has no sense. Each value is the text that outputs show."""

    STOP_WORD = "stop word"
    FUNCTION_WORD = "function word"
    AUXILIARY = "auxiliary"
    NUMBER = "number"
    ADDRESS = "address"
    NAME = "name"
    SYMBOL = "symbol"
    NOT_IN_WORDNET = "not in WordNet"
    NOT_RELATED = "nothing related"
    UNSURE = "below the threshold"
    NONE_OF_THESE = "none of these"
    INVALID_TAG = "invalid tag"
    NO_TAG = "no tag"
    NO_WORD = "no word"
    CONTEXT = "context only"


class Token(NamedTuple):
    """A word or compound to disambiguate.

    Attributes:
        start: The start offset in the sentence's text.
        end: The exclusive end offset.
        lemma: The lemma. If None, every base form of the text is tried.
        pos: `n`, `v`, `a` or `r`. If None, every part of speech is tried.
        reason: If set, the token gets no sense and is excluded from SenseRelate's window.
        others: Alternative (lemma, pos) pairs whose senses are also candidates.
        proper: Whether to keep only the senses that WordNet capitalizes, if there are any.
        excluded_senses: WordNet sense indices that are not candidates, such as a namesake that
            the context does not support.
    """

    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    reason: Reason | None = None
    others: tuple[tuple[str, str], ...] = ()
    proper: bool = False
    excluded_senses: tuple[int, ...] = ()


class Sentence(NamedTuple):
    """A tokenized sentence.

    Attributes:
        text: The sentence's text.
        tokens: Its tokens, in order.
        offset: Its start offset in the document.
        line: The number of the document line on which it starts, from 1.
    """

    text: str
    tokens: Sequence[Token]
    offset: int = 0
    line: int = 1


class PosToken(NamedTuple):
    """A single word with its Penn tag, before lemmatization and compound detection."""

    start: int
    end: int
    tag: str
    spelling: str  # normalized by `to_lemma`

    @classmethod
    def from_span(cls, text: str, start: int, end: int, tag: str) -> "PosToken":
        return cls(start, end, tag, to_lemma(text[start:end]))


class Target(NamedTuple):
    """A token to disambiguate, with the index of its sentence in the passage."""

    sentence_index: int
    token: Token
    candidates: Candidates


class Passage(NamedTuple):
    """Consecutive sentences of one document, with their targets in text order."""

    sentences: Sequence[Sentence]
    targets: Sequence[Target]

    def get_word(self, target: Target) -> str:
        return self.sentences[target.sentence_index].text[target.token.start : target.token.end]

    def get_occurrence(self, target: Target) -> Occurrence:
        return Occurrence(
            self.sentences[target.sentence_index].text, target.token.start, target.token.end
        )


class Method(Protocol):
    """A scorer of candidate senses. Each worker process builds its own instance."""

    def score(self, passage: Passage) -> Sequence[Sequence[float]]:
        """Return, for each target, a score for each sense of `candidates.entries`, in order.

        The first maximum is selected. If `candidates.custom`, a final extra score may stand for
        "none of these". Probabilities may sum to less than 1, and are never renormalized.
        """
        ...


@runtime_checkable
class BatchMethod(Protocol):
    """A `Method` that shares context within a passage, and is faster on several at once."""

    def score_passages(self, passages: Sequence[Passage]) -> Sequence[Sequence[Sequence[float]]]:
        """Return the result of `score` for each passage. No passage affects another's scores."""
        ...


@dataclass(slots=True)
class Support:
    """One context word's contribution to the score of a candidate sense.

    Attributes:
        word: The context word.
        sense: Its most related sense, as `word#pos#n`.
        score: The relatedness of that sense and the candidate.
    """

    word: str
    sense: str
    score: float


class ContextEvidence(NamedTuple):
    """A target's context words, and their contributions by WordNet sense index."""

    context: list[str]
    support: dict[int, list[Support]]


@dataclass(slots=True)
class SenseTrace:
    """The score of one candidate sense.

    Attributes:
        name: The sense as `word#pos#n`.
        sense: Its sense key or custom id.
        gloss: Its definition.
        score: Its score.
        support: The context words' contributions. Empty unless the method is SenseRelate.
    """

    name: str
    sense: str
    gloss: str
    score: float
    support: list[Support]


@dataclass(slots=True)
class Trace:
    """The scores from which a token's sense was selected.

    Attributes:
        context: The context words in SenseRelate's window. Empty for other methods.
        senses: Every candidate, with its score.
        unlisted_probability: For `contextual`, the probability that none of `senses` fits, which
            is 1 minus the sum of their scores. None for other methods.
    """

    context: list[str]
    senses: list[SenseTrace]
    unlisted_probability: float | None = None


@dataclass(slots=True)
class TaggedToken:
    """A token with its sense, or with the reason that it has none.

    Attributes:
        text: The token's text.
        start: Its start offset in the document.
        end: Its exclusive end offset in the document.
        sentence_start: The start offset of its sentence in the document.
        lemma: Its lemma, if known.
        pos: Its part of speech, if known.
        sense: A sense key, or an id from the senses file.
        number: The sense number, from 1.
        synset: The synset name, such as `dog.n.01`. None for a custom sense.
        gloss: The sense's definition.
        score: The sense's score: a probability for `contextual`, a sum for SenseRelate. If
            `min_confidence` rejected the sense, it is that sense's probability.
        reason: Why `sense` is None.
        fallback: Whether `backoff` assigned the first sense.
        trace: Every candidate's score, if the tagger has `trace=True`.
        supersense: The sense's lexicographer file, such as `noun.artifact`. A custom sense has
            one only if all of its WordNet senses share it.
    """

    text: str
    start: int
    end: int
    sentence_start: int
    lemma: str | None
    pos: str | None
    sense: str | None = None
    number: int | None = None
    synset: str | None = None
    gloss: str | None = None
    score: float | None = None
    reason: Reason | None = None
    fallback: bool = False
    trace: Trace | None = None
    supersense: str | None = None


@dataclass(slots=True)
class TaggedSentence:
    """The results for one sentence.

    Attributes:
        text: The sentence's text.
        offset: Its start offset in the document.
        line: The number of the document line on which it starts, from 1.
        tokens: One result for each token, in order.
    """

    text: str
    offset: int
    line: int
    tokens: list[TaggedToken]
