"""The web API for a word: its senses and relatives, and corrections to them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from kinsense.app.web.workspace import RequestModel, ShortString, WorkspaceDependency
from kinsense.core.methods import CONTEXTUAL, list_methods
from kinsense.labeler import Relative, find_relatives
from kinsense.lexicon import POS_NAMES, Sense
from kinsense.lexicon.inflection import get_entry_forms
from kinsense.lexicon.wordnet import to_lemma

router = APIRouter(prefix="/api/word", tags=["Words"])

if TYPE_CHECKING:
    LabelMethod = str
else:
    # The methods that use relatives. Type checkers reject a computed Literal.
    LabelMethod = Literal[(CONTEXTUAL, *list_methods(family="thesis"))]


@dataclass(frozen=True)
class RelativeView:
    """`dropped` is the reason that it is unused. `choice` is the user's override, if any."""

    word: str
    relation: str
    dropped: str | None
    hits: int | None
    choice: Literal["on", "off"] | None


@dataclass(frozen=True)
class SenseView:
    """`members` has more than one id if senses were merged into this one."""

    id: str
    gloss: str
    examples: tuple[str, ...]
    count: float
    prior: float
    members: list[str]
    relatives: list[RelativeView]


@dataclass(frozen=True)
class WordView:
    """A word after corrections. `readings` has its name in each part of speech.

    `hits` counts its forms in the index, if requested. `orphans` has the number of corrections to
    each sense id that the word no longer has.
    """

    name: str
    word: str
    pos: str
    custom: bool
    readings: list[str]
    senses: list[SenseView]
    hits: int | None
    orphans: dict[str, int]


class RelativeChoice(RequestModel):
    word: ShortString
    sense: ShortString
    relative: ShortString = Field(description="With `on`, commas separate several relatives.")
    choice: Literal["on", "off"] | None = Field(description="null removes the override.")


class MergeRequest(RequestModel):
    word: ShortString
    senses: list[ShortString]


class SplitRequest(RequestModel):
    word: ShortString
    sense: ShortString


class RenameRequest(RequestModel):
    word: ShortString
    sense: ShortString = Field(description="An id in the word's `orphans`.")
    to: ShortString


@router.get("")
def describe_word(
    workspace: WorkspaceDependency,
    word: Annotated[
        ShortString, Query(description="A word in any form, or a name such as bank.v.")
    ],
    method: LabelMethod = CONTEXTUAL,
    hits: Annotated[bool, Query(description="Count the word and relatives in the index.")] = False,
) -> WordView:
    """A word's senses, with their glosses, priors and relatives."""
    inventory = workspace.get_inventory()
    original_entry = inventory.entry(word)
    corrections = workspace.corrections.get_word_corrections(original_entry)
    entry = corrections.apply(original_entry)
    index = workspace.find_index() if hits else None
    relatives_by_sense = find_relatives(entry, method, inventory.wordnet, index)
    frequencies = entry.get_frequencies()
    senses = [
        SenseView(
            sense.id,
            sense.gloss,
            sense.examples,
            sense.count,
            frequency / sum(frequencies),
            [
                member.id
                for member in original_entry.senses
                if corrections.get_merged_id(original_entry, member.id) == sense.id
            ],
            [
                _build_relative_view(relative, sense, relatives.hits or {})
                for relative in (*relatives.kept, *relatives.dropped)
            ],
        )
        for sense, relatives, frequency in zip(
            entry.senses, relatives_by_sense, frequencies, strict=True
        )
    ]
    readings = [other.name for pos in POS_NAMES if (other := inventory.find_entry(entry.word, pos))]
    return WordView(
        entry.name,
        entry.spellings[0],
        entry.pos,
        entry.custom,
        readings,
        senses,
        hits=index.count(get_entry_forms(entry)) if index else None,
        orphans=corrections.count_orphans(original_entry),
    )


def _build_relative_view(
    relative: Relative, sense: Sense, hit_counts: dict[str, int]
) -> RelativeView:
    word = relative.word
    choice: Literal["on", "off"] | None = None
    if to_lemma(word) in map(to_lemma, (*sense.added, *sense.excluded)):
        choice = "on" if to_lemma(word) in map(to_lemma, sense.added) else "off"
    return RelativeView(word, relative.relation, relative.dropped, hit_counts.get(word), choice)


@router.post("/relative", status_code=204)
def choose_relative(request: RelativeChoice, workspace: WorkspaceDependency) -> None:
    """Add a relative to a sense, exclude one, or undo either."""
    corrections = workspace.corrections
    save_choice = {
        "on": corrections.add_relative,
        "off": corrections.exclude_relative,
        None: corrections.reset_relative,
    }[request.choice]
    save_choice(workspace.get_inventory().entry(request.word), request.sense, request.relative)


@router.post("/merge", status_code=204)
def merge_senses(request: MergeRequest, workspace: WorkspaceDependency) -> None:
    """Treat several senses as one, which keeps the id of the first."""
    workspace.corrections.merge(workspace.get_inventory().entry(request.word), request.senses)


@router.post("/split", status_code=204)
def split_sense(request: SplitRequest, workspace: WorkspaceDependency) -> None:
    """Undo the merges that a sense is part of."""
    workspace.corrections.split(workspace.get_inventory().entry(request.word), request.sense)


@router.post("/rename", status_code=204)
def rename_sense(request: RenameRequest, workspace: WorkspaceDependency) -> None:
    """Apply the corrections to a sense that no longer exists to its successor."""
    entry = workspace.get_inventory().entry(request.word)
    workspace.corrections.rename(entry, request.sense, request.to)
