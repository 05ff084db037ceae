"""Building and incrementally updating an index.

Each stage names its outputs by a hash of their inputs and skips those that exist. An unchanged
corpus therefore needs no work, added files are indexed alone, and an interrupted run resumes.
"""

import dataclasses
import os
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path

import xxhash

from kinsense.core.caching import remove_stale_scopes
from kinsense.core.errors import InputError, OutputError
from kinsense.core.io.headers import compute_fingerprint
from kinsense.core.io.locking import acquire_lock
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import translate_write_errors
from kinsense.core.parallel import Workers

from . import storage
from .building.batches import MAX_PROBLEMS, iterate_parts
from .building.planning import BuildPlan, EarlierSourcePolicy
from .building.segments import (
    Deduplicator,
    Segment,
    compute_rows_digest,
    get_column,
    index_segments,
)
from .documents import SkipReason
from .lucene import writer
from .report import IndexReport, describe_artifacts
from .sources import Source, is_hidden
from .storage import Column, Manifest

_FINGERPRINT_VERSION = 1  # Not the format version: an upgrade keeps the fingerprint.
_MAX_METADATA_FIELDS = 1000


def build_index(
    sources: StrPath | Source | Iterable[StrPath | Source],
    index_dir: StrPath,
    *,
    workers: Workers = Workers(),  # noqa: B008
    add: bool = False,
    replace: bool = False,
    rebuild: bool = False,
    strict: bool = False,
) -> IndexReport:
    """Build or update the index of `sources`, reusing all unchanged work.

    Files that kinsense wrote, such as datasets, are skipped. A damaged index is repaired.

    Args:
        sources: Files, archives, directories or pyserini indexes, as paths or `Source` objects.
        index_dir: A new or empty directory, or an existing kinsense index.
        workers: Local processes or a Dask cluster.
        add: Keep the index's earlier sources. Those that have moved keep their stored documents.
        replace: Remove the earlier sources that are not among `sources`.
        rebuild: Reuse nothing.
        strict: Raise on an unreadable record. Otherwise it is skipped and reported.

    Returns:
        The index's statistics and the changes made.

    Raises:
        InputError: A source is missing or corrupt, or contains no documents. Or `sources` omits an
            earlier source, and neither `add` nor `replace` is set.
        OutputError: `index_dir` contains other files or is not writable.
        StoreError: The existing index has a newer format version.
        ResourceError: Java is unavailable.
    """
    index_directory = storage.resolve_path(index_dir)
    source_arguments = [sources] if isinstance(sources, str | os.PathLike | Source) else sources
    source_list = [
        source if isinstance(source, Source) else Source(source) for source in source_arguments
    ]
    if not source_list:
        raise InputError("sources is empty. Pass at least one file or directory.")
    if add and replace:
        raise InputError("--add keeps the earlier sources, and --replace removes them. Pass one.")
    policy: EarlierSourcePolicy = "keep" if add else "remove" if replace else "refuse"
    with translate_write_errors(index_directory):
        _check_output_directory(index_directory)
        plan = BuildPlan.create(index_directory, source_list, policy, rebuild)
        if plan.previous_manifest and plan.is_up_to_date():
            _check_documents(plan.previous_manifest, strict)
            return _make_report(plan, plan.previous_manifest)
        if not plan.batches:
            raise InputError(
                "Found no documents to index: every file is an output of kinsense "
                f"({describe_artifacts(plan.artifacts)}). Name the corpus's own files."
            )
        with acquire_lock(index_directory / storage.LOCK_FILE, index_directory):
            if storage.read_replaceable_manifest(index_directory) != plan.previous_manifest:
                plan = BuildPlan.create(index_directory, source_list, policy, rebuild)
            report = _update_index(plan, workers, strict)
    remove_stale_scopes()
    return report


def _make_report(plan: BuildPlan, manifest: Manifest) -> IndexReport:
    return IndexReport(
        path=plan.index_directory,
        fingerprint=manifest.fingerprint,
        documents=manifest.documents,
        text_bytes=manifest.text_bytes,
        left_out=manifest.left_out,
        problems=manifest.problems,
        files=sum(len(batch.files) for batch in plan.batches),
        artifacts=plan.artifacts,
        missing_sources=[source.root for source in plan.missing_sources],
        metadata_fields=manifest.metadata_fields,
    )


def _check_output_directory(index_directory: Path) -> None:
    if not index_directory.exists():
        return
    is_empty = index_directory.is_dir() and all(
        is_hidden(entry.name) for entry in index_directory.iterdir()
    )
    if not is_empty and not storage.is_index_directory(index_directory):
        raise OutputError(
            f"{index_directory} exists and is not a kinsense index. "
            "Choose a new or empty directory."
        )


def _update_index(plan: BuildPlan, workers: Workers, strict: bool) -> IndexReport:
    index_directory = plan.index_directory
    writer.check_no_foreign_files(index_directory)
    for name in (storage.TEXT_DIRECTORY, storage.WORK_DIRECTORY):
        (index_directory / name).mkdir(exist_ok=True)
    files_read = plan.count_files_to_read()
    existing_segments = writer.find_reusable_segments(index_directory)
    deduplicator = Deduplicator(index_directory, plan.generation)
    with closing(iterate_parts(plan.batches, workers)) as parts:
        missing_segments = (
            segment
            for segment in deduplicator.build_segments(parts)
            if segment.key not in existing_segments
        )
        new_segments = index_segments(missing_segments, workers)
    manifest = _make_manifest(plan, deduplicator)
    _check_documents(manifest, strict)
    previous_digests = _read_previous_digests(plan)
    storage.write_data_file(index_directory, manifest.table, "table", deduplicator.table.tobytes())
    retained_count = len(
        previous_digests.intersection(get_column(deduplicator.table, Column.DIGEST))
    )
    _publish_index(index_directory, manifest, existing_segments, new_segments)
    # Keep the previous parts for concurrent readers, unless they contain removed documents or an
    # upgrade has copied them all.
    previous = plan.previous_manifest
    is_superset = retained_count == len(previous_digests)
    retained_parts = previous.parts if previous and previous.has_metadata and is_superset else []
    storage.remove_unused_files(
        index_directory, [manifest.table, *manifest.batches, *manifest.parts, *retained_parts]
    )
    shutil.rmtree(index_directory / storage.WORK_DIRECTORY)
    return dataclasses.replace(
        _make_report(plan, manifest),
        files_read=files_read,
        documents_added=manifest.documents - retained_count,
        documents_removed=len(previous_digests) - retained_count,
        up_to_date=False,
        repaired=plan.is_damaged,
    )


def _make_manifest(plan: BuildPlan, deduplicator: Deduplicator) -> Manifest:
    results = [result for batch in plan.batches for result in batch.results]
    left_out, field_counts = Counter[str](), Counter[str]()
    for result in results:
        left_out.update(result.left_out)
    left_out += Counter({SkipReason.DUPLICATE.value: deduplicator.duplicate_count})
    for batch in plan.batches:
        field_counts.update(batch.field_counts)
    table = deduplicator.table
    return Manifest(
        fingerprint=compute_fingerprint(_FINGERPRINT_VERSION, compute_rows_digest(table)),
        documents=len(table) // storage.TABLE_COLUMN_COUNT,
        text_bytes=sum(get_column(table, Column.END)) - sum(get_column(table, Column.START)),
        left_out=dict(left_out.most_common()),
        problems=list(
            islice((text for result in results for text in result.problems), MAX_PROBLEMS)
        ),
        sources=plan.source_records,
        batches=[batch.key for batch in plan.batches],
        parts=deduplicator.parts,
        segments=deduplicator.segments,
        table=xxhash.xxh3_64_hexdigest(deduplicator.table.tobytes()),
        generation=plan.generation,
        build_id=os.urandom(8).hex(),
        metadata_fields=[name for name, _ in field_counts.most_common(_MAX_METADATA_FIELDS)],
    )


def _check_documents(manifest: Manifest, strict: bool) -> None:
    if manifest.problems and (strict or not manifest.documents):
        count = manifest.left_out[SkipReason.UNREADABLE]
        summary = f" In all, {count:,} records cannot be read." if count > 1 else ""
        raise InputError(manifest.problems[0] + summary)
    if not manifest.documents:
        reasons = ", ".join(f"{reason}: {count}" for reason, count in manifest.left_out.items())
        raise InputError(
            f"Found no documents to index ({reasons or 'the files are empty'}). "
            "Check the paths and the format."
        )


def _read_previous_digests(plan: BuildPlan) -> set[int]:
    if not (manifest := plan.previous_manifest):
        return set()
    table = storage.read_table(plan.index_directory, manifest)
    return set(table[Column.DIGEST :: manifest.table_column_count])


def _publish_index(
    index_directory: Path,
    manifest: Manifest,
    existing_segments: dict[str, int],
    new_segments: list[Segment],
) -> None:
    """Commit the update so that the index is searchable at every step.

    Lucene contains both the old and the new segments while the manifest is replaced.
    """
    all_segments = existing_segments | {
        segment.key: segment.document_count for segment in new_segments
    }
    if new_segments:
        writer.commit_segments(
            index_directory, all_segments, add=[segment.work_directory for segment in new_segments]
        )
    manifest.save(index_directory)
    if stale_keys := sorted(all_segments.keys() - dict(manifest.segments).keys()):
        remaining = {key: size for key, size in all_segments.items() if key not in stale_keys}
        writer.commit_segments(index_directory, remaining, remove=stale_keys)
