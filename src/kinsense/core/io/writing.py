"""Atomic writes, and the guard that decides whether an existing file may be replaced."""

import contextlib
import glob
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kinsense.core.errors import InputError, OutputError
from kinsense.core.io.artifacts import CARD, MODEL, PLOT, REPORT, identify_artifact
from kinsense.core.io.checksums import compute_file_digest as compute_file_digest
from kinsense.core.io.checksums import (
    embed_checksum,
    format_sidecar,
    get_sidecar_path,
    make_checksum_placeholder,
    verify_checksum,
)
from kinsense.core.io.reading import StrPath

InputPaths = Iterable[StrPath | None]

# Markdown and HTML readers ignore a final comment, and PNG decoders ignore trailing bytes.
_KINDS_WITH_TRAILER = (CARD, REPORT, PLOT)


@contextmanager
def translate_write_errors(path: StrPath) -> Iterator[None]:
    """Convert an OSError, such as a full disk, into an OutputError that names `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Choose a writable directory with free disk space."
        ) from error


def check_output(
    path: StrPath, kind: str, *, inputs: InputPaths = (), overwrite: bool = False
) -> Path:
    """Validate an output path before a long job.

    An existing file may be replaced if it is empty, or is an unmodified output of the same kind.

    Args:
        path: The file to be written.
        kind: Its artifact kind, a constant of `kinsense.core.io.artifacts`.
        inputs: The files and directories that the job reads. `-` is standard input. None, and
            names that are not paths, are ignored.
        overwrite: Also allow replacing a modified output, or a file that kinsense did not write.
            An input, or an artifact of another kind, is never replaced.

    Returns:
        `path`, with symbolic links resolved.

    Raises:
        OutputError: `path` is not writable, or must not be replaced.
    """
    target = Path(os.path.realpath(path))
    with translate_write_errors(path):
        if Path(path).exists() and (reason := _get_refusal_reason(target, kind, inputs, overwrite)):
            raise OutputError(f"{path} {reason}")
        target.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(target.parent, os.W_OK):
            raise PermissionError("the directory is read-only")
    return target


def check_distinct_outputs(paths: Iterable[StrPath | None]) -> None:
    """Raise InputError if two of a job's output paths name one file. None is ignored."""
    targets: set[str] = set()
    for path in filter(None, paths):
        if (target := os.path.realpath(path)) in targets:
            raise InputError(f"Two outputs would be written to {path}. Give each its own path.")
        targets.add(target)


def _get_refusal_reason(target: Path, kind: str, inputs: InputPaths, overwrite: bool) -> str | None:
    """Return why the existing `target` must not be replaced, and the remedy, or None."""
    if not target.is_file():
        return f"is {'a directory' if target.is_dir() else 'not a regular file'}. Name a file."
    input_paths = [path for path in inputs if path]
    if any(_is_same_file(target, path) for path in input_paths):
        return "is also an input of this command, so it is never replaced. Choose another name."
    if not target.stat().st_size:
        return None
    status = verify_checksum(target)
    is_unmodified = status is not None and status.is_unmodified
    existing_kind = (status.kind if status and is_unmodified else None) or identify_artifact(target)
    if existing_kind not in (None, kind):
        return (
            f"is a kinsense {existing_kind} file, and never replaced by another kind ({kind}). "
            "Choose another name, or delete it first."
        )
    # Release 0.1.0 embedded no checksum, but a model is not a file that users edit.
    if is_unmodified or (status is None and existing_kind == MODEL):
        return None
    if existing_kind is None and status is None:
        for path in input_paths:
            if target.is_relative_to(os.path.realpath(path)):
                return (
                    f"is in the input directory {path}, so it is never replaced. "
                    "Choose another name, or delete it first."
                )
    if overwrite:
        return None
    if status is not None:
        cause = "has been modified since kinsense wrote it"
    elif existing_kind is not None:
        cause = (
            f"is a kinsense {kind} file with no checksum, so it may hold your edits (release 0.1.0 "
            "wrote it, or it was edited, or moved without its hidden checksum file)"
        )
    else:
        cause = "exists, and as far as its content shows, kinsense did not write it"
    return f"{cause}. Choose another name, or pass --overwrite (overwrite=True) to replace it."


def _is_same_file(target: Path, input_path: StrPath) -> bool:
    try:
        input_stat = os.fstat(sys.stdin.fileno()) if input_path == "-" else Path(input_path).stat()
    except (OSError, ValueError):
        return False
    return os.path.samestat(target.stat(), input_stat)


@contextmanager
def write_atomically(
    path: StrPath, kind: str, *, inputs: InputPaths = (), overwrite: bool = False
) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block exits without an exception.

    The output gets a checksum, by which a later run recognizes it. The arguments and errors are
    those of `check_output`.
    """
    inputs = list(inputs)
    target = check_output(path, kind, inputs=inputs, overwrite=overwrite)
    _remove_stale_temporary_files(target)
    with translate_write_errors(path), _create_temporary_path(target) as temporary_path:
        yield temporary_path
        if kind in _KINDS_WITH_TRAILER:
            with temporary_path.open("ab") as stream:
                stream.write(f"\n<!-- {make_checksum_placeholder(kind)} -->\n".encode())
        has_checksum = embed_checksum(temporary_path, kind)
        with temporary_path.open("rb+") as stream:
            os.fsync(stream.fileno())
        check_output(path, kind, inputs=inputs, overwrite=overwrite)
        if not has_checksum:
            with _create_temporary_path(target) as sidecar_path:
                sidecar_path.write_bytes(format_sidecar(target, temporary_path, kind).encode())
                sidecar_path.replace(get_sidecar_path(target))
        with contextlib.suppress(OSError):  # A private file stays private.
            shutil.copymode(target, temporary_path)
        temporary_path.replace(target)


@contextmanager
def _create_temporary_path(target: Path) -> Iterator[Path]:
    """Yield an unused path beside `target`, and delete any file left there."""
    path = target.with_name(f".{target.name}.{os.getpid()}-{os.urandom(4).hex()}.kinsense-draft")
    try:
        yield path
    finally:
        with contextlib.suppress(OSError):
            path.unlink()


def _remove_stale_temporary_files(target: Path) -> None:
    for temporary_path in target.parent.glob(f".{glob.escape(target.name)}.*-*.kinsense-draft"):
        import psutil

        owner_pid = temporary_path.name.rsplit(".", 2)[1].partition("-")[0]
        if owner_pid.isdigit() and not psutil.pid_exists(int(owner_pid)):
            temporary_path.unlink(missing_ok=True)
