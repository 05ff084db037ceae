"""Draws a uniform sample of a word's occurrences, and adapts a model to it."""

from itertools import islice

from kinsense.contextual import WordModel
from kinsense.formats.rows import OWN, Row
from kinsense.indexer import CorpusIndex
from kinsense.lexicon import Entry, WordNet

from ..retrieval.extraction import InstanceExtractor
from ..retrieval.sentences import SentenceRetriever

ADAPTATION_SAMPLE_SIZE = 200


def sample_occurrences(
    entry: Entry, index: CorpusIndex, wordnet: WordNet, sample_size: int, seed: int = 0
) -> list[Row]:
    """Return unlabelled rows in the index's seeded order, one sentence per document at first."""
    extractor = InstanceExtractor(entry, SentenceRetriever(index, seed), wordnet, strict=True)
    return list(islice(extractor.extract_own_rows(), sample_size))


def adapt_model(
    model: WordModel,
    index: CorpusIndex,
    wordnet: WordNet,
    sample_size: int = ADAPTATION_SAMPLE_SIZE,
    seed: int = 0,
) -> None:
    if len(model.candidates.descriptions) > 1:
        rows = sample_occurrences(model.entry, index, wordnet, sample_size, seed)
        model.learn([row.occurrence for row in rows], [""] * len(rows), [OWN] * len(rows))
