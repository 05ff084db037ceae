"""`kinsense profile`."""

import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import (
    CorrectionsOption,
    FastOption,
    IndexOption,
    JsonOption,
    OverwriteOption,
    PosOption,
    ReportOption,
    SeedOption,
    SensesOption,
    WhereOption,
    load_corrected_inventory,
)
from kinsense.app.cli.output import print_json, print_table, print_wrapped
from kinsense.core import InputError
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.profiler import Example, WordProfile

_MAX_TABLE_SERIES = 4  # More columns of shares do not fit a terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def show_profiles(
    ctx: typer.Context,
    words: Annotated[
        list[str], typer.Argument(help="Words in any form, or names such as stream.v.")
    ],
    index_directory: IndexOption = None,
    pos: PosOption = None,
    senses_path: SensesOption = None,
    corrections_path: CorrectionsOption = None,
    sample_size: Annotated[
        int | None,
        typer.Option(help="The occurrences to sample for each word.", show_default="400"),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD",
            help="Split the shares by a metadata field (a date by year), or as in year>=2017.",
        ),
    ] = None,
    conditions: WhereOption = None,
    seed: SeedOption = 0,
    fast: FastOption = False,
    as_json: JsonOption = False,
    as_toml: Annotated[
        bool, typer.Option("--toml", help="Print only a senses file that adds the candidates.")
    ] = False,
    output_path: Annotated[
        Path | None, typer.Option("--out", help="Write that senses file here.")
    ] = None,
    report_path: ReportOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Show which senses a corpus uses, and discover those that WordNet lacks."""
    from kinsense.core.io.artifacts import REPORT, SENSES
    from kinsense.core.io.writing import check_distinct_outputs, check_output
    from kinsense.indexer import CorpusIndex, default_index
    from kinsense.profiler import format_senses_file, profile_words, write_profile_report
    from kinsense.profiler.profiles import DEFAULT_SAMPLE_SIZE

    if as_toml and as_json:
        raise InputError("Give --toml or --json, not both.")
    if corrections_path and (as_toml or output_path):
        raise InputError(
            "A senses file cannot hold the corrections. Omit --corrections, or omit --toml and "
            "--out and name the candidates in `kinsense serve`."
        )
    inventory, corrections = load_corrected_inventory(ctx, senses_path, corrections_path)
    index = CorpusIndex(index_directory or default_index())
    inputs = [index.path, *index.sources, senses_path, corrections_path]
    check_distinct_outputs([output_path, report_path])
    for path, kind in ((output_path, SENSES), (report_path, REPORT)):
        if path:
            check_output(path, kind, inputs=inputs, overwrite=overwrite)
    targets = [
        corrections.apply(entry) if corrections and (entry := inventory.find_entry(w, pos)) else w
        for w in words
    ]
    profiles = []
    for profile in profile_words(
        targets,
        index,
        pos=pos,
        senses=inventory,
        sample_size=DEFAULT_SAMPLE_SIZE if sample_size is None else sample_size,
        by=by,
        where=conditions or (),
        seed=seed,
        fast=fast,
    ):
        profiles.append(profile)
        if as_json:
            print_json(profile)
        if as_json or as_toml:
            _warn_if_empty(profile)
        else:
            _print_profile(profile)
        sys.stdout.flush()
    if report_path:
        write_profile_report(profiles, report_path, overwrite=overwrite)
        logger.info("Wrote %s.", report_path)
    if output_path or as_toml:
        # A word that was given twice would otherwise get each candidate twice.
        distinct_profiles = {(profile.word, profile.pos): profile for profile in profiles}
        text = format_senses_file(distinct_profiles.values(), inventory)
        _write_senses_file(text, output_path, overwrite)
        if not any(profile.candidates for profile in profiles):
            logger.warning("No candidate sense was found, so the senses file adds none.")
    if not (as_json or as_toml):
        options = {
            "--index": index_directory,
            "--senses": output_path or senses_path,
            "--corrections": corrections_path,
        }
        sampling_options = {"--sample-size": sample_size, "--seed": seed}
        arguments = _format_options(options) + ["--fast"] * fast
        arguments += [part for condition in conditions or () for part in ("--where", condition)]
        _print_next_command(
            ctx, profiles, arguments, _format_options(sampling_options), output_path is not None
        )


def _write_senses_file(text: str, path: Path | None, overwrite: bool) -> None:
    """Write `text` to `path`, or to standard output if it is None."""
    from kinsense.core.io.artifacts import SENSES
    from kinsense.core.io.checksums import make_checksum_placeholder
    from kinsense.core.io.writing import write_atomically

    if path is None:
        sys.stdout.buffer.write(text.encode())
        return
    with write_atomically(path, SENSES, overwrite=overwrite) as temporary_path:
        temporary_path.write_bytes(f"{text}\n# {make_checksum_placeholder(SENSES)}\n".encode())
    logger.info("Wrote %s.", path)


def _warn_if_empty(profile: "WordProfile") -> None:
    from kinsense.profiler.report import describe_sample, format_heading

    if not profile.sample_size:
        logger.warning("%s: %s", format_heading(profile), describe_sample(profile))


def _print_profile(profile: "WordProfile") -> None:
    from kinsense.profiler import SenseProfile
    from kinsense.profiler.report import (
        describe_sample,
        format_heading,
        format_share,
        list_share_series,
    )

    print(format_heading(profile))
    print_wrapped(describe_sample(profile))
    if profile.sample_size:
        *all_series, unlisted = list_share_series(profile)
        if profile.senses:
            print_wrapped(f"{format_share(unlisted.overall)} fit no listed sense.")
        else:
            print_wrapped("WordNet lacks this word, so it is profiled from its clusters alone.")
        print_wrapped("Shares have their 95% intervals in parentheses.")
        for label, item, share, _ in all_series:
            assert item, "only the last series has no item"
            print(f"\n{label}  {format_share(share)}")
            if isinstance(item, SenseProfile):
                print_wrapped(item.gloss)
                _print_words("Collocates", [collocate.word for collocate in item.collocates])
            else:
                _print_words("Keywords", item.keywords)
                _print_words("Substitutes", item.substitutes)
            _print_examples(item.examples)
        if absent_senses := [sense for sense in profile.senses if not sense.count]:
            print("\nNot in the sample")
            for sense in absent_senses:
                print_wrapped(f"{sense.sense}  {sense.gloss}")
    if (names := profile.names).count:
        print(f"\nNames, outside the sample: {names.share_of_matches:.0%} of the matches read")
        _print_words("Most frequent", [f"{name} ({n:,})" for name, n in names.names.items()])
        _print_examples(names.examples[:2])
    print()
    if profile.groups:
        _print_groups(profile)


def _print_words(title: str, words: Sequence[str]) -> None:
    if words:
        print_wrapped(f"{title}: {', '.join(words)}")


def _print_examples(examples: Iterable["Example"]) -> None:
    for example in examples:
        text, start, end = _CONTROL_CHARACTERS.sub(" ", example.text), example.start, example.end
        print_wrapped(f"- {text[:start]}[{text[start:end]}]{text[end:]}")


def _print_groups(profile: "WordProfile") -> None:
    from kinsense.profiler.report import format_share, list_share_series

    all_series = list_share_series(profile)
    for start in range(0, len(all_series), _MAX_TABLE_SERIES):
        columns = all_series[start : start + _MAX_TABLE_SERIES]
        rows = (
            (group.value, group.sample_size, *(format_share(c.groups[index]) for c in columns))
            for index, group in enumerate(profile.groups)
        )
        title = None if start else f"By {profile.by}"
        print_table(("Group", "Sample", *(column.label for column in columns)), rows, title)


def _format_options(options: Mapping[str, object]) -> list[str]:
    return [part for name, value in options.items() if value for part in (name, str(value))]


def _print_next_command(
    ctx: typer.Context,
    profiles: Sequence["WordProfile"],
    arguments: list[str],
    sampling_arguments: list[str],
    has_senses_file: bool,
) -> None:
    """Print the command that saves the candidates, or else the one that labels the words."""
    program = ["kinsense", *_format_options({"--wordnet": ctx.obj})]
    names = [f"{p.word}.{p.pos}" for p in profiles if p.sample_size and (p.senses or p.candidates)]
    if not names:
        return
    if has_senses_file or not any(profile.candidates for profile in profiles):
        purpose = "To generate a dataset, run"
        command = ["label", *names, *arguments, "--out", "dataset.jsonl"]
    elif "--corrections" in arguments:
        purpose = "To name, merge or dismiss the candidates, open the Profile view of"
        command = ["serve", *arguments[: arguments.index("--corrections") + 2]]
    else:
        purpose = "To keep the candidates as senses, run"
        command = ["profile", *names, *arguments, *sampling_arguments]
        command += ["--toml", "--out", "discovered.toml"]
    print(f"{purpose}:\n   {shlex.join(program + command)}")
