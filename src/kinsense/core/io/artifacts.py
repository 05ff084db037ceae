"""The kinds of file that kinsense writes, and their identification by content."""

import re
import zipfile
import zlib
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.checksums import get_sidecar_path, verify_checksum
from kinsense.core.io.reading import StrPath, open_bytes

DATASET = "dataset"
CARD = "card"
MODEL = "model"
CORRECTIONS = "corrections"
INDEX = "index"
REPORT = "report"
PLOT = "plot"
ANSWERS = "answers"
TAGGED_OUTPUT = "tagged output"
PREDICTIONS = "predictions"
SENSES = "senses"

HEAD_BYTES = 2**14  # Number of leading bytes that `identify_content` needs.

# Field names that together identify a record, even after a user has removed the header's row.
_SIGNATURE_FIELDS = {
    DATASET: {b"kind", b"word", b"sense", b"text", b"relation", b"original"},
    TAGGED_OUTPUT: {b"lemma", b"sense", b"sentence_start", b"fallback"},
    PREDICTIONS: {b"form", b"sense", b"probability", b"fallback", b"abstained"},
}
_JSON_KEY = re.compile(rb'"(\w+)"\s*:')
_TABLE_HEADER = re.compile(rb'(?:"?[\w .:-]*"?[,;\t|]){5}')
_MAX_TITLE_LINES = 20  # A spreadsheet may have been saved with titles above the header.
_SENSE_KEY = rb"[^\s%]+%[1-5]:\d\d:\d\d:\S*"
_PERL_TOKEN = rb"[^\s#]*#(?:[nvar]#)?(?:(?<=#[nvar]#)\d+|o|CL|NR|IT|NT|MW|ND)"
_SIGNATURES = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        (CORRECTIONS, rb'\{\s*"kinsense"\s*:\s*"corrections file"'),
        (INDEX, rb'\{\s*"kinsense"\s*:\s*"index"'),
        (DATASET, rb'% \{"kinsense":"dataset"'),
        (DATASET, rb'<\?xml[^>]*>\s*<corpus [^>]*kinsense="\{&quot;kinsense&quot;:&quot;dataset'),
        (TAGGED_OUTPUT, rb'<\?xml[^>]*>\s*<corpus [^>]*kinsense="|# kinsense = \{'),
        (CARD, rb"(?s).{0,4096}?\nRows: [\d,]+\. Words: [\d,]+\.\s+Made by kinsense\."),
        (REPORT, rb"(?is)<!doctype html>.{0,2048}?<title>[^<]*: kinsense \w+</title>"),
        (TAGGED_OUTPUT, rb"(?:id [^\n]*)?span +word +lemma +pos +sense +synset +score +gloss"),
        (TAGGED_OUTPUT, rb"%b(?: %b)+ ?(?:\r?\n|\Z)" % (_PERL_TOKEN, _PERL_TOKEN)),
        (ANSWERS, rb"(?:\S+ ){1,2}%b(?:\r?\n|\Z)" % _SENSE_KEY),
    )
]
RAGANATO_SUFFIX, RAGANATO_KEY_SUFFIX = ".data.xml", ".gold.key.txt"


def identify_artifact(path: StrPath) -> str | None:
    """Identify a kinsense output by its content, whatever its name and even if it was edited.

    Usually only the first `HEAD_BYTES` bytes are read.

    Args:
        path: A file, optionally compressed.

    Returns:
        `dataset` (in any export format), `card`, `model`, `corrections`, `index` (its manifest),
        `report`, `plot`, `answers`, `tagged output` or `predictions`. None for any other file, for
        an unreadable file, and for anything but a regular file.
    """
    path = Path(path)
    try:
        if not path.is_file():  # Reading a pipe would consume it.
            return None
        if path.name.endswith(RAGANATO_KEY_SUFFIX):
            stem = path.name.removesuffix(RAGANATO_KEY_SUFFIX)
            if kind := identify_artifact(path.with_name(stem + RAGANATO_SUFFIX)):
                return kind
        with open_bytes(path.absolute()) as stream:
            head = stream.read(HEAD_BYTES)
        if kind := identify_content(head) or _identify_binary_file(path, head):
            return kind
        if head.startswith(b"\x89PNG") or get_sidecar_path(path).exists():
            status = verify_checksum(path)
            return status.kind if status and status.is_unmodified else None
    except (OSError, InputError):
        pass
    return None


def identify_content(head: bytes) -> str | None:
    """Identify a textual kinsense output, such as an archive member, by its first bytes.

    Args:
        head: The first `HEAD_BYTES` bytes after decompression, in any ASCII-based encoding or
            UTF-16.

    Returns:
        The artifact kind, as `identify_artifact` names it, or None.
    """
    head = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    for kind, signature in _SIGNATURES:
        if signature.match(head):
            return kind
    if head.startswith((b"{", b"[")):
        return _identify_fields(set(_JSON_KEY.findall(head.partition(b"}\n")[0])))
    for line in filter(_TABLE_HEADER.match, head.splitlines()[:_MAX_TITLE_LINES]):
        cells = re.split(rb"[,;\t|]", line.lower())
        if table_kind := _identify_fields({cell.strip(b'" ') for cell in cells}):
            return table_kind
    return None


def _identify_fields(names: set[bytes]) -> str | None:
    return next((kind for kind, fields in _SIGNATURE_FIELDS.items() if fields <= names), None)


def _identify_binary_file(path: Path, head: bytes) -> str | None:
    if head.startswith(b"PAR1"):
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            return _identify_fields({name.encode() for name in pq.read_schema(path).names})
        except pa.ArrowException:
            return None
    if head.startswith(b"PK\x03\x04"):
        try:
            with zipfile.ZipFile(path) as archive, archive.open("model.json") as member:
                return MODEL if member.read(64).startswith(b'{"kinsense":"model"') else None
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError):
            return None
    if head.startswith(b"\x78\x9c"):
        return DATASET if _is_exported_docbin(path) else None
    return None


def _is_exported_docbin(path: Path) -> bool:
    """Search a zlib-compressed spaCy DocBin for the header, which follows all the tokens."""
    decompressor, window = zlib.decompressobj(), b""
    try:
        with path.open("rb") as stream:
            while block := stream.read(HEAD_BYTES):
                window = window[-64:] + decompressor.decompress(block)
                if b'{"kinsense":"dataset"' in window:
                    return True
    except zlib.error:
        pass
    return False
