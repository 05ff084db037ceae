"""Senseval's lexical-sample XML, and Raganato's all-words XML with its key."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby, tee
from pathlib import Path

import orjson

from kinsense.formats.exports.all_words import (
    ExportedDocument,
    ExportedSentence,
    Word,
    add_context_words,
    write_raganato,
)
from kinsense.formats.exports.xml_syntax import DECLARATION, escape_text, format_start_tag
from kinsense.formats.rows import Row
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.pos_tagger import tag_sentences


def _format_metadata(row: Row) -> str | None:
    return orjson.dumps(dict(row.metadata)).decode() if row.metadata else None


def write_lexical_sample(path: Path, rows: Iterable[Row], header: str) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(
            f"{DECLARATION}{format_start_tag('corpus', lang='english', kinsense=header)}\n"
        )
        for item, group in groupby(rows, lambda row: f"{row.word}.{row.pos}"):
            stream.write(f"{format_start_tag('lexelt', item=item)}\n")
            id_counts: Counter[str] = Counter()
            for row in group:
                id_counts[row.id] += 1
                id = row.id if id_counts[row.id] == 1 else f"{row.id}.{id_counts[row.id]}"
                parts = row.text[: row.start], row.text[row.start : row.end], row.text[row.end :]
                left, head, right = map(escape_text, parts)
                metadata = _format_metadata(row)
                stream.write(
                    f"{format_start_tag('instance', id=id, docsrc=row.doc, metadata=metadata)}\n"
                    f"{format_start_tag('answer', instance=id, senseid=row.sense)[:-1]}/>\n"
                    f"<context>\n{left}<head>{head}</head>{right}\n</context>\n</instance>\n"
                )
            stream.write("</lexelt>\n")
        stream.write("</corpus>\n")


def write_all_words(
    path: Path, key_path: Path, rows: Iterable[Row], header: str, wordnet: WordNet
) -> None:
    """Write each row as a one-sentence `<text>`, since rows share no context."""

    def make_document(row: Row, tokens: list[tuple[int, int, str]]) -> ExportedDocument:
        instance = Word(row.start, row.end, "_".join(row.word.split()), row.pos, sense=row.sense)
        words = add_context_words(row.text, tokens, [instance], wordnet)
        attributes = {"row": row.id}
        if metadata := _format_metadata(row):
            attributes["metadata"] = metadata
        return ExportedDocument(attributes, [ExportedSentence(row.text, words)])

    rows, lookahead = tee(rows)
    documents = map(make_document, rows, tag_sentences(row.text for row in lookahead))
    write_raganato(path, key_path, documents, header)
