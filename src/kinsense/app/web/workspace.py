"""The files and the WordNet that a server was started with. Requests cannot name other files."""

import shlex
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, Field

from kinsense.core import StoreError
from kinsense.core.io.reading import StrPath
from kinsense.indexer import CorpusIndex, default_index
from kinsense.labeler import Corrections
from kinsense.lexicon import Inventory, WordNet

ShortString = Annotated[str, Field(min_length=1, max_length=200)]
Seed = Annotated[int, Field(ge=0, le=2**32 - 1)]


class RequestModel(BaseModel):
    """A request body or query in which an unknown field is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Workspace:
    """Provides the index, inventory and corrections, and reloads each when its file changes."""

    def __init__(
        self,
        index: StrPath | None,
        senses: StrPath | None,
        corrections: StrPath,
        config: StrPath | None,
        fast: bool,
        wordnet: WordNet,
        has_explicit_wordnet: bool,
    ) -> None:
        self.wordnet, self._has_explicit_wordnet = wordnet, has_explicit_wordnet
        self.index_path = Path(index or default_index()).expanduser()
        self.senses_path = Path(senses) if senses else None
        self.config, self.fast = Path(config) if config else None, fast
        self.corrections = Corrections(corrections, wordnet)
        # Load the files now, so that an invalid one stops the server from starting.
        self.get_inventory()
        if index:
            self.require_index()

    def get_inventory(self) -> Inventory:
        """Return the senses, with those that were added from a profile."""
        inventory = _load_inventory(self.senses_path, self.wordnet, _get_mtime(self.senses_path))
        return self.corrections.extend_inventory(inventory)

    def find_index(self) -> CorpusIndex | None:
        """Return the index, or None if it is missing or unusable."""
        try:
            return self.require_index()
        except StoreError:
            return None

    def require_index(self) -> CorpusIndex:
        return _open_index(self.index_path, _get_mtime(self.index_path))

    def format_command(self, *arguments: str, options: Mapping[str, object]) -> str:
        """Format a command line for this workspace. None and False `options` are omitted."""
        parts = ["kinsense"]
        if self._has_explicit_wordnet:
            parts += ["--wordnet", str(self.wordnet.source)]
        parts += arguments
        for name, value in {"senses": self.senses_path, **options}.items():
            if value is not None and value is not False:
                parts += [f"--{name}"] if value is True else [f"--{name}", str(value)]
        return shlex.join(parts)


def _get_mtime(path: Path | None) -> int | None:
    return path.stat().st_mtime_ns if path and path.exists() else None


# `_mtime` is only part of the cache key, so that a modified file is loaded again.
@lru_cache(1)
def _load_inventory(path: Path | None, wordnet: WordNet, _mtime: int | None) -> Inventory:
    return Inventory(path, wordnet)


@lru_cache(1)
def _open_index(path: Path, _mtime: int | None) -> CorpusIndex:
    return CorpusIndex(path)


async def _get_workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


WorkspaceDependency = Annotated[Workspace, Depends(_get_workspace)]
