"""Scopes, which tie the lifetime of cache entries to one generation of an index."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash

from kinsense.core.config import get_cache_directory

SCOPES_DIRECTORY = "indexes"
SCOPE_PATTERN = "[0-9a-f]" * 32
_LINK_FILENAME = "manifest-path"


@dataclass(frozen=True)
class CacheScope:
    """One generation of an index. Create it with `from_manifest`.

    Attributes:
        manifest_path: The absolute path of the file whose replacement commits a new generation.
        generation: Hash of that file's path, content and mtime, or None if it is unreadable.
    """

    manifest_path: Path
    generation: str | None

    @classmethod
    def from_manifest(cls, manifest_path: Path) -> "CacheScope":
        """Return the current generation.

        Call this before reading the manifest. A concurrent update then leaves the scope stale,
        and cannot store old data under the new generation.
        """
        manifest_path = manifest_path.absolute()
        try:
            with manifest_path.open("rb") as stream:
                modified_ns = os.fstat(stream.fileno()).st_mtime_ns
                identity = b"%b\0%d\0%b" % (os.fsencode(manifest_path), modified_ns, stream.read())
        except OSError:
            return cls(manifest_path, None)
        return cls(manifest_path, xxhash.xxh3_128_hexdigest(identity))

    @property
    def directory(self) -> Path:
        """The cache directory of this scope's entries."""
        return get_cache_directory() / SCOPES_DIRECTORY / str(self.generation)

    def create_directory(self) -> bool:
        """Create `directory` unless this scope is stale, and return whether it exists."""
        link_path = self.directory / _LINK_FILENAME
        if link_path.exists():
            return True
        if self.generation is None or self != self.from_manifest(self.manifest_path):
            return False
        # A concurrent `remove_stale_scopes` may delete the incomplete directory.
        with suppress(FileNotFoundError):
            self.directory.mkdir(parents=True, exist_ok=True)
            link_path.write_bytes(os.fsencode(self.manifest_path))
        return link_path.exists()


def remove_stale_scopes() -> None:
    """Delete the cache entries of every index that is gone or has another generation."""
    for directory in (get_cache_directory() / SCOPES_DIRECTORY).glob(SCOPE_PATTERN):
        with suppress(OSError, ValueError):
            manifest_path = Path(os.fsdecode((directory / _LINK_FILENAME).read_bytes()))
            if CacheScope.from_manifest(manifest_path).generation == directory.name:
                continue
        shutil.rmtree(directory, ignore_errors=True)
