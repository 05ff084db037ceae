"""The entry points that run methods on a test set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kinsense.classifier import Model
from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath
from kinsense.core.messages import format_truncated_list
from kinsense.core.methods import CONTEXTUAL, FIRST_SENSE, RANDOM, list_methods
from kinsense.core.parallel import Workers
from kinsense.labeler.config import DEFAULT_PER_SENSE
from kinsense.lexicon.inventory import Inventory, as_inventory

from .cases import ALL_WORDS, SELECT_ALL, Answer, Selection, Task
from .config import EvaluationConfig
from .methods import all_words, lexical_sample
from .methods.end_to_end import END_TO_END_NOTE, run_on_raw_text
from .methods.names import BASELINES, FIRST_SENSE_COMPOUNDS, MEASURES, normalize_method_name
from .results import Evaluation
from .tasks import has_foreign_tags, keep_attested_senses, load_task


def evaluate(
    data: StrPath,
    methods: str | Sequence[str] = CONTEXTUAL,
    *,
    key: StrPath | None = None,
    index: StrPath | None = None,
    senses: StrPath | Inventory | None = None,
    sense_map: StrPath | None = None,
    selection: Selection = SELECT_ALL,
    attested_senses: bool = False,
    per_sense: int | None = DEFAULT_PER_SENSE,
    fast: bool = False,
    seed: int = 0,
    workers: Workers | None = None,
    tagger_options: Mapping[str, Any] | None = None,
    need_gold: bool = False,
    end_to_end: bool = False,
) -> Evaluation:
    """Run methods and the baselines on a lexical sample or an all-words test set.

    Args:
        data: A test set's path, `"semcor"`, or the name of one of NLTK's lexical samples.
        methods: The method or methods, in any letter case.
        key: The gold key, if `data` contains none.
        sense_map: A file, or the name of a bundled map, that translates gold tags to senses.
        selection: The filter on instances.
        need_gold: Whether to reject data with no gold labels before running any method.
        index: The corpus index that supplies training data.
        senses: A senses file, or an `Inventory`, whose WordNet is then used.
        attested_senses: Whether to restrict the candidates to senses that occur in the gold.
            This leaks the labels, and is for replication only.
        per_sense: The number of training rows per sense. None uses every match in the index.
        fast: Whether to use the small encoder.
        seed: The seed for sampling and for the random baseline.
        workers: Where the work runs.
        tagger_options: Keyword arguments for `Tagger`.
        end_to_end: Whether `methods` tag the detokenized text of an all-words set, as `tag`
            would, and are scored by span. The other baselines keep the gold tokens.

    Returns:
        The answers of the methods and of the baselines.

    Raises:
        InputError: A method is unknown, the data is unusable, or no instance is selected.
    """
    methods = normalize_method_names(methods)
    inventory = as_inventory(senses)
    task = load_task(data, key, inventory, sense_map)
    select_cases(task, selection)
    check_gold(task, required=need_gold or attested_senses or selection.first_sense_wrong)
    if attested_senses:
        keep_attested_senses(task)
    options = tagger_options or {}
    config = EvaluationConfig(
        inventory, index, per_sense, fast, seed, workers or Workers(), options
    )
    if end_to_end:
        _check_end_to_end(task, methods)
        task.notes.append(END_TO_END_NOTE.format(methods=", ".join(methods)))
    run = run_on_raw_text if end_to_end else run_method
    answers = {method: run(task, method, config) for method in methods}
    evaluation = build_evaluation(task, answers, config)
    return replace(evaluation, uncalibrated=frozenset(methods).intersection(MEASURES))


def _check_end_to_end(task: Task, methods: Sequence[str]) -> None:
    if task.kind != ALL_WORDS:
        raise InputError(
            f"End-to-end evaluation requires an all-words test set, but {task.name} is a lexical "
            "sample. Omit --end-to-end."
        )
    tagging_methods = list_methods("tag")
    if invalid_methods := [method for method in methods if method not in tagging_methods]:
        raise InputError(
            f"Method {invalid_methods[0]} cannot tag raw text. With --end-to-end, choose from "
            f"{', '.join(tagging_methods)}."
        )


def evaluate_model(
    model: Model,
    data: StrPath,
    *,
    key: StrPath | None = None,
    senses: StrPath | Inventory | None = None,
    sense_map: StrPath | None = None,
    selection: Selection = SELECT_ALL,
    seed: int = 0,
    need_gold: bool = False,
) -> Evaluation:
    """Score a trained model and the baselines on the model's words.

    All of the model's senses are candidates, even with a sense map.

    Args:
        model: The trained model.
        data: A test set's path, `"semcor"`, or the name of one of NLTK's lexical samples.
        key: The gold key, if `data` contains none.
        sense_map: A file, or the name of a bundled map, that translates gold tags to senses.
        selection: The filter on instances.
        need_gold: Whether to reject data with no gold labels before running any method.
        senses: The senses file or `Inventory` used in training.
        seed: The seed of the random baseline.

    Returns:
        The answers of the model, under the name of its method, and of the baselines.

    Raises:
        InputError: The data has none of the model's words, or defines their senses differently.
    """
    inventory = (
        senses if isinstance(senses, Inventory) else Inventory(senses, model.wordnet_database)
    )
    task = load_task(data, key, inventory, sense_map)
    select_cases(task, selection)
    _restrict_to_model_entries(model, task)
    check_gold(task, required=need_gold or selection.first_sense_wrong)
    answers = {model.method: lexical_sample.apply_model(task, model)}
    return build_evaluation(task, answers, EvaluationConfig(inventory, seed=seed))


def _restrict_to_model_entries(model: Model, task: Task) -> None:
    model_entries = {entry.name: entry for entry in model.entries}
    if missing_names := sorted({case.entry.name for case in task.cases} - model_entries.keys()):
        task.notes.append(
            f"Left out, as the model lacks them: {format_truncated_list(missing_names)}."
        )
    task.cases = [case for case in task.cases if case.entry.name in model_entries]
    if not task.cases:
        raise InputError(f"The model has no word of {task.name}. It has {model.describe_words()}.")
    for case in task.cases:
        if model_entries[case.entry.name].custom != case.entry.custom:
            raise InputError(
                f"The model and the gold have different senses of {case.entry.name}. "
                "Pass the same --senses as in training."
            )


def normalize_method_names(methods: str | Sequence[str]) -> list[str]:
    """Return the canonical names without duplicates, or `contextual` if there are none."""
    methods = [methods] if isinstance(methods, str) else methods
    return list(dict.fromkeys(map(normalize_method_name, methods))) or [CONTEXTUAL]


def select_cases(task: Task, selection: Selection) -> None:
    """Filter `task.cases` in place, and note the selection's words that the task lacks."""
    if absent := selection.absent_words(task.cases):
        task.notes.append(f"Listed words that {task.name} lacks: {format_truncated_list(absent)}.")
    task.cases = list(filter(selection.keeps, task.cases))
    if not task.cases:
        raise InputError(f"No instance of {task.name} passes the filters. Relax the selection.")


def check_gold(task: Task, required: bool) -> None:
    """Reject gold tags of another inventory, and missing gold if it is `required`."""
    unlabeled_count = sum(not case.gold for case in task.cases)
    if unlabeled_count == len(task.cases):
        if required:
            raise InputError(
                f"{task.name} has no gold labels. Pass its key with --key, or save the method's "
                "answers with --answers."
            )
    elif unlabeled_count:
        task.notes.append(f"Instances with no gold, which are not scored: {unlabeled_count:,}.")
    if has_foreign_tags(task):
        tag = next(case.gold[0] for case in task.cases if case.gold)
        raise InputError(
            f"The gold tags of {task.name}, such as {tag!r}, are not senses of their words. "
            "Translate them with --sense-map, or define them with --senses."
        )


def run_method(task: Task, method: str, config: EvaluationConfig) -> Sequence[Answer]:
    if method == FIRST_SENSE:
        return lexical_sample.predict_first_senses(task.cases)
    if method == FIRST_SENSE_COMPOUNDS:
        return lexical_sample.predict_compound_first_senses(task, config.inventory.wordnet)
    if method == RANDOM:
        return lexical_sample.predict_random_senses(task.cases, config.seed)
    if method in MEASURES or (method == CONTEXTUAL and task.kind == ALL_WORDS):
        return all_words.run_tagger(task, method, config)
    return lexical_sample.train_and_predict(task, method, config)


def build_evaluation(
    task: Task, answers: Mapping[str, Sequence[Answer]], config: EvaluationConfig
) -> Evaluation:
    """Run the baselines that `answers` lacks, and combine them with it."""
    has_compound_baseline = task.allows_compounds and any(
        case.occurrence and not case.entry.custom for case in task.cases
    )
    baselines = {
        name: run_method(task, name, config)
        for name in BASELINES
        if name not in answers and (has_compound_baseline or name != FIRST_SENSE_COMPOUNDS)
    }
    all_answers = {**answers, **baselines}
    return Evaluation(
        task.name,
        task.kind,
        task.cases,
        all_answers,
        list(answers),
        task.notes,
        wordnet=config.inventory.wordnet,
    )
