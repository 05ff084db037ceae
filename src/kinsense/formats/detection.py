"""Detection of an input file's format from its name and its first characters."""

import codecs
import re
from pathlib import Path

import orjson

from kinsense.core.io.reading import StrPath, normalize_line_ends, peek_bytes
from kinsense.formats.parsers.columnar import is_saved_dataset
from kinsense.formats.records import get_format_suffix

HEAD_SIZE = 8192  # Number of leading characters that detection needs.
SGML_DOC_START = re.compile(r"<(?i:doc)(?:\s[^<>]{0,1000})?>")
SUBTITLE_TIMING = r"[ \t]*(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}[ \t]*-->"
TEXT_FIELDS = ("contents", "text", "sentence")

_SUFFIX_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".zip": "zip",
    ".conllu": "conllu",
    **dict.fromkeys((".arrow", ".arrows", ".feather"), "arrow"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".srt", ".vtt"), "subtitles"),
    **dict.fromkeys((".sgml", ".sgm"), "sgml"),
    **dict.fromkeys((".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"), "tar"),
}
_MAGIC_FORMATS = {b"PAR1\x15": "parquet", b"ARROW1\0\0": "arrow", b"\xff\xff\xff\xff": "arrow"}
_MARKUP_SUFFIXES = (".html", ".htm", ".xhtml", ".xml", ".dtd", ".rtf")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\[\s*"(?:[^"\\\n]|\\.)*"\s*,')
_SUBTITLES_START = re.compile(rf"WEBVTT(?:\s|$)|(?:\d+[ \t]*\n)?{SUBTITLE_TIMING}")
_CONLLU_START = re.compile(r"(?:(?:#.*)?\n)*+1(?:-\d+)?(?:\t[^\t\n]+){6}\t[^\t\n]+\t[^\t\n]+\t.+\n")
_TABLE_HEADER = re.compile(r'(?:"?[\w.-]*"?[,;\t])+"?[\w.-]*"?\n')


def detect_format(path: StrPath, head: str = "") -> str:
    """Detect the format of a text file, or that of any file from its suffix, without opening it.

    Args:
        path: Name of the file or archive member. A compression suffix is ignored.
        head: At least the first `HEAD_SIZE` characters of the file. If empty, only the suffix
            is used.

    Returns:
        One of `RECORD_FORMATS`, `zip`, `tar`, `sgml`, `conllu`, `subtitles`, `markup` (HTML or XML
        with no `<DOC>` element) or `text`.
    """
    suffix = get_format_suffix(path)
    if suffix in _SUFFIX_FORMATS:
        return _SUFFIX_FORMATS[suffix]
    head = normalize_line_ends(head[: 2 * HEAD_SIZE]).lstrip()
    if suffix == ".json" or _JSON_START.match(head):
        return "jsonl" if _starts_with_json_lines(head, is_stdin=str(path) == "-") else "json"
    if SGML_DOC_START.search(head, 0, HEAD_SIZE):
        return "sgml"
    if _SUBTITLES_START.match(head):
        return "subtitles"
    if _CONLLU_START.match(head):
        return "conllu"
    if _starts_with_table_header(head):
        return "csv"
    return "markup" if suffix in _MARKUP_SUFFIXES else "text"


def detect_binary_format(head: bytes) -> str | None:
    """Return `parquet` or `arrow` if `head` starts with that format's signature."""
    return next(
        (format for magic, format in _MAGIC_FORMATS.items() if head.startswith(magic)), None
    )


def detect_input_format(path: StrPath, encoding: str = "utf-8") -> str:
    """Detect the format of a path, or of standard input for `-`, without consuming any input.

    A pipe may be interactive, so only the bytes that have arrived are examined.

    Returns:
        A result of `detect_format`, or `directory`. A saved Hugging Face dataset is `arrow`.
    """
    if str(path) != "-" and Path(path).is_dir():
        return "arrow" if is_saved_dataset(path) else "directory"
    head = peek_bytes(path, 2 * HEAD_SIZE)
    return detect_binary_format(head) or detect_format(path, decode_head(head, encoding))


def decode_head(head: bytes, encoding: str = "utf-8") -> str:
    """Decode the start of a file for format detection, which needs only its ASCII characters."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "16" in encoding:
        return head.replace(b"\0", b"").decode(errors="ignore")
    return head.decode("utf-8-sig", errors="replace")


def _starts_with_json_lines(head: str, is_stdin: bool) -> bool:
    """Return whether the first line is a complete object, and not the whole of a file."""
    line, _, rest = head.partition("\n")
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    if is_stdin and not rest.strip():  # Further lines may not have arrived yet.
        return isinstance(value, dict) and any(isinstance(child, str) for child in value.values())
    return bool(rest.strip())


def _starts_with_table_header(head: str) -> bool:
    header = _TABLE_HEADER.match(head)
    return bool(header and set(re.findall(r"\w+", header[0].lower())).intersection(TEXT_FIELDS))
