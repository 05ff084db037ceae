"""Corrections of Penn tags that the grammar of their neighbors rules out."""

from collections.abc import Sequence

from kinsense.lexicon.inflection import get_table_lemmas, has_mass_use
from kinsense.lexicon.names import is_given_name


def _make_word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MAX_LOOKBEHIND = 10  # tokens
_FINITE_TAGS = ("VBZ", "VBD", "VBP", "MD")
_MODIFIER_TAGS = ("JJ", "JJR", "JJS", "NN", "NNS", "NNP", "HYPH", "CD")
_OBJECT_TAGS = ("DT", "PRP", "PRP$")
_CLAUSE_END_TAGS = ("", ".", ":", "-RRB-")
_SINGULAR_DETERMINERS = _make_word_set("a an every another")
_NOUN_DETERMINERS = _SINGULAR_DETERMINERS - {"another"} | _make_word_set(
    "the my your its our their"
)
_PREPOSITIONS = _make_word_set("of in on at with from into by for via during without through")
_BE_FORMS = _make_word_set("am is are was were be 's 're ’s ’re")
_AUXILIARIES = _BE_FORMS | _make_word_set("have has had do does did")
# Words after which a noun phrase can be the subject of a bare infinitive or of a plural verb.
_VERB_LICENSORS = _make_word_set(
    """let lets letting make makes made making help helps helped helping see sees saw seen seeing
    hear hears heard hearing watch watches watched watching feel feels felt have has had having
    do does did that what whatever which who whom all how why where when if and or nor"""
)
_PLURAL_QUANTIFIERS = _make_word_set("few many couple dozen hundred thousand million lot number")
_COLLECTIVE_NOUNS = _make_word_set("police staff couple family team crew majority rest youth folk")


def correct_tags(words: Sequence[str], tags: Sequence[str]) -> list[str]:
    """Return `tags` with clear confusions of nouns, verbs and names corrected.

    Args:
        words: The tokens of a sentence or of an excerpt, in their original letter case.
        tags: The tagger's Penn tag for each token.
    """
    sentence = _Sentence(words, tags)
    for index, tag in enumerate(tags):
        if words[index].isalpha():
            if tag.startswith("NNP") and words[index].islower():
                sentence.tags[index] = _get_common_tag(words[index], tag)
            sentence.tags[index] = sentence.find_correction(index) or sentence.tags[index]
    return sentence.tags


def is_certain_verb(previous_tag: str) -> bool:
    """Return whether a verb tag is reliable after `previous_tag`: a pronoun or a modal."""
    return previous_tag in ("PRP", "MD")


def _get_common_tag(word: str, tag: str) -> str:
    """Retag a lowercase "proper noun", as in a transcript, if it is only a common noun."""
    lemmas = get_table_lemmas(word).get("n")
    if not lemmas or is_given_name(word):
        return tag
    return "NN" if word in lemmas else "NNS"


class _Sentence:
    """Tokens whose tags are corrected from left to right."""

    def __init__(self, words: Sequence[str], tags: Sequence[str]) -> None:
        self._cased_words = words
        self._words = [word.lower() for word in words]
        self._has_verb = any(tag in (*_FINITE_TAGS, "VB") for tag in tags)
        self.tags = list(tags)

    def _get_word(self, index: int) -> str:
        return self._words[index] if 0 <= index < len(self._words) else ""

    def _get_tag(self, index: int) -> str:
        return self.tags[index] if 0 <= index < len(self.tags) else ""

    def find_correction(self, index: int) -> str | None:
        tag, word = self.tags[index], self._cased_words[index]
        if word.istitle() and not tag.startswith("NNP") and self._is_given_name(index):
            return "NNP"
        if index == 0 and tag == "NNP" and self._is_imperative():
            return "VB"
        if tag in ("NN", "NNS", "JJ") and word.islower():
            return self._find_verb_tag(index)
        if tag in ("VB", "VBP", "VBZ") and word not in _AUXILIARIES and self._is_noun(index):
            lemmas = get_table_lemmas(self._words[index])
            if "n" in lemmas or not lemmas:
                is_plural = word.endswith("s") and self._words[index] not in lemmas.get("n", ())
                return "NNS" if is_plural else "NN"
        return None

    def _is_given_name(self, index: int) -> bool:
        """Detect the names in "Rose opened it" and "Ask Sue"."""
        word, previous_tag = self._words[index], self._get_tag(index - 1)
        if not is_given_name(word) or previous_tag in ("DT", "PRP$"):
            return False
        if previous_tag not in ("", ".", ":", "``", "''", "-LRB-"):
            return self.tags[index] not in ("JJ", "MD")
        next_index = index + 1 + (self._get_tag(index + 1) == "RB")
        if self.tags[index] == "MD":
            return self._get_tag(next_index) in ("VBD", "VBN", "VBZ")
        if has_mass_use(word) and self._get_tag(next_index) != "VBD":
            return False  # "Hope is free", "Patience pays"
        is_subject = self._get_tag(next_index) in ("VBD", "VBZ", "MD", "POS")
        is_coordinated = self._get_word(index + 1) == "and" and (
            self._get_tag(index + 2) in ("NNP", "PRP")
        )
        return (
            is_coordinated
            or (is_subject and self._get_word(next_index) != "was")
            or (is_subject and not has_mass_use(word))
        )

    def _is_imperative(self) -> bool:
        """Detect the verb of "Add Flour to the bowl.", which has no other verb."""
        lemmas = get_table_lemmas(self._words[0])
        return (
            not self._has_verb
            and self.tags[-1] == "."
            and self._words[0] in lemmas.get("v", ())
            and self._get_tag(1) in ("NNP", "NNPS", *_OBJECT_TAGS)
            and not is_given_name(self._words[0])
        )

    def _find_verb_tag(self, index: int) -> str | None:
        """Return the verb tag of a word that directly follows a subject or a modal."""
        word = self._words[index]
        if "-" in (self._get_word(index - 1), self._get_word(index + 1)):
            return None
        previous = index - 1
        while previous > index - 3 and self._get_tag(previous) == "RB":
            previous -= 1
        previous_word, previous_tag = self._get_word(previous), self._get_tag(previous)
        if previous_tag not in ("PRP", "MD", "NN", "NNS", "NNP", "VBP", "VBZ", "VBD"):
            return None
        lemmas = get_table_lemmas(word)
        is_base_form = word in lemmas.get("v", ()) or (not lemmas and not word.endswith("s"))
        is_s_form = word.endswith("s") and not is_base_form and self.tags[index] == "NNS"
        opener_word, opener_tag = self._get_word(previous - 1), self._get_tag(previous - 1)
        if previous_tag == "PRP":
            # "Is he president?", "World War I veterans", "gave it wings"
            is_object = previous_word in ("it", "you") and opener_tag not in ("", ".", "``", "CC")
            if is_object or opener_word in _BE_FORMS or opener_tag in ("NNP", "RB"):
                return None
            if previous_word in ("he", "she", "it") and is_s_form:
                return "VBZ"
            if previous_word in ("he", "she", "it", "i", "we", "they") and word.endswith("ed"):
                return "VBP" if word in lemmas.get("v", ()) else "VBD"
            is_plural_subject = previous_word in ("i", "we", "they") or (
                previous_word == "you" and "v" in lemmas and self._get_tag(index + 1) != "."
            )
            is_noun_tag = self.tags[index] == "NN"
            return "VBP" if is_plural_subject and is_base_form and is_noun_tag else None
        is_negated_do = previous_word in ("do", "does", "did") and previous < index - 1
        if previous_tag == "MD" or (is_negated_do and self._words[previous + 1] in ("not", "n't")):
            has_subject = opener_tag.startswith(("PRP", "NN")) and opener_tag != "PRP$"
            is_verb = has_subject and is_base_form and self._get_tag(index + 1) != "VB"
            return "VB" if is_verb else None
        # The only verb of "The senator tweets his replies."
        next_tag = self._get_tag(index + 1)
        has_complement = next_tag in _OBJECT_TAGS or (
            next_tag in ("RB", "JJ") and self._get_word(index + 1).endswith("ly")
        )
        if previous_tag == "NNS":  # "Most people stream music."
            is_verb = "v" in lemmas and is_base_form and not self._has_verb and self.tags[-1] == "."
            return "VBP" if is_verb and (has_complement or next_tag in ("NN", "NNS")) else None
        is_verb = is_s_form and "v" in lemmas and has_complement and not self._has_verb
        return "VBZ" if is_verb and previous_tag.startswith("NN") else None

    def _is_noun(self, index: int) -> bool:
        """Return whether a word tagged as a present-tense or base verb must be a noun."""
        previous_word = self._get_word(index - 1)
        if previous_word in _NOUN_DETERMINERS and self._get_tag(index - 1) in ("DT", "PRP$"):
            return self._get_word(index + 1) != "-"
        if previous_word in _PREPOSITIONS:  # unless stranded: "those I work with say"
            return self._get_tag(index - 2).startswith("NN") and previous_word == "of"
        start = index
        while start > index - _MAX_LOOKBEHIND and self._get_tag(start - 1) in _MODIFIER_TAGS:
            start -= 1
        modifiers = self._words[start:index]
        if not modifiers or previous_word == "-" or _PLURAL_QUANTIFIERS.intersection(modifiers):
            return False
        determiner = self._get_word(start - 1)
        if all(tag == "JJ" for tag in self.tags[start:index]):  # but "the rich get richer"
            return determiner in _NOUN_DETERMINERS - {"the"} and previous_word != "own"
        start -= self._get_tag(start - 1) in ("DT", "PRP$")
        return self._get_tag(index - 1) in ("NN", "NNS") and self._is_compound_head(start, index)

    def _is_compound_head(self, start: int, index: int) -> bool:
        """Return whether the word at `index` ends the noun phrase that begins at `start`."""
        clause = range(max(0, start - _MAX_LOOKBEHIND), start)
        if any(
            self._words[other] in _VERB_LICENSORS or self.tags[other] == "MD"
            for other in clause[-3:]
        ):
            return False
        governor_tag, next_tag = self._get_tag(start - 1), self._get_tag(index + 1)
        previous_word = self._words[index - 1]
        if next_tag in _FINITE_TAGS:  # "The data stream is slow"
            is_clause_initial = governor_tag in ("", ".", "``")
            return is_clause_initial and (
                self.tags[index - 1] == "NN" or previous_word in ("data", "media")
            )
        if self.tags[index] == "VBZ" or previous_word in _COLLECTIVE_NOUNS:
            return False
        has_singular_determiner = self._words[start] in _SINGULAR_DETERMINERS
        is_singular = self.tags[index - 1] == "NN" or previous_word in ("data", "media")
        if not (is_singular or has_singular_determiner) or next_tag in _OBJECT_TAGS:
            return False
        is_phrase_end = next_tag in _CLAUSE_END_TAGS or self._get_word(index + 1) == "of"
        # The object of a verb or of its preposition: "It reads from a data stream".
        governor = start - 1 - (governor_tag in ("IN", "TO"))
        if self._get_tag(governor).startswith("VB"):
            is_relative_clause = any(self.tags[other].startswith("W") for other in clause)
            return not is_relative_clause and (
                is_phrase_end or (has_singular_determiner and next_tag in ("IN", ",", "WDT"))
            )
        if governor_tag in ("", "."):
            is_fragment = is_phrase_end and self.tags[start] != "DT" and next_tag != "."
            return has_singular_determiner or is_fragment
        return False
