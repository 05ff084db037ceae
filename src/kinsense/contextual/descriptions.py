"""The texts that are embedded for a sense: its description and its examples."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kinsense.contextual.vectors import Floats
from kinsense.lexicon.inflection import forms
from kinsense.lexicon.substitution import substitute
from kinsense.lexicon.wordnet import WordNet, to_lemma
from kinsense.text.types import Occurrence

MAX_SYNONYMS = 4
_MAX_EXAMPLES = 5
_LEXFILE_COUNT = 45
_FRAME_COUNT = 36


def replace_underscores(words: Sequence[str]) -> list[str]:
    return [word.replace("_", " ") for word in words]


class Description(NamedTuple):
    """The input from which a sense is embedded. It omits the target word.

    Every occurrence of a word resembles a text that contains the word, which would hide an
    occurrence that fits no sense.

    Attributes:
        text: The definition, with related words.
        synonyms: Words that are embedded separately, so that a synset's senses share `text`.
        synset: The synset that supplies the lexicographer file and verb frames, if any.
    """

    text: str
    synonyms: tuple[str, ...]
    synset: int | None


def describe_sense(wordnet: WordNet, sense: int) -> Description:
    """Describe a WordNet sense by its monosemous synonyms, hypernyms, definition and hyponyms."""
    synset, lemma = wordnet.get_synset(sense), wordnet.get_lemma(sense)
    pos = wordnet.get_pos(synset)
    synonyms = [word for word in wordnet.get_words(synset) if word.lower() != lemma]
    parents = wordnet.get_related_synsets(synset, "hypernym", "instance_hypernym")[:2]
    topics = wordnet.get_related_synsets(synset, "topic")[:1]
    children = wordnet.get_related_synsets(synset, "hyponym", "similar")[:3]
    broader_words = [word for word in synonyms if len(wordnet.get_senses(word.lower(), pos)) == 1]
    broader_words = [
        *broader_words[:2],
        *(word for parent in parents for word in wordnet.get_words(parent)[:2]),
        *(wordnet.get_words(topic)[0] for topic in topics),
    ]
    hyponyms = [wordnet.get_words(child)[0] for child in children]
    text = join_description(broader_words, wordnet.get_definition(synset), hyponyms)
    return Description(text, tuple(replace_underscores(synonyms[:MAX_SYNONYMS])), synset)


def join_description(broader_words: Sequence[str], definition: str, hyponyms: Sequence[str]) -> str:
    prefix, suffix = (", ".join(replace_underscores(words)) for words in (broader_words, hyponyms))
    return (prefix and f"{prefix}: ") + definition + (suffix and f"; {suffix}")


def build_synset_features(wordnet: WordNet, synsets: Sequence[int | None]) -> Floats:
    """One-hot encode each synset's lexicographer file and verb frames. None gives zeros."""
    synset_features = np.zeros((len(synsets), _LEXFILE_COUNT + _FRAME_COUNT), np.float32)
    for row, synset in zip(synset_features, synsets, strict=True):
        if synset is not None:
            row[min(wordnet.synset_lexfile[synset], _LEXFILE_COUNT - 1)] = 1
            frames = [frame for frame in wordnet.get_frames(synset) if frame < _FRAME_COUNT]
            row[[_LEXFILE_COUNT + frame for frame in frames]] = max(1, len(frames)) ** -0.5
    return synset_features


def get_sense_examples(wordnet: WordNet, sense: int) -> list[Occurrence]:
    """Return the examples with the sense's lemma, then its synonyms' examples, substituted."""
    synset, lemma = wordnet.get_synset(sense), wordnet.get_lemma(sense)
    if not wordnet.get_examples(synset):
        return []
    pos = wordnet.get_pos(synset)
    [word] = replace_underscores(
        [next((w for w in wordnet.get_words(synset) if w.lower() == lemma), lemma)]
    )
    direct_examples, substituted_examples = [], []
    for example_lemma, tag, example in _iter_synset_examples(wordnet, synset):
        if example_lemma == lemma:
            direct_examples.append(example)
        elif not isinstance(substitution := substitute(*example, word, pos, tag), str):
            substituted_examples.append(Occurrence(*substitution))
    return [*direct_examples, *substituted_examples][:_MAX_EXAMPLES]


def _iter_synset_examples(wordnet: WordNet, synset: int) -> Iterator[tuple[str, str, Occurrence]]:
    """Yield the lemma, Penn tag and occurrence of the synset word in each example."""
    words = sorted(wordnet.get_words(synset), key=len, reverse=True)
    pos = wordnet.get_pos(synset)
    for example in wordnet.get_examples(synset):
        text = example if example.endswith((".", "!", "?")) else f"{example}."
        lowercase_text = text.lower()
        for word in words:
            if match := next(_find_forms(lowercase_text, word, pos), None):
                yield to_lemma(word), match[0], Occurrence(text, *match[1])
                break


def _find_forms(lowercase_text: str, word: str, pos: str) -> Iterator[tuple[str, tuple[int, int]]]:
    for form, tags in forms(word.lower(), pos).items():
        if form in lowercase_text and (match := _compile_word_pattern(form).search(lowercase_text)):
            yield tags[0], match.span()


@lru_cache(maxsize=1024)
def _compile_word_pattern(form: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(form)}(?!\w)")
