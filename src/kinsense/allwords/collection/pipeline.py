"""Tags a collection to its outputs: check, scan, tag with checkpoints, and write."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import IO

from kinsense import __version__
from kinsense.allwords.collection.checkpoints import TaskCheckpoints
from kinsense.allwords.collection.encoding import EncodedTask, encode_task
from kinsense.allwords.collection.fields import dump_json
from kinsense.allwords.collection.reading import CollectionReader
from kinsense.allwords.collection.results import TaggingReport
from kinsense.allwords.collection.writers import CollectionWriter, Destination
from kinsense.allwords.config import Settings, list_stop_list_sources
from kinsense.allwords.engine import Engine, get_chunk_size
from kinsense.allwords.scheduling import IN_PROCESS, PROGRESS_DESCRIPTION, TaskRunner
from kinsense.core.io.artifacts import TAGGED_OUTPUT
from kinsense.core.io.checkpoints import lock_checkpoints
from kinsense.core.io.headers import compute_fingerprint, make_header
from kinsense.core.io.reading import StrPath
from kinsense.core.io.writing import check_distinct_outputs, check_output
from kinsense.core.parallel import Workers
from kinsense.core.progress import report_task, track_progress

_FORMAT_VERSION = 1


def write_collection(
    runner: TaskRunner,
    reader: CollectionReader,
    destination: Destination,
    columns_path: StrPath | None,
    workers: Workers,
    overwrite: bool,
    line_by_line: bool,
) -> TaggingReport:
    """Run `Tagger.write_collection`, which documents the arguments."""
    engine, report = runner.engine, TaggingReport()
    destinations = [destination, *([Destination("columns", columns_path)] if columns_path else [])]
    paths = [path for item in destinations for path in item.paths]
    inputs = [*(source.path for source in reader.sources), *_list_option_files(engine.settings)]
    check_distinct_outputs(paths)
    for path in paths:
        check_output(path, TAGGED_OUTPUT, inputs=inputs, overwrite=overwrite)

    is_plain_text = reader.is_plain_text
    encoders = [item.make_encoder(is_plain_text, engine.inventory.wordnet) for item in destinations]
    run_tasks = partial(runner.run_tasks, partial(encode_task, encoders))
    segments = reader.read_segments(runner.task_size, line_by_line)
    with ExitStack() as stack:
        if destination.path is None:
            tasks = ([s] for s in segments) if line_by_line else runner.batch_segments(segments)
            # A progress bar would interleave with results on the same terminal.
            advance = (
                (lambda _: None)
                if sys.stdout.isatty()
                else stack.enter_context(report_task(PROGRESS_DESCRIPTION))
            )
            results = run_tasks(tasks, IN_PROCESS if line_by_line else workers, advance)
        else:
            checkpoints = TaskCheckpoints(
                stack.enter_context(lock_checkpoints(destination.path)),
                compute_fingerprint(
                    engine.compute_fingerprint(), [d.output for d in destinations], is_plain_text
                ),
            )
            with report_task(PROGRESS_DESCRIPTION, _scan_input(reader, runner)) as advance:
                checkpoints.complete_tasks(
                    runner.batch_segments(segments),
                    partial(run_tasks, workers=workers, advance=advance),
                    advance,
                )
            report.resumed_token_count = checkpoints.resumed_token_count
            results = checkpoints.load_results()
        secondary_streams = [
            stack.enter_context(d.open_stream(overwrite)) for d in destinations[1:]
        ]
        writer = CollectionWriter(
            destination,
            reader.kept_fields,
            _format_header(engine),
            is_plain_text,
            engine.settings.trace,
            overwrite,
        )
        writer.write(_distribute_results(results, secondary_streams, report))
    report.document_count, report.paths = reader.document_count, list(map(str, paths))
    report.skipped_counts = dict(reader.skipped_counts)
    return report


def _list_option_files(settings: Settings) -> list[StrPath]:
    """Return the options' values that may be paths, so that no output replaces one."""
    values = [
        *list_stop_list_sources(settings.stoplist),
        getattr(settings.senses, "senses_file", settings.senses),
        getattr(settings.index, "path", settings.index),
        settings.config,
        settings.ic,
        settings.gloss_stoplist,
    ]
    return [value for value in values if isinstance(value, str | PathLike)]


def _scan_input(reader: CollectionReader, runner: TaskRunner) -> int | None:
    """Return the number of characters to tag, or None if the input can be read only once.

    Reading is far faster than tagging, so this also reports bad input before the long work.
    """
    if not reader.is_rereadable:
        return None
    segments = track_progress(reader.read_segments(runner.task_size), "Reading")
    return sum(get_chunk_size(segment.chunk) for segment in segments)


def _format_header(engine: Engine) -> str:
    header = make_header(
        TAGGED_OUTPUT,
        _FORMAT_VERSION,
        release=__version__,
        wordnet=engine.inventory.wordnet.version,
        method=engine.settings.method,
        min_confidence=engine.settings.min_confidence,
    )
    return dump_json(header).decode()


def _distribute_results(
    results: Iterable[EncodedTask], secondary_streams: list[IO[bytes]], report: TaggingReport
) -> Iterator[bytes]:
    """Yield the main output's payloads, write the others, and add the counts to `report`."""
    for token_count, tagged_count, (payload, *secondary_payloads) in results:
        report.token_count += token_count
        report.tagged_count += tagged_count
        for stream, secondary_payload in zip(secondary_streams, secondary_payloads, strict=True):
            stream.write(secondary_payload)
        yield payload
