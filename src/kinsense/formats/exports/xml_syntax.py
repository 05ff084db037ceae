"""Escaping and start tags for the XML exports."""

import re
from xml.sax.saxutils import escape

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# XML cannot hold most control characters, and NLTK's reader cannot read character references.
_UNWRITABLE = re.compile("[\x00-\x08\x0a-\x1f\x85\u2028\u2029\ufffe\uffff]")


def escape_text(text: str) -> str:
    return escape(_UNWRITABLE.sub(" ", text))


def format_start_tag(name: str, /, **attributes: str | None) -> str:
    quoted = {
        k: escape_text(v).replace('"', "&quot;") for k, v in attributes.items() if v is not None
    }
    return f"<{name}" + "".join(f' {key}="{value}"' for key, value in quoted.items()) + ">"
