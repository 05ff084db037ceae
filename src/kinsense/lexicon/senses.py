"""Data types for words and their senses, from WordNet or a senses file."""

from dataclasses import dataclass
from typing import NamedTuple

from kinsense.lexicon.wordnet import WordNet

NONE_OF_THESE = "none"
POS_NAMES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}


@dataclass(frozen=True)
class Sense:
    """One sense of a word.

    Attributes:
        id: A WordNet sense key, or `word.name` from a senses file.
        gloss: The definition.
        examples: Example sentences.
        count: WordNet's tagged count, or the `weight` from a senses file.
        keys: The keys of the WordNet senses that it represents.
        relatives: User-defined relatives. None derives them from WordNet.
        added: Relatives that corrections add to those of the method.
        excluded: Relatives that corrections exclude.
    """

    id: str
    gloss: str
    examples: tuple[str, ...] = ()
    count: float = 0
    keys: tuple[str, ...] = ()
    relatives: tuple[str, ...] | None = None
    added: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """A word in one part of speech, with its senses.

    Attributes:
        word: The lemma, as spelled in WordNet (`art_gallery`) or in the senses file.
        pos: `n`, `v`, `a` or `r`.
        senses: The senses, in sense-number order.
        aliases: Alternative spellings of `word`.
        custom: Whether it comes from a senses file, so an occurrence may match no sense.
    """

    word: str
    pos: str
    senses: tuple[Sense, ...]
    aliases: tuple[str, ...] = ()
    custom: bool = False

    @property
    def name(self) -> str:
        """The identifier `word.pos`."""
        return f"{self.word}.{self.pos}"

    @property
    def spellings(self) -> tuple[str, ...]:
        """The word and its aliases as they appear in text."""
        return (self.word.replace("_", " "), *self.aliases)

    def get_frequencies(self) -> list[float]:
        """Return the sense counts. If any is zero, 1/r is added to that of sense number r."""
        needs_smoothing = any(sense.count == 0 for sense in self.senses)
        return [sense.count + needs_smoothing / rank for rank, sense in enumerate(self.senses, 1)]


class ScoredSense(NamedTuple):
    """A method's choice for one occurrence.

    Attributes:
        sense: The chosen sense, or None for "none of these".
        probability: The method's probability of that choice.
        fallback: Whether the first sense answered in place of the method.
    """

    sense: Sense | None
    probability: float
    fallback: bool = False


def make_wordnet_sense(wordnet: WordNet, sense_index: int) -> Sense:
    """Create the Sense for WordNet's sense at `sense_index`."""
    key, synset = wordnet.sense_keys[sense_index], wordnet.get_synset(sense_index)
    examples = tuple(wordnet.get_examples(synset))
    return Sense(
        key,
        wordnet.get_definition(synset),
        examples,
        int(wordnet.sense_tag_counts[sense_index]),
        (key,),
    )


def get_sense_indices(sense: Sense, wordnet: WordNet) -> list[int]:
    """Return the indices of the WordNet senses that `sense` represents."""
    return [index for index in map(wordnet.find_sense, sense.keys) if index is not None]


def wordnet_entry(wordnet: WordNet, lemma: str, pos: str) -> Entry:
    """Create the entry of an exact lemma, without morphological analysis.

    Args:
        wordnet: The database.
        lemma: A lowercase lemma, with underscores for spaces.
        pos: `n`, `v`, `a` or `r`.

    Returns:
        The entry. Its `senses` are empty if `wordnet` lacks the lemma.
    """
    return Entry(
        lemma, pos, tuple(make_wordnet_sense(wordnet, s) for s in wordnet.get_senses(lemma, pos))
    )
