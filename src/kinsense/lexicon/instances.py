"""Decides whether the context of a name supports one of WordNet's instance senses."""

import re
from functools import lru_cache
from typing import NamedTuple

from kinsense.lexicon.names import (
    HONORIFICS,
    PERSON_LEXFILE,
    TIME_LEXFILE,
    count_namesakes,
    is_given_name,
    is_lowercase_text,
)
from kinsense.lexicon.wordnet import WordNet, to_lemma

_CONTEXT_CHARACTERS = 400  # on each side of the name
_MIN_SHARED_SURNAME_COUNT = 3  # The tagged count at which one bearer of a surname dominates.
_MIN_GLOSS_OVERLAP = 2
_PLACE_LEXFILES = (15, 17)  # noun.location, noun.object
_WORD = re.compile(r"[^\W\d_]+")
# An adjacent capitalized word. Only initials and short abbreviations may end in a period.
_NAME_BEFORE = re.compile(r"\b([A-Z][a-z]{0,3}\.|[^\W\d_a-z][^\W\d_]*)(?:\s+|-)$")
_NAME_AFTER = re.compile(r"(?:[ \xa0]|-)([^\W\d_a-z][^\W\d_]+|[A-Z](?=\.\s[A-Z]))\b")
_TRAILING_INITIALS = re.compile(r"(?:\b[A-Z]\.\s*){1,3}$")
_CLAUSE_START = re.compile(r"""(?:^|[.!?:;"“‘(\n])\s*$""")
_ROLE_BEFORE = re.compile(
    r"\b(?:(?:my|our|your|his|her|their)\s+(?:\w+\s+)?(\w+),?|the\s+(?:\w+\s+)?(\w+))\s+$", re.I
)
_LOCATIVE = re.compile(
    r"\b(?:in|at|near|into|across|around|outside|throughout|via|towards?|downtown|central"
    r"|(?:north|south|east|west)\w*(?:\s+of)?|(?:city|town|state|port|province|island)\s+of"
    r"|(?:fl[eyo]\w*|mov\w+|dr[io]v\w+|travel\w*|sail\w*|go\w*|went|return\w*|trips?|road|way"
    r"|train|back)\s+(?:to|from))\s+(?:the\s+)?$",
    re.IGNORECASE,
)
_GENERIC_ROLES = frozenset(["author", "genius", "hero", "leader", "man", "scientist", "writer"])
_ABBREVIATED_TITLES = HONORIFICS | frozenset(
    ["gen", "gov", "sen", "rep", "pres", "rev", "col", "lt", "capt", "sgt", "adm", "st"]
)
# Function words, and words that too many glosses share for an overlap to be informative.
_UNINFORMATIVE_WORDS = frozenset(
    """a an the and or but of in on at to for from by with as into during after before about over
    under between against when while if since until who whose whom which that this these those it
    its he his him she her they their we our you i my is was were are be been has had have not no
    one two first many most other some all known best noted famous born life work works united
    states state american english british new old great large largest small part used made
    person people man woman century""".split()  # noqa: SIM905
)


class _Profile(NamedTuple):
    """The words that identify an instance synset, in lowercase."""

    name_words: frozenset[str]
    full_names: tuple[str, ...]
    class_words: frozenset[str]  # of its hypernyms
    gloss_words: frozenset[str]


def is_instance_sense(wordnet: WordNet, sense_index: int) -> bool:
    """Return whether a sense is the proper name of an individual, such as Stephen Crane.

    An instance that WordNet also spells in lowercase, such as *sun*, is not a proper name.
    """
    synset = wordnet.get_synset(sense_index)
    return wordnet.is_capitalized(sense_index) and bool(
        wordnet.get_related_synsets(synset, "instance_hypernym")
    )


def has_instance_evidence(
    wordnet: WordNet, sense_index: int, text: str, start: int, end: int
) -> bool:
    """Return whether the context of the name `text[start:end]` supports an instance sense.

    Another given name or surname next to the name refutes the sense. A fuller name from the
    synset, or words of its gloss and hypernyms, support it. The dominant bearer of a name
    (Shakespeare, Paris) requires no support.

    Args:
        wordnet: The database.
        sense_index: A sense of the name. The result is True unless it is an instance sense.
        text: The context: a sentence, or a longer passage.
        start: The name's start offset in `text`.
        end: Its exclusive end offset.
    """
    if not is_instance_sense(wordnet, sense_index):
        return True
    name = text[start:end]
    before = text[max(0, start - _CONTEXT_CHARACTERS) : start]
    after = text[end : end + _CONTEXT_CHARACTERS]
    context = f"{before} {after}"
    has_case = not (is_lowercase_text(before + name + after) or context.isupper())
    if name.islower() and has_case and context.strip():
        return False
    synset = wordnet.get_synset(sense_index)
    is_person = wordnet.synset_lexfile[synset] == PERSON_LEXFILE
    profile = _build_profile(wordnet, synset)
    if has_case and has_conflicting_name(wordnet, sense_index, text, start, end):
        return False
    lemma = wordnet.get_lemma(sense_index)
    normalized_text = f" {' '.join(_WORD.findall(f'{before}{name}{after}'.lower()))} "
    if any(f" {full_name} " in normalized_text for full_name in profile.full_names):
        return True
    given_name = _get_adjacent_word(_TRAILING_INITIALS.sub("", before)).lower()
    if is_person and given_name in profile.name_words:  # "John F. Kennedy"
        return True
    if is_person and (
        _has_other_role(wordnet, profile, before)
        or (has_case and _has_other_bearer(wordnet, profile, name, context))
    ):
        return False
    has_honorific = _get_adjacent_word(before).lower() in HONORIFICS
    if has_honorific and not is_person:
        return False
    if not has_honorific and _is_dominant(wordnet, sense_index, is_person, before, name):
        return True
    context_words = _get_content_words(wordnet, context) - set(lemma.split("_"))
    gloss_overlap = context_words & profile.gloss_words
    if is_person and is_given_name(lemma) and profile.full_names:
        return len(gloss_overlap | context_words & profile.class_words) >= _MIN_GLOSS_OVERLAP
    # A region that the gloss names, as in "Paris, Texas", identifies a place.
    region = re.match(r", ([A-Z]\w+)", after)
    return (
        bool(context_words & profile.class_words)
        or len(gloss_overlap) >= _MIN_GLOSS_OVERLAP
        or bool(not is_person and region and region[1].lower() in profile.gloss_words)
    )


@lru_cache(maxsize=2**12)
def _build_profile(wordnet: WordNet, synset: int) -> _Profile:
    names = [_WORD.findall(word.lower()) for word in wordnet.get_words(synset)]
    hypernyms = wordnet.get_related_synsets(synset, "instance_hypernym")
    # The head of "film_actress" and of "President_of_the_United_States".
    heads = (
        word.partition("_of_")[0].rpartition("_")[2]
        for hypernym in hypernyms
        for word in wordnet.get_words(hypernym)
    )
    name_words = frozenset(word for name in names for word in name)
    class_words = _get_content_words(wordnet, " ".join(heads))
    derived_words = (  # writer: write
        wordnet.get_words(pointer.target)[pointer.target_word - 1]
        for hypernym in hypernyms
        for pointer in wordnet.get_pointers(hypernym)
        if pointer.relation == "derivation"
    )
    gloss = " ".join([wordnet.get_definition(synset), *derived_words])
    return _Profile(
        name_words,
        tuple(" ".join(name) for name in names if len(name) > 1),
        frozenset(class_words),
        frozenset(_get_content_words(wordnet, gloss)),
    )


def _get_content_words(wordnet: WordNet, text: str) -> set[str]:
    """Return one lowercase base form for each informative word of `text`."""
    words = set(_WORD.findall(text.lower())) - _UNINFORMATIVE_WORDS
    return {_get_base_form(wordnet, word) for word in words if len(word) > 2}


@lru_cache(maxsize=2**15)
def _get_base_form(wordnet: WordNet, word: str) -> str:
    base_forms = wordnet.get_base_forms(word, "n") or wordnet.get_base_forms(word, "v")
    return base_forms[-1] if base_forms else word


def _get_adjacent_word(before: str) -> str:
    """Return the capitalized word that ends `before`, without its period, or an empty string."""
    match = _NAME_BEFORE.search(before[-40:])
    word = match[1].removesuffix(".") if match else ""
    ends_sentence = match and match[1] != word and len(word) > 1
    return "" if ends_sentence and word.lower() not in _ABBREVIATED_TITLES else word


def has_conflicting_name(
    wordnet: WordNet, sense_index: int, text: str, start: int, end: int
) -> bool:
    """Return whether an adjacent capitalized word makes `text[start:end]` part of another name."""
    synset = wordnet.get_synset(sense_index)
    profile = _build_profile(wordnet, synset)
    if _is_other_given_name(wordnet, profile, text[max(0, start - _CONTEXT_CHARACTERS) : start]):
        return True
    match = _NAME_AFTER.match(text, end)
    can_be_given_name = text[start:end].isalpha() and text[start:end].istitle()
    if not (match and can_be_given_name) or _matches_name(profile, word := match[1].lower()):
        return False
    if word in _UNINFORMATIVE_WORDS or _has_lexfile(wordnet, word, TIME_LEXFILE):
        return False
    # "Boston Globe" and "Texas Governor" still refer to the place; "Paris Hilton" does not.
    is_person = bool(wordnet.synset_lexfile[synset] == PERSON_LEXFILE)
    return is_person or not (word in _ABBREVIATED_TITLES or _is_common_word(wordnet, word))


def _is_other_given_name(wordnet: WordNet, profile: _Profile, before: str) -> bool:
    """Return whether `before` ends in a given name or an initial that the synset lacks."""
    adjacent_word = _get_adjacent_word(before)
    word = adjacent_word.lower()
    if not word or word in _ABBREVIATED_TITLES:
        return False
    preceding_text = before[: before.rindex(adjacent_word)]
    if len(word) == 1 and before.rstrip().endswith("."):  # A middle initial may be unlisted.
        if _get_adjacent_word(without_initials := _TRAILING_INITIALS.sub("", before)):
            return len(without_initials) < len(before) and _is_other_given_name(
                wordnet, profile, without_initials
            )
        return preceding_text[-1:] != "." and not _matches_name(profile, word)
    if _matches_name(profile, word) or word in _UNINFORMATIVE_WORDS:
        return False
    if is_given_name(word):
        return True
    is_modifier = (
        _has_lexfile(wordnet, word, PERSON_LEXFILE, TIME_LEXFILE)
        or bool(wordnet.get_senses(word, "a"))
        or word in profile.class_words
    )
    is_clause_start = _CLAUSE_START.search(preceding_text[-10:])
    return not (is_modifier or (is_clause_start and _is_common_word(wordnet, word)))


def _matches_name(profile: _Profile, word: str) -> bool:
    return word in profile.name_words or (
        len(word) == 1 and any(name_word[0] == word for name_word in profile.name_words)
    )


def _has_other_bearer(wordnet: WordNet, profile: _Profile, name: str, context: str) -> bool:
    """Return whether the context introduces another person with the surname `name`."""
    return any(
        _is_other_given_name(wordnet, profile, context[: match.start()])
        for match in re.finditer(rf"\b{re.escape(name)}\b", context)
    )


def _has_other_role(wordnet: WordNet, profile: _Profile, before: str) -> bool:
    """Return whether the name is in apposition to a role that the synset lacks: "my neighbor"."""
    match = _ROLE_BEFORE.search(before[-60:])
    role = (match[1] or match[2]) if match else ""
    return (
        role.islower()
        and role not in profile.class_words | profile.gloss_words | _GENERIC_ROLES
        and not wordnet.get_senses(role, "a")
        and _has_lexfile(wordnet, role, PERSON_LEXFILE)
    )


def _has_lexfile(wordnet: WordNet, word: str, *lexfiles: int) -> bool:
    """Return whether the first noun sense of `word` is a class in one of `lexfiles`."""
    senses = wordnet.get_senses(word, "n")
    return (
        bool(senses)
        and wordnet.synset_lexfile[wordnet.get_synset(senses[0])] in lexfiles
        and not is_instance_sense(wordnet, senses[0])
    )


def _is_common_word(wordnet: WordNet, word: str) -> bool:
    return any(
        not is_instance_sense(wordnet, sense)
        for pos in "nvar"
        for lemma in wordnet.get_base_forms(word, pos)
        for sense in wordnet.get_senses(lemma, pos)
    )


def _is_dominant(
    wordnet: WordNet, sense_index: int, is_person: bool, before: str, name: str
) -> bool:
    """Return whether the bare name denotes this instance by default."""
    lemma, synset = wordnet.get_lemma(sense_index), wordnet.get_synset(sense_index)
    if "_" in lemma and not is_person:
        return True
    senses = wordnet.get_senses(lemma, "n")
    instances = [sense for sense in senses if is_instance_sense(wordnet, sense)]
    tagged_count = wordnet.synset_tag_counts[synset]
    has_derivation = bool(wordnet.get_related_synsets(synset, "derivation"))  # Darwinian
    has_common_sense = not all(map(wordnet.is_capitalized, senses))
    if is_person:
        if is_given_name(lemma) or (sense_index != instances[0] and not tagged_count):
            return False
        if count_namesakes(wordnet, lemma) > 1:
            return bool(tagged_count >= _MIN_SHARED_SURNAME_COUNT)
        return bool(tagged_count or (has_derivation and not has_common_sense))
    places = [
        sense
        for sense in instances
        if wordnet.synset_lexfile[wordnet.get_synset(sense)] != PERSON_LEXFILE
    ]
    if not (tagged_count or has_derivation or sense_index == places[0]):
        return False
    if _LOCATIVE.search(before[-40:]):
        return not (has_common_sense and to_lemma(name) == name)
    if is_given_name(lemma):
        return bool(tagged_count >= _MIN_SHARED_SURNAME_COUNT)
    # Inside a sentence, capitals suffice for an event or a work: "a Holocaust memorial".
    if wordnet.synset_lexfile[synset] not in _PLACE_LEXFILES and name in wordnet.get_words(synset):
        has_common_sense &= bool(_CLAUSE_START.search(before[-10:]))
    is_ambiguous = has_common_sense or len(places) < len(instances)
    return bool(tagged_count or has_derivation) or not is_ambiguous
