"""SenseRelate's three input formats: `raw`, `tagged` and `wntagged`. A line ends a sentence."""

import re
from collections.abc import Callable, Iterator

from kinsense.allwords.senserelate.compounds import join_compounds
from kinsense.allwords.tokens import PosToken, Reason, Sentence, Token
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.chunking import Block
from kinsense.text.sentences import split_paragraph

Reader = Callable[[Block], Iterator[Sentence]]

CLITICS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have", "'d": "have", "'ll": "will"}
_CLOSED_TAG_NAMES = "CC DT EX FW PDT PRP PRP$ TO UH WDT WP WP$ WRB"
CLOSED_TAGS = frozenset(_CLOSED_TAG_NAMES.split())
_OPEN_TAGS = {
    tag: pos
    for pos, tags in {
        "n": "NN NNS NNP NNPS",
        "v": "VB VBD VBG VBN VBP VBZ MD",
        "a": "JJ JJR JJS CD",
        "r": "RB RBR RBS RP IN",
    }.items()
    for tag in tags.split()
}
_WORDNET_TAGS = {"n": "n", "v": "v", "a": "a", "r": "r"}
_RAW_WORD = re.compile(r"\w+(?:[-'’]\w+)*")
_TAGGED_WORD = re.compile(r"(\S*)/([^\s/]*)(?!\S)|\S+")
_WNTAGGED_WORD = re.compile(r"(\S*)#([^\s#]*)(?!\S)|\S+")


def read_raw(wordnet: WordNet, compoundify: bool, block: Block) -> Iterator[Sentence]:
    """Read lines of plain text, omitting punctuation from the tokens."""
    for line in _split_lines(block):
        for start, end in split_paragraph(line.text):
            text = line.text[start:end]
            words = list(_RAW_WORD.finditer(text))
            tokens = [Token(*word.span()) for word in words]
            if compoundify:
                spellings = [word[0].lower().replace("’", "'") for word in words]
                tokens = [
                    Token(tokens[first].start, tokens[last].end, compound)
                    if last > first
                    else tokens[first]
                    for first, last, compound in join_compounds(wordnet, spellings)
                ]
            yield Sentence(text, tokens, line.offset + start, line.line)


def read_tagged(
    block: Block, tokenize: Callable[[str, list[PosToken]], list[Token]] | None = None
) -> Iterator[Sentence]:
    """Read lines of `word/TAG`. `tokenize` builds the tokens; the default follows the Perl tool."""
    for line in _split_lines(block):
        text, spans = _split_tags(line.text, _TAGGED_WORD)
        words = [PosToken.from_span(text, start, end, tag.upper()) for start, end, tag in spans]
        tokens = tokenize(text, words) if tokenize else list(map(_convert_penn_token, words))
        yield Sentence(text, tokens, line.offset, line.line)


def _convert_penn_token(word: PosToken) -> Token:
    start, end, tag, spelling = word
    if tag not in _OPEN_TAGS or start == end:
        reason = Reason.FUNCTION_WORD if tag in CLOSED_TAGS else Reason.INVALID_TAG
        return Token(start, end, reason=get_malformed_reason(start, end, tag) or reason)
    pos = _OPEN_TAGS[tag]
    lemma = CLITICS.get(spelling) if pos == "v" else {"n't": "not"}.get(spelling)
    return Token(start, end, lemma, pos)


def read_wntagged(block: Block) -> Iterator[Sentence]:
    """Read lines of `word#pos`."""
    for line in _split_lines(block):
        text, spans = _split_tags(line.text, _WNTAGGED_WORD)
        tokens = []
        for start, end, tag in spans:
            if start < end and (pos := _WORDNET_TAGS.get(tag.lower())):
                tokens.append(Token(start, end, text[start:end], pos))
            else:
                # The Perl tool echoes an invalid tag, so the token's span includes it.
                reason = get_malformed_reason(start, end, tag) or Reason.INVALID_TAG
                end += len(tag) + 1 if tag else 0
                text = text[:start] + line.text[start:end] + text[end:] if tag else text
                tokens.append(Token(start, end, reason=reason))
        yield Sentence(text, tokens, line.offset, line.line)


def get_malformed_reason(start: int, end: int, tag: str) -> Reason | None:
    """Return the reason for a `word/TAG` pair that lacks its word or its tag, else None."""
    return Reason.NO_WORD if start == end else None if tag else Reason.NO_TAG


def _split_tags(line: str, pattern: re.Pattern[str]) -> tuple[str, list[tuple[int, int, str]]]:
    """Replace the tags with spaces, preserving offsets, and list each (start, end, tag)."""
    spans, segments, previous_stop = [], [], 0
    for match in pattern.finditer(line):
        start, stop = match.span()
        tag = match[2]
        end = stop if tag is None else match.end(1)
        spans.append((start, end, tag or ""))
        segments.append(line[previous_stop:end].ljust(stop - previous_stop))
        previous_stop = stop
    return "".join(segments), spans


def _split_lines(block: Block) -> Iterator[Block]:
    offset = block.offset
    for line_number, line in enumerate(block.text.split("\n"), block.line):
        if line and not line.isspace():
            yield Block(line, offset, line_number)
        offset += len(line) + 1
