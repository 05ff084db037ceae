"""TOML parsing with limits on size and nesting depth."""

import re
import tomllib
from typing import Any

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name, read_text

MAX_CHARACTERS = 16 * 2**20
MAX_KEY_PARTS = 16
_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+"""
_DEEP_KEY = re.compile(rf"^[ \t\[]*+(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}", re.MULTILINE)


def read_toml(path: StrPath, hint: str) -> dict[str, Any]:
    """Parse the TOML file at `path`. `hint` is appended to the message of a syntax error."""
    name, text = get_display_name(path), read_text(path)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{name}: longer than {MAX_CHARACTERS:,} characters. Split it.")
    try:
        if _DEEP_KEY.search(text):  # tomllib needs quadratic memory for deep keys
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{name}: nested too deeply. Use flat tables and lists.") from None
    except ValueError as error:
        raise InputError(f"{name} is not valid TOML: {error}. {hint}") from None
