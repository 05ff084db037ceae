"""The descriptions and examples of the senses that a user defines."""

import re
from collections.abc import Sequence

import numpy as np

from kinsense.contextual.descriptions import MAX_SYNONYMS, Description, join_description
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.contextual.sense_space import load_sense_space, smooth_description
from kinsense.contextual.vectors import Floats
from kinsense.lexicon.inflection import find_word
from kinsense.lexicon.senses import Entry, Sense, get_sense_indices
from kinsense.lexicon.wordnet import WordNet, to_lemma
from kinsense.text.types import Occurrence

_MAX_RELATIVES = 6
_MIN_NEIGHBOR_SIMILARITY = 0.45
_TEMPLATE_PREFIXES = {"n": "the ", "v": "to ", "a": "it is ", "r": "they did it "}


def embed_custom_descriptions(
    entry: Entry, senses: Sequence[Sense], wordnet: WordNet, fast: bool
) -> Floats:
    """Embed senses from their names, glosses and relatives, shape (len(senses), DIMENSION)."""
    space, descriptions = load_sense_space(fast), [_describe_sense(entry, s) for s in senses]
    # The user set a defined sense apart from these, so it must not move toward them.
    listed = {index for sense in entry.senses for index in get_sense_indices(sense, wordnet)}
    neighbor_groups = []
    for index, vector in enumerate(space.embed_descriptions(descriptions, wordnet)):
        nearest = {}  # The sense of the word, and of each relative, that is nearest to the gloss.
        for word in (entry.word, *get_user_relatives(senses[index])):
            all_senses = wordnet.get_senses(to_lemma(word), entry.pos)
            if word_senses := [sense for sense in all_senses if sense not in listed]:
                vectors = load_sense_embeddings(wordnet, word_senses, fast)[:, 0]
                best = int((vectors @ vector).argmax())
                nearest[word_senses[best]] = vectors[best]
        if nearest:  # A custom sense has no lexicographer file, so it borrows one.
            sense = max(nearest, key=lambda sense: float(nearest[sense] @ vector))
            descriptions[index] = descriptions[index]._replace(synset=wordnet.get_synset(sense))
        neighbors = [v for v in nearest.values() if v @ vector >= _MIN_NEIGHBOR_SIMILARITY]
        neighbor_groups.append(np.array(neighbors, np.float32).reshape(-1, len(vector)))
    vectors = space.embed_descriptions(descriptions, wordnet)
    return np.array(list(map(smooth_description, vectors, neighbor_groups)))


def find_example_occurrences(entry: Entry, examples: Sequence[str]) -> list[Occurrence]:
    """Return the first occurrence of the entry's word in each example that contains it."""
    return [Occurrence(text, *span) for text in examples for span in find_word(text, entry)[:1]]


def build_template_occurrences(entry: Entry, sense: Sense) -> list[Occurrence]:
    """Return the word in a template sentence that contains the sense's definition."""
    word, prefix = entry.spellings[0], _TEMPLATE_PREFIXES[entry.pos]
    if not (sense.gloss or get_user_relatives(sense)):
        return []
    text = f"{prefix}{word}, {get_definition(sense)}."
    return [Occurrence(text, len(prefix), len(prefix) + len(word))]


def get_user_examples(sense: Sense, wordnet: WordNet) -> list[str]:
    synsets = map(wordnet.get_synset, get_sense_indices(sense, wordnet))
    wordnet_examples = {example for synset in synsets for example in wordnet.get_examples(synset)}
    return [example for example in sense.examples if example not in wordnet_examples]


def get_user_relatives(sense: Sense) -> list[str]:
    listed = (*(sense.relatives or ()), *sense.added)
    return [word for word in listed if word not in sense.excluded][:_MAX_RELATIVES]


def get_definition(sense: Sense) -> str:
    return sense.gloss or ", ".join(get_user_relatives(sense)) or " ".join(sense.examples[:2])


def _describe_sense(entry: Entry, sense: Sense) -> Description:
    name = sense.id[len(entry.word) + 1 :].replace("-", "_")
    relatives = get_user_relatives(sense)
    definition = get_definition(sense)
    for start, end in reversed(find_word(definition, entry)):
        definition = definition[:start] + definition[end:]
    text = join_description(
        [name] if re.fullmatch(r"[^\W\d]{3,}", name) else [],
        " ".join(definition.split()),
        relatives[:3] if sense.gloss else [],
    )
    return Description(text, tuple(relatives[:MAX_SYNONYMS]), None)
