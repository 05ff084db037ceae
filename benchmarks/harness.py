"""Timing of whole process trees, and comparison of the results with baselines and targets.

A suite is a module of this package with `run(context) -> Iterator[Measurement]`. One that sets
`OPT_IN = True` runs only when it is named.
"""

import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import psutil

_SAMPLING_INTERVAL_SECONDS = 0.1
COLUMNS = ("Job", "Wall s", "CPU s", "Peak MiB", "Rate", "Baseline", "Ratio", "Target", "Note")


@dataclass(frozen=True)
class Run:
    """The resource usage of a command, including its child processes, and its stdout."""

    wall: float
    cpu: float
    peak_bytes: int = 0
    stdout: str = field(default="", repr=False)


@dataclass(frozen=True)
class Measurement:
    """One row of the results table.

    `work` is the number of `unit`s processed. `ratio` is the throughput of `run` over that of
    `baseline`, in CPU or wall seconds according to `basis`. `target` is its minimum.
    """

    name: str
    run: Run
    work: float | None = None
    unit: str = ""
    baseline: Run | None = None
    baseline_name: str = ""
    baseline_work: float | None = None
    target: float | None = None
    basis: Literal["cpu", "wall"] = "cpu"
    memory_limit: int | None = None
    note: str = ""

    @property
    def rate(self) -> float:
        return (self.work or 1) / max(getattr(self.run, self.basis), 1e-9)

    @property
    def ratio(self) -> float | None:
        if self.baseline is None:
            return None
        return (
            self.rate * getattr(self.baseline, self.basis) / (self.baseline_work or self.work or 1)
        )

    def format_cells(self) -> list[str]:
        time_unit = "CPU-s" if self.basis == "cpu" else "s"
        targets = []
        if self.target is not None and self.ratio is not None:
            targets.append(f"{self.target:.3g}x {_format_target_status(self.ratio >= self.target)}")
        if self.memory_limit:
            is_met = self.run.peak_bytes <= self.memory_limit
            targets.append(f"{self.memory_limit / 2**30:g} GiB {_format_target_status(is_met)}")
        baseline = (
            self.baseline
            and f"{self.baseline_name} ({getattr(self.baseline, self.basis):.2f} {time_unit})"
        )
        return [
            self.name,
            f"{self.run.wall:.2f}",
            f"{self.run.cpu:.2f}",
            f"{self.run.peak_bytes / 2**20:,.0f}" if self.run.peak_bytes else "",
            f"{self.rate:,.{0 if self.rate >= 100 else 1}f} {self.unit}/{time_unit}"
            * bool(self.work),
            baseline or "",
            "" if self.ratio is None else f"{self.ratio:.2f}x",
            ", ".join(targets),
            self.note,
        ]


def _format_target_status(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def format_markdown_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


@dataclass
class Context:
    """A suite's environment: the shared data, an empty directory, and timed command runners."""

    shared_directory: Path
    scratch_directory: Path
    existing_index: Path | None = None

    @property
    def index(self) -> Path:
        """An index of the shared corpora. Unless one was given, the first use builds it."""
        if self.existing_index is None:
            self.existing_index = self.scratch_directory.parent / "shared-index"
            self.time_kinsense(
                "index", self.shared_directory / "data/corpora", "--index", self.existing_index
            )
        return self.existing_index

    def create_cache_directory(self) -> Path:
        """Create an empty cache directory, to pass as `cache` for a cold and a warm run."""
        return Path(tempfile.mkdtemp(prefix="cache-", dir=self.scratch_directory))

    def time_kinsense(self, *arguments: object, **options: Any) -> Run:
        """Time the installed command. The options are those of `measure`."""
        return self.measure([Path(sys.executable).with_name("kinsense"), *arguments], **options)

    def time_python(self, code: str, *arguments: object, **options: Any) -> Run:
        """Time a script in a new interpreter. It finds `arguments` in `sys.argv[1:]`."""
        return self.measure([sys.executable, "-c", code, *arguments], **options)

    def measure(
        self,
        command: Sequence[object],
        *,
        cache: Path | None = None,
        cores: int | None = None,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
    ) -> Run:
        """Run a command in the scratch directory, on at most `cores` cores (Linux only).

        If `cache` is None, the command uses the user's default cache.
        """
        environment = {**os.environ, **(env or {})}
        if cache:
            environment["KINSENSE_CACHE"] = str(cache)
        arguments = list(map(str, command))
        if cores:
            allowed_cores = sorted(os.sched_getaffinity(0))[:cores]
            arguments = ["taskset", "--cpu-list", ",".join(map(str, allowed_cores)), *arguments]
        with tempfile.TemporaryDirectory() as directory:
            stdin_path, stdout_path, stderr_path = (
                Path(directory, name) for name in ("in", "out", "err")
            )
            stdin_path.write_text(stdin, encoding="utf-8")
            with (
                stdin_path.open() as stdin_file,
                stdout_path.open("w") as stdout_file,
                stderr_path.open("w") as stderr_file,
            ):
                start = time.perf_counter()
                process = subprocess.Popen(
                    arguments,
                    stdin=stdin_file,
                    stdout=stdout_file,
                    stderr=stderr_file,
                    env=environment,
                    cwd=self.scratch_directory,
                )
                with _ProcessTreeMonitor(process.pid) as monitor:
                    _, status, usage = os.wait4(process.pid, 0)
                    wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise RuntimeError(
                    f"{' '.join(arguments)[:300]} failed:\n{stderr_path.read_text()[-3000:]}"
                )
            # rusage is exact, but omits child processes that were not reaped.
            cpu = max(usage.ru_utime + usage.ru_stime, sum(monitor.cpu.values()))
            # A child inherits its parent's ru_maxrss, so only a larger value is its own.
            parent_peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            child_peak = usage.ru_maxrss if usage.ru_maxrss > parent_peak else 0
            child_peak *= 1 if sys.platform == "darwin" else 1024
            return Run(
                wall,
                cpu,
                max(monitor.peak_bytes, child_peak),
                stdout_path.read_text(encoding="utf-8"),
            )


class _ProcessTreeMonitor:
    """Samples the resident memory and CPU time of a process and its descendants."""

    def __init__(self, pid: int) -> None:
        self.peak_bytes = 0
        self.cpu: dict[int, float] = {}
        self._root = psutil.Process(pid)
        self._stop_event = threading.Event()
        self._thread = threading.Thread(target=self._sample_processes)

    def __enter__(self) -> "_ProcessTreeMonitor":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self._thread.join()

    def _sample_processes(self) -> None:
        while not self._stop_event.wait(_SAMPLING_INTERVAL_SECONDS):
            with contextlib.suppress(psutil.Error):
                resident_bytes = 0
                for process in [self._root, *self._root.children(recursive=True)]:
                    resident_bytes += process.memory_info().rss
                    self.cpu[process.pid] = sum(process.cpu_times()[:2])
                self.peak_bytes = max(self.peak_bytes, resident_bytes)
