"""Thread control for NumPy's BLAS."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_get_controller = cache(ThreadpoolController)


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread.

    Extra threads only busy-wait on small matrices, and the thread count affects rounding.
    """
    with _get_controller().limit(limits=1, user_api="blas"):
        yield
