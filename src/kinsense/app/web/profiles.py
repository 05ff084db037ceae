"""The web API for a word's profile, and for the decisions on its candidate senses."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from kinsense.app.web.jobs import JOB_SUBMISSION_RESPONSES, JobQueueDependency, WaitSeconds
from kinsense.app.web.workspace import (
    RequestModel,
    Seed,
    ShortString,
    Workspace,
    WorkspaceDependency,
)
from kinsense.labeler.review.corrections import find_or_create_entry
from kinsense.labeler.review.decisions import CandidateDecision
from kinsense.lexicon import Entry
from kinsense.profiler import WordProfile, profile_word
from kinsense.profiler.profiles import DEFAULT_SAMPLE_SIZE, MAX_SAMPLE_SIZE
from kinsense.profiler.report import describe_sample
from kinsense.profiler.senses_file import describe_candidate

router = APIRouter(prefix="/api/profile", tags=["Profiles"])


class ProfileRequest(RequestModel):
    word: ShortString = Field(description="WordNet need not have it.")
    sample_size: int = Field(DEFAULT_SAMPLE_SIZE, ge=1, le=MAX_SAMPLE_SIZE)
    by: ShortString | None = Field(None, description="A metadata field, or as in year>=2017.")
    where: ShortString | None = Field(None, description="A condition on metadata.")
    seed: Seed = 0
    fast: bool | None = Field(None, description="Defaults to the server's --fast option.")


class WordRequest(RequestModel):
    word: ShortString = Field(description="The profile's `word`.")
    pos: Literal["n", "v", "a", "r"]


class CandidateRequest(WordRequest):
    examples: list[str] = Field(description="The `examples` of the candidate's definition.")


class ExtensionRequest(CandidateRequest):
    sense: ShortString


class DefinitionRequest(CandidateRequest):
    name: ShortString = Field(description="The new sense gets the id `word.name`.")
    gloss: str = Field("", max_length=1000)
    relatives: tuple[ShortString, ...] = ()


class RetractionRequest(WordRequest):
    id: ShortString


@dataclass(frozen=True)
class ProfileView:
    """`definitions` has each candidate's suggested gloss, relatives and examples, by name.

    `summary` describes the sample, and `command` prints the same profile.
    """

    profile: WordProfile
    summary: str
    definitions: dict[str, dict[str, Any]]
    command: str


@dataclass(frozen=True)
class DecisionsView:
    """`senses` has the gloss of each of the word's current senses, by id."""

    senses: dict[str, str]
    decisions: list[CandidateDecision]


@router.post("", response_model=ProfileView, responses=JOB_SUBMISSION_RESPONSES)
async def generate_profile(
    request: ProfileRequest,
    workspace: WorkspaceDependency,
    jobs: JobQueueDependency,
    wait: WaitSeconds = None,
) -> Response:
    """Each corrected sense's share of a random sample, and the candidates. Requires an index."""
    return await jobs.submit(partial(_build_profile_view, request, workspace), wait)


def _build_profile_view(request: ProfileRequest, workspace: Workspace) -> ProfileView:
    inventory, corrections = workspace.get_inventory(), workspace.corrections
    entry = inventory.find_entry(request.word)
    fast = workspace.fast if request.fast is None else request.fast
    profile = profile_word(
        corrections.apply(entry) if entry else request.word,
        workspace.require_index(),
        senses=inventory,
        sample_size=request.sample_size,
        by=request.by,
        where=request.where or (),
        seed=request.seed,
        fast=fast,
    )
    options = {
        "index": workspace.index_path,
        "corrections": corrections.path.is_file() and corrections.path,
        "sample-size": request.sample_size,
        "by": request.by,
        "where": request.where,
        "seed": request.seed or None,
        "fast": fast,
    }
    return ProfileView(
        profile,
        describe_sample(profile),
        {c.name: describe_candidate(c, profile.pos) for c in profile.candidates},
        workspace.format_command("profile", f"{profile.word}.{profile.pos}", options=options),
    )


def _get_entry(request: WordRequest, workspace: Workspace) -> Entry:
    return find_or_create_entry(workspace.get_inventory(), request.word, request.pos)


@router.get("/decisions")
def list_decisions(
    request: Annotated[WordRequest, Query()], workspace: WorkspaceDependency
) -> DecisionsView:
    """A word's senses, and the decisions on its candidates."""
    entry = _get_entry(request, workspace)
    corrections = workspace.corrections.get_word_corrections(entry)
    glosses = {sense.id: sense.gloss for sense in corrections.apply(entry).senses}
    return DecisionsView(glosses, list(corrections.decisions.values()))


@router.post("/define", status_code=204)
def define_sense(request: DefinitionRequest, workspace: WorkspaceDependency) -> None:
    """Name a candidate, which adds it to the word's senses."""
    workspace.corrections.define_sense(
        _get_entry(request, workspace),
        request.name,
        request.gloss,
        request.relatives,
        request.examples,
    )


@router.post("/extend", status_code=204)
def extend_sense(request: ExtensionRequest, workspace: WorkspaceDependency) -> None:
    """Merge a candidate into a sense, which gains its examples."""
    entry = _get_entry(request, workspace)
    workspace.corrections.extend_sense(entry, request.sense, request.examples)


@router.post("/dismiss", status_code=204)
def dismiss_candidate(request: CandidateRequest, workspace: WorkspaceDependency) -> None:
    """Record that a candidate is not a sense. No dataset changes."""
    workspace.corrections.dismiss_candidate(_get_entry(request, workspace), request.examples)


@router.post("/retract", status_code=204)
def retract_decision(request: RetractionRequest, workspace: WorkspaceDependency) -> None:
    """Undo a decision on a candidate."""
    workspace.corrections.retract_decision(_get_entry(request, workspace), request.id)
