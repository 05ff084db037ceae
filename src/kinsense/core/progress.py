"""Progress reporting. Nothing is printed outside `show_progress`."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

T = TypeVar("T")

_LOG_INTERVAL_SECONDS = 30.0

logger = logging.getLogger("kinsense")
logger.addHandler(logging.NullHandler())


@dataclass(eq=False)
class Task:
    """One stage of a job, as passed to listeners.

    Attributes:
        description: The label to display.
        total: The number of work units, or None if unknown.
        completed_count: The number of completed work units.
        finished: Whether the stage has ended.
    """

    description: str
    total: float | None
    completed_count: float = 0
    finished: bool = False


Listener = Callable[[Task], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def is_progress_enabled() -> bool:
    """Return whether the current context has a progress listener."""
    return _listener.get() is not None


def log_download(description: str, byte_count: int) -> None:
    """Log the start of a one-time download."""
    logger.info("Fetching %s (%d MB), once.", description, byte_count // 10**6)


@contextmanager
def listen_to_progress(listener: Listener) -> Iterator[None]:
    """Call `listener` whenever a task in this thread starts, advances or ends."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def report_task(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Start a task, and yield a function that advances it by a number of work units."""
    notify = _listener.get() or (lambda _: None)
    task = Task(description, total)

    def advance(amount: float) -> None:
        task.completed_count += amount
        notify(task)

    notify(task)
    try:
        yield advance
    finally:
        task.finished = True
        notify(task)


def track_progress(items: Iterable[T], description: str, total: float | None = None) -> Iterator[T]:
    """Yield `items`, advancing a task by one unit per item."""
    with report_task(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)


class _ProgressBars:
    """A listener that renders one bar per running task on standard error."""

    def __init__(self) -> None:
        self._display: Progress | None = None
        self._task_ids: dict[Task, TaskID] = {}

    def __call__(self, task: Task) -> None:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        if self._display is None:
            self._display = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._display.start()
        if task not in self._task_ids:
            label = escape(task.description)
            self._task_ids[task] = self._display.add_task(label, total=task.total)
        self._display.update(self._task_ids[task], completed=task.completed_count)
        if task.finished:
            self._display.remove_task(self._task_ids.pop(task))
        if not self._task_ids:
            self.close()

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()
        self._display = None
        self._task_ids.clear()


class _ProgressLog:
    """A listener that logs the running tasks at intervals, for a job without a terminal."""

    def __init__(self) -> None:
        self._tasks: dict[Task, None] = {}
        self._last_log_time = 0.0

    def __call__(self, task: Task) -> None:
        now = time.monotonic()
        if not self._tasks:
            self._last_log_time = now
        if task.finished:
            self._tasks.pop(task, None)
            return
        self._tasks[task] = None
        if now - self._last_log_time >= _LOG_INTERVAL_SECONDS:
            self._last_log_time = now
            logger.info("%s", "; ".join(map(_format_task, list(self._tasks))))


def _format_task(task: Task) -> str:
    if task.total:
        return f"{task.description}: {task.completed_count / task.total:.0%}"
    return f"{task.description}: {task.completed_count:,.0f}"


@contextmanager
def show_progress() -> Iterator[None]:
    """Enable progress output inside a `with` block.

    Messages of the `kinsense` logger go to standard error, as do progress bars if it is a terminal.
    Otherwise a line reports the progress of long tasks every 30 seconds.
    """
    handler = logging.StreamHandler()
    bars = _ProgressBars()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with listen_to_progress(bars if sys.stderr.isatty() else _ProgressLog()):
            yield
    finally:
        bars.close()
        logger.removeHandler(handler)
        logger.setLevel(level)
