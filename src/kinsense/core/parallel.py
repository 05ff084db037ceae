"""Parallel execution on local processes or a Dask cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from kinsense.core.cluster import open_cluster
from kinsense.core.errors import InputError, ResourceError
from kinsense.core.memory import get_available_memory

T = TypeVar("T")
R = TypeVar("R")

_THREADS_VARIABLE = "KINSENSE_THREADS"


def get_core_count() -> int:
    """Return the number of cores available to this process. `KINSENSE_THREADS` overrides it."""
    if os.environ.get(_THREADS_VARIABLE, "").isdigit():
        return max(1, int(os.environ[_THREADS_VARIABLE]))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def limit_worker_count(bytes_per_worker: int, max_count: int | None = None) -> int:
    """Return the number of local workers that the cores and the available memory support.

    Args:
        bytes_per_worker: The peak memory of one worker.
        max_count: A further upper bound, such as the number of tasks.

    Returns:
        A count of at least 1.
    """
    worker_count = get_core_count() if max_count is None else min(get_core_count(), max_count)
    if worker_count > 1:
        worker_count = min(worker_count, get_available_memory() // bytes_per_worker)
    return max(1, worker_count)


@dataclass(frozen=True)
class Workers:
    """Configuration of parallel execution.

    Attributes:
        jobs: The number of local processes. Defaults to one per core.
        scheduler: The address of a Dask scheduler. If set, `jobs` is ignored.

    Raises:
        InputError: `jobs` is less than 1.
    """

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be at least 1; got {self.jobs}.")

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Apply `function` to each item, with a bounded number of pending tasks.

        Without a scheduler, a single item or `jobs=1` runs in the calling process.

        Args:
            function: Must be picklable and idempotent: a cluster retries a lost worker's tasks.
            items: Picklable arguments, consumed lazily.

        Yields:
            The results, in the order of `items`.

        Raises:
            ResourceError: A worker died, or the scheduler is unreachable or has no workers.
        """
        items = iter(items)
        first_items = list(islice(items, 2))
        jobs = self.jobs or get_core_count()
        if self.scheduler is None and (jobs == 1 or len(first_items) < 2):
            yield from map(function, chain(first_items, items))
            return
        with open_cluster(self.scheduler) if self.scheduler else closing(ProcessPool(jobs)) as pool:
            pending: deque[Future[R]] = deque()
            for item in chain(first_items, items):
                pending.append(pool.submit(function, item))
                while len(pending) > 3 * max(2, pool.thread_count):
                    yield pool.get_result(pending.popleft())
            while pending:
                yield pool.get_result(pending.popleft())


class ProcessPool:
    """Local worker processes. They are spawned, so they inherit no JVM and no threads."""

    def __init__(self, jobs: int) -> None:
        from loky import (
            ProcessPoolExecutor,
        )  # Unlike multiprocessing, it needs no `__main__` guard.

        thread_limits = dict.fromkeys(
            (_THREADS_VARIABLE, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
            str(max(1, get_core_count() // jobs)),
        )
        self.thread_count = jobs
        self._executor = ProcessPoolExecutor(
            jobs, initializer=_initialize_worker, initargs=(os.getpid(),), env=thread_limits
        )

    def submit(self, function: Callable[[T], R], item: T) -> Future[R]:
        """Schedule `function(item)`."""
        with _translate_worker_exit():
            future: Future[R] = self._executor.submit(function, item)
        return future

    def get_result(self, future: Future[R]) -> R:
        """Wait for `future`."""
        with _translate_worker_exit():
            return future.result()

    def close(self) -> None:
        """Kill the workers."""
        self._executor.shutdown(kill_workers=True)


@contextmanager
def _translate_worker_exit() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise ResourceError(
            "A worker process died, possibly out of memory. Run again with fewer --jobs."
        ) from error


def _initialize_worker(parent_pid: int) -> None:
    """Ignore SIGINT, which the parent handles, and exit when the parent exits."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_when_orphaned() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=exit_when_orphaned, daemon=True).start()
