"""`kinsense index`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kinsense.app.cli.options import JobsOption, JsonOption, SchedulerOption
from kinsense.app.cli.output import print_json
from kinsense.core import Workers

_MAX_DISPLAYED_PROBLEMS = 20


def index_corpora(
    corpora: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME|PATH...", help="Files, directories, archives, or names in corpora.toml."
        ),
    ],
    index_directory: Annotated[
        Path | None,
        typer.Option(
            "--index",
            help="The index directory.",
            show_default="from corpora.toml, else $KINSENSE_INDEX or ./index",
        ),
    ] = None,
    input_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="jsonl, json, sgml, csv, tsv, parquet, arrow, conllu, subtitles, pyserini, "
            "or for plain text: text, stories (between blank lines) or lines.",
            show_default="detected for each file",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(help="The encoding of files with no byte-order mark.", show_default="utf-8"),
    ] = None,
    text_field: Annotated[
        str | None,
        typer.Option(
            "--text-field",
            "--text-column",
            help="The field or column of the text.",
            show_default="contents or text",
        ),
    ] = None,
    id_field: Annotated[
        str | None,
        typer.Option(
            "--id-field", "--id-column", help="The field or column of the id.", show_default="id"
        ),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="A file of named corpora.", show_default="./corpora.toml")
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Keep the sources that the index already has.")
    ] = False,
    replace_sources: Annotated[
        bool, typer.Option("--replace", help="Remove the earlier sources that are not named again.")
    ] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Read and index every file again.")
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail if any record cannot be read.")
    ] = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index a corpus, or update its index with new, changed and removed files."""
    from kinsense.indexer import build_index, default_index, resolve_corpora

    corpus = resolve_corpora(corpora, config)
    source_options = {
        "format": input_format,
        "encoding": encoding,
        "text_field": text_field,
        "id_field": id_field,
    }
    overrides = {name: value for name, value in source_options.items() if value}
    report = build_index(
        [replace(source, **overrides) for source in corpus.sources],
        index_directory or corpus.index or default_index(),
        workers=Workers(jobs, scheduler),
        add=add,
        replace=replace_sources,
        rebuild=rebuild,
        strict=strict,
    )
    for skipped_record in report.problems[:_MAX_DISPLAYED_PROBLEMS]:
        print(f"Skipped {skipped_record}", file=sys.stderr)
    if len(report.problems) > _MAX_DISPLAYED_PROBLEMS:
        print("More records are unreadable; --json lists them.", file=sys.stderr)
    if as_json:
        print_json(report)
    else:
        print(report)
