"""The labelling pipeline: retrieve, filter, score, select and balance the rows of one word.

The stages exchange lazy streams, so a sentence is read only when a later stage requests a row.
`Labeler.write` writes the results afterwards.
"""

from dataclasses import dataclass, replace

from kinsense.indexer import CorpusIndex
from kinsense.lexicon.senses import Entry
from kinsense.lexicon.wordnet import WordNet

from .balancing import balance_rows
from .config import LabelSettings
from .drop_counts import merge_drop_counts
from .results import LabelledWord
from .retrieval.extraction import InstanceExtractor
from .retrieval.sentences import SentenceRetriever
from .review.corrections import WordCorrections
from .scoring.baselines import label_by_baseline
from .scoring.thesis import label_by_relative
from .selection import RowSelector
from .streams import Candidates


@dataclass(frozen=True)
class WordJob:
    """The picklable input of `label_word`. `entry` already has `corrections` applied."""

    entry: Entry
    index: CorpusIndex
    wordnet: WordNet
    settings: LabelSettings
    corrections: WordCorrections

    def run(self) -> LabelledWord:
        return label_word(self)


def label_word(job: WordJob) -> LabelledWord:
    """Run the stages for one word."""
    entry, wordnet, settings = job.entry, job.wordnet, job.settings
    is_contextual = settings.family == "contextual"

    # 1. Retrieve and tag the sentences that contain the word or one of its relatives.
    retriever = SentenceRetriever(job.index, settings.seed)

    # 2. Filter the matches, and substitute the word for each relative.
    exhaustive = settings.per_sense is None and not is_contextual
    extractor = InstanceExtractor(
        entry, retriever, wordnet, strict=is_contextual, exhaustive=exhaustive
    )
    drop_counters = [extractor.drops]

    # 3. Score: assign each row a sense and, with `contextual`, a confidence.
    candidates: Candidates
    shares, unlisted_share, empty_reasons = None, None, dict[str, str]()
    if is_contextual:
        from .scoring.contextual import ContextualLabeler  # Imports the encoder.

        contextual_labeler = ContextualLabeler(extractor, settings)
        candidates, shares, unlisted_share, empty_reasons = contextual_labeler.label_rows()
        drop_counters += contextual_labeler.drop_counters
    elif settings.family == "thesis":
        candidates = label_by_relative(extractor)
    else:
        candidates = label_by_baseline(extractor, settings)

    # 4. Select by row kind and confidence.
    selector = RowSelector(entry, settings, job.corrections)
    pool = selector.select_rows(candidates)
    drop_counters.append(selector.drops)
    if shares:  # The rows were retrieved with a bias toward rare senses.
        pool = replace(pool, estimate_corpus_counts=shares.copy)

    # 5. Balance the senses.
    rows = balance_rows(entry, pool, settings)

    # 6. Apply the verdicts last, so that they never change which rows are generated.
    rows = selector.apply_verdicts(rows)

    return LabelledWord(
        entry, rows, merge_drop_counts(drop_counters), unlisted_share, empty_reasons
    )
