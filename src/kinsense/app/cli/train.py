"""`kinsense train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import (
    CorrectionsOption,
    EncodingOption,
    FastOption,
    JsonOption,
    OverwriteOption,
    SeedOption,
    SensesOption,
    format_choices,
    load_corrected_inventory,
)
from kinsense.app.cli.output import MAX_DETAILED_WORDS, print_json, print_table
from kinsense.core.methods import CONTEXTUAL, list_methods
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.classifier import Model

_LEARNERS = list_methods(family="learner")


def train_model(
    ctx: typer.Context,
    output_path: Annotated[Path, typer.Option("--out", help="The model file to write.")],
    dataset: Annotated[
        Path | None, typer.Argument(help="A dataset from `kinsense label`, or a Senseval file.")
    ] = None,
    method: Annotated[
        str, typer.Option(help=f"{format_choices(list_methods('train'))}.")
    ] = CONTEXTUAL,
    features: Annotated[
        str | None,
        typer.Option(
            help=f"For {format_choices(_LEARNERS)}: windows, words or vectors.",
            show_default="vectors",
        ),
    ] = None,
    senses_path: SensesOption = None,
    given_path: Annotated[
        Path | None,
        typer.Option("--given", help="Additional labelled rows: a dataset or a Senseval file."),
    ] = None,
    key_path: Annotated[
        Path | None, typer.Option("--key", help="The gold key of the Senseval file.")
    ] = None,
    corrections_path: CorrectionsOption = None,
    words: Annotated[
        list[str] | None, typer.Option("--word", help="Train only this word. May be repeated.")
    ] = None,
    overwrite: OverwriteOption = False,
    fast: FastOption = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Train a model on a dataset, on your own labels, or on a senses file alone."""
    from kinsense.classifier import train
    from kinsense.core.io.artifacts import MODEL
    from kinsense.core.io.writing import check_output

    input_paths = [dataset, given_path, key_path, senses_path, corrections_path]
    check_output(output_path, MODEL, inputs=input_paths, overwrite=overwrite)
    inventory, corrections = load_corrected_inventory(ctx, senses_path, corrections_path)
    model = train(
        dataset or (),
        method=method,
        senses=inventory,
        entries=words or (),
        given=given_path or (),
        key=key_path,
        corrections=corrections,
        features=features and features.lower(),
        fast=fast,
        seed=seed,
        encoding=encoding,
    )
    model.save(output_path, overwrite=overwrite)
    if as_json:
        print_json({"model": output_path, "method": model.method, "words": _summarize_words(model)})
        return
    _print_summary(model)
    logger.info("Wrote %s. Try: kinsense predict %s FILE", output_path, output_path)


def _summarize_words(model: "Model") -> list[dict[str, object]]:
    return [
        {
            "word": entry.word,
            "pos": entry.pos,
            "k": getattr(estimator, "k_", None),
            "rows": {**{sense.id: 0 for sense in entry.senses}, **model.rows[entry.name]},
        }
        for entry, estimator in model.estimators.items()
    ]


def _print_summary(model: "Model") -> None:
    from kinsense.formats.balancing import UNLISTED_SENSE

    if len(model.entries) > MAX_DETAILED_WORDS:
        word_rows = (
            (
                entry.name,
                len(entry.senses),
                len(model.rows[entry.name]),
                sum(model.rows[entry.name].values()),
            )
            for entry in model.entries
        )
        print_table(("word", "senses", "senses with rows", "rows"), word_rows, model.method)
        return
    for entry, estimator in model.estimators.items():
        title = f"{entry.name}: {model.method}"
        if neighbor_count := getattr(estimator, "k_", None):
            title += f", k = {neighbor_count}"
        row_counts = model.rows[entry.name]
        senses = (
            (*entry.senses, UNLISTED_SENSE) if UNLISTED_SENSE.id in row_counts else entry.senses
        )
        sense_rows = ((sense.id, row_counts.get(sense.id, 0), sense.gloss) for sense in senses)
        print_table(("sense", "rows", "gloss"), sense_rows, title)
