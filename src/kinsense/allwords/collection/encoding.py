"""Serializes the results of a task, in the worker, for the writer of each output."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import orjson

from kinsense.allwords.collection.fields import dump_json, format_value
from kinsense.allwords.collection.reading import restore_stored_text
from kinsense.allwords.output import Output, replace_unprintable
from kinsense.allwords.scheduling import Segment, Task
from kinsense.allwords.tokens import TaggedSentence, TaggedToken
from kinsense.formats.exports.all_words import Word, add_context_words
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.chunking import Block, NormalizedText
from kinsense.text.pos_tagger import tag_sentences

SegmentResults = Sequence[tuple[Segment, list[TaggedSentence]]]
Encoder = Callable[[SegmentResults], bytes]

_TABLE_CELL_FORMAT = "{:<15} "


class EncodedTask(NamedTuple):
    """The token counts of a task, and its payload for each output."""

    token_count: int
    tagged_count: int
    payloads: list[bytes]


def encode_task(
    encoders: Sequence[Encoder], task: Task, results: list[list[TaggedSentence]]
) -> EncodedTask:
    """Apply each encoder to a task's results. Tokens get their text as stored."""
    segment_results = list(zip(task, results, strict=True))
    for segment, sentences in segment_results:
        if segment.stored_text is not None:
            restore_stored_text(sentences, segment.stored_text, cast(Block, segment.chunk).offset)
    senses = [t.sense for sentences in results for sentence in sentences for t in sentence.tokens]
    payloads = [encode(segment_results) for encode in encoders]
    return EncodedTask(len(senses), len(senses) - senses.count(None), payloads)


def encode_plain_text(output: Output, results: SegmentResults) -> bytes:
    """Format the blocks of one text, which has no id."""
    texts = (output(cast(Block, segment.chunk), sentences) for segment, sentences in results)
    return "".join(texts).encode()


def encode_token_records(results: SegmentResults) -> bytes:
    """Return a JSON line for each token: its record's id, its attributes and the kept fields."""
    parts: list[bytes] = []
    for segment, sentences in results:
        prefix = b'{"id":%b,' % orjson.dumps(segment.id)
        suffix = b",%b\n" % dump_json(segment.fields)[1:] if segment.fields else b"}\n"
        for sentence in sentences:
            for token in sentence.tokens:
                parts += prefix, orjson.dumps(token)[1:-1], suffix
    return b"".join(parts)


def encode_prefixed_lines(output: Output, results: SegmentResults) -> bytes:
    """Format records in a text style, with the id and the kept fields before each line."""
    lines = []
    for segment, sentences in results:
        values = ["" if value is None else value for value in segment.fields.values()]
        prefix = format_line_prefix(output.style, [segment.id, *map(format_value, values)])
        # A non-zero offset suppresses the table's header, which the writer prints once.
        text = output(cast(Block, segment.chunk)._replace(offset=1), sentences)
        lines += [f"{prefix}{line.rstrip()}\n" if line else "\n" for line in text.splitlines()]
    return "".join(lines).encode()


def format_line_prefix(style: str, cells: Sequence[str]) -> str:
    """Format `cells` as padded columns for the table, and as tab-separated ones otherwise."""
    cell_format = _TABLE_CELL_FORMAT if style == "table" else "{}\t"
    return "".join(cell_format.format(replace_unprintable(cell)) for cell in cells)


@dataclass(frozen=True)
class SentenceEncoder:
    """Gives a JSON line for each sentence, with all its words, for CoNLL-U and Raganato's XML.

    A line is `[document index, id, kept fields, text, words, spans]`.
    """

    wordnet: WordNet

    def __call__(self, results: SegmentResults) -> bytes:
        return b"".join(dump_json(line) + b"\n" for line in self._build_lines(results))

    def _build_lines(self, results: SegmentResults) -> Iterator[object]:
        items = [(segment, sentence) for segment, sentences in results for sentence in sentences]
        texts = [NormalizedText(_get_masked_text(*item)) for item in items]
        tags = tag_sentences(text.text for text in texts)
        for (segment, sentence), text, tokens in zip(items, texts, tags, strict=True):
            instances = [_make_instance(token, text) for token in sentence.tokens if token.sense]
            if words := add_context_words(text.text, tokens, instances, self.wordnet):
                fields = {k: format_value(v) for k, v in segment.fields.items() if v is not None}
                spans = [
                    [sentence.offset + text.to_original(offset) for offset in (w.start, w.end)]
                    for w in words
                ]
                yield segment.document_index, segment.id, fields, text.text, words, spans


def _get_masked_text(segment: Segment, sentence: TaggedSentence) -> str:
    """Return the sentence without the markup that `restore_stored_text` put back."""
    if segment.stored_text is None:
        return sentence.text
    block = cast(Block, segment.chunk)
    start = sentence.offset - block.offset
    return block.text[start : start + len(sentence.text)]


def _make_instance(token: TaggedToken, sentence: NormalizedText) -> Word:
    attributes = {
        "synset": token.synset,
        "supersense": token.supersense,
        "score": f"{token.score:.6g}",
        "fallback": "Yes" if token.fallback else None,
    }
    return Word(
        sentence.from_original(token.start - token.sentence_start),
        sentence.from_original(token.end - token.sentence_start),
        "_".join((token.lemma or token.text).split()),
        token.pos,
        sense=token.sense,
        attributes={name: value for name, value in attributes.items() if value},
    )
