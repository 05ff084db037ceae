"""Exact matching of words and phrases in a stored document, and extraction of their sentences."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from kinsense.text.sentences import split_paragraph

from . import analysis
from .storage import StoredDocument

_WORD_RUN = re.compile(rb"[\x80-\xff]+|\w+")


class _HitFields(NamedTuple):
    doc: str
    offset: int
    text: str
    spans: tuple[tuple[int, int], ...]


class Hit(_HitFields):
    """A sentence that contains a searched form.

    Attributes:
        doc: Id of the document.
        offset: Character offset of the sentence in the stored document.
        text: The sentence, with whitespace collapsed to single spaces.
        spans: `(start, end)` of each match in `text`.
        metadata: The document's fields. It is not an item of the tuple, so it does not affect
            unpacking, equality or hashing.
    """

    metadata: Mapping[str, str] = MappingProxyType({})


def normalize_form(form: str) -> str:
    return " ".join(unicodedata.normalize("NFC", form).replace("’", "'").lower().split())


def get_form_terms(form: str) -> list[str]:
    return analysis.extract_terms(form.encode(errors="replace")).split()


class Matcher:
    """Finds candidate offsets by a fast byte scan, and verifies their sentences lazily."""

    def __init__(self, forms: Iterable[str]) -> None:
        longest_first = sorted(forms, key=lambda form: (-len(form), form))
        alternation = "|".join(
            re.escape(form).replace("\\ ", r"\s+").replace("'", "['’]") for form in longest_first
        )
        # Apostrophe lookarounds stop "won" matching "won't", and "clock" matching "o'clock".
        self._pattern = re.compile(
            rf"(?<![^\W_])(?<![^\W_]['’])(?:{alternation})(?![^\W_]|['’]t\b)", re.IGNORECASE
        )
        folded_forms = {
            tuple(analysis.fold_to_ascii(form.encode(errors="replace")).split())
            for form in longest_first
        }
        self._words = sorted(b" %b " % words[0] for words in folded_forms if len(words) == 1)
        self._phrases = [
            re.compile(b"%b(?<= %b) +%b " % (words[0], words[0], b" +".join(words[1:])))
            for words in sorted(folded_forms)
            if len(words) > 1
        ]
        self._has_non_ascii_form = () in folded_forms

    def find_offsets(self, document: StoredDocument) -> "array[int]":
        """Return sorted byte offsets: one within each match, plus some false positives."""
        if self._has_non_ascii_form:
            runs = _WORD_RUN.finditer(document.record, document.start)
            return array("I", [run.start() for run in runs])
        folded = analysis.fold_to_ascii(document.record)
        start = document.start - 1
        offsets = [
            match.start() for pattern in self._phrases for match in pattern.finditer(folded, start)
        ]
        for word in self._words:
            byte_offset = folded.find(word, start)
            while byte_offset >= 0:
                offsets.append(byte_offset + 1)
                byte_offset = folded.find(word, byte_offset + 1)
        return array("I", sorted(offsets))

    def find_hits(self, document: StoredDocument) -> list[Hit]:
        """Return every matching sentence of `document`, in text order."""
        offsets = self.find_offsets(document)
        return list(iter(lambda: self.pop_hit(document, offsets, 0), None))

    def pop_hit(
        self, document: StoredDocument, offsets: "array[int]", random_key: int
    ) -> Hit | None:
        """Return a matching sentence chosen by `random_key`, removing the tried `offsets`."""
        document_id, record, start = document
        while offsets:
            byte_offset = offsets[random_key % len(offsets)]
            line_start = record.rfind(b"\n", 0, byte_offset) + 1
            paragraph = record[line_start : record.index(b"\n", byte_offset)].decode()
            column = len(record[line_start:byte_offset].decode())
            remaining_spans = (span for span in split_paragraph(paragraph) if span[1] > column)
            begin, end = next(remaining_spans, (column, column + 1))
            first_byte = byte_offset - len(paragraph[begin:column].encode())
            end_byte = byte_offset + len(paragraph[column:end].encode())
            del offsets[bisect_left(offsets, first_byte) : bisect_left(offsets, end_byte)]
            text = " ".join(paragraph[begin:end].split())
            if spans := [match.span() for match in self._pattern.finditer(text)]:
                offset = len(record[start:line_start].decode()) + begin
                return Hit(document_id, offset, text, tuple(spans))
        return None
