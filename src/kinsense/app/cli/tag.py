"""`kinsense tag`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kinsense.app.cli.options import (
    FastOption,
    GlossStoplistOption,
    IndexOption,
    InformationContentOption,
    JobsOption,
    JsonOption,
    MeasureConfigOption,
    OverwriteOption,
    SchedulerOption,
    SeedOption,
    SensesOption,
    format_choices,
    load_inventory,
    make_method_option,
)
from kinsense.app.cli.output import print_json
from kinsense.core import InputError, Workers
from kinsense.core.methods import CONTEXTUAL, list_methods
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.indexer import Source

_MEASURES = list_methods(family="measure")
_METHOD_HELP = (
    f"{', '.join(name for name in list_methods('tag') if name not in _MEASURES)}, "
    f"or SenseRelate with {format_choices(_MEASURES)}."
)
_EXPLAIN_TRACE_MASK = 47  # Every trace level except 16, which lists zero scores.

_make_input_option = partial(typer.Option, rich_help_panel="Input")
_make_senserelate_option = partial(typer.Option, rich_help_panel="SenseRelate")
_make_output_option = partial(typer.Option, rich_help_panel="Output")


def tag_text(
    ctx: typer.Context,
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME|PATH]...",
            help="A text, or a collection: files, directories, archives, or names in corpora.toml.",
            show_default="standard input",
        ),
    ] = None,
    method: Annotated[str, make_method_option(help=_METHOD_HELP)] = CONTEXTUAL,
    input_formats: Annotated[
        list[str] | None,
        _make_input_option(
            "--format",
            help="The text's format: raw, tagged (word/NN) or wntagged (word#n). Or the files' "
            "format, as for `index`: jsonl, csv, lines and so on. Repeat it to give both.",
            show_default="raw; detected for each file",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        _make_input_option(
            help="The encoding of input that has no byte-order mark.", show_default="utf-8"
        ),
    ] = None,
    text_field: Annotated[
        str | None,
        _make_input_option(
            "--text-field",
            "--text-column",
            help="The field or column of the text.",
            show_default="contents or text",
        ),
    ] = None,
    id_field: Annotated[
        str | None,
        _make_input_option(
            "--id-field", "--id-column", help="The field or column of the id.", show_default="id"
        ),
    ] = None,
    strict: Annotated[
        bool, _make_input_option("--strict", help="Fail if any record cannot be read.")
    ] = False,
    context_file: Annotated[
        str | None, _make_input_option("--context", help="The Perl tool's option for PATH.")
    ] = None,
    stoplist: Annotated[
        list[str] | None,
        typer.Option(help="Words to skip: english, or a file of words or /patterns/. Repeatable."),
    ] = None,
    nocompoundify: Annotated[
        bool, typer.Option("--nocompoundify", help="Do not join compounds in raw text.")
    ] = False,
    context_score: Annotated[
        float,
        typer.Option(
            "--context-score",
            "--contextScore",
            help="The threshold that the best score must exceed.",
        ),
    ] = 0,
    min_confidence: Annotated[
        float, typer.Option(help="Abstain when the sense's probability is below this threshold.")
    ] = 0,
    usemono: Annotated[
        bool, typer.Option("--usemono", help="Always tag monosemous words.")
    ] = False,
    backoff: Annotated[
        bool,
        typer.Option("--backoff", help="Use the first sense if no score exceeds the threshold."),
    ] = False,
    window: Annotated[
        int | None,
        _make_senserelate_option(
            help="The window size in words, including the target.", show_default="3"
        ),
    ] = None,
    pair_score: Annotated[
        float,
        _make_senserelate_option(
            "--pair-score", "--pairScore", help="The threshold that relatedness must exceed."
        ),
    ] = 0,
    scheme: Annotated[
        str, _make_senserelate_option(help="normal, fixed, sense1 or random.")
    ] = "normal",
    forcepos: Annotated[
        bool,
        _make_senserelate_option(
            "--forcepos", help="Coerce context words to the target's part of speech."
        ),
    ] = False,
    measure_for: Annotated[
        list[str] | None,
        _make_senserelate_option(
            metavar="POS=MEASURE", help="The measure for one part of speech, such as n=jcn."
        ),
    ] = None,
    config: MeasureConfigOption = None,
    ic: InformationContentOption = None,
    gloss_stoplist: GlossStoplistOption = None,
    output_format: Annotated[
        str | None,
        _make_output_option(
            "--output",
            help="table, jsonl, perl, columns, csv, tsv, parquet, conllu or raganato.",
            show_default="from the suffix of --out, else table; perl for tagged input",
        ),
    ] = None,
    as_json: JsonOption = False,
    output_path: Annotated[
        Path | None,
        _make_output_option(
            "--out",
            help="Write the results here: .jsonl, .csv, .tsv, .parquet, .conllu, .data.xml or "
            ".txt. Repeat a stopped command to resume it.",
        ),
    ] = None,
    keep: Annotated[
        list[str] | None,
        _make_output_option(
            metavar="FIELD,...", help="Fields of each record to copy to its tokens. Repeatable."
        ),
    ] = None,
    overwrite: OverwriteOption = False,
    columns_path: Annotated[
        Path | None,
        _make_output_option("--outfile", help="Also write one word per line to this file."),
    ] = None,
    glosses: Annotated[
        bool, _make_output_option("--glosses", help="Add glosses to the perl output.")
    ] = False,
    trace_mask: Annotated[
        int,
        _make_output_option(
            "--trace",
            min=0,
            help="The sum of 1 context, 2 best score, 4 senses, 8 pairs, 16 zeros, 32 glosses.",
        ),
    ] = 0,
    explain: Annotated[
        bool,
        _make_output_option(
            "--explain", help=f"Show why each sense was chosen: --trace {_EXPLAIN_TRACE_MASK}."
        ),
    ] = False,
    line_by_line: Annotated[
        bool,
        _make_output_option("--line-by-line", help="Print each line's results before reading on."),
    ] = False,
    senses_path: SensesOption = None,
    index_directory: IndexOption = None,
    fast: FastOption = False,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Disambiguate all the words of a text, or of a collection of documents."""
    from kinsense.allwords import Output, Settings, Tagger
    from kinsense.allwords.collection.writers import infer_output_format
    from kinsense.allwords.output import STYLES

    if inputs and context_file:
        raise InputError(
            f"Give the text once: as PATH ({inputs[0]}), or with --context ({context_file})."
        )
    text_format, file_format = _split_formats(input_formats or ())
    sources = _resolve_sources(
        inputs or [context_file or "-"],
        format=file_format,
        encoding=encoding,
        text_field=text_field,
        id_field=id_field,
    )
    trace_mask = trace_mask or (_EXPLAIN_TRACE_MASK if explain else 0)
    tagger = Tagger(
        method,
        format=text_format,
        stoplist=stoplist,
        compoundify=not nocompoundify,
        context_score=context_score,
        min_confidence=min_confidence,
        usemono=usemono,
        backoff=backoff,
        trace=trace_mask > 0,
        seed=seed,
        senses=load_inventory(ctx, senses_path),
        scheme=scheme,
        window=Settings().window if window is None else window,
        pair_score=pair_score,
        forcepos=forcepos,
        measure_for=dict(assignment.partition("=")[::2] for assignment in measure_for or ()),
        config=config,
        ic=ic,
        gloss_stoplist=gloss_stoplist,
        index=index_directory,
        fast=fast,
    )
    if tagger.method not in _MEASURES and any((window, pair_score, forcepos, config, ic)):
        logger.warning("SenseRelate's options have no effect on %s.", tagger.method)
    if min_confidence and tagger.method != CONTEXTUAL:
        logger.warning("--min-confidence has no effect on %s, whose score is 1.", tagger.method)
    default_format = "perl" if context_file or glosses or tagger.format != "raw" else "table"
    output_format = (
        output_format
        or infer_output_format(output_path)
        or ("jsonl" if as_json else default_format)
    ).lower()
    report = tagger.write_collection(
        sources,
        output_path,
        output=Output(output_format, trace_mask, glosses)
        if output_format in STYLES
        else output_format,
        keep=[name for names in keep or () for name in names.split(",") if name.strip()],
        strict=strict,
        columns_path=columns_path,
        line_by_line=line_by_line or (sources[0].path == "-" and sys.stdin.isatty()),
        overwrite=overwrite,
        workers=Workers(jobs, scheduler),
    )
    if as_json and output_path:
        print_json(report)
    elif output_path or report.skipped_counts:
        logger.info("%s", report)


def _split_formats(names: Sequence[str]) -> tuple[str, str | None]:
    """Return the text's format and the files' format among the values of `--format`."""
    from kinsense import allwords, indexer

    text_format, file_format = "raw", None
    for name in map(str.lower, names):
        if name in allwords.FORMATS:
            text_format = name
        elif name in indexer.FORMATS:
            file_format = name
        else:
            raise InputError(
                f"Unknown input format {name!r}. Choose from {', '.join(allwords.FORMATS)} for the "
                f"text, or from {', '.join(indexer.FORMATS)} for the files."
            )
    return text_format, file_format


def _resolve_sources(names: Sequence[str], **options: str | None) -> list["Source"]:
    """Resolve paths and corpus names. An existing path wins; `options` override corpora.toml."""
    from kinsense.indexer import Source, resolve_corpora

    overrides: dict[str, Any] = {name: value for name, value in options.items() if value}
    return [
        replace(source, **overrides)
        for name in names
        for source in (
            [Source(name)]
            if name == "-" or Path(name).exists()
            else resolve_corpora([name]).sources
        )
    ]
