"""Formats results as a table, as JSON Lines, or as WordNet::SenseRelate::AllWords does."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntFlag

import orjson

from kinsense.allwords.tokens import Reason, TaggedSentence, TaggedToken
from kinsense.core.errors import InputError
from kinsense.core.io.reading import normalize_line_ends
from kinsense.lexicon.wordnet import to_lemma
from kinsense.text.chunking import Block

STYLES = ("table", "jsonl", "perl", "columns")
OUTPUT_FORMATS = (*STYLES, "csv", "tsv", "parquet", "conllu", "raganato")

_REASON_CODES = {
    Reason.STOP_WORD: "o",
    Reason.CONTEXT: "o",
    Reason.FUNCTION_WORD: "CL",
    Reason.AUXILIARY: "CL",
    Reason.NOT_RELATED: "NR",
    Reason.UNSURE: "NR",
    Reason.NONE_OF_THESE: "NR",
    Reason.INVALID_TAG: "IT",
    Reason.NO_TAG: "NT",
    Reason.NO_WORD: "MW",
}
_ROW_FORMAT = "{:<11} {:<15} {:<15} {:<3} {:<26} {:<20} {:>7}  {}"
_COLUMN_NAMES = (
    "span",
    "word",
    "lemma",
    "pos",
    "sense",
    "synset",
    "score",
    "gloss, or why no sense",
)
TABLE_HEADER = _ROW_FORMAT.format(*_COLUMN_NAMES)
_MIN_DISPLAYED_PROBABILITY = 0.0005


class TraceLevel(IntFlag):
    """Bit flags that select the parts of a trace. The values are the Perl tool's."""

    CONTEXT = 1
    WINNER = 2
    SENSES = 4
    PAIRS = 8
    ZEROS = 16
    GLOSSES = 32


@dataclass(frozen=True)
class Output:
    """A formatter of results, for use with `Tagger.map_blocks`.

    Attributes:
        style: `table`, `jsonl`, `perl` or `columns`.
        trace: A sum of flags: 1 context, 2 winner, 4 senses, 8 pairs, 16 zeros, 32 glosses.
        glosses: Whether the `perl` style adds a line with each word's gloss.

    Raises:
        InputError: `style` is unknown.
    """

    style: str = "table"
    trace: int = 0
    glosses: bool = False

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise InputError(f"Unknown output {self.style!r}. Choose from {', '.join(STYLES)}.")

    def __call__(self, block: Block, sentences: list[TaggedSentence]) -> str:
        """Format the results of one block of input.

        Args:
            block: The input block.
            sentences: Its tagged sentences.

        Returns:
            Text to concatenate, without a separator, with that of the adjacent blocks.
        """
        if self.style == "jsonl":
            return b"".join(_format_json_lines(sentences)).decode()
        if self.style == "perl" and not (self.trace or self.glosses):
            return _format_aligned_lines(block, sentences)
        lines = [TABLE_HEADER] if self.style == "table" and block.offset == 0 else []
        format_sentence = {
            "table": self._format_table,
            "perl": self._format_perl,
            "columns": self._format_columns,
        }[self.style]
        for sentence in sentences:
            lines += [*format_sentence(sentence), ""]
        return "".join(f"{replace_unprintable(line)}\n" for line in lines)

    def _format_table(self, sentence: TaggedSentence) -> Iterator[str]:
        for token in sentence.tokens:
            gloss = token.gloss if token.reason is None else f"({token.reason})"
            score = "backoff" if token.fallback else _format_score(token.score)
            cells = token.text, token.lemma, token.pos, token.sense, token.synset, score, gloss
            yield _ROW_FORMAT.format(f"{token.start}-{token.end}", *(cell or "" for cell in cells))
            yield from (f"    {line}" for line in self._format_trace(token))

    def _format_perl(self, sentence: TaggedSentence) -> Iterator[str]:
        yield " ".join(map(perl_token, sentence.tokens))
        for token in sentence.tokens:
            if self.glosses:
                yield f"{perl_token(token)} : {token.reason or token.gloss}"
            yield from self._format_trace(token)

    def _format_columns(self, sentence: TaggedSentence) -> Iterator[str]:
        for token in sentence.tokens:
            word, *suffixes = perl_token(token).split("#")
            yield f"{to_lemma(token.text):>25} {word:>24}" + "".join(f"{m:>3}" for m in suffixes)

    def _format_trace(self, token: TaggedToken) -> Iterator[str]:
        if token.trace is None:
            return
        level = self.trace
        if level & TraceLevel.CONTEXT:
            yield f"Context of <target>{token.text}</target>: {' '.join(token.trace.context)}"
        if level & (TraceLevel.SENSES | TraceLevel.PAIRS | TraceLevel.GLOSSES):
            yield f"  Scores for {token.text}"
            for sense in token.trace.senses:
                if sense.score or level & TraceLevel.ZEROS:
                    gloss = f"  {sense.gloss}" if level & TraceLevel.GLOSSES else ""
                    yield f"    {sense.name}: {_format_score(sense.score)}{gloss}"
                    for support in sense.support if level & TraceLevel.PAIRS else ():
                        yield f"      {sense.name} {support.sense} {_format_score(support.score)}"
            if (token.trace.unlisted_probability or 0) >= _MIN_DISPLAYED_PROBABILITY:
                yield f"    no listed sense: {_format_score(token.trace.unlisted_probability)}"
        if level & TraceLevel.WINNER:
            yield f"  Winning score: {_format_score(token.score) or 'none'} ({perl_token(token)})"


def perl_token(token: TaggedToken) -> str:
    """Format a token as the Perl tool does.

    Args:
        token: A result of `Tagger`.

    Returns:
        `word#pos#n`, or the word with a reason code, such as `the#ND`, if it has no sense.
    """
    if token.reason is None:
        return f"{token.lemma}#{token.pos}#{token.number}".replace(" ", "_")
    pos = f"#{token.pos}" if token.pos else ""
    return f"{to_lemma(token.text)}{pos}#{_REASON_CODES.get(token.reason, 'ND')}"


def _format_aligned_lines(block: Block, sentences: list[TaggedSentence]) -> str:
    """Format one output line for each input line."""
    lines: list[list[str]] = [[] for _ in range(_count_line_ends(block.text) + 1)]
    for sentence in sentences:
        line_index, position = sentence.line - block.line, 0
        is_multiline = _count_line_ends(sentence.text) > 0
        for token in sentence.tokens:
            if is_multiline:
                start = token.start - sentence.offset
                line_index += _count_line_ends(sentence.text[position:start])
                position = start
            lines[line_index].append(perl_token(token))
    if lines[-1]:  # the line continues in the next block
        lines[-1].append("")
    return "\n".join(map(" ".join, lines))


def _count_line_ends(text: str) -> int:
    return normalize_line_ends(text).count("\n")


def _format_json_lines(sentences: list[TaggedSentence]) -> Iterator[bytes]:
    return (
        orjson.dumps(token, option=orjson.OPT_APPEND_NEWLINE)
        for sentence in sentences
        for token in sentence.tokens
    )


def _format_score(score: float | None) -> str:
    if score is None:
        return ""
    return f"{score:.0f}" if score >= 1000 else f"{score:.4g}"


def replace_unprintable(line: str) -> str:
    """Replace control characters, which could break a row or inject terminal escapes."""
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
