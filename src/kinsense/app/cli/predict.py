"""`kinsense predict`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kinsense.app.cli.options import EncodingOption, JsonOption, load_selected_wordnet
from kinsense.app.cli.output import print_json
from kinsense.core.progress import logger

if TYPE_CHECKING:
    from kinsense.classifier import Result


def predict_senses(
    ctx: typer.Context,
    model_path: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model from `kinsense train`.")
    ],
    file: Annotated[
        str, typer.Argument(help="Raw text, or JSON Lines or CSV rows; - is standard input.")
    ] = "-",
    min_confidence: Annotated[
        float, typer.Option(help="Abstain when the probability is below this threshold.")
    ] = 0,
    input_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="text, jsonl, json, csv, tsv, parquet, arrow, sgml, conllu or subtitles.",
            show_default="from the suffix",
        ),
    ] = None,
    text_field: Annotated[
        str | None, typer.Option(help="The field that contains the text.", show_default="text")
    ] = None,
    line_by_line: Annotated[
        bool, typer.Option("--line-by-line", help="Print each line's results before reading on.")
    ] = False,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Predict the sense of each occurrence of a model's target words."""
    from kinsense.classifier import load_model, predict_file
    from kinsense.classifier.model import BATCH_SIZE

    model = load_model(model_path, wordnet=load_selected_wordnet(ctx))
    if file == "-" and sys.stdin.isatty():
        line_by_line = True
        logger.info("Type one sentence per line. Press Ctrl-D to exit.")
    results = predict_file(
        model,
        file,
        format=input_format,
        text_field=text_field,
        min_confidence=min_confidence,
        encoding=encoding,
        batch_size=1 if line_by_line else BATCH_SIZE,
    )
    print_result = _print_json_result if as_json else _print_text_result
    has_predictions = False
    for result in results:
        print_result(result)
        has_predictions = has_predictions or result.prediction is not None
        if line_by_line:
            sys.stdout.flush()
    if not has_predictions:
        logger.info("The input has no occurrence of the model's words: %s.", model.describe_words())


def _print_json_result(result: "Result") -> None:
    from kinsense.classifier import Prediction

    location = {"id": result.id} if result.line is None else {"line": result.line}
    print_json(
        location | {name: getattr(result.prediction, name, None) for name in Prediction.__slots__}
    )


def _print_text_result(result: "Result") -> None:
    """Print tab-separated fields, because an aligned table cannot be streamed."""
    prediction = result.prediction
    location = str(result.line or result.id)
    if prediction is None:
        fields = [location, "-", "none of the model's words"]
    else:
        fallback_note = " (fallback)" if prediction.fallback else ""
        fields = [
            f"{location}:{prediction.start}-{prediction.end}",
            prediction.form,
            prediction.sense or "abstained",
            f"{prediction.probability:.2f}{fallback_note}",
            prediction.gloss or "",
        ]
    print("\t".join(" ".join(field.split()) for field in fields))
