"""The sense descriptions that the frozen encoders embed."""

from collections.abc import Sequence

from kinsense.contextual.descriptions import replace_underscores
from kinsense.lexicon.wordnet import WordNet


def describe_synset(wordnet: WordNet, synset: int) -> str:
    """Return a text with the synset's lemmas, hypernyms, definition and some hyponyms."""
    parents = wordnet.get_related_synsets(synset, "hypernym", "instance_hypernym")
    children = wordnet.get_related_synsets(synset, "hyponym", "similar")
    hypernyms = [word for parent in parents[:2] for word in wordnet.get_words(parent)[:2]]
    hypernyms += [
        wordnet.get_words(topic)[0] for topic in wordnet.get_related_synsets(synset, "topic")[:1]
    ]
    hyponyms = [wordnet.get_words(child)[0] for child in children[:4]]
    return format_description(
        wordnet.get_words(synset)[:4], hypernyms, wordnet.get_definition(synset), hyponyms
    )


def format_description(
    words: Sequence[str], hypernyms: Sequence[str], definition: str, hyponyms: Sequence[str]
) -> str:
    text = ", ".join(replace_underscores(words))
    if hypernyms:
        text += f" ({', '.join(replace_underscores(hypernyms))})"
    text += f": {definition}"
    return f"{text}; {', '.join(replace_underscores(hyponyms))}" if hyponyms else text
