"""A tolerant element scanner for the XML and SGML of sense-tagged corpora.

Senseval's files are not well-formed and SemCor's attributes may be unquoted, so XML parsers
reject them. The scanner does not recurse, open external files or expand declared entities.
"""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from html.entities import html5

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name, read_text

_ATTRIBUTES = r"""(?:=\s*"[^"<]*"|=\s*'[^'<>]*'|[^<>])*+"""
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*+=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_TAG = re.compile(rf"</?[A-Za-z]{_ATTRIBUTES}>")
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]*+);")

# Entities of the British National Corpus that HTML lacks.
_BNC_ENTITIES = {
    **{"bquo": "“", "equo": "”", "rehy": "-", "ins": " in", "ft": " ft", "shilling": "s"},
    **{"formula": "formula", "frac19": "⅑", "agr": "α", "bgr": "β", "ggr": "γ", "dgr": "δ"},
    **{"egr": "ε", "zgr": "ζ", "thgr": "θ", "mgr": "μ", "phgr": "φ"},
}


def _resolve_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape(entity[0])
    return _BNC_ENTITIES.get(name) or html5.get(f"{name};", entity[0])


def unescape(markup: str) -> str:
    """Resolve entities. A bare ampersand and an unknown entity stay as they are."""
    return _ENTITY.sub(_resolve_entity, markup) if "&" in markup else markup


def strip_markup(markup: str) -> str:
    return unescape(_TAG.sub("", markup) if "<" in markup else markup)


@cache
def _compile_tag_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"<(/?)({'|'.join(names)})(?=[\s/>])({_ATTRIBUTES})>", re.IGNORECASE)


@dataclass(slots=True)
class Element:
    """An element, whose content is `source[start:end]` and whose tags lie within `outer`."""

    file: str
    source: str
    name: str
    attributes: Mapping[str, str]
    start: int
    end: int
    outer: tuple[int, int]

    @property
    def text(self) -> str:
        return strip_markup(self.source[self.start : self.end])

    def make_error(self, problem: str) -> InputError:
        line = self.source.count("\n", 0, self.outer[0]) + 1
        return InputError(f"{self.file}, line {line}: {problem}")

    def require_attribute(self, attribute: str) -> str:
        if value := self.attributes.get(attribute, "").strip():
            return value
        raise self.make_error(f'<{self.name}> has no {attribute}. Add {attribute}="..." to it.')

    def find(self, *names: str) -> Iterator["Element"]:
        """Yield the descendants with one of `names`. They must not be nested in each other."""
        open_element: Element | None = None
        for tag in _compile_tag_pattern(names).finditer(self.source, self.start, self.end):
            if open_element is not None:
                if not tag[1] or tag[2].lower() != open_element.name:
                    break
                open_element.end, open_element.outer = (
                    tag.start(),
                    (open_element.outer[0], tag.end()),
                )
                yield open_element
                open_element = None
            elif tag[1]:
                raise self._make_child(tag).make_error(
                    f"</{tag[2]}> has no matching start tag. Add one."
                )
            elif tag[3].endswith("/"):
                yield self._make_child(tag)
            else:
                open_element = self._make_child(tag)
        if open_element is not None:
            raise open_element.make_error(
                f"<{open_element.name}> is not closed. Add </{open_element.name}>, "
                "or get a fresh copy if the file is truncated."
            )

    def check_element_count(self, name: str, expected_count: int, parents: str) -> None:
        """Raise if `name` elements exist besides the `expected_count` found in `parents`."""
        tags = _compile_tag_pattern((name,)).finditer(self.source, self.start, self.end)
        if misplaced_count := sum(not tag[1] for tag in tags) - expected_count:
            raise InputError(
                f"{self.file}: {misplaced_count} <{name}> lie outside {parents}. Move them in."
            )

    def _make_child(self, tag: re.Match[str]) -> "Element":
        name, attributes, outer = tag[2].lower(), _parse_attributes(tag[3]), tag.span()
        return Element(self.file, self.source, name, attributes, outer[1], outer[1], outer)


@lru_cache(maxsize=2**15)  # Frequent words repeat the same attributes.
def _parse_attributes(attribute_text: str) -> Mapping[str, str]:
    return {
        name.lower(): unescape(double or single or bare)
        for name, double, single, bare in _ATTRIBUTE.findall(attribute_text)
    }


def _replace_comment_or_cdata(section: re.Match[str]) -> str:
    """Replace a comment with its newlines, and a CDATA section with its escaped text."""
    return "\n" * section[0].count("\n") if section[1] is None else html.escape(section[1])


def read_markup(path: StrPath) -> Element:
    """Read a file as an unnamed root element."""
    return parse_markup(read_text(path), get_display_name(path))


def parse_markup(text: str, name: str) -> Element:
    """Parse the content of the file `name` as an unnamed root element."""
    source = _COMMENT_OR_CDATA.sub(_replace_comment_or_cdata, text)
    if "<!ENTITY" in source:
        raise InputError(
            f"{name} declares entities, which kinsense does not expand. "
            "Replace them with their text."
        )
    return Element(name, source, "", {}, 0, len(source), (0, len(source)))
