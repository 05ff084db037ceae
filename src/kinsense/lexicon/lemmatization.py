"""Lemmatization that checks the results of WordNet's suffix rules against the inflector."""

import re
from collections.abc import Iterator
from functools import lru_cache

from kinsense.lexicon.inflection import forms, get_table_lemmas
from kinsense.lexicon.wordnet import WordNet, to_lemma

_MIN_STEM_LENGTH = 3
_COMPONENT = re.compile(r"[^_-]+")
# Rules of detachment that WordNet covers only by listing each form as an exception.
_EXTRA_RULES = {
    "n": ((r"e?sful$", "ful"), (r"sful$", "ful"), (r"ses$", "sis")),
    "v": ((r"ied$", "y"), (r"(.)\1(?:ed|ing)$", r"\1"), (r"ck(?:ed|ing)$", "c")),
    "a": ((r"i(?:er|est)$", "y"),),
    "r": (),
}


@lru_cache(maxsize=2**16)
def find_lemmas(wordnet: WordNet, word: str, pos: str) -> tuple[str, ...]:
    """Return the WordNet lemmas of a word or phrase: an exact match, then by tagged count.

    Unlike `WordNet.get_base_forms`, which follows morphy(7), this finds *blog* for *blogged*,
    and does not find *sit* for *sites*.

    Args:
        wordnet: The database.
        word: Any inflected form, in any letter case.
        pos: `n`, `v`, `a` or `r`.
    """
    word = to_lemma(word)
    exact = [word] if wordnet.get_senses(word, pos) else []
    morphy_lemmas = wordnet.get_base_forms(word, pos)
    candidates = [
        lemma
        for lemma in dict.fromkeys([*morphy_lemmas, *_generate_stems(wordnet, word, pos)])
        if lemma != word and wordnet.get_senses(lemma, pos)
    ]
    lemmas = [lemma for lemma in candidates if _is_form_of(wordnet, word, lemma, pos)]
    if not lemmas and not exact and not get_table_lemmas(word):  # a nonstandard form
        lemmas = [lemma for lemma in morphy_lemmas if len(lemma) >= _MIN_STEM_LENGTH]
    return (*exact, *sorted(lemmas, key=lambda lemma: -get_lemma_count(wordnet, lemma, pos)))


def get_lemma_count(wordnet: WordNet, lemma: str, pos: str) -> int:
    """Return the sum of the tagged counts of a lemma's senses."""
    senses = wordnet.get_senses(lemma, pos)
    return int(wordnet.sense_tag_counts[senses.start : senses.stop].sum())


def _generate_stems(wordnet: WordNet, word: str, pos: str) -> Iterator[str]:
    """Yield `word` with each of its components replaced by each of its possible stems."""
    for component in _COMPONENT.finditer(word):
        form = component[0]
        stems = [*get_table_lemmas(form).get(pos, ()), *wordnet.get_base_forms(form, pos)]
        stems += [re.sub(pattern, suffix, form) for pattern, suffix in _EXTRA_RULES[pos]]
        for stem in (*stems, form.removesuffix("s"), form.removesuffix("es")):
            yield word[: component.start()] + stem + word[component.end() :]


def _is_form_of(wordnet: WordNet, word: str, lemma: str, pos: str) -> bool:
    if len(lemma) < _MIN_STEM_LENGTH and not get_table_lemmas(word).get(pos):
        # "ads" is the plural of "ad", but "its" is not that of "IT".
        is_common_noun = pos == "n" and not all(
            map(wordnet.is_capitalized, wordnet.get_senses(lemma, pos))
        )
        is_plural = is_common_noun and len(lemma) > 1 and word == f"{lemma}s"
        return is_plural or lemma in wordnet.exceptions[pos].get(word, ())
    return (
        word.replace("_", " ") in forms(lemma, pos)
        or lemma in wordnet.exceptions[pos].get(word, ())
        or lemma in get_table_lemmas(word).get(pos, ())
    )
