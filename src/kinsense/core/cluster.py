"""A connection to a Dask cluster, which reports a lost scheduler or a lack of workers."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from kinsense.core.errors import InputError, ResourceError
from kinsense.core.progress import logger

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_TIMEOUT_SECONDS = 10
_POLL_INTERVAL_SECONDS = 1.0
_DEFAULT_WORKER_TIMEOUT_SECONDS = 120
_WORKER_TIMEOUT_VARIABLE = "KINSENSE_WORKER_TIMEOUT"


class Cluster:
    """Submits tasks through a connected Dask `client`. Create it with `open_cluster`."""

    def __init__(self, client: Any, address: str, worker_timeout: float) -> None:
        self._client = client
        self._address = address
        self._worker_timeout = worker_timeout
        self.thread_count = 0
        self._wait_for_workers()

    def submit(self, function: Callable[[T], R], item: T) -> Future[R]:
        """Schedule `function(item)`. The Dask future is only for `get_result`."""
        self._check_connection()
        future: Future[R] = self._client.submit(function, item, pure=False)
        return future

    def get_result(self, future: Future[R]) -> R:
        """Wait for `future`, as long as the cluster has a worker that can complete it."""
        import asyncio

        from distributed import KilledWorker

        async def gather_result() -> R:
            result: R = await self._client.gather(future, asynchronous=True)
            return result

        # Dask's own timeout would abort a long transfer, so this thread polls instead.
        transfer = asyncio.run_coroutine_threadsafe(gather_result(), self._client.loop.asyncio_loop)
        try:
            while wait([transfer], _POLL_INTERVAL_SECONDS).not_done and not transfer.cancelled():
                self._wait_for_workers()
            return transfer.result()
        except KilledWorker as error:
            raise ResourceError(
                f"Workers of {self._address} died repeatedly on one task. "
                "Increase their memory limit."
            ) from error
        except (CancelledError, OSError) as error:
            if getattr(future, "status", None) == "error":  # The task itself raised it.
                raise
            raise self._make_connection_error() from error
        finally:
            transfer.cancel()

    def _wait_for_workers(self) -> None:
        """Block until a worker is connected."""
        if self._update_thread_count():
            return
        logger.warning(
            "The scheduler at %s has no workers. Waiting up to %g seconds for one.",
            self._address,
            self._worker_timeout,
        )
        deadline = time.monotonic() + self._worker_timeout
        while not self._update_thread_count():
            if time.monotonic() >= deadline:
                raise ResourceError(
                    f"The scheduler at {self._address} had no workers for "
                    f"{self._worker_timeout:g} seconds. Start one with `dask worker "
                    f"{self._address}`, or set {_WORKER_TIMEOUT_VARIABLE} to more seconds."
                )
            time.sleep(min(_POLL_INTERVAL_SECONDS, self._worker_timeout))

    def _update_thread_count(self) -> int:
        self._check_connection()
        try:
            self.thread_count = sum(self._client.nthreads().values())
        # A client that is reconnecting raises OSError, and a closed one several other types.
        except Exception as error:
            raise self._make_connection_error() from error
        return self.thread_count

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise self._make_connection_error()

    def _make_connection_error(self) -> ResourceError:
        return ResourceError(
            f"The Dask scheduler at {self._address} stopped or cancelled the job. "
            "Restart it and its workers, and run the same command again."
        )


@contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    """Connect to the scheduler at `address`, and wait until it has a worker."""
    worker_timeout = _get_worker_timeout()
    try:
        from distributed import Client
    except ImportError:
        raise ResourceError("A scheduler requires Dask: pip install 'dask[distributed]'.") from None
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ResourceError(
            f"No Dask scheduler responds at {address}. Start one, or check the address."
        ) from error
    try:
        yield Cluster(client, address, worker_timeout)
    finally:
        _close_client(client)


def _close_client(client: Any) -> None:
    """Close `client` quietly: if the scheduler is gone, Dask logs a traceback or times out."""
    client_logger = logging.getLogger("distributed.client")
    was_disabled, client_logger.disabled = client_logger.disabled, True
    try:
        with suppress(OSError):
            client.close()
    finally:
        client_logger.disabled = was_disabled


def _get_worker_timeout() -> float:
    setting = os.environ.get(_WORKER_TIMEOUT_VARIABLE) or _DEFAULT_WORKER_TIMEOUT_SECONDS
    with suppress(ValueError):
        if float(setting) >= 0:
            return float(setting)
    raise InputError(f"{_WORKER_TIMEOUT_VARIABLE} must be a number of seconds; got {setting!r}.")
