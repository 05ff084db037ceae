"""Detokenization of sense-tagged corpora, since encoders expect untokenized text."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from unicodedata import normalize

from kinsense.text.types import Occurrence

Span = tuple[int, int]

_TREEBANK_ESCAPES = {
    **{"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")"},
    **{"-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
}
_TREEBANK_ESCAPE = re.compile("|".join(_TREEBANK_ESCAPES))
_TOKENIZER_SPACE = re.compile(
    r"""[ ](?= [,.;:!?%]+(?![\w.]) | [)\]}”] | (?:n't|'(?:s|t|d|m|re|ve|ll))\b )
      | (?<=[(\[{“])[ ]
      | (?<=[$£])[ ](?=\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_QUOTATION = re.compile(r'(?<!\S)"( ?)[^"\n]*?( ?)"(?!\w)')


def _unescape_treebank(text: str) -> str:
    """Replace Penn Treebank escapes with quotes and brackets, and normalize to NFC."""
    return normalize("NFC", _TREEBANK_ESCAPE.sub(lambda match: _TREEBANK_ESCAPES[match[0]], text))


def _remove_tokenizer_spaces(text: str, spans: Sequence[Span]) -> tuple[str, list[Span]]:
    """Remove the spaces that a tokenizer inserted at punctuation, and shift `spans` to match."""
    space_offsets = {space.start() for space in _TOKENIZER_SPACE.finditer(text)}
    for quotation in _QUOTATION.finditer(text):
        space_offsets.update(quotation.start(group) for group in (1, 2) if quotation[group])
    removed_offsets = sorted(space_offsets)
    ranges = zip([-1, *removed_offsets], [*removed_offsets, len(text)], strict=True)
    detokenized = "".join(text[after + 1 : before] for after, before in ranges)
    shifted_spans = [
        (a - bisect_left(removed_offsets, a), b - bisect_left(removed_offsets, b)) for a, b in spans
    ]
    return detokenized.replace("“", '"').replace("”", '"'), shifted_spans


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """Return the detokenized sentence and the span of each token in it."""
    words = [_unescape_treebank(" ".join(token.split())) for token in tokens]
    spans, start = [], 0
    for word in words:
        spans.append((start, start + len(word)))
        start += len(word) + 1
    return _remove_tokenizer_spaces(" ".join(words), spans)


def _collapse_whitespace(text: str) -> str:
    """Replace each whitespace run with a newline if it contains one, else with a space."""
    return re.sub(r"\s+", lambda run: "\n" if "\n" in run[0] else " ", _unescape_treebank(text))


def join_context(left: str, head: str, right: str) -> Occurrence:
    """Join a target word and its context, treating the edges of `head` as token boundaries."""
    left, head, right = (
        _collapse_whitespace(left).lstrip(),
        _unescape_treebank(" ".join(head.split())),
        _collapse_whitespace(right).rstrip(),
    )
    left += " " * left[-1:].isalnum()
    right = " " * right[:1].isalnum() + right
    text, [(start, end)] = _remove_tokenizer_spaces(
        left + head + right, [(len(left), len(left) + len(head))]
    )
    return Occurrence(text, start, end)
