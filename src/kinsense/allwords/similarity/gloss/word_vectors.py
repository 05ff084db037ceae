"""Word vectors from co-occurrence counts in WordNet's glosses."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from kinsense.allwords.senserelate.compounds import join_compounds
from kinsense.allwords.similarity.gloss.texts import build_text_table, get_base_form
from kinsense.allwords.similarity.ragged import Integers, Ragged
from kinsense.allwords.stop_words import StopList
from kinsense.lexicon.wordnet import WordNet

# The most frequent words each have a dimension. Signed feature hashing maps the others to the
# remaining dimensions, which barely changes cosines and makes vectors about 50 times shorter.
DIMENSIONS = 1024
_DEDICATED_DIMENSIONS = 512


def build_word_vectors(
    wordnet: WordNet, stop_list: StopList, stem: bool
) -> dict[str, Ragged | Integers]:
    """Build the text table, word frequencies (`uses`) and sparse vectors (the other two)."""
    from scipy.sparse import csr_array

    word_ids: dict[str, int] = {}

    def is_stop_word(word: str) -> bool:
        return all(component in stop_list for component in word.split("_"))

    @cache
    def register_word(word: str) -> int | None:
        base = get_base_form(wordnet, word)
        return (
            None
            if is_stop_word(word) or is_stop_word(base)
            else word_ids.setdefault(base, len(word_ids))
        )

    @cache
    def find_word_id(word: str) -> int | None:
        return (
            None
            if is_stop_word(word)
            else word_ids.get(get_base_form(wordnet, word) if stem else word)
        )

    @cache
    def tokenize_clause(clause: str) -> list[str]:
        words = re.findall("[a-z0-9]+", clause.lower().replace("'", ""))
        return [word for _, _, word in join_compounds(wordnet, words)]

    def make_encoder(get_word_id: Callable[[str], int | None]) -> Callable[[str], list[int]]:
        def encode_text(text: str) -> list[int]:
            words = (word for clause in text.split(";") for word in tokenize_clause(clause))
            return [n for n in map(get_word_id, words) if n is not None]

        return encode_text

    glosses = Ragged.from_rows(list(map(make_encoder(register_word), wordnet.glosses)))
    by_gloss = csr_array((np.ones_like(glosses.values), (glosses.row_indices, glosses.values)))
    frequencies = np.bincount(glosses.values)
    words = np.argsort(-frequencies, kind="stable")
    generator = np.random.RandomState(0)  # its stream is stable across NumPy versions
    dimensions = generator.randint(_DEDICATED_DIMENSIONS, DIMENSIONS, len(words))
    signs = generator.choice([-1, 1], len(words)).astype(np.int32)
    dedicated = slice(min(_DEDICATED_DIMENSIONS, len(words)))
    dimensions[dedicated], signs[dedicated] = np.arange(dedicated.stop), 1
    vectors = (by_gloss.T @ (by_gloss @ csr_array((signs, (words, dimensions))))).tocsr()
    return {
        "parts": build_text_table(wordnet, make_encoder(find_word_id), make_encoder(find_word_id)),
        "uses": frequencies,
        "dimensions": Ragged(vectors.indptr.astype(np.int64), vectors.indices.astype(np.uint16)),
        "counts": vectors.data.astype(np.int32),
    }
