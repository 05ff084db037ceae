"""Cached build products of the measures: array tables and JIT-compiled kernels."""

import shutil
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from kinsense.allwords.similarity.ragged import Ragged
from kinsense.core.caching import get_cached_directory
from kinsense.core.config import get_cache_directory
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.writing import translate_write_errors
from kinsense.core.progress import report_task

R = TypeVar("R")
_LAYOUT_VERSION = 1


class CachedTables:
    """Memory-mapped arrays, built once. `key` must cover every input of `build`."""

    def __init__(
        self, name: str, key: object, build: Callable[[], Mapping[str, NDArray[Any] | Ragged]]
    ) -> None:
        def save_tables(directory: Path) -> None:
            with report_task(f"Compiling {name.replace('-', ' ')}, once"):
                for table_name, table in build().items():
                    if isinstance(table, Ragged):
                        np.save(directory / f"{table_name}.starts.npy", table.starts)
                        table = table.values
                    np.save(directory / f"{table_name}.npy", table)

        self._cache_directory = get_cached_directory(
            f"{name}-{compute_fingerprint(_LAYOUT_VERSION, key)}", save_tables
        )

    def load_array(self, table_name: str) -> NDArray[Any]:
        return np.asarray(np.load(self._cache_directory / f"{table_name}.npy", mmap_mode="r"))

    def load_ragged(self, table_name: str) -> Ragged:
        return Ragged(self.load_array(f"{table_name}.starts"), self.load_array(table_name))


class Kernel(Generic[R]):
    """A function of arrays that numba compiles, with the `helpers` that it calls.

    Importing numba takes longer than a small job, so the first `interpreter_budget` units of work
    run as plain Python. Both paths give the same result.
    """

    def __init__(
        self, function: Callable[..., R], *helpers: Callable[..., object], interpreter_budget: int
    ) -> None:
        self._function = function
        self._helpers = helpers
        self._remaining_budget = interpreter_budget

    def __call__(self, work_units: int, *arguments: object) -> R:
        self._remaining_budget -= work_units
        if self._remaining_budget >= 0:
            return self._function(*arguments)
        try:
            return self._compiled(*arguments)
        except Exception:  # a corrupt numba cache file raises many exception types
            shutil.rmtree(self._cache_directory, ignore_errors=True)
            with translate_write_errors(self._cache_directory):
                return self._compiled(*arguments)

    @property
    def _cache_directory(self) -> Path:
        return get_cache_directory() / "kernels" / self._function.__name__

    @cached_property
    def _compiled(self) -> Callable[..., R]:
        import numba
        from numba.extending import register_jitable

        for helper in self._helpers:
            register_jitable(helper)
        # numba's default is the source directory, which may be read-only. njit reads this once.
        previous_directory, numba.config.CACHE_DIR = (
            numba.config.CACHE_DIR,
            str(self._cache_directory),
        )
        try:
            compiled: Callable[..., R] = numba.njit(self._function, cache=True, nogil=True)
        finally:
            numba.config.CACHE_DIR = previous_directory
        return compiled
