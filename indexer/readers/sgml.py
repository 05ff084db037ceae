"""Reader of newswire SGML (AQUAINT, AQUAINT-2, Gigaword, TREC) and of wikiextractor's output."""

import html
import re
from collections.abc import Iterator

from kinsense.core.errors import InputError
from kinsense.formats.detection import SGML_DOC_START

from ..documents import (
    MAX_DOCUMENT_CHARACTERS,
    RawRecord,
    SkippedRecord,
    SkipReason,
    SourceLocation,
    StoredRecord,
)

_DOC_END = re.compile(r"</(?i:doc)\s{0,9}>")
_TEXT_TAG = re.compile(r"<(/?)(?i:(text|annotation))(?:\s[^<>]{0,1000})?>")
_TEXT_START = re.compile(r"<(?i:text)(?:\s[^<>]{0,1000})?>")
_TEXT_END = re.compile(r"(?s:.*)(</(?i:text)\s{0,9}>)")
# Old versions of wikiextractor do not escape the quotation marks in a title.
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:(["'])(.*?)\2(?=\s+[\w-]+\s*=|\s*/?>)|([^\s<>]+))""")
_FIELD = re.compile(r"<(\w+)[^<>]{0,1000}>((?:[^<]++|</?[Pp]>)++)")
_PARAGRAPH = re.compile(r"</?[Pp]>")
_TAG = re.compile(r"<[/!?]?[A-Za-z-][^<>]{0,1000}>")
ENTITY = re.compile(r"&#?\w{1,10};")
NON_TEXT = re.compile(
    rf"(?is:<annotation\b.*?(?:</annotation\s*>|\Z)|</text\s*>.*?(?:<text\b[^<>]*>|\Z))"
    rf"|{_TAG.pattern}"
)
_DASH = re.compile(r"_(?<!\S_)(?!\S)")
_SKIPPED_TYPES = {
    "miscellaneous text": SkipReason.NOTE,
    "advis": SkipReason.NOTE,
    "other": SkipReason.NOT_A_STORY,
}


def read_sgml(blocks: Iterator[str], location: SourceLocation) -> Iterator[RawRecord]:
    """Read the content of each `<DOC>`'s `<TEXT>`, with its attributes and head as fields."""
    for line, chunk in _split_documents(blocks, location):
        start, end = SGML_DOC_START.match(chunk), _DOC_END.search(chunk)
        if start and end:
            yield _parse_document(start[0], chunk[start.end() : end.start()], location, line)
        elif start:
            yield location.skip_unreadable(
                f"line {line}", "<DOC> has no </DOC>. The file may be truncated."
            )
            continue
        trailing_start = end.end() if start and end else 0
        if _TAG.sub("", chunk[trailing_start:]).strip():
            line += chunk.count("\n", 0, len(chunk) - len(chunk[trailing_start:].lstrip()))
            yield location.skip_unreadable(
                f"line {line}", "text outside any <DOC>. Add the missing tag."
            )


def _split_documents(blocks: Iterator[str], location: SourceLocation) -> Iterator[tuple[int, str]]:
    """Split the text before each `<DOC>`, and yield each chunk with its first line number."""
    line, pending = 1, ""
    for block in blocks:
        pending += block
        start = 0
        for tag in SGML_DOC_START.finditer(pending, 1):
            chunk, start = pending[start : tag.start()], tag.start()
            yield line, chunk
            line += chunk.count("\n") or chunk.count("\r")
        pending = pending[start:]
        if len(pending) > MAX_DOCUMENT_CHARACTERS:
            raise InputError(
                f"{location.display_name}, line {line}: a <DOC> is longer than "
                f"{MAX_DOCUMENT_CHARACTERS:,} characters. Split it, or check the format."
            )
    yield line, pending


def _parse_document(start_tag: str, content: str, location: SourceLocation, line: int) -> RawRecord:
    fields = {
        name.lower(): quoted or bare for name, _, quoted, bare in _ATTRIBUTE.findall(start_tag)
    }
    default_id = f"{location.name}:{line}"
    text_start = _TEXT_START.search(content)
    if text_start is None and ("title" in fields or "url" in fields):
        return StoredRecord(fields.get("id") or default_id, content, fields, "wiki", id_field="id")
    for name, value in _FIELD.findall(
        content, 0, text_start.start() if text_start else len(content)
    ):
        if value := _clean_field(value):
            fields.setdefault(name.lower(), value)
    if reason := _SKIPPED_TYPES.get((fields.get("type") or fields.get("doctype", "")).lower()):
        return SkippedRecord(reason)
    text = ""
    if text_start:
        text_end = _TEXT_END.match(content, text_start.end())
        text = content[text_start.end() : text_end.start(1) if text_end else None]
    id_field = "id" if fields.get("id") else "docno"
    return StoredRecord(fields.get(id_field) or default_id, text, fields, "sgml", id_field=id_field)


def _clean_field(value: str) -> str:
    if "<" in value or "&" in value:
        value = ENTITY.sub(resolve_entity, _PARAGRAPH.sub(" ", value))
    return value.strip()


def extract_body_text(markup: str) -> str:
    """Return the clean text of a whole `<DOC>`, or an empty string if it has no `<TEXT>`."""
    text_start = _TEXT_START.search(markup)
    return clean_body(markup[text_start.end() :]) if text_start else ""


def clean_body(markup: str) -> str:
    """Return the content of `<TEXT>` without tags or annotations, with standard punctuation."""
    # Most stories have only <P> tags, so the other patterns run only if their character remains.
    if "<" in (text := _join_paragraphs(markup)):
        text = _TAG.sub("", _join_paragraphs(_remove_annotations(markup)))
    if "`" in text:
        text = text.replace("``", '"')
    text = text.replace("''", '"')
    if "_" in text:
        text = _DASH.sub("—", text)
    return (ENTITY.sub(resolve_entity, text) if "&" in text else text).strip("\n")


def _join_paragraphs(markup: str) -> str:
    paragraphs = _PARAGRAPH.split(markup)
    if len(paragraphs) == 1:
        return markup
    return "\n\n".join(filter(None, [p.replace("\n", " ").strip() for p in paragraphs]))


def _remove_annotations(markup: str) -> str:
    """Remove each `<ANNOTATION>`, and whatever lies between one `<TEXT>` and the next."""
    text_spans = []
    inside = {"text": True, "annotation": False}
    start = 0
    for tag in _TEXT_TAG.finditer(markup + "</TEXT>"):
        if inside["text"] and not inside["annotation"]:
            text_spans.append(markup[start : tag.start()])
        inside[tag[2].lower()] = not tag[1]
        start = tag.end()
    return "\n".join(text_spans)


def resolve_entity(entity: re.Match[str]) -> str:
    """Resolve an entity. Unknown ones, such as `&QL;`, are typesetting codes and become spaces."""
    character = html.unescape(entity[0])
    return " " if character == entity[0] else character
