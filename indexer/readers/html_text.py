"""Removal of the HTML tags and entities that scraped text often retains."""

import html
import re
from html.entities import html5

_BLOCK_ELEMENTS = (
    "article|aside|blockquote|body|caption|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]"
    "|header|hr|html|li|main|nav|ol|p|pre|section|table|tbody|tfoot|thead|title|tr|ul"
)
_INLINE_ELEMENTS = (
    "a|abbr|b|big|br|cite|code|del|em|font|head|i|iframe|img|ins|kbd|link|mark|meta|nobr|o:p|q"
    "|ref|s|small|span|strike|strong|sub|sup|td|th|time|tt|u|wbr"
)
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
# Only known elements match, and attributes need values, so `a < b` and `a<b and c>d` are text.
TAG = re.compile(
    rf"""<(?:
        !--(?:(?!-->|<!--).)*+-->
      | !doctype\s[^<>]*+>
      | (?P<raw>script|style)\b[^<>]*+>(?:(?!</?(?P=raw)\b).)*+</(?P=raw)\s*+>
      | /?(?:(?P<block>{_BLOCK_ELEMENTS})|(?P<inline>{_INLINE_ELEMENTS}))
        (?:{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s++[a-z-]++)*+)?\s*+/?>
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,8}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_SEPARATORS = {"br": "\n", "td": " ", "th": " ", "img": " "}
_BLANK_LINES = re.compile(r"\n\s*\n")


def strip_html(text: str) -> str:
    """Remove tags, keeping paragraph and line breaks, and resolve entities."""
    if "<" in text:
        text, tag_count = TAG.subn(_replace_tag, text)
        if tag_count:
            text = _BLANK_LINES.sub("\n\n", text).strip()
    return resolve_entities(text)


def resolve_entities(text: str) -> str:
    return ENTITY.sub(resolve_entity, text) if "&" in text else text


def resolve_entity(entity: re.Match[str]) -> str:
    """Return the character of an entity, or the entity itself if HTML does not define it."""
    if entity[0].startswith("&#"):
        return html.unescape(entity[0])
    return html5.get(entity[0][1:], entity[0])


def _replace_tag(tag: re.Match[str]) -> str:
    if tag["inline"]:
        return _SEPARATORS.get(tag["inline"].lower(), "")
    return "\n\n" if tag["block"] else " "
