"""The texts that the gloss measures compare: a sense's gloss and its neighbors' glosses."""

from collections.abc import Callable, Sequence

import numpy as np

from kinsense.allwords.similarity.config import TEXT_FIELDS, Relation, TextSpec
from kinsense.allwords.similarity.links import Links
from kinsense.allwords.similarity.ragged import Floats, Integers, Ragged
from kinsense.lexicon.compiler import PARTS_OF_SPEECH
from kinsense.lexicon.wordnet import WordNet


def build_text_table(
    wordnet: WordNet,
    encode_text: Callable[[str], list[int]],
    encode_word: Callable[[str], list[int]],
) -> Ragged:
    """Encode `TEXT_FIELDS` as word ids, in row `field_index * synset_count + synset`."""
    synsets = range(len(wordnet.glosses))
    encoders: dict[str, Callable[[int], list[int]]] = {
        "glos": lambda synset: encode_text(wordnet.get_definition(synset)),
        "example": lambda synset: [
            n for text in wordnet.get_examples(synset) for n in encode_text(text)
        ],
        "glosexample": lambda synset: encode_text(wordnet.glosses[synset]),
        "syns": lambda synset: [
            n for w in sorted(wordnet.get_words(synset)) for n in encode_word(w)
        ],
    }
    return Ragged.from_rows(
        [encoders[text_field](synset) for text_field in TEXT_FIELDS for synset in synsets]
    )


def get_base_form(wordnet: WordNet, word: str) -> str:
    """Return a word's unique base form, else its unique noun base form, else the word."""
    forms = [(form, pos) for pos in PARTS_OF_SPEECH for form in wordnet.get_base_forms(word, pos)]
    if len(forms) > 1:
        forms = [(form, pos) for form, pos in forms if pos == "n"]
    return forms[0][0] if len(forms) == 1 else word


def build_weight_matrix(relations: Sequence[Relation]) -> tuple[list[TextSpec], Floats]:
    """Return the distinct texts, and their weights with shape (text_count, text_count)."""
    texts = list(dict.fromkeys(text for relation in relations for text in relation[:2]))
    weights = np.zeros((len(texts), len(texts)))
    for first, second, weight in relations:
        weights[texts.index(first), texts.index(second)] += weight
    return texts, weights


class TextGatherer:
    """Gathers `texts` from the result of `build_text_table`."""

    def __init__(self, wordnet: WordNet, table: Ragged, texts: Sequence[TextSpec]) -> None:
        self._wordnet = wordnet
        self._links = Links(wordnet)
        self._table = table
        self._texts = texts

    def __call__(self, senses: Integers) -> Ragged:
        """Return word ids, in row `sense_position * len(texts) + text_index`."""
        row_indices, rows = [], []
        for text_index, text in enumerate(self._texts):
            synsets = self._follow_links(senses, text.steps)
            row_indices.append(synsets.row_indices * len(self._texts) + text_index)
            rows.append(
                synsets.values + TEXT_FIELDS.index(text.text_field) * len(self._wordnet.synset_pos)
            )
        row_count = len(senses) * len(self._texts)
        table_rows = Ragged.from_row_indices(
            np.concatenate(row_indices), np.concatenate(rows), row_count
        )
        return table_rows.expand_values(self._table)

    def _follow_links(self, senses: Integers, steps: Sequence[str]) -> Ragged:
        if not steps:
            return Ragged(np.arange(len(senses) + 1), self._wordnet.sense_synset[senses])
        synsets = self._links.get_sense_targets(steps[0], senses)
        for step in steps[1:]:
            reached = synsets.expand_values(self._links.get_synset_targets(step))
            synset_count = len(self._wordnet.synset_pos)
            row_indices, distinct = np.divmod(
                np.unique(reached.row_indices * synset_count + reached.values), synset_count
            )
            synsets = Ragged.from_row_indices(row_indices, distinct, len(senses))
        return synsets
