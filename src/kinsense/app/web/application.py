"""The web application: the page, the API routes and the error handler."""

import mimetypes
import shlex
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from kinsense.allwords.similarity.config import load_measure_config
from kinsense.app.web import datasets, jobs, profiles, tagging, words
from kinsense.app.web.errors import describe_error, handle_error
from kinsense.app.web.security import MAX_REQUEST_BYTES, SecurityMiddleware
from kinsense.app.web.workspace import Workspace, WorkspaceDependency
from kinsense.core import KinsenseError, StoreError
from kinsense.core.io.reading import StrPath
from kinsense.core.methods import list_methods
from kinsense.lexicon import WordNet, load_wordnet

_STATIC_DIRECTORY = Path(__file__).with_name("static")
_LIMITS = (
    f"A request body has at most {MAX_REQUEST_BYTES // 2**20} MiB (413), and a text to tag at most "
    f"{tagging.MAX_TEXT_LENGTH:,} characters (422).",
    f"Jobs run one at a time, and at most {jobs.MAX_PENDING_JOBS} may be pending (429). A "
    "cancelled job does not count, and answers 410.",
    f"A job's result is kept until it is fetched, for up to {jobs.RESULT_TTL_SECONDS // 60} "
    f"minutes. While unfetched results exceed {jobs.MAX_UNFETCHED_BYTES // 2**20} MiB, new jobs "
    f"are refused (429). The latest {jobs.MAX_FETCHED_RESULTS} can be fetched again.",
    f"The latest {datasets.MAX_SESSIONS} datasets are kept in memory. An older one answers 404 "
    "until it is generated again, which restores its id and reviews.",
)

router = APIRouter(tags=["Server"])


@dataclass(frozen=True)
class ServerStatus:
    """Without a usable index, `documents` is null and `index_problem` gives the reason."""

    wordnet: str
    index: str
    documents: int | None
    index_problem: str | None
    index_command: str
    corrections: str
    custom_words: list[str]
    fast: bool
    measures: tuple[str, ...]
    max_text: int
    metadata_fields: list[str]


def create_app(
    *,
    index: StrPath | None = None,
    senses: StrPath | None = None,
    corrections: StrPath = "corrections.jsonl",
    config: StrPath | None = None,
    fast: bool = False,
    wordnet: WordNet | None = None,
) -> ASGIApp:
    """Create the ASGI application that `kinsense serve` runs.

    Args:
        index: The index directory. If None, the default index is used when it exists.
        senses: A senses file.
        corrections: The corrections file, which is created on the first correction.
        config: A WordNet::Similarity configuration file.
        fast: Whether requests use the small encoder by default.
        wordnet: The WordNet database. Defaults to `load_wordnet()`.

    Returns:
        The application, wrapped in `SecurityMiddleware`.

    Raises:
        InputError: `senses`, `corrections` or `config` is invalid.
        StoreError: `index` is missing or unusable.
    """
    load_measure_config(config)
    app = FastAPI(
        title="kinsense",
        summary="Explore words, correct their data, and tag text.",
        description="\n\n".join(_LIMITS),
        version=version("kinsense"),
        docs_url=None,  # Swagger UI and ReDoc load scripts from a CDN, which the CSP forbids.
        redoc_url=None,
        max_body_size=MAX_REQUEST_BYTES,
        responses={"4XX": describe_error("The request is invalid, or exceeds a limit.")},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            (KinsenseError, RequestValidationError, HTTPException, Exception), handle_error
        ),
    )
    app.state.workspace = Workspace(
        index,
        senses,
        corrections,
        config,
        fast,
        wordnet or load_wordnet(),
        has_explicit_wordnet=wordnet is not None,
    )
    app.state.jobs, app.state.dataset_sessions = jobs.JobQueue(), {}
    for module in (words, datasets, profiles, tagging, jobs):
        app.include_router(module.router)
    app.include_router(router)
    # The Windows registry may map .js to text/plain, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC_DIRECTORY))
    return SecurityMiddleware(app)


@router.get("/", include_in_schema=False)
async def get_page() -> FileResponse:
    return FileResponse(_STATIC_DIRECTORY / "index.html")


@router.get("/api/status")
def describe_server(workspace: WorkspaceDependency) -> ServerStatus:
    """The WordNet, index and files in use."""
    document_count = index_error = None
    metadata_fields: list[str] = []
    try:
        index = workspace.require_index()
        document_count, metadata_fields = index.documents, list(index.metadata_fields)
    except StoreError as error:
        index_error = str(error)
    return ServerStatus(
        workspace.wordnet.version,
        str(workspace.index_path),
        document_count,
        index_error,
        shlex.join(["kinsense", "index", "YOUR-TEXTS", "--index", str(workspace.index_path)]),
        str(workspace.corrections.path),
        [entry.name for entry in workspace.get_inventory().custom_entries],
        workspace.fast,
        list_methods(family="measure"),
        tagging.MAX_TEXT_LENGTH,
        metadata_fields,
    )
