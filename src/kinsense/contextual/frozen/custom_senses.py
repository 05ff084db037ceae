"""Embeddings of custom senses, which have a short definition and no WordNet relations."""

from collections.abc import Sequence

import numpy as np

from kinsense.contextual.custom_senses import (
    build_template_occurrences,
    find_example_occurrences,
    get_definition,
    get_user_relatives,
)
from kinsense.contextual.descriptions import build_synset_features
from kinsense.contextual.encoder.encoder import Encoder
from kinsense.contextual.frozen.descriptions import describe_synset, format_description
from kinsense.contextual.frozen.sense_embeddings import SenseEmbeddings, compute_mean_embeddings
from kinsense.lexicon.senses import Entry, Sense, get_sense_indices, wordnet_entry
from kinsense.lexicon.wordnet import WordNet, to_lemma

_SAME_SENSE_THRESHOLD = 0.4  # Minimum cosine similarity of two glosses of one sense.
# Generic meanings that any word might have. They model senses that no inventory lists.
_BACKGROUND_GLOSSES = {
    "n": """a person's name; an animal; a plant; something to eat or drink; a material or substance;
        a tool or machine; a building; a vehicle; a town, region or other place; a company or
        organization; an event or activity; a period of time; a piece of software; a book, film or
        song; a game or sport; a part of the body, or a disease; a feeling or an idea; a unit or
        amount; a natural feature of the land""",
    "v": """move or travel; say or tell; change; make or create; think or know; feel; give or get;
        touch or hit; see or hear; eat or use; fight or compete""",
    "a": "good; bad; of some size or shape; of some colour or material; in some mood; of some time",
    "r": "in some manner; at some time; in some place; to some degree",
}


def embed_definitions(
    entry: Entry, senses: Sequence[Sense], wordnet: WordNet, encoder: Encoder
) -> SenseEmbeddings:
    """Embed `senses` from their glosses, relatives and examples only."""
    descriptions = encoder.embed_texts([_describe_sense(entry, sense) for sense in senses])
    synsets = [
        _find_nearest_synset(entry, sense, description, wordnet, encoder)
        for sense, description in zip(senses, descriptions, strict=True)
    ]
    occurrences = [
        [
            *build_template_occurrences(entry, sense),
            *find_example_occurrences(entry, sense.examples),
        ]
        for sense in senses
    ]
    is_capitalized = np.zeros(len(senses), np.float32)
    return SenseEmbeddings(
        descriptions,
        build_synset_features(wordnet, synsets),
        compute_mean_embeddings(occurrences, encoder),
        is_capitalized,
    )


def find_unlisted_senses(entry: Entry, wordnet: WordNet, encoder: Encoder) -> list[Sense]:
    """Return the word's WordNet senses that `entry` neither lists by key nor paraphrases."""
    listed_keys = {key for sense in entry.senses for key in sense.keys}
    wordnet_senses = wordnet_entry(wordnet, to_lemma(entry.word), entry.pos).senses
    unlisted_senses = [sense for sense in wordnet_senses if sense.id not in listed_keys]
    keyless_senses = [sense for sense in entry.senses if not sense.keys]
    if not unlisted_senses or not keyless_senses:
        return unlisted_senses
    definition_embeddings = encoder.embed_texts([get_definition(sense) for sense in keyless_senses])
    similarities = (
        encoder.embed_texts([sense.gloss for sense in unlisted_senses]) @ definition_embeddings.T
    ).max(axis=1)
    return [
        sense
        for sense, similarity in zip(unlisted_senses, similarities, strict=True)
        if similarity < _SAME_SENSE_THRESHOLD
    ]


def get_background_senses(pos: str) -> list[Sense]:
    return [Sense("", " ".join(gloss.split())) for gloss in _BACKGROUND_GLOSSES[pos].split(";")]


def _describe_sense(entry: Entry, sense: Sense) -> str:
    name = sense.id.removeprefix(f"{entry.word}.")
    hypernyms = [name] if name != sense.id and name.replace("_", "").isalpha() else []
    hyponyms = get_user_relatives(sense) if sense.gloss else []
    return format_description(entry.spellings[:1], hypernyms, get_definition(sense), hyponyms)


def _find_nearest_synset(
    entry: Entry, sense: Sense, description: np.ndarray, wordnet: WordNet, encoder: Encoder
) -> int | None:
    """Return the synset, of the word or of a relative, that supplies the synset features."""
    sense_indices = get_sense_indices(sense, wordnet)
    words = (entry.word, *get_user_relatives(sense))
    sense_indices = sense_indices or [
        index for word in words for index in wordnet.get_senses(to_lemma(word), entry.pos)
    ]
    synsets = list(dict.fromkeys(map(wordnet.get_synset, sense_indices)))
    if not synsets:
        return None
    synset_embeddings = encoder.embed_texts(
        [describe_synset(wordnet, synset) for synset in synsets]
    )
    return synsets[int((synset_embeddings @ description).argmax())]
