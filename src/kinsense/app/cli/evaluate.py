"""`kinsense evaluate`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from kinsense.app.cli.options import (
    GLOSS_STOPLIST_HELP,
    ConfusionOption,
    ExcludedWordListOption,
    ExcludedWordsOption,
    FastOption,
    FirstSenseWrongOption,
    GoldKeyOption,
    IncludedWordListOption,
    IncludedWordsOption,
    IndexOption,
    JobsOption,
    JsonOption,
    OverwriteOption,
    PolysemousOption,
    PolysemyOption,
    PosOption,
    ReportOption,
    SchedulerOption,
    SeedOption,
    SenseMapOption,
    SensesOption,
    build_selection,
    format_choices,
    load_inventory,
    resolve_per_sense,
)
from kinsense.app.cli.output import report_evaluation
from kinsense.core import InputError, Workers
from kinsense.core.io.artifacts import ANSWERS, REPORT
from kinsense.core.io.writing import check_distinct_outputs, check_output
from kinsense.core.methods import CONTEXTUAL, list_methods
from kinsense.core.progress import logger

_make_training_option = partial(typer.Option, rich_help_panel="Training on a lexical sample")
_make_senserelate_option = partial(typer.Option, rich_help_panel="SenseRelate")


def evaluate_methods(
    ctx: typer.Context,
    data: Annotated[
        str,
        typer.Argument(
            help="A Senseval, Raganato or SemCor file or directory; or semcor, interest."
        ),
    ],
    key_path: GoldKeyOption = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            help=f"{format_choices(list_methods('evaluate'))}. May be repeated.",
            show_default=CONTEXTUAL,
        ),
    ] = None,
    model_path: Annotated[
        Path | None,
        typer.Option("--model", help="Score this model from `kinsense train`, not a method."),
    ] = None,
    index_directory: IndexOption = None,
    senses_path: SensesOption = None,
    sense_map: SenseMapOption = None,
    answers_path: Annotated[
        Path | None, typer.Option("--answers", help="Write the answers to this file.")
    ] = None,
    report_path: ReportOption = None,
    confusion_words: ConfusionOption = None,
    fast: FastOption = False,
    end_to_end: Annotated[
        bool,
        typer.Option(
            "--end-to-end",
            help="Tag an all-words set as raw text, without its gold tokens; score by span.",
        ),
    ] = False,
    pos: PosOption = None,
    polysemous: PolysemousOption = False,
    first_sense_wrong: FirstSenseWrongOption = False,
    polysemy: PolysemyOption = None,
    included_words: IncludedWordsOption = None,
    included_word_list: IncludedWordListOption = None,
    excluded_words: ExcludedWordsOption = None,
    excluded_word_list: ExcludedWordListOption = None,
    per_sense: Annotated[
        int | None,
        _make_training_option(
            help="The maximum row count of the largest sense.", show_default="1000"
        ),
    ] = None,
    all_matches: Annotated[
        bool, _make_training_option("--all", help="Train on every match.")
    ] = False,
    attested_senses: Annotated[
        bool,
        _make_training_option(
            "--attested-senses",
            help="Restrict candidates to the gold key's senses. Leaks test labels.",
        ),
    ] = False,
    window: Annotated[
        int, _make_senserelate_option(help="The window size in words, including the target.")
    ] = 3,
    backoff: Annotated[
        bool, _make_senserelate_option("--backoff", help="Fall back on the first sense.")
    ] = False,
    usemono: Annotated[bool, _make_senserelate_option(help="Always tag monosemous words.")] = True,
    forcepos: Annotated[
        bool,
        _make_senserelate_option(
            "--forcepos", help="Coerce context words to the target's part of speech."
        ),
    ] = False,
    pair_score: Annotated[
        float, _make_senserelate_option(help="The threshold that relatedness must exceed.")
    ] = 0,
    context_score: Annotated[
        float, _make_senserelate_option(help="The threshold that the best score must exceed.")
    ] = 0,
    config: Annotated[
        Path | None, _make_senserelate_option(help="A WordNet::Similarity configuration file.")
    ] = None,
    ic: Annotated[str | None, _make_senserelate_option(help="An information content file.")] = None,
    gloss_stoplist: Annotated[
        str | None, _make_senserelate_option(help=GLOSS_STOPLIST_HELP)
    ] = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Score methods and the baselines on a lexical sample or an all-words test set."""
    from kinsense.classifier import load_model
    from kinsense.eval import evaluate, evaluate_model
    from kinsense.eval.results import get_answer_paths
    from kinsense.eval.runner import normalize_method_names

    if model_path and (methods or attested_senses or end_to_end):
        raise InputError(
            f"--model {model_path} has a fixed method and senses. "
            "Omit --method, --attested-senses and --end-to-end."
        )
    per_sense = resolve_per_sense(per_sense, all_matches)
    methods = normalize_method_names(methods or [])
    input_paths = [data, key_path, sense_map, senses_path, model_path, index_directory]
    input_paths += [included_word_list, excluded_word_list, config, ic, gloss_stoplist]
    answer_paths = list(get_answer_paths(answers_path, methods).values()) if answers_path else []
    check_distinct_outputs([report_path, *answer_paths])
    if report_path:
        check_output(report_path, REPORT, inputs=input_paths, overwrite=overwrite)
    for path in answer_paths:
        check_output(path, ANSWERS, inputs=input_paths, overwrite=overwrite)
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
    task_options: dict[str, Any] = {
        "key": key_path,
        "senses": inventory,
        "sense_map": sense_map,
        "selection": selection,
        "seed": seed,
        "need_gold": bool(report_path or confusion_words or not answers_path),
    }
    if model_path:
        model = load_model(model_path, wordnet=inventory.wordnet)
        evaluation = evaluate_model(model, data, **task_options)
    else:
        evaluation = evaluate(
            data,
            methods,
            index=index_directory,
            attested_senses=attested_senses,
            per_sense=per_sense,
            fast=fast,
            end_to_end=end_to_end,
            workers=Workers(jobs, scheduler),
            tagger_options={
                "window": window,
                "backoff": backoff,
                "usemono": usemono,
                "forcepos": forcepos,
                "pair_score": pair_score,
                "context_score": context_score,
                "config": config,
                "ic": ic,
                "gloss_stoplist": gloss_stoplist,
            },
            **task_options,
        )
    if answers_path:
        for path in evaluation.write_answers(answers_path, overwrite=overwrite):
            logger.info("Wrote %s.", path)
    report_evaluation(evaluation, report_path, confusion_words or [], as_json, overwrite)
