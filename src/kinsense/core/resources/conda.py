"""Downloads from conda-forge without a conda installation."""

import hashlib
import os
import shutil
import sys
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

from kinsense.core.parallel import get_core_count
from kinsense.core.progress import (
    is_progress_enabled,
    log_download,
    report_task,
    track_progress,
)

T = TypeVar("T")
_CHANNELS = ["conda-forge"]
_MAX_RETRIES = 5
_STALL_TIMEOUT_SECONDS = 60.0


def install_package(spec: str, description: str, prefix: Path) -> None:
    """Install the package `spec` and its dependencies into `prefix`."""
    import rattler

    download_directory = prefix / "downloads"
    show_bars = is_progress_enabled() and sys.stderr.isatty()
    client = rattler.Client.default_client(_MAX_RETRIES)
    gateway = rattler.Gateway(cache_dir=download_directory, client=client)
    virtual_packages = rattler.VirtualPackage.detect()
    records = _run_coroutine(
        rattler.solve(_CHANNELS, [spec], gateway, virtual_packages=virtual_packages), prefix
    )
    log_download(description, sum(record.size or 0 for record in records))
    _run_coroutine(
        rattler.install(
            records, prefix, cache_dir=download_directory, show_progress=show_bars, client=client
        ),
        prefix,
    )
    shutil.rmtree(download_directory)


def download_package(spec: str, description: str, output_directory: Path) -> Path:
    """Download the data package `spec` without its dependencies, and return the archive's path."""
    import rattler
    from rattler.package_streaming import download_to_writer

    output_directory.mkdir()
    client = rattler.Client.default_client(_MAX_RETRIES)
    gateway = rattler.Gateway(cache_dir=output_directory, client=client)
    # The data is platform-independent, but nltk_data is published for only some.
    record_lists = _run_coroutine(
        gateway.query(_CHANNELS, ["linux-64", "noarch"], [spec], recursive=False), output_directory
    )
    record = max(record for records in record_lists for record in records)
    log_download(description, record.size or 0)
    archive = output_directory / record.file_name
    with (
        report_task(f"Fetching {description}", record.size) as advance,
        archive.open("wb+") as stream,
    ):

        def write_block(block: bytes) -> None:
            advance(stream.write(block))
            stream.flush()  # The stall timeout observes the file.

        writer = SimpleNamespace(write=write_block)
        _run_coroutine(download_to_writer(client, record.url, writer), output_directory)
        stream.seek(0)
        if hashlib.file_digest(stream, "sha256").digest() != record.sha256:
            raise OSError(f"SHA-256 mismatch for {record.file_name}")
    return archive


def extract_package(archive: Path, output_directory: Path) -> None:
    """Extract all of `archive` into `output_directory`."""
    from rattler.package_streaming import extract

    extract(archive, output_directory)


def extract_directories(archive: Path, directories: Mapping[str, Path]) -> None:
    """Extract part of a .tar.bz2 package, several times faster than `extract_package`.

    Args:
        archive: The package file.
        directories: Maps a path prefix inside the archive to its output directory.
    """
    import tarfile

    import indexed_bzip2

    with (
        indexed_bzip2.open(str(archive), parallelization=get_core_count()) as stream,
        tarfile.open(fileobj=stream, mode="r|") as tar,
    ):
        for member in track_progress(tar, f"Unpacking {archive.name}"):
            for member_prefix, output_directory in directories.items():
                if member.name.startswith(member_prefix) and (content := tar.extractfile(member)):
                    path = output_directory / member.name.removeprefix(member_prefix)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content.read())


def _run_coroutine(coroutine: Coroutine[Any, Any, T], output_directory: Path) -> T:
    """Run a download, raising TimeoutError if it stops writing to `output_directory`.

    rattler's own timeout limits a whole request, so it would abort a large, slow download.
    """
    import asyncio

    from anyio.from_thread import start_blocking_portal

    async def await_while_writing() -> T:
        task, last_write_time = asyncio.ensure_future(coroutine), 0
        try:
            while (await asyncio.wait([task], timeout=_STALL_TIMEOUT_SECONDS))[1]:
                previous_time, last_write_time = (
                    last_write_time,
                    _get_last_write_time(output_directory),
                )
                if last_write_time == previous_time:
                    raise TimeoutError(f"no data received for {_STALL_TIMEOUT_SECONDS:g} seconds")
            return task.result()
        finally:
            task.cancel()

    # The loop runs on another thread, since a notebook already runs one on this thread.
    with start_blocking_portal() as portal:
        return portal.call(await_while_writing)


def _get_last_write_time(directory: Path) -> int:
    """Return the latest ctime or mtime in a tree. Extraction sets mtime to the archive's."""
    newest_time = 0
    for parent, _, filenames in os.walk(directory):
        for filename in filenames:
            with suppress(OSError):
                status = Path(parent, filename).lstat()
                newest_time = max(newest_time, status.st_ctime_ns, status.st_mtime_ns)
    return newest_time
