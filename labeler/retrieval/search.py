"""Searches a word's sentences for those of one sense, with relevance feedback."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nlargest

from kinsense.indexer import CorpusIndex, Hit
from kinsense.lexicon.inflection import forms
from kinsense.lexicon.senses import Sense
from kinsense.lexicon.wordnet import WordNet

from ..relatives.base import get_sense_synsets
from .windows import split_long_hit

_TERM = re.compile(r"[^\W\d_]{3,}")
_MAX_DOCUMENT_QUERY_TERMS = 32
_MAX_ATTESTED_QUERY_TERMS = 16
_DOCUMENTS_PER_HIT = 6  # Documents opened for each requested sentence.
_MAX_HITS_PER_DOCUMENT = 40
_MAX_LINKED_SYNSETS = 40
_LINKS = (
    *("hypernym", "instance_hypernym", "hyponym", "similar", "topic", "topic_member"),
    *("part_meronym", "part_holonym", "derivation", "verb_group", "also"),
)
_LINKED_WORD_WEIGHT = 0.7
_LINKED_GLOSS_WEIGHT = 0.25
_FEEDBACK_WEIGHT = 1.5
_REPEATED_DOCUMENT_PENALTY = 0.8  # Multiplies the score of a document's further sentences.
_FUNCTION_WORDS = frozenset(
    _TERM.findall(
        """the and for with that this from are was were has have had not but its his her their they
        which who whom what when where into than then there these those such some any all also been
        being will would can could may might especially usually often something someone used use"""
    )
)


def extract_terms(text: str) -> set[str]:
    return set(_TERM.findall(text.lower())) - _FUNCTION_WORDS


def build_sense_query(sense: Sense, wordnet: WordNet) -> dict[str, float]:
    """Weight the terms of a sense's gloss, examples and relatives, with their plurals."""
    synsets = get_sense_synsets(sense, wordnet)
    linked = [link for synset in synsets for link in wordnet.get_related_synsets(synset, *_LINKS)]
    linked = linked[:_MAX_LINKED_SYNSETS]
    synonyms = [word for synset in synsets for word in wordnet.get_words(synset)]
    name = "" if "%" in sense.id else sense.id.rpartition(".")[2]
    sources = (
        (_LINKED_GLOSS_WEIGHT, map(wordnet.get_definition, linked)),
        (_LINKED_WORD_WEIGHT, (word for synset in linked for word in wordnet.get_words(synset))),
        (_LINKED_WORD_WEIGHT, sense.examples),
        (1.0, [name, sense.gloss, *synonyms, *(sense.relatives or ()), *sense.added]),
    )
    query = {
        form: weight
        for weight, texts in sources
        for term in sorted(extract_terms(" ".join(texts)))
        for form in forms(term, "n")
    }
    excluded = extract_terms(" ".join(sense.excluded))
    return {term: weight for term, weight in query.items() if term not in excluded}


def expand_query(
    query: Mapping[str, float], relevant: Sequence[str], irrelevant: Sequence[str]
) -> dict[str, float]:
    """Reweight `query` by sentences that did and did not have the sense, and add their terms."""
    relevant_counts, irrelevant_counts = (
        Counter(term for text in texts for term in sorted(extract_terms(text)))
        for texts in (relevant, irrelevant)
    )
    expanded = {}
    for term in (*query, *relevant_counts):
        hits, misses = relevant_counts[term], irrelevant_counts[term]
        precision = (hits + 1) / (hits + misses + 1)
        expanded[term] = precision * (query.get(term, 0) + _FEEDBACK_WEIGHT * hits / (hits + 2))
    return expanded


class SentenceSearch:
    """Ranks the sentences of one word. Lucene ranks documents, and their sentences are reranked.

    The work depends on the number of requested sentences, not on the size of the corpus.
    """

    def __init__(self, index: CorpusIndex, word_forms: Collection[str], seed: int) -> None:
        self._index = index
        self._forms = word_forms
        self._form_terms = extract_terms(" ".join(word_forms))
        self._seed = seed
        self._opened_documents: set[int] = set()
        self._hits: list[Hit] = []
        self._length_norms: list[float] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._used_locations: set[tuple[str, int]] = set()

    def exclude(self, locations: Iterable[tuple[str, int]]) -> None:
        """Never return the sentences at these `(doc, offset)` pairs."""
        self._used_locations.update(locations)

    def find_hits(self, query: Mapping[str, float], count: int) -> list[Hit]:
        """Return at most `count` sentences that match `query` best and were not returned before."""
        query = {term: weight for term, weight in query.items() if term not in self._form_terms}
        self._open_documents(query, _DOCUMENTS_PER_HIT * count)
        scores: dict[int, float] = defaultdict(float)
        for term, weight in query.items():
            postings = self._postings.get(term, ())
            inverse_frequency = math.log((len(self._hits) + 10) / (len(postings) + 1))
            for number in postings:
                scores[number] += weight * inverse_frequency * self._length_norms[number]
        document_counts, ranked = Counter[str](), []
        for number in sorted(scores, key=scores.__getitem__, reverse=True):
            hit = self._hits[number]
            if (hit.doc, hit.offset) not in self._used_locations:
                penalty = _REPEATED_DOCUMENT_PENALTY ** document_counts[hit.doc]
                ranked.append((scores[number] * penalty, -number))
                document_counts[hit.doc] += 1
        hits = [self._hits[-negated_number] for _, negated_number in nlargest(count, ranked)]
        self.exclude((hit.doc, hit.offset) for hit in hits)
        return hits

    def _open_documents(self, query: Mapping[str, float], count: int) -> None:
        # A gloss has many heavy terms that never occur, which would crowd out the feedback.
        attested = (term for term in query if term in self._postings)
        terms = nlargest(_MAX_DOCUMENT_QUERY_TERMS, query, key=query.__getitem__)
        terms += nlargest(_MAX_ATTESTED_QUERY_TERMS, attested, key=query.__getitem__)
        documents = self._index.rank_documents(
            self._forms,
            {term: query[term] for term in terms},
            count,
            exclude=self._opened_documents,
            seed=self._seed,
        )
        self._opened_documents.update(documents)
        for document in documents:
            for long_hit in self._index.read_hits(document, self._forms)[:_MAX_HITS_PER_DOCUMENT]:
                for hit in split_long_hit(long_hit):
                    hit_terms = extract_terms(hit.text)
                    for term in hit_terms:
                        self._postings[term].append(len(self._hits))
                    self._hits.append(hit)
                    self._length_norms.append((len(hit_terms) + 10) ** -0.5)
