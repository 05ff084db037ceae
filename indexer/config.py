"""Parsing of corpora.toml, which names corpora and gives their paths, options and index."""

import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.io.toml import read_toml

from .sources import Source
from .storage import resolve_path

CONFIG_FILE = Path("corpora.toml")
_SOURCE_OPTIONS = ("format", "encoding", "text_field", "id_field")


@dataclass(frozen=True)
class Corpus:
    """A set of sources to index together.

    Attributes:
        sources: The paths and their reading options.
        index: The index directory, if the configuration names one.
    """

    sources: tuple[Source, ...]
    index: Path | None = None


def read_corpora(path: StrPath = CONFIG_FILE) -> dict[str, Corpus]:
    """Read a corpus configuration file.

    Args:
        path: The TOML file. Relative paths in it are resolved against its directory.

    Returns:
        Each corpus by name.

    Raises:
        InputError: The file is missing or invalid.
    """
    tables = read_toml(path, "Quote text; put Windows paths in single quotes.")
    return {name: _parse_corpus(name, table, Path(path)) for name, table in tables.items()}


def _parse_corpus(name: str, table: object, file: Path) -> Corpus:
    location = f"{file}, [{name}]"
    if not isinstance(table, dict):
        raise InputError(f"{file}: {name!r} is outside any corpus. Put [NAME] on a line above it.")
    keys = {key.lower().replace("-", "_"): value for key, value in table.items()}
    paths = keys.pop("paths", None) or keys.pop("path", None)
    paths = [paths] if isinstance(paths, str) else paths
    if not paths or not isinstance(paths, list) or not all(map(_is_valid_string, paths)):
        raise InputError(f'{location}: list the files or directories, as in paths = ["texts"].')
    for key, value in keys.items():
        if key not in (*_SOURCE_OPTIONS, "index"):
            valid_keys = ", ".join(("paths", *_SOURCE_OPTIONS, "index"))
            raise InputError(f"{location}: unknown setting {key!r}. Use {valid_keys}.")
        if not _is_valid_string(value):
            raise InputError(f"{location}: {key} must be a quoted string; got {value!r:.40}.")
    index = keys.pop("index", None)
    try:
        sources = tuple(
            Source(_resolve_relative_path(file, path), name=name, **keys) for path in paths
        )
    except InputError as error:
        raise InputError(f"{location}: {error}") from None
    return Corpus(sources, _resolve_relative_path(file, index) if index else None)


def _is_valid_string(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _resolve_relative_path(file: Path, path: str) -> Path:
    path = path.replace("\\", "/")
    return resolve_path(path if path.startswith("~/") else file.parent / path)


def resolve_corpora(names: Sequence[str], config: StrPath | None = None) -> Corpus:
    """Combine corpora, given by name or by path, into one.

    Args:
        names: Corpus names or paths. A configured name takes precedence over a path.
        config: The configuration file. By default `corpora.toml`, if it exists.

    Returns:
        All the sources, with the index directory if every corpus names the same one.

    Raises:
        InputError: A name is neither configured nor an existing path.
    """
    bare_names = [name for name in names if Path(name).name == name]
    use_config = config is not None or (bare_names and CONFIG_FILE.exists())
    configured = read_corpora(config or CONFIG_FILE) if use_config else {}
    for name in bare_names:
        if name not in configured and not Path(name).exists():
            suggestions = difflib.get_close_matches(name, configured) or list(configured)
            hint = f"Try {', '.join(suggestions)}." if suggestions else "Check the path."
            raise InputError(
                f"{name} is neither a file, a directory nor a corpus in {config or CONFIG_FILE}. "
                + hint
            )
    corpora = [configured.get(name) or Corpus((Source(name),)) for name in names]
    index_directories = {corpus.index for corpus in corpora}
    sources = tuple(source for corpus in corpora for source in corpus.sources)
    return Corpus(sources, index_directories.pop() if len(index_directories) == 1 else None)


def default_index() -> Path:
    """Return the default index directory: `KINSENSE_INDEX` if set, else `./index`."""
    return Path(os.environ.get("KINSENSE_INDEX") or "index")
