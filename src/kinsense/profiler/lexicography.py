"""What a lexicographer reads of a sense: collocates, keywords, substitutes and examples."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np

from kinsense.allwords.stop_words import read_stop_list
from kinsense.contextual.sense_space import load_sense_table
from kinsense.contextual.vectors import Floats, normalize_vectors
from kinsense.formats.rows import Row
from kinsense.indexer import CorpusIndex
from kinsense.labeler.scoring.diversity import order_by_marginal_relevance
from kinsense.lexicon import Entry, WordNet
from kinsense.lexicon.compiler import PARTS_OF_SPEECH
from kinsense.lexicon.inflection import get_entry_forms
from kinsense.profiler.results import Collocate

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_REPORTING_WORDS = ("said", "says", "say", "told", "according")
_COLLOCATION_RADIUS = 5
_MIN_DOCUMENT_COUNT = 2
_MAX_COUNTED_WORDS = 60  # Corpus frequencies are looked up for this many words of a sense.
_MAX_WORDS = 8
_MAX_SUBSTITUTES = 6
_IDEAL_WORD_COUNTS = (9, 26)
_WELL_FORMED = re.compile(r"[\"“]?[A-Z].*[.!?][\"”]?")
_ANAPHORIC_OPENING = re.compile(r"(?:He|She|It|They|This|That|These|Those|But|And|However)\b")
_DISTRACTING = re.compile(r"[\d()\[\]{}|/@#;:_…—]|\b[A-Z]{2,}\b")


class ContextStatistics:
    """Compares the contexts of some of a word's occurrences with the corpus.

    Args:
        entry: The word.
        index: The corpus.
        rows: The whole sample.
        occurrence_count: The estimated number of the word's occurrences in the corpus.
    """

    def __init__(
        self, entry: Entry, index: CorpusIndex, rows: Sequence[Row], occurrence_count: float
    ) -> None:
        self._index, self._rows = index, rows
        self._scale = max(1, occurrence_count / max(1, len(rows)))
        self._stop_list = read_stop_list("english")
        self._forms = set(_WORD.findall(" ".join(get_entry_forms(entry)).lower()))

    def find_collocates(self, rows: Sequence[Row]) -> list[Collocate]:
        """Rank the words within five of the target by logDice (Rychlý 2008)."""
        collocates, sense_frequency = [], self._scale * len(rows)
        for word, count in self._count_words(rows, _COLLOCATION_RADIUS).items():
            word_frequency = max(self._index.count(word), count)
            # Discounting keeps a chance pair of sampled occurrences from being scaled up.
            pair_frequency = min(word_frequency, count + (self._scale - 1) * (count - 1))
            log_dice = 14 + math.log2(2 * pair_frequency / (sense_frequency + word_frequency))
            collocates.append(Collocate(word, round(log_dice, 2), count))
        return sorted(collocates, key=lambda collocate: -collocate.log_dice)[:_MAX_WORDS]

    def find_keywords(self, rows: Sequence[Row]) -> list[str]:
        """Rank words by their frequency in `rows`, their IDF, and their rarity in other rows."""
        scores = {
            word: math.sqrt(count)
            * (count / self._sample_counts[word])
            * math.log((self._index.documents + 1) / (self._index.count_documents(word) + 0.5))
            for word, count in self._count_words(rows, None).items()
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_WORDS]

    @cached_property
    def _sample_counts(self) -> Counter[str]:
        return Counter(word for row in self._rows for word in self._get_words(row, None))

    def _count_words(self, rows: Sequence[Row], radius: int | None) -> dict[str, int]:
        counts, documents = Counter[str](), defaultdict(set)
        for row in rows:
            for word in self._get_words(row, radius):
                counts[word] += 1
                documents[word].add(row.doc)
        min_documents = min(_MIN_DOCUMENT_COUNT, len({row.doc for row in rows}))
        shared = Counter(
            {w: n for w, n in counts.items() if n > 1 and len(documents[w]) >= min_documents}
        )
        return dict(shared.most_common(_MAX_COUNTED_WORDS))

    def _get_words(self, row: Row, radius: int | None) -> Iterable[str]:
        before = _WORD.findall(row.text[: row.start].lower())[::-1][:radius]
        after = _WORD.findall(row.text[row.end :].lower())[:radius]
        words = (re.sub(r"['’]s$", "", word) for word in before + after)
        return dict.fromkeys(
            word
            for word in words
            if len(word) > 2
            and word not in _REPORTING_WORDS
            and word.isalpha()
            and word not in self._forms
            and word not in self._stop_list
        )


def find_substitutes(meanings: Floats, entry: Entry, wordnet: WordNet) -> list[str]:
    """Return the words of the shipped senses that are nearest to the occurrences' mean meaning."""
    table, substitutes = load_sense_table(), list[str]()
    rows = np.flatnonzero(table.parts_of_speech == PARTS_OF_SPEECH.index(entry.pos))
    similarities = normalize_vectors(table.descriptions[rows]) @ meanings.mean(axis=0)
    own_words: Collection[str] = {spelling.lower() for spelling in entry.spellings}
    for row in rows[np.argsort(-similarities)[: 10 * _MAX_SUBSTITUTES]].tolist():
        sense = wordnet.find_sense(table.sense_keys[row])
        if sense is None or wordnet.is_capitalized(sense):
            continue
        synset_words = [w.replace("_", " ") for w in wordnet.get_words(wordnet.get_synset(sense))]
        # The synset of a listed sense would only repeat what does not fit.
        if not any(word in own_words for word in synset_words):
            substitutes.append(synset_words[0])
    return list(dict.fromkeys(substitutes))[:_MAX_SUBSTITUTES]


def rank_examples(rows: Sequence[Row], embeddings: Floats, confidences: Floats) -> list[int]:
    """Order rows by typicality, confidence and readability, with one per document at first."""
    if not rows:
        return []
    typicality = embeddings @ normalize_vectors(embeddings.mean(axis=0))
    readability = np.array([_score_readability(row.text) for row in rows], np.float32)
    order = order_by_marginal_relevance(embeddings, confidences + 3 * typicality + readability)
    document_counts, ranks = Counter[str | None](), {}
    for index in order:
        ranks[index] = document_counts[rows[index].doc]
        document_counts[rows[index].doc] += 1
    return sorted(order, key=ranks.__getitem__)


def _score_readability(text: str) -> float:
    """Penalize what makes a sentence hard to read alone, after GDEX (Kilgarriff et al. 2008)."""
    words, (min_count, max_count) = text.split(), _IDEAL_WORD_COUNTS
    has_unpaired_quote = text.count('"') % 2 or text.count("“") != text.count("”")
    return -(
        0.04 * max(min_count - len(words), len(words) - max_count, 0)
        + 0.3 * (not _WELL_FORMED.fullmatch(text))
        + 0.2 * bool(has_unpaired_quote)
        + 0.1 * bool(_ANAPHORIC_OPENING.match(text))
        + 0.03 * len(_DISTRACTING.findall(text))
        + 0.02 * sum(word[0].isupper() for word in words[1:])
    )
