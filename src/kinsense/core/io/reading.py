"""Reading of plain or compressed input as bytes, text or lines."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO

from kinsense.core.errors import InputError, KinsenseError
from kinsense.core.io.decoding import BLOCK_BYTES, decode_blocks

StrPath = str | PathLike[str]

MAX_FILE_BYTES = 512 * 2**20
MAX_LINE_CHARACTERS = 16 * 2**20
_UTF8_HINT = "Save it as UTF-8 text."
# xopen selects a backend by platform, and their exceptions have no common base class.
_DECOMPRESSOR_MODULES = ("zlib", "zlib_ng", "igzip_lib", "_lzma", "zstd")


def get_display_name(path: StrPath) -> str:
    """Return the name of `path` for messages."""
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: StrPath) -> Iterator[IO[bytes]]:
    """Open a plain or compressed file, or standard input for `-`. Read errors raise InputError."""
    from xopen import xopen

    try:
        if str(path) == "-":
            yield sys.stdin.buffer
        else:
            with xopen(path, "rb", threads=0) as stream:
                yield stream
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except KinsenseError:
        raise
    except Exception as error:
        module = type(error).__module__.rpartition(".")[2]
        if not isinstance(error, OSError | EOFError) and module not in _DECOMPRESSOR_MODULES:
            raise
        raise InputError(
            f"{path}: the file is truncated or damaged ({error}). Get a fresh copy."
        ) from error


def peek_bytes(path: StrPath, size: int) -> bytes:
    """Return the first `size` bytes of a file, or those of standard input that have arrived.

    Nothing is consumed. The result is empty for a directory, a named pipe or a missing file.
    """
    if str(path) != "-" and not Path(path).is_file():
        return b""
    with open_bytes(path) as stream:
        if str(path) != "-":
            return stream.read(size)
        if isinstance(stream, io.BufferedReader):
            return stream.peek(size)
        position, head = stream.tell(), stream.read(size)
        stream.seek(position)
        return head


def read_text(path: StrPath) -> str:
    """Read a whole UTF-8, UTF-16 or Windows-1252 file, normalizing its line endings."""
    name, data = get_display_name(path), bytearray()
    with open_bytes(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            data += block
            if len(data) > MAX_FILE_BYTES:
                raise InputError(f"{name}: larger than {MAX_FILE_BYTES >> 20} MiB. Split the file.")
    text = "".join(map(normalize_line_ends, decode_blocks(io.BytesIO(data), name, hint=_UTF8_HINT)))
    if "\0" in text:
        raise InputError(f"{name}: this is not a text file. {_UTF8_HINT}")
    return text


def normalize_line_ends(text: str) -> str:
    """Replace each CRLF and CR with LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(
    blocks: Iterator[str], name: str, *, keep_ends: bool = False, max_length: int | None = None
) -> Iterator[str]:
    """Split blocks of text into lines, at LF, CRLF or CR.

    Args:
        blocks: The output of `decode_blocks`.
        name: The input's name, for error messages.
        keep_ends: Whether each line keeps its own line ending.
        max_length: The maximum characters in a line. By default `MAX_LINE_CHARACTERS`.

    Raises:
        InputError: A line is longer than `max_length`.
    """
    max_length = max_length or MAX_LINE_CHARACTERS
    pieces: list[str] = []
    partial_length = line_count = 0
    for block in blocks:
        if keep_ends:
            lines = io.StringIO(block, newline="").readlines()
            partial_line = "" if not lines or block.endswith(("\n", "\r")) else lines.pop()
        else:
            *lines, partial_line = _split_at_line_feeds(normalize_line_ends(block))
        if lines:
            lines[0] = "".join([*pieces, lines[0]])
            pieces, partial_length, line_count = [], 0, line_count + len(lines)
            yield from lines
        pieces.append(partial_line)
        partial_length += len(partial_line)
        if partial_length > max_length:
            raise InputError(
                f"{name}, line {line_count + 1}: longer than {max_length:,} characters. "
                "Split it into shorter lines."
            )
    if partial_length:
        yield "".join(pieces)


def _split_at_line_feeds(text: str) -> list[str]:
    """Return `text.split("\\n")`. On long lines, as in JSON Lines, `find` is much faster."""
    lines, start = [], 0
    while (end := text.find("\n", start)) >= 0:
        lines.append(text[start:end])
        start = end + 1
    lines.append(text[start:])
    return lines


def read_lines(path: StrPath, encoding: str = "utf-8", *, keep_ends: bool = False) -> Iterator[str]:
    """Stream the lines of a file, or of standard input for `-`, in constant memory."""
    name = get_display_name(path)
    with open_bytes(path) as stream:
        yield from split_lines(decode_blocks(stream, name, encoding), name, keep_ends=keep_ends)
