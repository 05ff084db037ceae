"""Lexical substitution that preserves inflection, capitalization and article agreement."""

import re
from typing import NamedTuple

from kinsense.lexicon.inflection import (
    NounNumber,
    get_form_tag,
    get_noun_number,
    get_paradigm,
    inflect,
)

_SILENT_H = re.compile(r"(?:hour|honou?r|honest|heir)")
_CONSONANT_SOUND = re.compile(
    r"(?:e[uw]|on(?:e\b|ce|eness)|uni(?![nmd])|unanim|ukr|u[^aeioun\W][aeiou])"
)
_ARTICLE = re.compile(r"(?<![\w.'’&/-])(an?)(\s+[\"'“‘(\[`]*)$", re.IGNORECASE)
_COUNT_DETERMINER = re.compile(
    r"\b(?:an?|another|each|every|one)\s+(?:(?!(?:of|in|on|to|for|with|and|or)\b)[\w-]+,?\s+){0,2}$",
    re.IGNORECASE,
)
_SENTENCE_OPENING = re.compile(r"(?:^|[\"“‘`(\[]|[.!?:]\s|\s')[\W_]*$")
_DEGREE_ADVERB = re.compile(r"\b(?:more|most)\s+$", re.IGNORECASE)
_PARTICLE = re.compile(r" (?:up|down|out|off|away|back|apart|aside|together|forth)$")
_PRONOUN = re.compile(r"\s+(?:it|them|him|me|us|you)\b")
_LOOKBEHIND_CHARACTERS = 60


class SubstitutionResult(NamedTuple):
    """A sentence with the substituted word at `text[start:end]`."""

    text: str
    start: int
    end: int


def choose_indefinite_article(word: str) -> str:
    """Return *a* or *an*, estimating the initial sound of `word` from its spelling."""
    is_initialism = re.match(r"[A-Z](?:[A-Z]{0,2}(?![A-Za-z])|[B-DF-HJ-NP-TV-Z]{2})", word)
    if is_initialism:
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    word = word.lower()
    if _CONSONANT_SOUND.match(word):
        return "a"
    has_vowel_sound = _SILENT_H.match(word) or re.match(
        r"[aeiouàâäéèêô8]|1[18](?!\d)|x[^aeiouy]", word
    )
    return "an" if has_vowel_sound else "a"


def is_sentence_start(text: str, start: int) -> bool:
    """Return whether `start` follows a sentence boundary, a colon or an opening quote."""
    return _SENTENCE_OPENING.search(text, max(0, start - _LOOKBEHIND_CHARACTERS), start) is not None


def substitute(
    text: str,
    start: int,
    end: int,
    word: str,
    pos: str,
    tag: str,
    *,
    name: bool = False,
    number: NounNumber | None = None,
) -> SubstitutionResult | str:
    """Replace `text[start:end]` with `word`, adjusting case, *a/an* and possessives.

    Args:
        text: The sentence.
        start: The start offset of the original word.
        end: Its exclusive end offset.
        word: The base form of the replacement.
        pos: `n`, `v`, `a` or `r`.
        tag: The Penn tag for which `word` is inflected.
        name: Whether the original word is a proper name, which explains its capitalization.
        number: The grammatical number of `word`. Defaults to `get_noun_number(word)`.

    Returns:
        The new `(text, start, end)`, or the rejection reason if the result would be ungrammatical.
    """
    before, original, after = text[:start], text[start:end], text[end:]
    lookbehind_start = max(0, start - _LOOKBEHIND_CHARACTERS)
    form = inflect(word, pos, tag)
    if form is None:
        return "the word lacks that form"
    if pos == "n" and not name:
        number, is_plural = number or get_noun_number(word), get_form_tag(tag) == "NNS"
        if number is (NounNumber.MASS if is_plural else NounNumber.PLURAL):
            return "the word lacks that number"
        if number is NounNumber.MASS and _COUNT_DETERMINER.search(before, lookbehind_start):
            return "mass noun in a count noun's place"
    elif pos == "v":
        if _PARTICLE.search(word) and _PRONOUN.match(after):
            return "the particle would have to move"
    elif (
        pos != "n"
        and len(get_paradigm(word, pos)) > 1
        and _DEGREE_ADVERB.search(before, lookbehind_start)
    ):
        return "the word does not take more or most"

    article = _ARTICLE.search(before, lookbehind_start)
    is_all_caps = original.isupper() and len(original) > 1 and (not name or text.isupper())
    # A capital A inside a sentence is a letter, as in "vitamin A".
    if article and (
        article[1].islower() or is_all_caps or is_sentence_start(text, article.start())
    ):
        new_article = choose_indefinite_article(form)
        new_article = (
            new_article.upper()
            if is_all_caps and article[1].isupper()
            else article[1][0] + new_article[1:]
        )
        before = before[: article.start()] + new_article + article[2]
    if is_all_caps:
        form = form.upper()
    elif name and original.islower():
        form = form.lower() if text.islower() else form
    elif name and form.islower():
        form = " ".join(map(str.capitalize, form.split()))
    elif original[:1].isupper() and form.split()[0].islower():
        form = form[0].upper() + form[1:]
    if pos == "n" and after[:1] in ("'", "’"):
        after = _adjust_possessive(before, original, after, form, tag)
    return SubstitutionResult(before + form + after, len(before), len(before) + len(form))


def _adjust_possessive(before: str, original: str, after: str, form: str, tag: str) -> str:
    """Match the possessive in `after` to `form`: *the boys' game*, *the children's game*."""
    if re.match(r".s\b", after):
        return after[0] + after[2:] if get_form_tag(tag) == "NNS" and form.endswith("s") else after
    is_quoted = re.search(r"(?:^|\s)['‘`]", before)
    if original.endswith("s") and not form.endswith("s") and after[1:2] == " " and not is_quoted:
        return after[0] + "s" + after[1:]
    return after
