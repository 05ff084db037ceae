"""The training data: WordNet's senses and examples, and unlabelled sentences."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from kinsense.contextual.descriptions import Description, describe_sense, get_sense_examples
from kinsense.contextual.encoder.transformer import TargetSpans
from kinsense.contextual.sense_embeddings import MAX_EXAMPLES_PER_SENSE
from kinsense.indexer import CorpusIndex
from kinsense.lexicon import WordNet

_SUBSTITUTED_EXAMPLE_WEIGHT = 0.6
_WORD = re.compile(r"(?<![\w'’-])[A-Za-z]{3,}(?![\w'’-])")
_SAMPLING_WORDS = ("the", "a", "to", "of", "and", "in", "he", "she", "it", "you", "i")
_SENTENCE_WORD_COUNTS = range(8, 27)
_AUXILIARY_LEMMAS = ("have", "do")


class Example(NamedTuple):
    """A WordNet example, with the row of its sense and its weight in the loss."""

    passage: TargetSpans
    row: int
    weight: float


class SenseData:
    """The senses of the common polysemous words, numbered by row.

    Args:
        wordnet: The database.
        max_word_count: Limits the words, for a trial run.
    """

    def __init__(self, wordnet: WordNet, max_word_count: int | None = None) -> None:
        self.wordnet = wordnet
        words = (wordnet.get_senses(entry[:-2], entry[-1]) for entry in wordnet.entries)
        common_words = islice(filter(self._is_common_and_polysemous, words), max_word_count)
        self.senses = [sense for senses in common_words for sense in senses]
        self.synsets = wordnet.sense_synset[self.senses]
        self._rows = {sense: row for row, sense in enumerate(self.senses)}

    def _is_common_and_polysemous(self, senses: range) -> bool:
        wordnet = self.wordnet
        return len(senses) > 1 and (
            bool(wordnet.sense_tag_counts[senses].any())
            or sum(bool(wordnet.get_examples(wordnet.get_synset(s))) for s in senses) > 1
        )

    @cached_property
    def descriptions(self) -> list[Description]:
        return [describe_sense(self.wordnet, sense) for sense in self.senses]

    @cached_property
    def examples(self) -> list[Example]:
        examples = []
        for row, sense in enumerate(self.senses):
            gloss = self.wordnet.glosses[self.wordnet.get_synset(sense)]
            for text, start, end in get_sense_examples(self.wordnet, sense)[
                :MAX_EXAMPLES_PER_SENSE
            ]:
                weight = 1 if text.rstrip(".") in gloss else _SUBSTITUTED_EXAMPLE_WEIGHT
                examples.append(Example((text, [(start, end)]), row, weight))
        return examples

    def get_candidate_rows(self, row: int) -> list[int]:
        """Return the rows of all senses of the word that has the sense in `row`."""
        wordnet, sense = self.wordnet, self.senses[row]
        senses = wordnet.get_senses(wordnet.get_lemma(sense), wordnet.get_pos(self.synsets[row]))
        return [self._rows[sense] for sense in senses]

    def find_word_rows(self, word: str) -> list[int]:
        """Return the rows of the senses that `word` may have in any part of speech."""
        wordnet = self.wordnet
        lemmas = [(lemma, pos) for pos in "nvar" for lemma in wordnet.get_base_forms(word, pos)]
        if any(lemma in _AUXILIARY_LEMMAS for lemma, _ in lemmas):
            return []
        senses = (sense for lemma in lemmas for sense in wordnet.get_senses(*lemma))
        return [self._rows[sense] for sense in senses if sense in self._rows]


def sample_sentences(index: CorpusIndex, data: SenseData, count: int) -> list[TargetSpans]:
    """Return short sentences of the corpus, with every WordNet word as a target."""
    wordnet, passages = data.wordnet, list[TargetSpans]()
    for hit in index.sentences(_SAMPLING_WORDS):
        if len(hit.text.split()) not in _SENTENCE_WORD_COUNTS:
            continue
        words = _WORD.finditer(hit.text)
        spans = [w.span() for w in words if any(wordnet.get_base_forms(w[0], p) for p in "nvar")]
        passages += [(hit.text, spans)] if spans else []
        if len(passages) == count:
            break
    return passages


def group_by_length(lengths: Sequence[int], batch_size: int, seed: int = 0) -> list[list[int]]:
    """Return shuffled batches of indices whose lengths are equal, so that none needs padding."""
    rng = np.random.default_rng(seed)
    groups: dict[int, list[int]] = {}
    for index in rng.permutation(len(lengths)).tolist():
        groups.setdefault(lengths[index], []).append(index)
    batches = [
        batch.tolist()
        for group in groups.values()
        for batch in np.array_split(group, -(-len(group) // batch_size))
    ]
    return [batches[index] for index in rng.permutation(len(batches))]
