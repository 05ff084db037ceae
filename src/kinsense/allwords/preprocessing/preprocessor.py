"""Determines which words the contextual method disambiguates, and their lemmas."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from kinsense.allwords.candidates import CandidateLookup
from kinsense.allwords.preprocessing.compounds import CompoundFinder
from kinsense.allwords.preprocessing.proper_nouns import NameContext, Phrase, resolve_proper_nouns
from kinsense.allwords.senserelate.readers import CLITICS, CLOSED_TAGS, get_malformed_reason
from kinsense.allwords.stop_words import PRONOUNS
from kinsense.allwords.tokens import PosToken, Reason, Sentence, Token
from kinsense.lexicon.lemmatization import find_lemmas, get_lemma_count
from kinsense.lexicon.wordnet import to_lemma
from kinsense.text.chunking import Block
from kinsense.text.normalization import normalize_case, normalize_headline_case
from kinsense.text.pos_tagger import tag_with_corrections, wordnet_pos
from kinsense.text.sentences import sentence_spans
from kinsense.text.tag_corrections import is_certain_verb

_URL_OR_EMAIL = re.compile(r"\w+://|www\.|[^@]*@\w|\w[\w.-]*\.(?:com|org|net|edu|gov|io)\b")
_NUMBER = re.compile(r"[^\w]*\d[\d\W]*(?:st|nd|rd|th|s)?")
_FUNCTION_TAGS = CLOSED_TAGS - {"FW"} | {"IN", "RP", "POS"}
_UNINFORMATIVE_TAGS = ("ADD", "AFX", "FW", "HYPH", "LS", "NFP", "SYM", "XX")
_FUNCTION_WORDS = PRONOUNS | {"not", "n't", "nt", "gon", "gonna", "wanna"}
# The tags of the main verbs that each auxiliary can govern.
_AUXILIARIES = {"be": ("VBG", "VBN"), "have": ("VBN", "VBD"), "do": ("VB", "VBP")}
_SEMI_MODALS = frozenset(["have", "has", "had", "having", "going", "ought"])
_SUBJECT_TAGS = ("PRP", "DT", "JJ", "NN", "EX", "CD", "RB")
_MAX_AUXILIARY_DISTANCE = 6
# The parts of speech to try, in order, if WordNet lacks a word in its tagged part of speech.
_FALLBACK_POS = {"n": "av", "v": "an", "a": "nvr", "r": "an", None: "navr"}
# A predicative participle may be an adjective if its count is this fraction of the verb's.
_MIN_ADJECTIVE_COUNT_RATIO = 0.15
_MAX_CUSTOM_ENTRY_LENGTH = 8


class Preprocessor:
    """Converts raw or POS-tagged text to `Token`s."""

    def __init__(self, lookup: CandidateLookup, compoundify: bool) -> None:
        self._wordnet = lookup.wordnet
        self._custom_entries = lookup.custom_entries
        self._compound_finder = CompoundFinder(lookup.wordnet) if compoundify else None

    def read_raw_blocks(self, blocks: Sequence[Block]) -> Iterator[list[Sentence]]:
        """Split and tokenize raw text. Punctuation stays in the text but yields no token.

        The blocks are POS-tagged in shared batches, but share no context.
        """
        split_blocks = [_split_block(block) for block in blocks]
        tags = tag_with_corrections(
            normalized for sentences, _ in split_blocks for _, normalized in sentences
        )
        for sentences, name_context in split_blocks:
            results = []
            for sentence, normalized in sentences:
                words = [PosToken.from_span(normalized, *span) for span in next(tags)]
                tokens = [
                    self._add_acronym_lemma(token, sentence.text)
                    for token in self.build_tokens(normalized, words, name_context)
                    if not _is_punctuation(normalized[token.start : token.end])
                ]
                results.append(sentence._replace(tokens=tokens))
            yield results

    def build_tokens(
        self, text: str, words: list[PosToken], name_context: NameContext | None = None
    ) -> list[Token]:
        """Build a sentence's tokens, and update the document's `name_context`."""
        phrases: list[Phrase] = []
        index = 0
        while index < len(words):
            token = self._build_word_token(text, words, index)
            matches = [self._find_custom_entry(text, words, index)]
            is_hyphenated = text.startswith("-", token.end)
            if self._compound_finder and (token.reason is not Reason.AUXILIARY or is_hyphenated):
                matches.append(self._compound_finder.find_compound(text, words, index, token))
            longest = max(filter(None, matches), key=lambda token: token.end, default=token)
            first = index
            while index < len(words) and words[index].end <= longest.end:
                index += 1
            phrases.append(Phrase(longest, first, index, is_custom=longest is matches[0]))
        return resolve_proper_nouns(
            self._wordnet, text, words, phrases, name_context or NameContext()
        )

    def _add_acronym_lemma(self, token: Token, text: str) -> Token:
        """Restore an acronym that case normalization read as a common word, such as AIDS."""
        word = text[token.start : token.end]
        if token.reason or not word.isupper() or text.isupper() or token.lemma == word.lower():
            return token
        synsets = map(self._wordnet.get_synset, self._wordnet.get_senses(word.lower(), "n"))
        if any(word in self._wordnet.get_words(synset) for synset in synsets):
            return Token(token.start, token.end, word.lower(), "n")
        return token

    def _find_custom_entry(self, text: str, words: list[PosToken], index: int) -> Token | None:
        """Find the longest entry of the senses file that starts at `words[index]`."""
        start = words[index].start
        for last in reversed(
            words[index : index + _MAX_CUSTOM_ENTRY_LENGTH] if self._custom_entries else []
        ):
            spelling, pos = to_lemma(text[start : last.end]), wordnet_pos(last.tag)
            entries = self._custom_entries.get(spelling) or self._custom_entries.get(
                spelling.replace("-", "_"), []
            )
            same_pos = [entry for entry in entries if entry.pos == pos]
            # "They bank online" keeps WordNet's verb even if the senses file defines the noun.
            in_wordnet = pos and last.start == start and find_lemmas(self._wordnet, spelling, pos)
            # "He tweets daily" has no noun sense, whether or not WordNet has the verb.
            is_verb_use = (
                pos == "v"
                and last.start == start
                and is_certain_verb(words[index - 1].tag if index else "")
            )
            if selected := same_pos or ([] if in_wordnet or is_verb_use else entries):
                return Token(start, last.end, selected[0].word, selected[0].pos)
        return None

    def _build_word_token(self, text: str, words: list[PosToken], index: int) -> Token:
        start, end, tag, spelling = words[index]
        pos = wordnet_pos(tag)
        if reason := get_malformed_reason(start, end, tag) or _get_skip_reason(spelling, tag):
            return Token(start, end, reason=reason)
        spelling = CLITICS.get(spelling, spelling) if pos == "v" else spelling
        # A verb that WordNet lacks, as in "He texts daily", must not get a noun's sense.
        is_verb = pos == "v" and index > 0 and is_certain_verb(words[index - 1].tag)
        for candidate_pos in "v" if is_verb else (pos or "") + _FALLBACK_POS[pos]:
            if lemmas := self._find_lemmas(spelling, candidate_pos, tag):
                if candidate_pos == "v" and _is_auxiliary(lemmas[0], words, index):
                    return Token(start, end, lemmas[0], "v", Reason.AUXILIARY)
                others = tuple((lemma, candidate_pos) for lemma in lemmas[1:])
                if self._may_be_adjective(words, index, lemmas[0]):
                    others += ((spelling, "a"),)
                return Token(start, end, lemmas[0], candidate_pos, others=others)
        return Token(start, end, None, pos, Reason.NOT_IN_WORDNET)

    def _may_be_adjective(self, words: list[PosToken], index: int, verb: str) -> bool:
        """Detect a participle that may be an adjective: "the damaged gene", "is concerned"."""
        tag = words[index].tag
        if tag not in ("VBN", "VBG") or index == len(words) - 1:
            return False
        previous_tag, following = words[index - 1].tag if index else "", words[index + 1]
        if following.tag.startswith(("NN", "JJ")):
            is_attributive = tag == "VBN" and previous_tag in ("", "IN", "RB", ",")
            return is_attributive or previous_tag in ("DT", "JJ", "PRP$", "POS", "CD")
        is_verbal = (
            tag == "VBG" or following.spelling in ("by", "to") or following.tag in ("DT", "PRP")
        )
        adjective_count = get_lemma_count(self._wordnet, words[index].spelling, "a")
        verb_count = get_lemma_count(self._wordnet, verb, "v")
        return not is_verbal and adjective_count > _MIN_ADJECTIVE_COUNT_RATIO * verb_count

    def _find_lemmas(self, spelling: str, pos: str, tag: str) -> list[str]:
        """Return the possible lemmas of a word with this tag, most probable first."""
        lemmas = find_lemmas(self._wordnet, spelling, pos)
        lemmas = lemmas or find_lemmas(self._wordnet, _strip_accents(spelling).rstrip("."), pos)
        bases = [lemma for lemma in lemmas if lemma != spelling]
        if spelling not in lemmas:
            return bases
        if tag in ("VBD", "VBN", "VBG", "VBZ") and pos == "v":
            return bases or [spelling]
        return [*bases, spelling] if tag.endswith(("S", "R")) else [spelling]


def _get_skip_reason(spelling: str, tag: str) -> Reason | None:
    if _URL_OR_EMAIL.match(spelling[:300]):
        return Reason.ADDRESS
    if not any(map(str.isalnum, spelling)):
        return Reason.SYMBOL
    if tag == "CD" or _NUMBER.fullmatch(spelling[:300]):
        return Reason.NUMBER
    if tag == "MD":
        return Reason.AUXILIARY
    if not spelling.replace("’", "").isascii() and not _strip_accents(spelling).isascii():
        return Reason.NOT_IN_WORDNET  # POS tags are unreliable for non-Latin scripts
    if tag in _FUNCTION_TAGS or (spelling in _FUNCTION_WORDS and tag != "NNP"):
        return Reason.FUNCTION_WORD
    # A single letter is usually an initial or a variable, rarely a WordNet sense.
    if len(spelling) == 1 or (spelling[1:] == "." and tag != "NNP"):
        return Reason.SYMBOL
    if tag.isalpha() and not wordnet_pos(tag) and tag not in _UNINFORMATIVE_TAGS:
        return Reason.INVALID_TAG
    return None


def _is_auxiliary(lemma: str, words: list[PosToken], index: int) -> bool:
    following = words[index + 1 : index + 1 + _MAX_AUXILIARY_DISTANCE]
    tags = [word.tag for word in following]
    is_habitual = (words[index].spelling, words[index].tag) == ("used", "VBD")
    if (is_habitual or words[index].spelling in _SEMI_MODALS) and tags[:1] == ["TO"]:
        return True
    if lemma not in _AUXILIARIES:
        return False
    if lemma == "do" and following and following[0].spelling in ("not", "n't"):
        return True
    # In a question, the subject comes between the auxiliary and its verb.
    is_inverted = index == 0 or words[index - 1].tag in ("WRB", "``") or words[-1].spelling == "?"
    skipped_tags = _SUBJECT_TAGS if is_inverted else ("RB",)
    return (
        next((tag for tag in tags if not tag.startswith(skipped_tags)), "") in _AUXILIARIES[lemma]
    )


def _split_block(block: Block) -> tuple[list[tuple[Sentence, str]], NameContext]:
    """Return the sentences without tokens, each with its case-normalized text, and their names."""
    spans = sentence_spans(block.text)
    name_context = NameContext.from_sentences(block.text[start:end] for start, end in spans)
    names = name_context.capitalized_words
    sentences = []
    line, previous_start = block.line, 0
    for start, end in spans:
        line, previous_start = line + block.text.count("\n", previous_start, start), start
        text = block.text[start:end]
        normalized = normalize_headline_case(normalize_case(text, names), names)
        sentences.append((Sentence(text, (), block.offset + start, line), normalized))
    return sentences, name_context


def _is_punctuation(word: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" or character == "`" for character in word)


def _strip_accents(word: str) -> str:
    """Remove combining marks and format characters, such as soft hyphens."""
    decomposed = unicodedata.normalize("NFKD", word)
    return "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))
