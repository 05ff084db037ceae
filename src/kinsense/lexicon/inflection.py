"""Inflection of words and phrases, and matching of inflected forms in text."""

import importlib.util
import re
from collections.abc import Iterable
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path

from kinsense.core.io.reading import read_lines
from kinsense.lexicon.senses import Entry

# Each part of speech's base tag, then its other tags in the order of LemmInflect's columns.
PENN_TAGS_BY_POS = {
    "n": ("NN", "NNS"),
    "v": ("VB", "VBD", "VBN", "VBG", "VBZ"),
    "a": ("JJ", "JJR", "JJS"),
    "r": ("RB", "RBR", "RBS"),
}
_TABLE_CATEGORIES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_EQUIVALENT_TAGS = {"VBP": "VB", "NNP": "NN", "NNPS": "NNS"}

# Rows that LemmInflect's table lacks, or in which it lists a rarer form first.
_TABLE_OVERRIDES = {
    ("be", "v"): "was/were,been,being,is/am/are",
    ("bear", "v"): "bore,borne/born,bearing,bears",
    ("get", "v"): "got,gotten/got,getting,gets",
    ("quit", "v"): "quit/quitted,,quitting,quits",
    ("shave", "v"): "shaved,shaved/shaven,shaving,shaves",
    ("thrive", "v"): "thrived/throve,thrived/thriven,thriving,thrives",
    ("wake", "v"): "woke/waked,woken,waking,wakes",
    ("person", "n"): "people/persons",
}
# Forms that depend on the subject or on the sense, as "lay" and "lied" do.
_AMBIGUOUS_TAGS = {"be": ("VBP", "VBD"), **dict.fromkeys(("lie", "ring", "wind"), ("VBD", "VBN"))}
# Count nouns whose plural is identical to the singular.
_INVARIANT_NOUN = re.compile(
    r"(?:sheep|deer|fish|moose|salmon|trout|bison|swine|offspring|(?:air|space|hover)craft"
    r"|series|species|means|corps|headquarters|crossroads|barracks|chassis|percent)$"
)
_PLURAL_ONLY = re.compile(r"(?:[^aiosu]s|people|police|cattle|personnel)(?<!ics)(?<!news)$")
_REGULAR_MAN_NOUN = re.compile(r"(?:hu|ger|ro|sha|talis|otto|cai|nor)man$")
_NOUN_WITH_COMPLEMENT = re.compile(r"[ -](?:of|in|at|on|for|to|with|de)[ -]", re.IGNORECASE)
_POSTPOSITIVE_ADJECTIVE = re.compile(
    r"(?:(?<!major)(?<!brigadier)(?<!lieutenant)(?<!star)[ -]general|(?<=notary)[ -]public"
    r"|(?<!nobel)[ -]laureate|[ -](?:martial|apparent|presumptive|errant|elect|designate|royal"
    r"|superior|templar|politic|plenipotentiary|extraordinary))$",
    re.IGNORECASE,
)
_NOUN_WITH_PARTICLE = re.compile(
    r"(\w{2,}(?:er|ing))[ -](?:up|by|on|in|off|out|over|down|away|to)", re.IGNORECASE
)
_VERB_PREFIX = re.compile(r"(?:re|under|un|out|over|mis|pre)(?=[a-z]{4})")
# A monosyllable that doubles its final consonant, such as "blog".
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*(?:qu)?[aeiou][bdgklmnprtvz]")
_IRREGULAR_FORMS_PATH = Path(__file__).with_name("data") / "irregular_forms.txt"
_WORD_PART = re.compile(r"[^\s-]+")

Paradigm = dict[str, tuple[str, ...]]


class NounNumber(Enum):
    """The grammatical numbers of a noun: both, singular only (mass), or plural only."""

    BOTH = "both"
    MASS = "mass"
    PLURAL = "plural"


@lru_cache(maxsize=2**14)
def get_paradigm(word: str, pos: str) -> Paradigm:
    """Map each Penn tag for which `word` has a form to its spellings, most common first.

    The plurals of a noun with a mass use include its singular.
    """
    word = word.replace("_", " ")
    start, end = find_head_span(word, pos)
    head = word[start:end]
    base_tag, *inflected_tags = PENN_TAGS_BY_POS[pos]
    paradigm: Paradigm = {base_tag: (word,)}
    if pos in "ar" and " " in word:
        return paradigm
    for tag, spellings in zip(
        inflected_tags, _get_inflected_columns(head.lower(), pos), strict=True
    ):
        if spellings:
            paradigm[tag] = tuple(
                word[:start] + _copy_case(s, head) + word[end:] for s in spellings
            )
    if pos == "n":
        paradigm["NNS"] = _add_variant_plurals(word, paradigm["NNS"], end)
    return paradigm


def _add_variant_plurals(noun: str, plurals: tuple[str, ...], head_end: int) -> tuple[str, ...]:
    """Add *amici curiae*, *attorney generals* and *cupsful* to the plurals of a noun's head."""
    if head_end < len(noun):
        is_lexicalized = " " not in noun or _POSTPOSITIVE_ADJECTIVE.search(noun)
        if is_lexicalized and not noun.endswith("s"):
            plurals += (noun + "s",)
    elif not noun.isalnum():
        irregular_forms = _load_irregular_forms().get((noun.replace(" ", "_"), "n"), [])
        plurals = (*(form.replace("_", " ") for form in irregular_forms), *plurals)
    elif noun.endswith("ful") and len(noun) > 5:
        plurals += (_add_s_suffix(noun.removesuffix("ful")) + "ful",)
    return tuple(dict.fromkeys(plurals))


def forms(word: str, pos: str) -> dict[str, tuple[str, ...]]:
    """List the inflected forms of a word or phrase.

    Args:
        word: The base form. Underscores are read as spaces.
        pos: `n`, `v`, `a` or `r`.

    Returns:
        A map from each form to its possible Penn tags, with the base form first.
    """
    tags: dict[str, tuple[str, ...]] = {}
    for tag, spellings in get_paradigm(word, pos).items():
        for spelling in spellings:
            tags[spelling] = (*tags.get(spelling, ()), tag)
    return tags


def get_form_tag(penn_tag: str) -> str:
    """Map a Penn tag to the equivalent tag that `get_paradigm` and `forms` use."""
    return _EQUIVALENT_TAGS.get(penn_tag, penn_tag)


def inflect(word: str, pos: str, tag: str) -> str | None:
    """Inflect a word or phrase for a Penn tag.

    Args:
        word: The base form.
        pos: `n`, `v`, `a` or `r`.
        tag: A Penn Treebank tag, such as `NNS`.

    Returns:
        The most common form. None if there is no form (the comparative of *careful*), or if it
        depends on the subject or sense (the past tense of *be* or *lie*).
    """
    if pos == "v" and tag in _AMBIGUOUS_TAGS.get(word.partition(" ")[0], ()):
        return None
    spellings = get_paradigm(word, pos).get(get_form_tag(tag), ())
    if get_form_tag(tag) == "NNS" and _get_invariant_number(word) is None:
        spellings = tuple(form for form in spellings if form != word)
    elif get_form_tag(tag) == "NNS" and word in spellings:
        return word
    return spellings[0] if spellings else None


def get_noun_number(noun: str, plural_in_use: bool | None = None) -> NounNumber:
    """Classify the grammatical number of `noun`.

    Args:
        noun: The base form.
        plural_in_use: Whether a corpus attests the plural, if known. It overrides the inflection
            table, which lists a plural for many mass nouns.
    """
    plurals = get_paradigm(noun, "n")["NNS"]
    if noun not in plurals:
        return NounNumber.BOTH
    if plural_in_use is None:
        plural_in_use = plurals[0] != noun
    return _get_invariant_number(noun) or (
        NounNumber.BOTH if plural_in_use and plurals[1:] else NounNumber.MASS
    )


def _get_invariant_number(noun: str) -> NounNumber | None:
    """Return the number of a noun whose spelling never changes, or None for any other noun."""
    head = noun[slice(*find_head_span(noun, "n"))]
    if _INVARIANT_NOUN.search(head.lower()):
        return NounNumber.BOTH
    is_common_noun = head.isalpha() and head.islower()  # "Athens" and "node.js" are singular
    return NounNumber.PLURAL if is_common_noun and _PLURAL_ONLY.search(head) else None


def find_head_span(phrase: str, pos: str) -> tuple[int, int]:
    """Return the span of the inflected head: *courts* of law, *runners*-up, *gave* up."""
    end = len(phrase)
    if pos == "v":
        end = len(phrase.partition(" ")[0])
    elif pos == "n" and (
        modifier := _NOUN_WITH_COMPLEMENT.search(phrase) or _POSTPOSITIVE_ADJECTIVE.search(phrase)
    ):
        end = modifier.start()
    elif pos == "n" and (match := _NOUN_WITH_PARTICLE.fullmatch(phrase)):
        # An agent noun or a gerund is the head; "cover-up" and "higher-up" have none.
        first_word = match[1].lower()
        is_verb = f"{first_word},verb" in _load_inflection_table()
        if not is_verb and not (first_word.endswith("er") and "a" in get_table_lemmas(first_word)):
            end = match.end(1)
    parts = [part.span() for part in _WORD_PART.finditer(phrase, 0, end)]
    return parts[-1] if parts else (0, len(phrase))


def get_entry_forms(entry: Entry) -> list[str]:
    """Return the inflected forms of the entry's word and aliases."""
    return list(dict.fromkeys(form for word in entry.spellings for form in forms(word, entry.pos)))


def find_word(text: str, entry: Entry) -> list[tuple[int, int]]:
    """Find the occurrences of an entry's word, ignoring letter case.

    Args:
        text: The text to search.
        entry: Any inflected form of its word or aliases matches.

    Returns:
        The `(start, end)` character offsets of the non-overlapping matches, in order.
    """
    return [
        match.span() for match in _compile_word_pattern(entry.spellings, entry.pos).finditer(text)
    ]


@lru_cache(maxsize=2**12)
def _compile_word_pattern(spellings: tuple[str, ...], pos: str) -> re.Pattern[str]:
    all_forms = {form for word in spellings for form in forms(word, pos)}
    alternatives = (
        r"(?:\s+|-)".join(map(re.escape, form.split())).replace("'", "['’]")
        for form in sorted(all_forms, key=lambda form: (-len(form), form))
    )
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w|['’]t\b)", re.IGNORECASE)


def _copy_case(form: str, template: str) -> str:
    """Copy letter case from `template` to the matching characters of the lowercase `form`."""
    return "".join(
        template[i] if template[i : i + 1].lower() == letter else letter
        for i, letter in enumerate(form)
    )


def _get_inflected_columns(word: str, pos: str) -> list[list[str]]:
    """Return the spellings for each tag in `PENN_TAGS_BY_POS[pos][1:]`."""
    row = _TABLE_OVERRIDES.get((word, pos)) or _load_inflection_table().get(
        f"{word},{_TABLE_CATEGORIES[pos]}"
    )
    if row is None:
        irregular_forms = _load_irregular_forms().get((word, pos), [])
        if pos == "v" and not irregular_forms and (prefix := _VERB_PREFIX.match(word)):
            stem = word[prefix.end() :]
            if f"{stem},verb" in _load_inflection_table() or _SHORT_SYLLABLE.fullmatch(stem):
                stem_columns = _get_inflected_columns(stem, pos)
                return [[prefix[0] + form for form in column] for column in stem_columns]
        return _inflect_by_rule(word, pos, irregular_forms)
    # The table has misspellings such as "freeer".
    columns = [cell.replace("eee", "ee").split("/") if cell else [] for cell in row.split(",")]
    if pos == "n":
        plurals = columns[0] or [word]
        # The table has no plural for some count nouns, such as "lecture".
        return (
            _inflect_by_rule(word, pos, [], is_mass_noun=True) if plurals == [word] else [plurals]
        )
    if pos == "v":
        past, participle = columns[:2]
        if word.endswith("run"):
            participle = [word]
        elif past[:1] and past[0].endswith("ed") and not "".join(participle[:1]).endswith("n"):
            participle = past[:1] + participle  # "stayed" before "staid"
        columns[1] = list(dict.fromkeys(participle + past[1:])) if participle else past
    return columns


def _inflect_by_rule(
    word: str, pos: str, irregular_forms: Iterable[str], is_mass_noun: bool = False
) -> list[list[str]]:
    """Inflect a word that the table lacks, preferring `irregular_forms` to regular suffixes."""
    irregular_forms = [form for form in irregular_forms if form != word]

    def select_by_suffix(*suffixes: str) -> list[str]:
        return [form for form in irregular_forms if form.endswith(suffixes)]

    if pos in "ar":
        return [select_by_suffix("er"), select_by_suffix("est")]
    s_form = _add_s_suffix(word)
    if pos == "n":
        if (
            word.endswith(("ics", "news"))
            or _INVARIANT_NOUN.search(word)
            or _PLURAL_ONLY.search(word)
        ):
            return [irregular_forms or [word]]
        if word.endswith("sis") or (word.endswith("man") and not _REGULAR_MAN_NOUN.search(word)):
            s_form = word[:-2] + "e" + word[-1]
        return [[word] * is_mass_noun + (irregular_forms or [s_form])]
    past = [form for form in irregular_forms if not form.endswith(("ing", "s"))]
    stem = word + word[-1] if _SHORT_SYLLABLE.fullmatch(word) else re.sub("(?<=.i)c$", "ck", word)
    past = past or [re.sub(r"(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"]
    return [
        sorted(past, key=lambda form: form.endswith(("n", "ne"))),
        sorted(past, key=lambda form: not form.endswith(("n", "ne"))),
        select_by_suffix("ing") or [re.sub(r"(?<=[^eoy])e$", "", stem) + "ing"],
        select_by_suffix("s") or [s_form],
    ]


def _add_s_suffix(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeiou" and not re.search(r"(?:^|[yd])by$", word):
        return word[:-1] + "ies"
    return word + "es" if re.search(r"(?:[sxz]|[cs]h)$", word) else word + "s"


def get_table_lemmas(form: str) -> dict[str, list[str]]:
    """Return the lemmas of `form` in LemmInflect's table, by part of speech.

    The lookup is case-sensitive: the table capitalizes proper nouns. Auxiliaries count as verbs.
    """
    table = _load_lemma_table()
    return {
        pos: lemmas.split("/")
        for pos, category in (*_TABLE_CATEGORIES.items(), ("v", "aux"))
        if (lemmas := table.get(f"{form},{category}"))
    }


def has_mass_use(noun: str) -> bool:
    """Return whether the inflection table lists `noun` as uncountable in some sense."""
    return noun in _load_inflection_table().get(f"{noun},noun", "").split("/")


@cache
def _load_inflection_table() -> dict[str, str]:
    return _read_lemminflect_table("infl_lu.csv.gz")


@cache
def _load_lemma_table() -> dict[str, str]:
    return _read_lemminflect_table("lemma_lu.csv.gz")


def _read_lemminflect_table(file_name: str) -> dict[str, str]:
    """Read a table as data, because importing LemmInflect loads spaCy and torch."""
    package = importlib.util.find_spec("lemminflect")
    assert package and package.origin, "lemminflect is a required dependency"
    lines = read_lines(Path(package.origin).with_name("resources") / file_name)
    rows = (line.split(",", 2) for line in lines)
    return {f"{word},{category}": columns for word, category, columns in rows}


@cache
def _load_irregular_forms() -> dict[tuple[str, str], list[str]]:
    """Load WordNet 3.0's irregular forms of the words that LemmInflect lacks, by (lemma, pos)."""
    lines = _IRREGULAR_FORMS_PATH.read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {(lemma, pos): irregular_forms for pos, lemma, *irregular_forms in rows}
