"""Incremental decoding of a byte stream as UTF-8, UTF-16 or a legacy encoding."""

import codecs
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from kinsense.core.errors import InputError

BLOCK_BYTES = 2**20
ENCODING_HINT = "Save the file as UTF-8, or specify its encoding, as in --encoding cp1252."

_DEFAULT_LEGACY_ENCODING = "cp1252"
_SAMPLE_WORD_COUNT = 64
_BOM_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NON_ASCII_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][A-Za-z\x80-\xff]*")
# UTF-8 that is not also plausible Windows-1252, as a word's last accented capital and a quote are.
_UTF8_SEQUENCE = re.compile(
    rb"[\xc2-\xf4]"
    rb"(?:(?<=[\xc2\xc3])|(?<=[\xc4-\xde])(?<![A-Z].)|(?<=[\xe0-\xe8\xea-\xf4])[\x80-\xbf])"
    rb"[\x80-\xbf]"
)


def decode_blocks(
    stream: IO[bytes], name: str, encoding: str = "utf-8", hint: str = ENCODING_HINT
) -> Iterator[str]:
    """Decode `stream` incrementally. Line endings are kept, and no CRLF spans two blocks.

    Args:
        stream: The binary input.
        name: The input's name, for error messages.
        encoding: The codec of input that is not UTF-8 and has no byte-order mark. The default
            selects Windows-1252.
        hint: The remedy appended to a decoding error.

    Raises:
        InputError: `encoding` is unknown, or the input is invalid in the selected codec.
    """
    codec = requested_codec = _get_codec_name(encoding)
    decoder = codecs.getincrementaldecoder(codec)()
    is_selected, line_number, held_back = False, 1, ""
    for index, block in enumerate(_read_blocks(stream)):
        if not (is_selected or block.isascii()):
            is_selected, codec = True, _select_codec(block, requested_codec, is_first=index == 0)
            if codec != requested_codec:
                decoder = codecs.getincrementaldecoder(codec)()
        if requested_codec == "utf-8" and codec == _DEFAULT_LEGACY_ENCODING:
            _check_no_utf8(block, name, line_number, hint)
        try:
            text = held_back + decoder.decode(block, final=not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line_number += error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"{name}, line {line_number}: the text is not {codec.removesuffix('-sig')}. {hint}"
            ) from None
        text, held_back = (text[:-1], "\r") if block and text.endswith("\r") else (text, "")
        line_number += len(block) - len(block.replace(b"\n", b""))  # 5 times as fast as count().
        yield text


def _get_codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)  # Also rejects codecs that are not text encodings, such as `hex`.
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(
            f"Unknown encoding {encoding!r}. Use a name such as utf-8, cp1252 or utf-16le."
        ) from None


def _read_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield blocks that end on an ASCII byte where possible, and then an empty block."""
    # read1 does not wait for a full block, so piped input is processed as it arrives.
    read = getattr(stream, "read1", stream.read)
    while block := read(BLOCK_BYTES):
        while not block[-1:].isascii() and len(block) < 2 * BLOCK_BYTES and (rest := read(4096)):
            block += rest
        yield block
    yield b""


def _select_codec(block: bytes, requested_codec: str, is_first: bool) -> str:
    """Select the codec of a stream from its first block with a non-ASCII byte."""
    for mark, codec in _BOM_ENCODINGS.items():
        if is_first and block.startswith(mark):
            return codec
    is_default = requested_codec == "utf-8"
    # The detector's scores are statistical, and rank Windows-1252 first for some symbols in UTF-8.
    has_utf8 = _UTF8_SEQUENCE.search(block) is not None
    if requested_codec.startswith("utf") and (has_utf8 or not is_default):
        return requested_codec
    from charset_normalizer import from_bytes

    legacy_codec = _DEFAULT_LEGACY_ENCODING if is_default else requested_codec
    words = islice(_NON_ASCII_WORD.finditer(block), _SAMPLE_WORD_COUNT)
    best_match = from_bytes(
        b" ".join(dict.fromkeys(word[0] for word in words)),
        cp_isolation=["utf_8"] if has_utf8 else ["utf_8", legacy_codec],
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return "utf-8" if best_match and best_match.encoding == "utf_8" else legacy_codec


def _check_no_utf8(block: bytes, name: str, line_number: int, hint: str) -> None:
    if match := _UTF8_SEQUENCE.search(block):
        line_number += block.count(b"\n", 0, match.start())
        raise InputError(
            f"{name}, line {line_number}: the text is utf-8 here and cp1252 above. {hint}"
        )
