"""The result of profiling a word."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    """A fraction of the sample from 0 to 1, with its 95% interval."""

    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Example:
    """A corpus sentence with the word at `text[start:end]`, and the id of its document."""

    text: str
    start: int
    end: int
    doc: str


@dataclass(frozen=True)
class Collocate:
    """A word near the target, its logDice score, and the sampled occurrences that have it."""

    word: str
    log_dice: float
    count: int


@dataclass(frozen=True)
class SenseProfile(Share):
    """A listed sense.

    Attributes:
        sense: Its id.
        gloss: Its definition.
        count: The sampled occurrences that have it.
        collocates: The strongest first.
        examples: Typical, readable sentences that differ from each other.
    """

    sense: str
    gloss: str
    count: int
    collocates: list[Collocate]
    examples: list[Example]


@dataclass(frozen=True)
class CandidateSense(Share):
    """A cluster of occurrences that fit no listed sense.

    Attributes:
        name: A suggested name, unique within the word.
        count: The occurrences in the cluster.
        keywords: Words that set its sentences apart from the corpus and from the other senses.
        substitutes: Words that could stand in the target's place.
        examples: Typical, readable sentences that differ from each other.
        members: Every sampled occurrence in the cluster, the most typical first.
    """

    name: str
    count: int
    keywords: list[str]
    substitutes: list[str]
    examples: list[Example]
    members: list[Example]


@dataclass(frozen=True)
class NameUsage:
    """The matches that are names or parts of names. They are outside the sample.

    Attributes:
        count: Their number, among the matches read to draw the sample.
        share_of_matches: Their fraction of those matches.
        names: The most frequent names, with their counts.
        examples: A sentence for each of those names.
    """

    count: int
    share_of_matches: float
    names: dict[str, int]
    examples: list[Example]


@dataclass(frozen=True)
class GroupShares:
    """The shares within one value of a metadata field.

    Attributes:
        value: The field's value.
        sample_size: The sampled occurrences with that value.
        senses: The share of each listed sense, by id.
        candidates: The share of each candidate sense, by name.
        unlisted: The share that fits no listed sense, the candidates included.
    """

    value: str
    sample_size: int
    senses: dict[str, Share]
    candidates: dict[str, Share]
    unlisted: Share


@dataclass(frozen=True)
class WordProfile:
    """How a corpus uses one word.

    Attributes:
        word: The lemma.
        pos: Its part of speech.
        match_count: The matches of its forms in the corpus, in any part of speech.
        sample_size: The occurrences in the uniform random sample.
        unlisted_share: The fraction of the sample that fits no listed sense, from 0 to 1.
        unlisted_interval: Its 95% interval.
        senses: The listed senses, in the entry's order.
        candidates: The clusters of the unlisted occurrences, the largest first.
        names: The matches that are names.
        excluded: The other sentences that were left out of the sample, by reason.
        by: The field or condition that `groups` splits by, or None.
        groups: The shares for each of its values.
    """

    word: str
    pos: str
    match_count: int
    sample_size: int
    unlisted_share: float
    unlisted_interval: tuple[float, float]
    senses: list[SenseProfile]
    candidates: list[CandidateSense]
    names: NameUsage
    excluded: dict[str, int]
    by: str | None
    groups: list[GroupShares]
