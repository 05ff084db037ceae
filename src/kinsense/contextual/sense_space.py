"""The vector space that occurrences and senses share, and the senses shipped in it."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from kinsense.contextual.descriptions import Description, build_synset_features
from kinsense.contextual.encoder.encoder import Encoder, load_encoder
from kinsense.contextual.encoder.registry import DATA_DIRECTORY
from kinsense.contextual.vectors import Codes, Floats, normalize_vectors
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

DIMENSION = 256
LOGIT_SCALE = 16  # Converts a cosine to the logit that fine-tuning optimizes.
_SYNONYM_COUNT_EXPONENT = 0.75  # Several synonyms weigh more than one, but less than their sum.
_BACKGROUND_STRIDE = 6
_NEIGHBOR_WEIGHT = 0.5
NEIGHBOR_RELATIONS = (
    "hypernym",
    "hyponym",
    "similar",
    "derivation",
    "verb_group",
    "also",
    "pertainym",
)


class SenseSpace:
    """An encoder with the affine maps from its embeddings to unit vectors of `DIMENSION`."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        assert encoder.spec.projections, "only a fine-tuned encoder has projections"
        with np.load(encoder.spec.projections) as arrays:
            self._parameters = {name: arrays[name].astype(np.float32) for name in arrays}

    def project_words(self, layer_embeddings: Floats) -> Floats:
        """Map the encoder's output to each word's meaning, shape (row_count, DIMENSION)."""
        return self._project("word", concatenate_word_layers(layer_embeddings))

    def project_usages(self, layer_embeddings: Floats) -> Floats:
        """Like `project_words`, but unsupervised, so that syntax and collocation are kept."""
        return self._project("usage", concatenate_word_layers(layer_embeddings))

    def project_topics(self, layer_embeddings: Floats) -> Floats:
        """Map the encoder's output to each context's topic, shape (row_count, DIMENSION)."""
        return self._project("topic", layer_embeddings[:, -1])

    def embed_descriptions(self, descriptions: Sequence[Description], wordnet: WordNet) -> Floats:
        """Return a vector per sense, shape (len(descriptions), DIMENSION)."""
        synonym_mean = self._parameters["synonym_mean"]
        inputs = build_description_inputs(descriptions, wordnet, self.encoder, synonym_mean)
        return self._project("sense", inputs)

    def embed_example_groups(self, groups: Sequence[Sequence[Occurrence]]) -> Floats:
        """Return each group's mean meaning and usage, or zeros, shape (count, 2, DIMENSION)."""
        passages = [(text, [(start, end)]) for group in groups for text, start, end in group]
        sums = np.zeros((len(groups), 2, DIMENSION), np.float32)
        group_indices = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        layer_embeddings = self.encoder.embed_passages(passages)
        vectors = self.project_words(layer_embeddings), self.project_usages(layer_embeddings)
        np.add.at(sums, group_indices, np.stack(vectors, axis=1))
        return normalize_vectors(sums)

    def _project(self, name: str, inputs: Floats) -> Floats:
        matrix, shift = self._parameters[f"{name}_map"], self._parameters[f"{name}_shift"]
        return normalize_vectors(inputs @ matrix + shift)


def concatenate_word_layers(layer_embeddings: Floats) -> Floats:
    """Join the word's own layer embeddings, without the context embedding."""
    return np.hstack(list(layer_embeddings.swapaxes(0, 1)[:-1]))


def smooth_description(description: Floats, neighbors: Floats) -> Floats:
    """Move a description vector toward the mean of its neighbors', shape (count, DIMENSION)."""
    return normalize_vectors(
        description + _NEIGHBOR_WEIGHT * normalize_vectors(neighbors.sum(axis=0))
    )


def build_description_inputs(
    descriptions: Sequence[Description], wordnet: WordNet, encoder: Encoder, synonym_mean: Floats
) -> Floats:
    """Concatenate the embedding of each text, that of its synonyms, and its synset features."""
    texts = encoder.embed_texts([description.text for description in descriptions])
    words = [word for description in descriptions for word in description.synonyms]
    counts = np.array([len(description.synonyms) for description in descriptions])
    synonyms = np.zeros_like(texts)
    word_embeddings = encoder.embed_texts(words) - synonym_mean
    np.add.at(synonyms, np.repeat(np.arange(len(counts)), counts), word_embeddings)
    synonyms /= counts.clip(1)[:, None] ** _SYNONYM_COUNT_EXPONENT
    synsets = [description.synset for description in descriptions]
    return np.hstack([texts, synonyms, build_synset_features(wordnet, synsets)])


def load_sense_space(fast: bool) -> SenseSpace:
    return _get_cached_space(load_encoder(fast))


_get_cached_space = cache(SenseSpace)


def compute_sense_digest(wordnet: WordNet, sense: int, description: Description) -> int:
    """Hash the inputs of a sense's embeddings, so that any WordNet can reuse an unchanged sense."""
    synset = wordnet.get_synset(sense)
    inputs = (wordnet.get_lemma(sense), wordnet.get_pos(synset), description.text)
    text = "\n".join([*inputs, *description.synonyms, *wordnet.get_examples(synset)])
    return xxhash.xxh3_64_intdigest(text.encode())


class SenseTable:
    """Precomputed vectors of WordNet 3.0's common senses, which both encoders share.

    Attributes:
        vectors: The quantized description, mean meaning of the examples and mean usage of the
            examples, shape (sense_count, 3, DIMENSION). The last two are zero without examples.
        descriptions: The first of those.
        parts_of_speech: Each sense's index in `PARTS_OF_SPEECH`, shape (sense_count,).
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        with np.load(path) as arrays:
            self._digests: NDArray[np.uint64] = arrays["digests"]  # Sorted.
            self.vectors: Codes = arrays["vectors"]
            self.descriptions = self.vectors[:, 0]
            self.parts_of_speech: Codes = arrays["parts_of_speech"]

    def find_row(self, digest: int) -> int | None:
        row = int(self._digests.searchsorted(np.uint64(digest)))
        return row if row < len(self._digests) and self._digests[row] == digest else None

    @cached_property
    def sense_keys(self) -> list[str]:
        """The WordNet 3.0 sense key of each row."""
        with np.load(self._path) as arrays:
            return str(arrays["sense_keys"].tobytes().decode()).split("\n")

    @cached_property
    def background(self) -> tuple[Floats, Floats]:
        """A fixed sample of description vectors, and their one-hot parts of speech."""
        sample = slice(None, None, _BACKGROUND_STRIDE)
        one_hot_pos = np.eye(4, dtype=np.float32)[self.parts_of_speech[sample]]
        return normalize_vectors(self.descriptions[sample]), one_hot_pos


@cache
def load_sense_table() -> SenseTable:
    return SenseTable(DATA_DIRECTORY / "senses.npz")
