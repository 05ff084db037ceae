"""The gloss vector measures of Patwardhan and Pedersen."""

import numpy as np

from kinsense.allwords.similarity.compiled import CachedTables, Kernel
from kinsense.allwords.similarity.config import MeasureSettings, parse_relation
from kinsense.allwords.similarity.gloss.texts import TextGatherer, build_weight_matrix
from kinsense.allwords.similarity.gloss.word_vectors import DIMENSIONS, build_word_vectors
from kinsense.allwords.similarity.pairs import DeduplicatingMeasure
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged
from kinsense.allwords.stop_words import AUXILIARIES, FUNCTION_WORDS, StopList
from kinsense.lexicon.wordnet import WordNet

_NEIGHBOR_LINKS = ("also", "attr", "holo", "hype", "hypo", "mero", "pert", "sim")


class VectorPairs(DeduplicatingMeasure):
    """The weighted mean of the cosines of several pairs of texts."""

    _default_relations: tuple[str, ...] = (
        *("example", "example-glos", "example-syns"),
        *("glos", "glosexample", "hype"),
    )

    def __init__(self, wordnet: WordNet, settings: MeasureSettings) -> None:
        # Perl's sample stop list has no verbs; keeping the auxiliaries approximates its scores.
        stop_list = settings.stop_list or StopList(FUNCTION_WORDS - AUXILIARIES)
        key = wordnet.fingerprint, stop_list.cache_key, settings.stem, DIMENSIONS
        tables = CachedTables(
            "word-vectors", key, lambda: build_word_vectors(wordnet, stop_list, settings.stem)
        )
        self._vectors = *tables.load_ragged("dimensions"), tables.load_array("counts")
        relations = settings.relations or list(map(parse_relation, self._default_relations))
        texts, weights = build_weight_matrix(relations)
        self._weights = weights / len(relations)
        text_table = tables.load_ragged("parts")
        if settings.max_word_frequency is not None:
            text_table = text_table.filter_values(
                tables.load_array("uses")[text_table.values] <= settings.max_word_frequency
            )
        self._gather_texts = TextGatherer(wordnet, text_table, texts)

    def _score_pairs(self, senses: Integers, first: Integers, second: Integers) -> Floats:
        return self._compare_texts(self._gather_texts(senses), self._weights, first, second)

    def _compare_texts(
        self, texts: Ragged, weights: Floats, first: Integers, second: Integers
    ) -> Floats:
        work_units = len(texts.values) + 5 * len(first)
        return _COSINE_KERNEL(work_units, first, second, *texts, *self._vectors, weights)


class Vector(VectorPairs):
    """The cosine of two vectors, each of which pools all the texts of a sense."""

    _default_relations = (
        "glosexample",
        "syns",
        *(f"glosexample({link})" for link in _NEIGHBOR_LINKS),
    )

    def _score_pairs(self, senses: Integers, first: Integers, second: Integers) -> Floats:
        starts, words = self._gather_texts(senses)
        pooled = Ragged(starts[:: len(self._weights)].copy(), words)
        return self._compare_texts(pooled, np.ones((1, 1)), first, second)


def _compute_cosines(
    first: Integers,
    second: Integers,
    text_starts: Integers,
    words: Integers,
    word_starts: Integers,
    dimensions: Integers,
    counts: Integers,
    weights: Floats,
) -> Floats:
    """A text's vector is the sum over its distinct words. Integer sums are exact."""
    vectors = np.zeros((len(text_starts) - 1, DIMENSIONS), np.int32)
    norms = np.zeros(len(vectors))
    last_text = np.full(len(word_starts), -1, np.int32)
    for text in range(len(vectors)):
        vector = vectors[text]
        for word in words[text_starts[text] : text_starts[text + 1]]:
            if last_text[word] != text:
                last_text[word] = text
                for index in range(np.uint64(word_starts[word]), np.uint64(word_starts[word + 1])):
                    vector[dimensions[index]] += counts[index]
        norms[text] = np.sqrt(_compute_dot_product(vector, vector))

    scores = np.zeros(len(first))
    field_count = len(weights)
    for pair in range(len(first)):
        for first_field in range(field_count):
            for second_field in range(field_count):
                first_text, second_text = (
                    first[pair] * field_count + first_field,
                    second[pair] * field_count + second_field,
                )
                weight, norm_product = (
                    weights[first_field, second_field],
                    norms[first_text] * norms[second_text],
                )
                if weight != 0 and norm_product > 0:
                    cosine = (
                        _compute_dot_product(vectors[first_text], vectors[second_text])
                        / norm_product
                    )
                    scores[pair] += weight * min(max(cosine, 0.0), 1.0)
    return scores


def _compute_dot_product(first_vector: Integers, second_vector: Integers) -> int:
    total = 0
    for index in range(len(first_vector)):
        total += int(first_vector[index]) * int(second_vector[index])
    return total


_COSINE_KERNEL = Kernel(_compute_cosines, _compute_dot_product, interpreter_budget=2_000)
