"""Repairs of the POS tagger's input: words in capitals, and words attached to punctuation."""

import re
from collections.abc import Collection

from kinsense.lexicon.inflection import get_table_lemmas
from kinsense.lexicon.names import is_given_name

# Closed-class words, which the inflection table does not list in full.
_FUNCTION_WORDS = frozenset(
    """a an the this that these those each every any some no all both i me my we us our you your he
    him his she her it its they them their who whom whose which what when where why how and or but
    nor if unless because although whether while than as at by for from in into of on onto to with
    without during until since upon against among toward towards via per not
    cannot""".split()  # noqa: SIM905
)
_DETERMINERS = frozenset(["a", "an", "the", "my", "your", "his", "her", "our", "their", "this"])
_MIN_EMPHASIZED_LENGTH = 4  # A shorter word in capitals is an acronym unless it heads a phrase.
_WORD = re.compile(r"(?<![\w.@/#])[A-Za-z]+(?:['’][A-Za-z]+)?(?![\w@]|\.\w)")
_OVERLONG_WORD = re.compile(r"(?<!\S)\S{200,}")
_NONSTANDARD_CASE = re.compile(r"[A-Z]{2}|\bi\b")
_ADDRESS = re.compile(r"://|www\.|\w@\w|\w\.(?:com|org|net|edu|gov|io)\b")
_CHUNK_WITH_PUNCTUATION = re.compile(r"(?<!\S)(?![A-Za-z]+[,.]?(?!\S))\S+")
_LETTER = r"[^\W\d_¹²³⁰-⁹]"
# The boundaries between a word and punctuation that spaCy's tokenizer leaves attached to it.
_MISSING_BREAK = re.compile(
    rf"""(?<={_LETTER}{{2}})(?=
        [(\[{{|\\~^=<>†‡•→¹²³⁰-⁹] | [+&]{_LETTER}{{3}} | [-–—/+](?!\w|\+) | \*
        | [;:!?)\]}}"”]+[\w(\[–—-] | [,.][\[(–—¹²³⁰-⁹-] | [.,]["”’)]+[\w\[] | ,\d | _+(?!\w))
    | (?<=[a-z]{{4}})(?=\.\d) | (?<=[a-z]{{4}}\.)(?=\d)
    | (?<=\w\w[.,])(?=[\[¹²³⁰-⁹]) | (?<=\])(?=\[) | (?<=\w\.)(?=[-–—]\w)
    | (?:(?<=[\w.,;:!?)\]][(\[{{|\\~^=<>•→*;!?)\]}}"”]) | (?<=\w\w:) | (?<=\w{{3}}[+&](?=\w{{3}}))
        | (?<=[^\w][-–—/+~|•→]) | (?<=^[-–—/+~|•→]))(?={_LETTER}{{2}})""",
    re.VERBOSE,
)
_PERIOD_BETWEEN_WORDS = re.compile(r"(?<![\w./])([A-Za-z][a-z]{2,})\.([a-z]+|I|A)(?![\w/]|\.\w)")
_FILE_AND_DOMAIN_SUFFIXES = frozenset(
    ["app", "bat", "biz", "co", "doc", "info", "jar", "log", "me", "tar", "us", "zip"]
)


def is_common_word(word: str) -> bool:
    """Return whether the lowercase `word` is an English word other than a proper noun."""
    return word in _FUNCTION_WORDS or bool(get_table_lemmas(word))


def normalize_case(text: str, names: Collection[str] = ()) -> str:
    """Restore the usual letter case of words in capitals, and of the pronoun *i*.

    Args:
        text: A sentence. Acronyms keep their capitals, and the length is preserved.
        names: Capitalized words that are known to be names, although they are common words.
    """
    if not _NONSTANDARD_CASE.search(text):
        return text
    matches = list(_WORD.finditer(text))
    words = ["", *(match[0] for match in matches), ""]
    is_upper = text.isupper()
    characters = list(text)
    for index, match in enumerate(matches):
        previous, word, following = words[index : index + 3]
        if word.isupper() and word != "I":
            word = _recase_word(previous, word, following, is_upper, names)
        if word[0] == "i" and not word[1:2].isalpha():
            word = "I" + word[1:]
        characters[match.start() : match.end()] = word
    if matches and not any(map(str.isalnum, text[: matches[0].start()])):
        characters[matches[0].start()] = words[1][0].upper() if words[1] == "i" else words[1][0]
    return "".join(characters)


def _recase_word(
    previous: str, word: str, following: str, is_upper_text: bool, names: Collection[str]
) -> str:
    lowered = word.lower()
    stem = re.split(r"n['’]t$|['’]", lowered)[0]
    follows_determiner = previous.lower() in _DETERMINERS
    is_in_run = is_upper_text or any(
        len(other) > 1 and other.isupper() and is_common_word(other.lower())
        for other in (previous, following)
    )
    if follows_determiner and stem in ("us", "who", "it"):
        return word
    if not is_in_run:
        is_head = follows_determiner and (not following or following in _FUNCTION_WORDS)
        is_emphasized = len(word) >= _MIN_EMPHASIZED_LENGTH or (
            len(word) > 2 and (is_head or lowered in ("not", "all", "and"))
        )
        is_in_name = following.istitle() and following != "I"  # "DREAM Act"
        return lowered if is_emphasized and not is_in_name and is_common_word(stem) else word
    if stem.capitalize() in names:
        return lowered.capitalize()
    if is_common_word(stem) or lowered.endswith(("n't", "n’t")):
        return lowered
    is_name = is_given_name(stem) or get_table_lemmas(stem.capitalize())
    if is_name:
        return lowered.capitalize()
    is_inflected = len(word) > 5 and lowered.endswith(("ed", "ing", "ly"))
    return lowered if is_inflected else word


def normalize_headline_case(text: str, names: Collection[str] = ()) -> str:
    """Lowercase the common words of a title-case headline, except `names`."""
    if not is_headline(text):
        return text

    def lower_word(match: re.Match[str]) -> str:
        word = re.split("['’]", match[0])[0]
        is_common = word.istitle() and word not in names and is_common_word(word.lower())
        return match[0].lower() if is_common else match[0]

    return _WORD.sub(lower_word, text)


def is_headline(text: str) -> bool:
    """Return whether `text` capitalizes every long word, and lacks final punctuation."""
    words = [word for word in text.split() if word.isalpha() and len(word) > 3]
    return len(words) >= 3 and all(word[0].isupper() for word in words) and text[-1] not in ".!?"


def mask_overlong_words(text: str) -> str:
    """Mask very long words with letters; the tokenizer is quadratic in a run of symbols."""
    return _OVERLONG_WORD.sub(lambda word: "x" * len(word[0]), text)


def find_missing_breaks(text: str) -> list[int]:
    """Return the sorted offsets at which a word must be split from attached punctuation."""
    offsets: set[int] = set()
    for chunk in _CHUNK_WITH_PUNCTUATION.finditer(text):
        if _ADDRESS.search(chunk[0]):
            continue
        offsets.update(chunk.start() + match.start() for match in _MISSING_BREAK.finditer(chunk[0]))
        for match in _PERIOD_BETWEEN_WORDS.finditer(chunk[0]):
            is_word_pair = is_common_word(match[1].lower()) and is_common_word(match[2].lower())
            if is_word_pair and match[2] not in _FILE_AND_DOMAIN_SUFFIXES:
                offsets.update((chunk.start() + match.end(1), chunk.start() + match.start(2)))
    return sorted(offsets)
