"""The web API for a word's dataset: generating it, reviewing its rows, and downloading it."""

import io
import re
import zipfile
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import Field

from kinsense.app.web.errors import describe_error
from kinsense.app.web.jobs import JOB_SUBMISSION_RESPONSES, JobQueueDependency, WaitSeconds
from kinsense.app.web.words import LabelMethod
from kinsense.app.web.workspace import (
    RequestModel,
    Seed,
    ShortString,
    Workspace,
    WorkspaceDependency,
)
from kinsense.core import InputError
from kinsense.core.methods import CONTEXTUAL
from kinsense.formats import DATASET_SUFFIXES, write_rows
from kinsense.labeler import Labeler, LabelSettings, Precision, WordSummary
from kinsense.labeler.config import DEFAULT_PER_SENSE
from kinsense.labeler.review.listing import ReviewedRow
from kinsense.labeler.review.session import (
    ReviewAction,
    ReviewedDataset,
    ReviewSession,
    compute_session_id,
)

MAX_SESSIONS = 8

router = APIRouter(prefix="/api/datasets", tags=["Datasets"])


class DatasetRequest(RequestModel):
    word: ShortString
    method: LabelMethod = CONTEXTUAL
    per_sense: int = Field(DEFAULT_PER_SENSE, ge=1, le=10_000)
    kind: Literal["relative", "own"] | None = None
    balance: Literal["wordnet", "corpus", "uniform"] | None = None
    min_confidence: float = Field(0, ge=0, le=1)
    seed: Seed = 0
    fast: bool | None = Field(None, description="Defaults to the server's --fast option.")


class RowQuery(RequestModel):
    order: Literal["uncertain", "confident", "random"] = "uncertain"
    sense: ShortString | None = None
    show: Literal["all", "unreviewed", "reviewed"] = "all"
    offset: int = Field(0, ge=0)
    limit: int = Field(50, ge=0)


class ReviewRequest(RequestModel):
    row: ShortString | None = Field(
        None, description="The row's id. For `undo`, it defaults to the row reviewed last."
    )
    action: ReviewAction = Field(
        description="`accept` confirms the row's current label, `clear` removes its verdict, and "
        "`undo` restores the verdict before its latest review."
    )
    sense: ShortString | None = Field(
        None, description="For `relabel`: a sense id, or `none` for none of these."
    )


@dataclass(frozen=True)
class DatasetView:
    """`summary` counts the rows that an export writes: the `listed` rows, with verdicts applied.

    `stale` is true if the senses, relatives or index have changed since generation. `revision`
    changes whenever the listed rows or their verdicts do. `precision` covers the rows in random
    order up to the first that has no verdict, so that a review of low-confidence rows does not
    bias it. `unused_relatives` says why a relative of yours gave no rows. `command` writes the
    same dataset.
    """

    id: str
    revision: str
    summary: WordSummary
    stale: bool
    listed: int
    reviewed: int
    rejected: int
    unresolved: int
    precision: Precision
    unused_relatives: dict[str, str]
    command: str


@dataclass(frozen=True)
class RowPage:
    total: int
    rows: list[ReviewedRow]


async def _get_sessions(request: Request) -> dict[str, ReviewSession]:
    sessions: dict[str, ReviewSession] = request.app.state.dataset_sessions
    return sessions


SessionsDependency = Annotated[dict[str, ReviewSession], Depends(_get_sessions)]


async def _get_session(dataset_id: str, sessions: SessionsDependency) -> ReviewSession:
    if (session := sessions.get(dataset_id)) is None:
        raise HTTPException(404, f"Dataset {dataset_id!r} is not in memory. Generate it again.")
    return session


def _get_dataset(
    session: Annotated[ReviewSession, Depends(_get_session)], workspace: WorkspaceDependency
) -> ReviewedDataset:
    entry = workspace.get_inventory().entry(session.job.entry.name)
    return ReviewedDataset(session, entry, workspace.corrections)


DatasetDependency = Annotated[ReviewedDataset, Depends(_get_dataset)]


@router.post("", response_model=DatasetView, responses=JOB_SUBMISSION_RESPONSES)
async def generate_dataset(
    request: DatasetRequest,
    workspace: WorkspaceDependency,
    sessions: SessionsDependency,
    jobs: JobQueueDependency,
    wait: WaitSeconds = None,
) -> Response:
    """Generate a word's rows under its corrected senses and relatives. Requires an index."""
    settings = LabelSettings(
        **request.model_dump(exclude={"word", "kind", "fast"}),
        kinds=(request.kind,) if request.kind else (),
        fast=request.method == CONTEXTUAL
        and (workspace.fast if request.fast is None else request.fast),
    )
    return await jobs.submit(
        partial(_create_session, request.word, settings, workspace, sessions), wait
    )


def _create_session(
    word: str, settings: LabelSettings, workspace: Workspace, sessions: dict[str, ReviewSession]
) -> DatasetView:
    job = _create_labeler(workspace, settings).create_jobs(word)[0]
    session = sessions.get(compute_session_id(job)) or ReviewSession(job)
    sessions[session.id] = session
    for expired_id in list(sessions)[:-MAX_SESSIONS]:
        del sessions[expired_id]
    return describe_dataset(_get_dataset(session, workspace), workspace)


def _create_labeler(workspace: Workspace, settings: LabelSettings) -> Labeler:
    corrections = workspace.corrections if workspace.corrections.path.is_file() else None
    index, inventory = workspace.require_index(), workspace.get_inventory()
    return Labeler(index, senses=inventory, corrections=corrections, **asdict(settings))


@router.get("/{dataset_id}")
def describe_dataset(dataset: DatasetDependency, workspace: WorkspaceDependency) -> DatasetView:
    """A dataset's counts, and the precision estimated from the verdicts so far."""
    rows = dataset.listed_rows
    return DatasetView(
        id=dataset.session.id,
        revision=dataset.revision,
        summary=dataset.word.summarize(),
        stale=dataset.is_stale(workspace.find_index()),
        listed=len(rows),
        reviewed=sum(listed.is_reviewed for listed in rows),
        rejected=sum(listed.verdict == "rejected" for listed in rows),
        unresolved=sum(listed.verdict == "unresolved" for listed in rows),
        precision=dataset.estimate_precision(),
        unused_relatives=dataset.session.unused_relatives,
        command=_format_label_command(dataset.session, workspace),
    )


def _format_label_command(session: ReviewSession, workspace: Workspace) -> str:
    settings, corrections_path = session.job.settings, workspace.corrections.path
    default_settings = LabelSettings(settings.method)
    options = {
        "index": workspace.index_path,
        "corrections": corrections_path.is_file() and corrections_path,
        "method": settings.method,
        "per-sense": settings.per_sense,
        "kind": settings.kinds != default_settings.kinds and settings.kinds[0],
        "balance": settings.balance != default_settings.balance and settings.balance,
        "min-confidence": settings.min_confidence or None,
        "seed": settings.seed or None,
        "fast": settings.fast,
        "out": f"{_get_file_stem(session)}.jsonl",
    }
    return workspace.format_command("label", session.job.entry.name, options=options)


def _get_file_stem(session: ReviewSession) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", session.job.entry.name).strip("-")


@router.get("/{dataset_id}/rows")
def list_rows(dataset: DatasetDependency, query: Annotated[RowQuery, Query()]) -> RowPage:
    """The listed rows with their verdicts, by default the least confident first."""
    rows = [
        listed
        for listed in dataset.listed_rows
        if query.sense in (None, listed.label)
        and query.show in ("all", "reviewed" if listed.is_reviewed else "unreviewed")
    ]
    if query.order != "random":
        rows.sort(key=lambda listed: listed.row.confidence or 0, reverse=query.order == "confident")
    return RowPage(len(rows), rows[query.offset : query.offset + query.limit])


@router.post("/{dataset_id}/review")
def review_row(review: ReviewRequest, dataset: DatasetDependency) -> ReviewedRow:
    """Accept, reject or relabel a row, or undo that. The change is on disk before the response."""
    if review.row:
        if (listed := dataset.find_row(review.row)) is None:
            raise HTTPException(404, f"This dataset has no row {review.row!r}.")
    elif review.action != "undo":
        raise InputError(f"row is required for action {review.action!r}.")
    elif (listed := dataset.find_last_reviewed_row()) is None:
        raise InputError("There is no review to undo.")
    return dataset.save_review(listed, review.action, review.sense)


@router.post(
    "/{dataset_id}/export",
    response_class=Response,
    responses={
        **JOB_SUBMISSION_RESPONSES,
        409: describe_error("The dataset is stale, or it no longer has the given `revision`."),
    },
)
async def export_dataset(
    dataset: DatasetDependency,
    workspace: WorkspaceDependency,
    jobs: JobQueueDependency,
    suffix: Annotated[str, Query(description=f"One of {', '.join(DATASET_SUFFIXES)}.")] = ".jsonl",
    revision: Annotated[
        ShortString | None, Query(description="The `revision` that the dataset must still have.")
    ] = None,
    wait: WaitSeconds = None,
) -> Response:
    """The listed rows with the verdicts applied, as `command` writes them. Two files are zipped."""
    if suffix not in DATASET_SUFFIXES:
        raise InputError(f"Unknown suffix {suffix!r}. Use one of {', '.join(DATASET_SUFFIXES)}.")
    build_response = partial(_build_export_response, dataset, workspace, suffix, revision)
    return await jobs.submit(build_response, wait)


def _build_export_response(
    dataset: ReviewedDataset, workspace: Workspace, suffix: str, revision: str | None
) -> Response:
    if dataset.is_stale(workspace.find_index()):
        raise HTTPException(
            409,
            "The senses, relatives or index have changed since this dataset was generated. "
            "Generate it again, then export it. Your reviews are kept.",
        )
    if revision not in (None, dataset.revision):
        raise HTTPException(
            409, "The reviews were changed by another tab or program. Check the rows, and retry."
        )
    session, labeled_word = dataset.session, dataset.word
    labeler = _create_labeler(workspace, session.job.settings)
    file_name = _get_file_stem(session) + suffix
    with TemporaryDirectory() as temporary_directory:
        write_rows(
            Path(temporary_directory, file_name),
            labeled_word.rows,
            labeler.header,
            [labeled_word.entry],
            wordnet=workspace.wordnet,
        )
        paths = sorted(Path(temporary_directory).glob("[!.]*"))  # Omits the hidden checksum files.
        files = {path.name: path.read_bytes() for path in paths}
    if len(files) > 1:
        file_name = f"{_get_file_stem(session)}.zip"
        files[file_name] = _create_zip_archive(files)
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(files[file_name], headers=headers, media_type="application/octet-stream")


def _create_zip_archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
