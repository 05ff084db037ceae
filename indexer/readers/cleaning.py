"""Removal of markup from stored records: for the index, or in place so that spans stay valid."""

import re

from kinsense.core.io.reading import normalize_line_ends

from ..documents import Document, StoredRecord
from . import html_text, sgml, subtitles
from .metadata import extract_metadata

_NOT_LINE_END = re.compile(r"[^\r\n]")


def clean_record(record: StoredRecord) -> Document:
    """Return the document that the index stores for `record`."""
    text = normalize_line_ends(record.text)
    if record.markup == "html":
        text = html_text.strip_html(text)
    elif record.markup == "sgml":
        text = sgml.clean_body(text)
    elif record.markup == "subtitles":
        text = html_text.resolve_entities(subtitles.extract_dialogue(text))
    else:
        # wikiextractor escapes the tags that it leaves, and repeats the title as the first line.
        title, _, body = html_text.resolve_entities(text).strip().partition("\n")
        is_repeated = title.strip() == html_text.resolve_entities(record.fields.get("title", ""))
        text = html_text.strip_html(body if is_repeated else f"{title}\n{body}").strip()
    return Document(record.id, text, extract_metadata(record))


def mask_markup(record: StoredRecord) -> str:
    """Return `record.text` with its markup replaced by spaces, so that every offset is unchanged.

    Line endings are kept, except between the cues of subtitles, whose sentences span cues.
    """
    text = record.text
    if record.markup == "subtitles":
        pieces, position = [], 0
        for start, end in subtitles.find_cue_lines(text):
            pieces += [" " * (start - position), text[start:end]]
            position = end
        text = subtitles.CUE_TAG.sub(_mask_match, "".join(pieces).ljust(len(text)))
    elif record.markup == "sgml":
        text = sgml.NON_TEXT.sub(_mask_match, text)
        return sgml.ENTITY.sub(lambda match: _pad(sgml.resolve_entity(match), match), text)
    return mask_html(text)


def mask_html(text: str) -> str:
    """Replace HTML tags with spaces, and pad each resolved entity to its original length."""
    if "<" in text:
        text = html_text.TAG.sub(_mask_match, text)
    return html_text.ENTITY.sub(lambda match: _pad(html_text.resolve_entity(match), match), text)


def _mask_match(match: re.Match[str]) -> str:
    return _NOT_LINE_END.sub(" ", match[0])


def _pad(replacement: str, match: re.Match[str]) -> str:
    return replacement.strip().ljust(len(match[0]))
