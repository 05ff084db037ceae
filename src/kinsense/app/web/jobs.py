"""Background jobs for the web API: a serial queue with progress polling and cancellation."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response

from kinsense.app.web.errors import describe_error
from kinsense.core.progress import Task, listen_to_progress, logger

MAX_PENDING_JOBS = 16
MAX_FETCHED_RESULTS = 8
MAX_UNFETCHED_BYTES = 2**28
RESULT_TTL_SECONDS = 3600

router = APIRouter(prefix="/api/jobs", tags=["Jobs"])

WaitSeconds = Annotated[
    float | None,
    Query(
        ge=0,
        le=600,
        description="After this many seconds, respond 202 with a job to poll. "
        "By default the request blocks until the job finishes.",
    ),
]


@dataclass(frozen=True)
class Stage:
    description: str
    done: float
    total: float | None


@dataclass(frozen=True)
class JobStatus:
    """A pending job. `stages` is ordered outermost first, and is empty while it is queued."""

    id: str
    started: bool
    stages: list[Stage]
    notice: str | None


_JOB_RESPONSES: dict[int | str, dict[str, Any]] = {
    202: {"model": JobStatus, "description": "Pending: poll /api/jobs/{job_id}."},
    410: describe_error("The job was cancelled."),
}
JOB_SUBMISSION_RESPONSES = _JOB_RESPONSES | {
    429: describe_error(
        f"{MAX_PENDING_JOBS} jobs are already pending, or too many results are unfetched."
    )
}


class _JobCancelled(BaseException):
    """Raised in the progress callback. A `BaseException`, so `except Exception` misses it."""


class Job(logging.Handler):
    """One submitted function. It is also a log handler, which records the latest message.

    Attributes:
        id: A random identifier.
        is_fetched: Whether a client has received its result or error.
        finish_time: The value of `time.monotonic()` when it ended, or None while it is pending.
    """

    def __init__(self, function: Callable[[], object], executor: ThreadPoolExecutor) -> None:
        super().__init__()
        self.id = secrets.token_hex(8)
        self.is_fetched = False
        self.finish_time: float | None = None
        self._tasks: list[Task] = []
        self._notice: str | None = None
        self._is_cancelled = False
        # Separate from `_execution`, so that a cancelled job ends before its function returns.
        self._outcome: Future[Response | Exception] = Future()
        self._execution = executor.submit(self._run, function)

    @property
    def unfetched_bytes(self) -> int:
        """The size of the result, if no client has received it."""
        if self.is_fetched or not self._outcome.done():
            return 0
        outcome = self._outcome.result()
        return len(outcome.body) if isinstance(outcome, Response) else 0

    def emit(self, record: logging.LogRecord) -> None:
        self._notice = record.getMessage()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._execution.cancel()
        error = HTTPException(410, "The job was cancelled.")
        self._finish(error)  # Wakes the clients that are waiting.
        self._outcome = Future()  # Releases an earlier result.
        self._finish(error)

    async def wait_for_response(self, timeout: float | None) -> Response:
        """Return the result or raise its error. After `timeout` seconds, return the progress."""
        await asyncio.wait([asyncio.wrap_future(self._outcome)], timeout=timeout)
        if not self._outcome.done():
            stages = [
                Stage(task.description, task.completed_count, task.total) for task in self._tasks
            ]
            return _make_json_response(
                JobStatus(self.id, self._execution.running(), stages, self._notice), 202
            )
        self.is_fetched = True
        if isinstance(outcome := self._outcome.result(), Exception):
            raise outcome
        return outcome

    def _run(self, function: Callable[[], object]) -> None:
        logger.addHandler(self)
        try:
            with suppress(_JobCancelled), listen_to_progress(self._record_progress):
                result = function()
                self._raise_if_cancelled()
                self._finish(
                    result if isinstance(result, Response) else _make_json_response(result)
                )
        except Exception as error:  # Re-raised by `wait_for_response`.
            self._finish(error)
        finally:
            logger.removeHandler(self)

    def _finish(self, outcome: Response | Exception) -> None:
        self.finish_time = time.monotonic()
        with suppress(InvalidStateError):  # The job has already ended.
            self._outcome.set_result(outcome)

    def _raise_if_cancelled(self) -> None:
        if self._is_cancelled:
            raise _JobCancelled

    def _record_progress(self, task: Task) -> None:
        if task.finished:
            self._tasks = [other for other in self._tasks if other is not task]
            return
        self._raise_if_cancelled()
        if task not in self._tasks:
            self._tasks = [*self._tasks, task]


def _make_json_response(value: object, status_code: int = 200) -> Response:
    content = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, status_code, media_type="application/json")


class JobQueue:
    """Runs jobs on one thread, since the encoder already uses every core."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1)
        self._jobs: dict[str, Job] = {}

    async def submit(self, function: Callable[[], object], wait: float | None) -> Response:
        self._discard_expired_jobs()
        if sum(job.finish_time is None for job in self._jobs.values()) >= MAX_PENDING_JOBS:
            raise HTTPException(
                429, f"{MAX_PENDING_JOBS} jobs are already pending. Cancel some, or retry later."
            )
        if sum(job.unfetched_bytes for job in self._jobs.values()) > MAX_UNFETCHED_BYTES:
            raise HTTPException(
                429,
                f"Over {MAX_UNFETCHED_BYTES // 2**20} MiB of results have not been fetched. "
                "Fetch or cancel the earlier jobs, then retry.",
            )
        job = Job(function, self._executor)
        self._jobs[job.id] = job
        return await job.wait_for_response(wait)

    def get_job(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise HTTPException(
                404,
                f"No job has id {job_id!r}. A result is kept until it is fetched, for up to "
                f"{RESULT_TTL_SECONDS // 60} minutes. Submit the request again.",
            )
        return self._jobs[job_id]

    def _discard_expired_jobs(self) -> None:
        for job in [job for job in self._jobs.values() if job.is_fetched][:-MAX_FETCHED_RESULTS]:
            del self._jobs[job.id]
        min_finish_time = time.monotonic() - RESULT_TTL_SECONDS
        self._jobs = {
            job_id: job
            for job_id, job in self._jobs.items()
            if job.finish_time is None or job.finish_time > min_finish_time
        }


async def _get_job_queue(request: Request) -> JobQueue:
    jobs: JobQueue = request.app.state.jobs
    return jobs


JobQueueDependency = Annotated[JobQueue, Depends(_get_job_queue)]


@router.get("/{job_id}", responses=_JOB_RESPONSES)
async def poll_job(job_id: str, jobs: JobQueueDependency, wait: WaitSeconds = None) -> Response:
    """The response to the request that started the job, or the job's progress."""
    return await jobs.get_job(job_id).wait_for_response(wait)


@router.delete("/{job_id}", status_code=204)
async def cancel_job(job_id: str, jobs: JobQueueDependency) -> None:
    """Cancel a job, or discard its result. A running job stops at its next progress update."""
    jobs.get_job(job_id).cancel()
