"""The settings of the measures, and WordNet::Similarity's configuration and relation files."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from kinsense.allwords.similarity.information_content import find_counts_file
from kinsense.allwords.similarity.links import LINK_NAMES
from kinsense.allwords.stop_words import StopList, read_stop_list
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, read_text

TEXT_FIELDS = ("glos", "example", "glosexample", "syns")
_MAX_STEPS = 3
_MAX_RELATIONS = 1000
_IGNORED_PERL_OPTIONS = ("trace", "cache", "maxcachesize", "taxonomydepthsfile", "synsetdepthsfile")


class TextSpec(NamedTuple):
    """One of `TEXT_FIELDS` of every synset that the sequence of links `steps` reaches."""

    steps: tuple[str, ...]
    text_field: str


class Relation(NamedTuple):
    """A text of the first sense, to compare with a text of the second."""

    first: TextSpec
    second: TextSpec
    weight: float = 1


@dataclass(frozen=True)
class MeasureSettings:
    information_content: Path | None = None
    stop_list: StopList | None = None
    relations: tuple[Relation, ...] | None = None  # None selects the measure's defaults
    stem: bool = False
    normalize: bool = False
    max_word_frequency: int | None = None  # the vector measures skip words more frequent in glosses


def load_measure_config(
    config: StrPath | None = None, ic: StrPath | None = None, gloss_stoplist: StrPath | None = None
) -> MeasureSettings:
    """Load the settings in the file `config`. `ic` and `gloss_stoplist` override them."""
    settings = _read_config(config) if config else MeasureSettings()
    if ic:
        settings = replace(settings, information_content=find_counts_file(str(ic)))
    if gloss_stoplist:
        settings = replace(settings, stop_list=read_stop_list(gloss_stoplist))
    return settings


def parse_relation(line: str) -> Relation:
    """Parse a line such as `glos(hype)-example 0.5`. A single text applies to both senses."""
    match = re.fullmatch(r"([a-z()\s]+?)(?:-([a-z()\s]+?))?(?:\s+([\d.][\d.e+-]*))?", line.lower())
    if not match or not math.isfinite(weight := float(match[3] or 1)):
        raise ValueError(
            "expected two texts and an optional weight, as in `glos(hype)-example 0.5`"
        )
    return Relation(_parse_text(match[1]), _parse_text(match[2] or match[1]), weight)


def _parse_text(expression: str) -> TextSpec:
    names = re.findall("[a-z]+", expression)
    text_field = names.pop(0) if names and names[0] in TEXT_FIELDS else "glos"
    if len(names) > _MAX_STEPS or not set(names) <= set(LINK_NAMES):
        raise ValueError(
            f"a text is one of {', '.join(TEXT_FIELDS)} around at most {_MAX_STEPS} of "
            f"{', '.join(LINK_NAMES)}"
        )
    return TextSpec(tuple(reversed(names)), text_field)


def _read_config(path: StrPath) -> MeasureSettings:
    settings = MeasureSettings()
    for location, line in _read_config_lines(path):
        name, separator, value = (field.strip() for field in line.partition("::"))
        name = name.lower()
        if not separator:
            raise InputError(f"{location}: expected `name::value`; got {line!r}.")
        if (
            name in ("wordnet", *_IGNORED_PERL_OPTIONS)
            or not value
            or (name, value) == ("rootnode", "1")
        ):
            continue
        # Resolve against the working directory, as Perl does, then against the file's directory.
        sibling_path = Path(path).parent / value
        file = str(sibling_path) if sibling_path.is_file() and not Path(value).is_file() else value
        if name == "infocontent":
            settings = replace(settings, information_content=find_counts_file(file))
        elif name == "stop":
            settings = replace(settings, stop_list=read_stop_list(file))
        elif name == "relation":
            settings = replace(settings, relations=_read_relations(file))
        elif name == "stem" and value in ("0", "1"):
            settings = replace(settings, stem=value == "1")
        elif name == "normalize" and value in ("0", "1"):
            settings = replace(settings, normalize=value == "1")
        elif name == "rhigh" and re.fullmatch("[0-9]{1,9}", value):
            settings = replace(settings, max_word_frequency=int(value))
        else:
            raise InputError(
                f"{location}: {line} is not supported. Remove it. The settings are infocontent, "
                "stop and relation (files), stem and normalize (0 or 1), and rhigh (a count)."
            )
    return settings


def _read_relations(path: StrPath) -> tuple[Relation, ...]:
    relations = []
    for location, line in _read_config_lines(path):
        if not line.lower().endswith("relationfile"):
            try:
                relations.append(parse_relation(line))
            except ValueError as error:
                raise InputError(f"{location}: cannot read {line!r}: {error}.") from None
    if not 0 < len(relations) <= _MAX_RELATIONS:
        raise InputError(
            f"{path}: expected 1 to {_MAX_RELATIONS} relations, such as glos-glos; "
            f"got {len(relations)}."
        )
    return tuple(relations)


def _read_config_lines(path: StrPath) -> Iterator[tuple[str, str]]:
    """Yield the location and text of each line, omitting comments and empty lines."""
    for line_number, line in enumerate(read_text(path).split("\n"), 1):
        if line := " ".join(line.partition("#")[0].split()):
            yield f"{path}, line {line_number}", line
