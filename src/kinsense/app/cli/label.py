"""`kinsense label`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import (
    CorrectionsOption,
    FastOption,
    IndexOption,
    JobsOption,
    JsonOption,
    OverwriteOption,
    PosOption,
    SchedulerOption,
    SeedOption,
    SensesOption,
    WhereOption,
    format_choices,
    load_corrected_inventory,
    resolve_per_sense,
)
from kinsense.app.cli.output import MAX_DETAILED_WORDS, print_json, print_table
from kinsense.core import InputError, Workers
from kinsense.core.messages import format_truncated_list
from kinsense.core.methods import CONTEXTUAL, list_methods
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.labeler import LabelReport, WordSummary

PROFILE_HINT_SHARE = 0.2  # From this unlisted share on, a word probably needs more senses.


def label_words(
    ctx: typer.Context,
    output_path: Annotated[
        Path, typer.Option("--out", help="The dataset to write. Its suffix selects the format.")
    ],
    words: Annotated[
        list[str] | None, typer.Argument(help="Words in any form, or names such as bank.v.")
    ] = None,
    word_list_path: Annotated[
        Path | None, typer.Option("--words", help="A file with one word per line.")
    ] = None,
    skip_unknown: Annotated[
        bool, typer.Option("--skip-unknown", help="Skip unknown words in the --words file.")
    ] = False,
    index_directory: IndexOption = None,
    method: Annotated[
        str, typer.Option(help=f"{format_choices(list_methods('label'))}.")
    ] = CONTEXTUAL,
    pos: PosOption = None,
    senses_path: SensesOption = None,
    corrections_path: CorrectionsOption = None,
    per_sense: Annotated[
        int | None,
        typer.Option(help="The maximum row count of the largest sense.", show_default="1000"),
    ] = None,
    all_matches: Annotated[
        bool, typer.Option("--all", help="Use every match, with no row limit.")
    ] = False,
    kinds: Annotated[
        list[str] | None,
        typer.Option(
            "--kind",
            help="Only `relative` rows, or only `own` rows (the target word's occurrences).",
        ),
    ] = None,
    balance: Annotated[
        str | None,
        typer.Option(help="wordnet, corpus or uniform. Senses with too few rows are oversampled."),
    ] = None,
    min_confidence: Annotated[float, typer.Option(help="Drop rows with a lower confidence.")] = 0,
    test_output_path: Annotated[
        Path | None, typer.Option("--test-out", help="Write a test set of held-out documents here.")
    ] = None,
    test_fraction: Annotated[
        float, typer.Option("--test-share", help="The fraction of documents for --test-out.")
    ] = 0.2,
    conditions: WhereOption = None,
    fields: Annotated[
        list[str] | None,
        typer.Option(
            "--field",
            metavar="NAME",
            help="Copy this field of a document's metadata to its rows. May be repeated.",
        ),
    ] = None,
    overwrite: OverwriteOption = False,
    seed: SeedOption = 0,
    fast: FastOption = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate a sense-tagged dataset. With no words, label those of the senses file."""
    from kinsense.indexer import default_index
    from kinsense.labeler import Labeler, read_word_list

    per_sense = resolve_per_sense(per_sense, all_matches)
    inventory, corrections = load_corrected_inventory(ctx, senses_path, corrections_path)
    entries = [inventory.entry(word, pos) for word in words or ()]
    if word_list_path:
        entries += read_word_list(word_list_path, inventory, pos, skip_unknown)
    if not entries and not inventory.custom_entries:
        raise InputError("Name the words to label, or give --words FILE or --senses FILE.")
    labeler = Labeler(
        index_directory or default_index(),
        senses=inventory,
        corrections=corrections,
        workers=Workers(jobs, scheduler),
        method=method,
        per_sense=per_sense,
        kinds=tuple(kinds or ()),
        balance=balance,
        min_confidence=min_confidence,
        seed=seed,
        fast=fast,
        where=conditions or (),
        fields=fields or (),
    )
    report = labeler.write(
        entries or inventory.custom_entries,
        output_path,
        test_output_path,
        test_fraction,
        overwrite=overwrite,
        inputs=[word_list_path, senses_path],
    )
    if as_json:
        print_json(report)
    else:
        _print_report(report)
    sys.stdout.flush()  # The notices follow the report, also when both go to one file.
    paths = {"--index": index_directory, "--senses": senses_path, "--corrections": corrections_path}
    _log_notices(report, paths, conditions or [])


def _log_notices(
    report: "LabelReport", path_options: dict[str, Path | None], conditions: list[str]
) -> None:
    """Report the words with no rows, and those with many occurrences of unlisted senses."""
    names = []
    for summary in report.words:
        name = f"{summary.word}.{summary.pos}"
        if summary.no_rows_reason:
            logger.warning("No rows for %s: %s", name, summary.no_rows_reason)
        if (summary.unlisted_share or 0) >= PROFILE_HINT_SHARE:
            names.append(name)
    if names:
        command = ["kinsense", "profile", *names[:MAX_DETAILED_WORDS]]
        for option, value in (*path_options.items(), *(("--where", c) for c in conditions)):
            command += [option, str(value)] if value else []
        logger.info(
            "Many occurrences of %s fit no listed sense. To find the missing senses, run: %s",
            format_truncated_list(names),
            shlex.join(command),
        )


def _print_report(report: "LabelReport") -> None:
    for summary in report.words:
        if len(report.words) > MAX_DETAILED_WORDS:
            empty_note = f"; none for {', '.join(summary.empty)}" if summary.empty else ""
            share = summary.unlisted_share
            unlisted_note = f"; {share:.0%} fit no listed sense" if share else ""
            print(f"{summary.word}.{summary.pos}: {summary.rows:,} rows{unlisted_note}{empty_note}")
        else:
            _print_word_summary(summary)
    print(f"Wrote {report.rows:,} rows to {report.out}, and their card to {report.card}.")
    if report.test_out:
        print(f"Wrote {report.test_rows:,} test rows to {report.test_out}.")


def _print_word_summary(summary: "WordSummary") -> None:
    table_rows = []
    for sense in summary.senses:
        row_counts = [
            ("(target word)", sense.own),
            *sense.relatives.items(),
            ("(oversampled)", sense.copies),
        ]
        sources = ", ".join(f"{source} {count:,}" for source, count in row_counts if count)
        table_rows.append((sense.sense, sense.gloss, f"{sense.rows:,}", sources))
    print_table(("Sense", "Gloss", "Rows", "Sources"), table_rows, f"{summary.word}.{summary.pos}")
    senses_by_reason: dict[str | None, list[str]] = {}
    for sense_id in summary.empty:
        senses_by_reason.setdefault(summary.empty_reasons.get(sense_id), []).append(sense_id)
    for reason, sense_ids in senses_by_reason.items():
        print(f"No rows for: {', '.join(sense_ids)}{f' ({reason})' if reason else ''}")
    if summary.unlisted_share is not None:
        print(f"Sampled occurrences that fit no listed sense: {summary.unlisted_share:.0%}")
    if summary.drops:
        drop_counts = (f"{reason} {count:,}" for reason, count in summary.drops.items())
        print(f"Dropped: {'; '.join(drop_counts)}")
    print()
