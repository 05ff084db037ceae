"""Uses Penn tags to decide whether words that spell a WordNet compound function as one."""

import re
from collections.abc import Sequence

from kinsense.allwords.stop_words import FUNCTION_PHRASES, FUNCTION_WORDS
from kinsense.allwords.tokens import PosToken, Reason, Token
from kinsense.lexicon.inflection import find_head_span
from kinsense.lexicon.instances import is_instance_sense
from kinsense.lexicon.lemmatization import find_lemmas, get_lemma_count
from kinsense.lexicon.names import PERSON_LEXFILE, TIME_LEXFILE, is_lowercase_text
from kinsense.lexicon.senses import POS_NAMES
from kinsense.lexicon.wordnet import WordNet, to_lemma
from kinsense.text.pos_tagger import wordnet_pos

_MAX_COMPOUND_LENGTH = 7  # tokens, hyphens included
_MAX_OBJECT_LENGTH = 4  # words between a verb and its particle
_NOUN_START_TAGS = ("NN", "JJ", "VBG", "VBN", "CD", "FW")
_NOUN_END_TAGS = ("NN", "VBG", "FW")
_OBJECT_START_TAGS = ("NN", "JJ", "DT", "PRP", "CD", "VBG", "W", "PDT", "``", "$")
_PRE_MODIFIER_TAGS = ("DT", "JJ", "PRP$", "POS", "NN", "CD")
# An ambiguous phrase is joined if its count is at least this fraction of its head word's count.
_MIN_ADVERB_COUNT_RATIO = 0.3
_MAX_COMPOSITIONAL_GLOSS_LENGTH = 8  # words
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_MOTION_LEXFILE = 38  # verb.motion
_INTRANSITIVE_FRAMES = frozenset([1, 2, 4, 22])
_PARTICLES = frozenset(
    "about along apart around aside away back by down forth in off on out over through up".split()  # noqa: SIM905
)
_COMPOUND_COMPONENT = re.compile(r"[\w'’.&/-]+")


class CompoundFinder:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet

    def find_compound(
        self, text: str, words: Sequence[PosToken], index: int, word_token: Token
    ) -> Token | None:
        """Return the longest valid compound that starts at `words[index]`, if any.

        A verbal expression that may be literal is not joined. It is added to the alternative
        lemmas of `word_token`, the token of `words[index]` alone, so that scoring decides.
        """
        stop = index
        while stop < min(
            len(words), index + _MAX_COMPOUND_LENGTH
        ) and _COMPOUND_COMPONENT.fullmatch(words[stop].spelling):
            stop += 1
        previous = words[index - 1] if index else None
        if previous and previous.spelling == "-" and previous.end == words[index].start:
            return None  # "19-year-old man" does not contain old_man
        expressions: list[tuple[str, str]] = []
        for end in range(stop, index + 1, -1):
            phrase, following = words[index:end], words[end : end + _MAX_OBJECT_LENGTH]
            if tuple(word.spelling for word in phrase) in FUNCTION_PHRASES:
                return Token(phrase[0].start, phrase[-1].end, reason=Reason.FUNCTION_WORD)
            surface_form = text[phrase[0].start : phrase[-1].end]
            for pos in _get_allowed_pos(surface_form, previous, phrase, following):
                lemmas = self._find_lemmas(surface_form, pos)
                lemmas = [lemma for lemma in lemmas if self._matches_case(lemma, pos, text, phrase)]
                if not lemmas or not self._is_valid_compound(
                    lemmas[0], pos, surface_form, phrase, following
                ):
                    continue
                is_expression = pos == word_token.pos == "v" and len(surface_form.split()) > 1
                if is_expression and self._may_be_literal(lemmas[0], phrase, following):
                    if not self._starts_adjunct(phrase[-1], following):
                        expressions += [(lemma, pos) for lemma in lemmas]
                    continue
                others = (*((lemma, pos) for lemma in lemmas[1:]), *expressions)
                return Token(phrase[0].start, phrase[-1].end, lemmas[0], pos, others=others)
        if expressions:
            return word_token._replace(others=(*word_token.others, *expressions))
        return self._find_separated_verb(
            word_token, words[index], words[index + 1 : index + 2 + _MAX_OBJECT_LENGTH]
        )

    def _may_be_literal(
        self, lemma: str, phrase: Sequence[PosToken], following: Sequence[PosToken]
    ) -> bool:
        """Return whether the words of a multiword verb can also have their separate meanings."""
        last, verb = phrase[-1], lemma.partition("_")[0]
        if any(word.tag == "PRP" and "self" not in word.spelling for word in phrase):
            return True  # "do it"
        next_word = following[0] if following else None
        has_object = next_word is not None and next_word.tag.startswith(_OBJECT_START_TAGS)
        if last.spelling not in _PARTICLES:
            is_idiom = len(phrase) > 2 and not self._is_motion_verb(verb)  # "put up with"
            return last.tag in ("IN", "TO") and not is_idiom
        if len(phrase) > 2:
            return False
        if last.tag == "IN" and has_object:
            return last.spelling in ("in", "on", "over", "through", "by", "about", "around") or (
                self._is_motion_verb(verb)
            )
        # "walked out the door", "ran out of the house"
        has_path = has_object or (next_word is not None and next_word.spelling == "of")
        is_untagged = not get_lemma_count(self._wordnet, lemma, "v")
        return (has_path or is_untagged) and self._is_motion_verb(verb)

    def _starts_adjunct(self, last: PosToken, following: Sequence[PosToken]) -> bool:
        """Detect words that cannot end an expression: "born on Monday", "made it easy"."""
        if not following or last.spelling not in ("in", "on", "at"):
            return bool(following) and (last.tag, following[0].tag) == ("PRP", "JJ")
        senses = self._wordnet.get_senses(following[0].spelling, "n")
        return bool(_YEAR.fullmatch(following[0].spelling)) or (
            following[0].tag == "NNP"
            and bool(senses)
            and self._wordnet.synset_lexfile[self._wordnet.get_synset(senses[0])] == TIME_LEXFILE
        )

    def _is_compositional(self, lemma: str) -> bool:
        """Return whether an untagged compound noun is defined by its own two words.

        "Skin cancer" is "a malignant neoplasm of the skin", and a kind of cancer, so the senses
        of its words say as much as its own. That is not true of "polar bear" or "credit card".
        """
        wordnet, words = self._wordnet, lemma.split("_")
        senses = wordnet.get_senses(lemma, "n")
        if len(words) != 2 or len(senses) != 1 or get_lemma_count(wordnet, lemma, "n"):
            return False
        synset, (modifier, head) = wordnet.get_synset(senses[0]), words
        definition = re.split(r"[;(]", wordnet.get_definition(synset))[0].split()
        if len(definition) > _MAX_COMPOSITIONAL_GLOSS_LENGTH or wordnet.is_capitalized(senses[0]):
            return False
        parents = wordnet.get_related_synsets(synset, "hypernym")
        ancestors = {
            s for parent in parents for s in wordnet.get_related_synsets(parent, "hypernym")
        }
        head_synsets = map(wordnet.get_synset, wordnet.get_senses(head, "n"))
        return not {modifier, f"{modifier}s"}.isdisjoint(definition) and not ancestors.union(
            parents
        ).isdisjoint(head_synsets)

    def _is_motion_verb(self, lemma: str) -> bool:
        """Return whether the verb's first sense is intransitive motion."""
        synsets = [self._wordnet.get_synset(s) for s in self._wordnet.get_senses(lemma, "v")[:1]]
        return any(
            self._wordnet.synset_lexfile[synset] == _MOTION_LEXFILE
            and _INTRANSITIVE_FRAMES.intersection(self._wordnet.get_frames(synset))
            for synset in synsets
        )

    def _find_lemmas(self, surface_form: str, pos: str) -> list[str]:
        lemma = to_lemma(surface_form)
        spellings = [lemma, lemma.replace("-", "_"), lemma.replace("_", "-")]
        if re.search(r"_\w\.$", lemma):
            spellings.append(lemma[:-1])  # "vitamin C." at the end of a sentence
        if "_" not in lemma:
            spellings.append(lemma.replace("-", ""))  # co-operate
        for spelling in dict.fromkeys(spellings):
            if lemmas := find_lemmas(self._wordnet, spelling, pos):
                return list(lemmas)
        return []

    def _matches_case(self, lemma: str, pos: str, text: str, phrase: Sequence[PosToken]) -> bool:
        """Reject a lowercase phrase whose senses are all proper nouns, such as "little dog"."""
        if not text[phrase[0].start : phrase[-1].end].islower():
            return True
        for sense in self._wordnet.get_senses(lemma, pos):
            lexfile = self._wordnet.synset_lexfile[self._wordnet.get_synset(sense)]
            # Titles, such as "Secretary General", are also written in lowercase.
            is_title = lexfile == PERSON_LEXFILE and not is_instance_sense(self._wordnet, sense)
            if is_title or not self._wordnet.is_capitalized(sense):
                return True
        return is_lowercase_text(text) and (
            phrase[-1].tag == "NNP" or get_lemma_count(self._wordnet, lemma, pos) > 0
        )

    def _is_valid_compound(
        self,
        lemma: str,
        pos: str,
        surface_form: str,
        phrase: Sequence[PosToken],
        following: Sequence[PosToken],
    ) -> bool:
        if len(surface_form.split()) == 1:
            return True
        if pos == "n":
            return not self._is_compositional(lemma)
        last = phrase[-1]
        # Reject "at home" in "at home plate", and "a little" in "a little old dog".
        next_tag = next((word.tag for word in following if word.tag not in ("JJ", "HYPH")), "")
        splits_noun_phrase = last.tag.startswith(("NN", "JJ", "DT", "CD")) and (
            next_tag.startswith(("NN", "POS")) or bool(following and following[0].tag == "HYPH")
        )
        if pos == "v":
            return not splits_noun_phrase and not lemma.startswith("be_")
        count = get_lemma_count(self._wordnet, lemma, pos)
        precedes_of = bool(following) and following[0].spelling == "of"
        if precedes_of and phrase[0].tag == "DT":  # "a lot of" is not an adverb
            return False
        if splits_noun_phrase or precedes_of:
            head_count = sum(
                get_lemma_count(self._wordnet, last.spelling, head_pos) for head_pos in POS_NAMES
            )
            return count > 0 and count >= _MIN_ADVERB_COUNT_RATIO * head_count
        # Rare phrases made of common words, such as "on the table", are usually compositional.
        return count > 0 or not any(word.spelling in FUNCTION_WORDS for word in phrase)

    def _find_separated_verb(
        self, verb: Token, word: PosToken, following: Sequence[PosToken]
    ) -> Token | None:
        """Find a phrasal verb with a separated particle, as in "gave it up".

        One that WordNet never counts competes with the bare verb.
        """
        if word.tag.startswith("VB"):
            particle = next(
                (w for w in following if not w.tag.startswith(_OBJECT_START_TAGS[:5])), None
            )
            if particle and particle.tag == "RP" and particle is not following[0]:
                for lemma in find_lemmas(
                    self._wordnet, f"{word.spelling} {particle.spelling}", "v"
                )[:1]:
                    if get_lemma_count(self._wordnet, lemma, "v") or verb.pos != "v":
                        return Token(verb.start, verb.end, lemma, "v")
                    return verb._replace(others=(*verb.others, (lemma, "v")))
        return None


def _get_allowed_pos(
    surface_form: str,
    previous: PosToken | None,
    phrase: Sequence[PosToken],
    following: Sequence[PosToken],
) -> str:
    """Return the parts of speech that the tags allow for a phrase, most probable first."""
    first_tag, last_tag = phrase[0].tag, phrase[-1].tag
    if not surface_form[0].isalnum() or surface_form[-1] == "-":
        return ""
    if len(surface_form.split()) == 1:  # hyphenated
        is_modifier = bool(following) and following[0].tag.startswith(("NN", "JJ"))
        preferred_pos = "a" if is_modifier else wordnet_pos(last_tag) or ""
        return "" if last_tag == "POS" else "".join(dict.fromkeys(preferred_pos + "anrv"))
    is_name = (
        surface_form[0].isupper()
        and first_tag.startswith(("NNP", "DT"))
        and last_tag in ("NNP", "CD")
    )
    # "drinking water" is a noun after "the", and not after "is".
    may_modify = (
        not first_tag.startswith("VB")
        or previous is None
        or previous.tag.startswith(_PRE_MODIFIER_TAGS)
    )
    has_verb = any(word.tag in ("VBD", "VBZ", "VBP", "MD") for word in phrase[1:])
    is_noun = (
        first_tag.startswith(_NOUN_START_TAGS)
        and may_modify
        and not has_verb
        and (
            last_tag.startswith(_NOUN_END_TAGS) or (last_tag == "JJ" and first_tag.startswith("NN"))
        )
    )
    # The postpositive adjective of "notaries public" gets various tags.
    is_head_first = (
        len(phrase) == 2
        and first_tag.startswith("NN")
        and find_head_span(surface_form, "n")[1] < len(surface_form)
    )
    allowed_pos = "n" if is_name or is_noun or is_head_first else ""
    if first_tag.startswith("VB"):
        return allowed_pos + ("va" if first_tag == "VBN" else "v")
    is_incomplete = last_tag in ("IN", "TO", "PRP", "PRP$") or last_tag.startswith("VB")
    return allowed_pos if is_incomplete or has_verb else allowed_pos + "ra"
