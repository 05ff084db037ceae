"""`kinsense score`."""

from pathlib import Path
from typing import Annotated

import typer

from kinsense.app.cli.options import (
    ConfusionOption,
    ExcludedWordListOption,
    ExcludedWordsOption,
    FirstSenseWrongOption,
    IncludedWordListOption,
    IncludedWordsOption,
    JsonOption,
    OverwriteOption,
    PolysemousOption,
    PolysemyOption,
    PosOption,
    ReportOption,
    SeedOption,
    SenseMapOption,
    SensesOption,
    build_selection,
    load_inventory,
)
from kinsense.app.cli.output import report_evaluation
from kinsense.core.io.artifacts import REPORT
from kinsense.core.io.writing import check_output


def score_answers(
    ctx: typer.Context,
    answers: Annotated[Path, typer.Argument(help="Lines of `item id sense`, or of `id sense`.")],
    key: Annotated[str, typer.Argument(help="The gold key, or a test set with gold senses.")],
    senses_path: SensesOption = None,
    sense_map: SenseMapOption = None,
    report_path: ReportOption = None,
    confusion_words: ConfusionOption = None,
    pos: PosOption = None,
    polysemous: PolysemousOption = False,
    first_sense_wrong: FirstSenseWrongOption = False,
    polysemy: PolysemyOption = None,
    included_words: IncludedWordsOption = None,
    included_word_list: IncludedWordListOption = None,
    excluded_words: ExcludedWordsOption = None,
    excluded_word_list: ExcludedWordListOption = None,
    seed: SeedOption = 0,
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score a file of answers from any system."""
    from kinsense.eval import score

    if report_path:
        input_paths = (answers, key, senses_path, sense_map, included_word_list, excluded_word_list)
        check_output(report_path, REPORT, inputs=input_paths, overwrite=overwrite)
    selection = build_selection(
        pos,
        polysemous,
        first_sense_wrong,
        polysemy,
        included_words,
        included_word_list,
        excluded_words,
        excluded_word_list,
    )
    inventory = load_inventory(ctx, senses_path)
    evaluation = score(
        answers, key, senses=inventory, sense_map=sense_map, selection=selection, seed=seed
    )
    report_evaluation(evaluation, report_path, confusion_words or [], as_json, overwrite)
