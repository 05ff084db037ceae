"""`kinsense experiments`."""

from pathlib import Path
from typing import Annotated

import typer

from kinsense.app.cli.options import (
    GLOSS_STOPLIST_HELP,
    GoldKeyOption,
    JobsOption,
    JsonOption,
    OverwriteOption,
    SchedulerOption,
    SeedOption,
    load_selected_wordnet,
)
from kinsense.app.cli.output import print_json, print_tables
from kinsense.core import Workers
from kinsense.core.io.artifacts import PLOT
from kinsense.core.io.writing import check_output
from kinsense.core.progress import logger


def reproduce_experiments(
    ctx: typer.Context,
    data: Annotated[str, typer.Argument(help="An all-words test set.")] = "semcor",
    output_directory: Annotated[
        Path, typer.Option("--out", help="The directory for the plots.")
    ] = Path("experiments"),
    key_path: GoldKeyOption = None,
    document_count: Annotated[
        int | None,
        typer.Option(
            "--sample",
            help="Run experiments 1, 2 and 5 on this many documents.",
            show_default="all",
        ),
    ] = None,
    measures: Annotated[
        list[str] | None,
        typer.Option(
            "--measure",
            help="A measure for experiments 1, 2 and 6.",
            show_default="the thesis's eight",
        ),
    ] = None,
    windows: Annotated[
        list[int] | None,
        typer.Option(
            "--window", help="A window size for experiments 1 and 2.", show_default="3 to 7, and 15"
        ),
    ] = None,
    gloss_stoplist: Annotated[str, typer.Option(help=GLOSS_STOPLIST_HELP)] = "english",
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Reproduce the six experiments of the SenseRelate thesis, and plot the results."""
    from kinsense.eval import plot_experiments, run_experiments
    from kinsense.eval.plots import get_plot_paths

    for path in get_plot_paths(output_directory):
        check_output(path, PLOT, inputs=[data, key_path, gloss_stoplist], overwrite=overwrite)
    experiments = run_experiments(
        data,
        key=key_path,
        sample=document_count,
        measures=measures,
        windows=windows,
        gloss_stoplist=gloss_stoplist,
        seed=seed,
        workers=Workers(jobs, scheduler),
        wordnet=load_selected_wordnet(ctx),
    )
    plot_experiments(experiments, output_directory, overwrite=overwrite)
    logger.info("Wrote the plots to %s.", output_directory)
    if as_json:
        print_json(experiments)
        return
    for experiment in experiments:
        print(f"{experiment.number}. {experiment.hypothesis}\n")
        print_tables(result.to_table() for result in experiment.results)
