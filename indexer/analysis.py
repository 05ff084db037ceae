"""Text normalization for storage, and tokenization into the terms that Lucene indexes.

A term is a lower-cased run of letters and digits. Processing is on UTF-8 bytes: one translation
table handles ASCII, and the few other characters of a document are replaced individually.
"""

import re
import unicodedata
from functools import cache

import xxhash

from kinsense.text.sentences import unwrap_paragraphs

_ASCII = bytes(range(128))
_PUNCTUATION = bytes(code for code in _ASCII if not chr(code).isalnum())
_FOLD_ASCII = (
    bytes(range(256)).lower().translate(bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION)))
)
_ASCII_ONLY = _FOLD_ASCII[:128] + b" " * 128
_PRINTABLE_ASCII = b"\t\n" + _ASCII[32:127]
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MAX_INDIVIDUAL_REPLACEMENTS = 24


def normalize_text(text: str) -> bytes:
    """Return `text` as NFC UTF-8, one paragraph per line, without control characters."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    encoded = unwrap_paragraphs(text).encode(errors="replace")
    other_characters = encoded.translate(None, _PRINTABLE_ASCII).decode()
    if other_characters.isprintable() and not any(
        map(unicodedata.combining, set(other_characters))
    ):
        return encoded
    text = encoded.decode()
    if _INVISIBLE.search(other_characters) or _CONTROL.search(other_characters):
        text = _CONTROL.sub(" ", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text).encode()


def compute_story_hash(encoded: bytes) -> int | None:
    """Hash a text, ignoring case, whitespace and punctuation. Return None if it has no words."""
    letters = encoded.translate(_FOLD_ASCII, _PUNCTUATION)
    return xxhash.xxh3_64_intdigest(letters) if letters else None


def extract_terms(encoded: bytes) -> str:
    """Return the terms of a UTF-8 text, separated by spaces."""
    folded = encoded.translate(_FOLD_ASCII)
    if folded.isascii():
        return folded.decode()
    replacements = [
        (c, _fold_character(c))
        for c in set(folded.translate(None, _ASCII).decode())
        if _fold_character(c) != c
    ]
    text = folded.decode()
    if len(replacements) > _MAX_INDIVIDUAL_REPLACEMENTS:
        return text.translate({ord(old): new for old, new in replacements})
    for old, new in replacements:
        text = text.replace(old, new)
    return text


@cache
def _fold_character(character: str) -> str:
    return character.lower()[0] if character.isalnum() else " "


def fold_to_ascii(encoded: bytes) -> bytes:
    """Lower-case ASCII letters, keep digits, and replace every other byte with a space."""
    return encoded.translate(_ASCII_ONLY)
