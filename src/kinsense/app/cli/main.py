"""The `kinsense` entry point: global options, the command table and error reporting."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from kinsense import __version__
from kinsense.app.cli import (
    cache,
    demo,
    evaluate,
    experiments,
    index,
    label,
    predict,
    profile,
    relatives,
    score,
    serve,
    setup,
    similarity,
    tag,
    train,
    vectors,
)
from kinsense.app.cli.output import guard_standard_output
from kinsense.core import KinsenseError, show_progress

_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.run_demo,
    "setup": setup.download_resources,
    "cache": cache.manage_cache,
    "index": index.index_corpora,
    "relatives": relatives.show_relatives,
    "profile": profile.show_profiles,
    "label": label.label_words,
    "train": train.train_model,
    "predict": predict.predict_senses,
    "evaluate": evaluate.evaluate_methods,
    "score": score.score_answers,
    "experiments": experiments.reproduce_experiments,
    "tag": tag.tag_text,
    "similarity": similarity.measure_similarity,
    "vectors": vectors.build_vectors,
    "serve": serve.serve_page,
}

app = typer.Typer(
    help="Sense-tagged training data and word sense disambiguation from unlabelled text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _command in _COMMANDS.items():
    app.command(_name)(_command)


def _print_version(requested: bool) -> None:
    if requested:
        print(f"kinsense {__version__}")
        raise typer.Exit


@app.callback()
def store_global_options(
    ctx: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
    wordnet_directory: Annotated[
        Path | None,
        typer.Option(
            "--wordnet", help="A WordNet database directory to use instead of WordNet 3.0."
        ),
    ] = None,
) -> None:
    ctx.obj = wordnet_directory  # Read by `load_selected_wordnet`.


def main() -> None:
    """Run the command line. A `KinsenseError` prints no traceback, and exits with status 1."""
    os.environ["KINSENSE_OWN_PROCESS"] = "1"  # Lets the POS tagger import spaCy without torch.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with guard_standard_output(), show_progress():
            app()
    except KinsenseError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
