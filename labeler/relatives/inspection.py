"""Reports a word's relatives, and generates a starter senses file from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import tomli_w

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import CONTEXTUAL, get_method
from kinsense.formats.rows import RELATIVE
from kinsense.indexer import CorpusIndex
from kinsense.indexer.index import open_index
from kinsense.lexicon import NONE_OF_THESE, Entry, Sense, WordNet, load_wordnet

from ..retrieval.extraction import InstanceExtractor
from ..retrieval.sentences import SentenceRetriever
from .base import Relative, get_kept_relatives
from .contextual import select_contextual_relatives
from .thesis import select_thesis_relatives

_MAX_WRITTEN_RELATIVES = 12
_PREAMBLE = """\
# One table a sense. Rename, edit, add or delete tables, then pass this file as --senses.
# To merge senses, list their keys under one `wordnet`. Delete `relatives` to let kinsense choose.
"""


@dataclass(frozen=True)
class SenseRelatives:
    """The relatives of one sense under one method.

    Attributes:
        sense: The sense id.
        gloss: Its definition.
        count: WordNet's tagged count, or the user's weight.
        kept: The relatives that the method uses.
        dropped: The other candidates, each with its reason.
        hits: The corpus frequency of each kept relative, or None without an index.
    """

    sense: str
    gloss: str
    count: float
    kept: list[Relative]
    dropped: list[Relative]
    hits: dict[str, int] | None = None


def find_relatives(
    entry: Entry,
    method: str = CONTEXTUAL,
    wordnet: WordNet | None = None,
    index: CorpusIndex | StrPath | None = None,
) -> list[SenseRelatives]:
    """Find the relatives of each sense.

    Args:
        entry: The word and its senses.
        method: `contextual`, `p1`, `p2` or `p3`.
        wordnet: The database to search. Default: `load_wordnet()`.
        index: If given, the corpus in which the kept relatives are counted.

    Returns:
        One item per sense, in the entry's order.

    Raises:
        InputError: `method` is unknown or uses no relatives.
    """
    spec = get_method(method)
    if RELATIVE not in spec.row_kinds:
        raise InputError(f"Method {method!r} uses no relatives. Choose contextual, p1, p2 or p3.")
    wordnet, is_contextual = wordnet or load_wordnet(), spec.name == CONTEXTUAL
    select_relatives = select_contextual_relatives if is_contextual else select_thesis_relatives
    relatives = select_relatives(entry, wordnet)
    extractor = None
    if index:
        retriever = SentenceRetriever(open_index(index))
        extractor = InstanceExtractor(entry, retriever, wordnet, strict=is_contextual)
    report = []
    for sense in entry.senses:
        kept = get_kept_relatives(relatives[sense.id])
        dropped = [relative for relative in relatives[sense.id] if relative.dropped]
        hits = {r.word: extractor.count_occurrences(r) for r in kept} if extractor else None
        report.append(SenseRelatives(sense.id, sense.gloss, sense.count, kept, dropped, hits))
    return report


def starter_senses_file(
    entry: Entry, method: str = CONTEXTUAL, wordnet: WordNet | None = None
) -> str:
    """Generate a senses file that reproduces the entry's senses.

    Args:
        entry: The word and its senses.
        method: The method whose relatives are listed: `contextual`, `p1`, `p2` or `p3`.
        wordnet: The database to search. Default: `load_wordnet()`.

    Returns:
        The TOML text.

    Raises:
        InputError: `method` is unknown or uses no relatives.
    """
    sense_relatives = find_relatives(entry, method, wordnet)
    tables = []
    for sense, name, relatives in zip(
        entry.senses, _generate_sense_names(entry, sense_relatives), sense_relatives, strict=True
    ):
        fields = {
            "gloss": sense.gloss,
            "pos": entry.pos,
            "wordnet": sense.keys,
            "relatives": [relative.word for relative in relatives.kept[:_MAX_WRITTEN_RELATIVES]],
            "examples": sense.examples if entry.custom else (),
            "aliases": entry.aliases,
        }
        table = {key: value for key, value in fields.items() if value}
        weight = {"weight": sense.count} if entry.custom else {}
        tables.append(tomli_w.dumps({entry.spellings[0]: {name: table | weight}}))
    return "\n".join([_PREAMBLE, *tables])


def _generate_sense_names(entry: Entry, sense_relatives: list[SenseRelatives]) -> Iterator[str]:
    used_names = {NONE_OF_THESE}
    for number, (sense, relatives) in enumerate(zip(entry.senses, sense_relatives, strict=True), 1):
        name = next(
            n
            for n in (*_get_name_candidates(entry, sense, relatives), f"sense-{number}")
            if n not in used_names
        )
        used_names.add(name)
        yield name


def _get_name_candidates(entry: Entry, sense: Sense, relatives: SenseRelatives) -> list[str]:
    if entry.custom:
        return [sense.id[len(entry.word) + 1 :]]
    return [re.sub(r"\W+", "_", relative.word.lower()) for relative in relatives.kept]
