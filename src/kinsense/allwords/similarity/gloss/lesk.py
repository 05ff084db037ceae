"""The extended gloss overlap of Banerjee and Pedersen."""

import re
from collections import defaultdict
from itertools import count, product

import numpy as np
from numpy.typing import NDArray

from kinsense.allwords.similarity.compiled import CachedTables
from kinsense.allwords.similarity.config import MeasureSettings, parse_relation
from kinsense.allwords.similarity.gloss.overlaps import SEGMENT_END, compute_overlap_scores
from kinsense.allwords.similarity.gloss.texts import (
    TextGatherer,
    build_text_table,
    build_weight_matrix,
    get_base_form,
)
from kinsense.allwords.similarity.pairs import DeduplicatingMeasure
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged
from kinsense.allwords.stop_words import StopList
from kinsense.lexicon.wordnet import WordNet

_DEFINITION_SOURCES = ("also", "attr", "glos", "holo", "hype", "hypo", "mero", "pert", "sim")
_DEFAULT_RELATIONS = (
    *map("-".join, product(_DEFINITION_SOURCES, repeat=2)),
    *("example-example", "example-glos", "glos-example"),
    *("example-syns", "syns-example", "glos-syns", "syns-glos"),
)
_STOP_WORD_ID = -2
_SEPARATORS = re.compile(r"""[.;:,?!(){}"`$%@<>]|(?<!\w)'|'(?!\w)|--""")


class Lesk(DeduplicatingMeasure):
    def __init__(self, wordnet: WordNet, settings: MeasureSettings) -> None:
        tables = full_tables = CachedTables(
            "gloss-words", wordnet.fingerprint, lambda: _build_tables(wordnet)
        )
        if settings.stop_list or settings.stem:
            stop_list, stem = settings.stop_list or StopList(), settings.stem
            key = wordnet.fingerprint, stop_list.cache_key, stem
            tables = CachedTables(
                "kept-words", key, lambda: _filter_tables(wordnet, full_tables, stop_list, stem)
            )
        relations = settings.relations or [parse_relation(line) for line in _DEFAULT_RELATIONS]
        texts, self._weights = build_weight_matrix(relations)
        self._gather_texts = TextGatherer(wordnet, tables.load_ragged("parts"), texts)
        self._normalize = settings.normalize

    def _score_pairs(self, senses: Integers, first: Integers, second: Integers) -> Floats:
        texts = self._gather_texts(senses)
        scales = np.ones(len(texts.starts) - 1)
        if self._normalize:
            lengths = np.bincount(
                texts.row_indices[texts.values != SEGMENT_END], minlength=len(scales)
            )
            scales /= np.maximum(lengths, 1)
        return compute_overlap_scores(first, second, texts, self._weights, scales)


def _build_tables(wordnet: WordNet) -> dict[str, Ragged | NDArray[np.uint8]]:
    """Build the text table, and its vocabulary `words` as newline-separated UTF-8."""
    word_ids: dict[str, int] = defaultdict(count().__next__)

    def encode_text(text: str) -> list[int]:
        return [*map(word_ids.__getitem__, _SEPARATORS.sub(" ", text).lower().split()), SEGMENT_END]

    text_table = build_text_table(wordnet, encode_text, lambda word: [word_ids[word], SEGMENT_END])
    return {"parts": text_table, "words": np.frombuffer("\n".join(word_ids).encode(), np.uint8)}


def _filter_tables(
    wordnet: WordNet, full_tables: CachedTables, stop_list: StopList, stem: bool
) -> dict[str, Ragged]:
    """Remove stop words from the text table, and lemmatize it if `stem` is set."""
    word_ids: dict[str, int] = defaultdict(count().__next__)

    def get_word_id(word: str) -> int:
        if word in stop_list or any(
            component in stop_list for component in re.findall(r"\w+", word)
        ):
            return _STOP_WORD_ID
        return word_ids[get_base_form(wordnet, word) if stem else word]

    words = full_tables.load_array("words").tobytes().decode().split("\n")
    starts, values = full_tables.load_ragged("parts")
    values = np.array([*map(get_word_id, words), SEGMENT_END], np.int32)[
        values
    ]  # SEGMENT_END is -1
    return {"parts": Ragged(starts, values).filter_values(values != _STOP_WORD_ID)}
