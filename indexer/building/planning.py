"""Planning a build: the files to index, and the stored work that is still valid."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from kinsense.formats.artifacts import identify_artifact

from .. import storage
from ..lucene import integrity
from ..sources import Source, SourceFile, escape_path, find_files
from ..storage import Manifest
from .batches import Batch, StoredFile, group_files
from .retention import EarlierSources

EarlierSourcePolicy = Literal["refuse", "keep", "remove"]


@dataclass(frozen=True)
class BuildPlan:
    """The current manifest, and the sources and batches of the target index.

    Attributes:
        missing_sources: Those of `sources` that are kept although their files are gone.
        artifacts: The kind of each kinsense output among the sources' files, by path.
        is_damaged: Whether a file of the current index is missing or fails its checksum.
    """

    index_directory: Path
    previous_manifest: Manifest | None
    sources: list[Source]
    missing_sources: list[Source]
    generation: int
    batches: list[Batch]
    artifacts: dict[str, str]
    is_damaged: bool

    @classmethod
    def create(
        cls,
        index_directory: Path,
        sources: list[Source],
        policy: EarlierSourcePolicy,
        rebuild: bool,
    ) -> Self:
        manifest = storage.read_replaceable_manifest(index_directory)
        if policy == "keep" and (index_directory / storage.MANIFEST_FILE).exists():
            manifest = storage.read_manifest(index_directory)
        generation = (manifest.generation if manifest else 0) + rebuild
        earlier = manifest and EarlierSources(index_directory, manifest, sources)
        if earlier and policy == "keep":
            sources = [*earlier.get_available(), *sources]
        other_indexes: list[str] = []
        files = find_files(sources, index_directory, other_indexes)
        artifacts = dict.fromkeys(other_indexes, "index")
        artifacts |= _find_artifacts(group_files(files, index_directory, generation))
        files = [file for file in files if file.path not in artifacts]
        missing_sources: list[Source] = []
        if earlier and policy == "refuse":
            earlier.check_none_dropped(files)
        elif earlier and policy == "keep":
            missing_sources, stored_files = earlier.keep_missing(files)
            files = sorted([*files, *stored_files], key=lambda file: file.path)
        batches = group_files(files, index_directory, generation)
        for batch in batches:
            batch.reuse_saved_result()
        return cls(
            index_directory,
            manifest,
            [*missing_sources, *sources],
            missing_sources,
            generation,
            batches,
            {escape_path(path): kind for path, kind in sorted(artifacts.items())},
            manifest is not None and _is_damaged(index_directory, manifest, batches),
        )

    @property
    def source_records(self) -> list[dict[str, object]]:
        """The `sources` entry of the manifest."""
        return list({source.root: source.to_record() for source in self.sources}.values())

    def is_up_to_date(self) -> bool:
        return (
            self.previous_manifest is not None
            and self.previous_manifest.batches == [batch.key for batch in self.batches]
            and {record["path"] for record in self.previous_manifest.sources}
            == {source.root for source in self.sources}
            and not self.is_damaged
            and not (self.index_directory / storage.WORK_DIRECTORY).exists()
        )

    def count_files_to_read(self) -> int:
        files = (file for batch in self.batches if not batch.is_read for file in batch.files)
        return sum(not isinstance(file, StoredFile) for file in files)


def _find_artifacts(batches: list[Batch]) -> dict[str, str]:
    """Identify kinsense's outputs. A batch with a saved result has none, so it is not opened."""
    files: list[SourceFile] = [f for b in batches if not b.has_saved_result() for f in b.files]
    return {file.path: kind for file in files if (kind := identify_artifact(file.path))}


def _is_damaged(index_directory: Path, manifest: Manifest, batches: list[Batch]) -> bool:
    published_keys = set(manifest.batches)
    if any(batch.key in published_keys and not batch.is_read for batch in batches):
        return True
    return not storage.read_table(index_directory, manifest) or (
        # An unfinished build leaves partial Lucene files, and the next one verifies the commit.
        not (index_directory / storage.WORK_DIRECTORY).exists()
        and integrity.find_damage(index_directory, len(manifest.segments)) is not None
    )
