"""Evaluation of per-word methods: the baselines and trained classifiers."""

import random
from collections import defaultdict
from collections.abc import Sequence

from kinsense.classifier import Model
from kinsense.classifier.estimators.baselines import draw_random_sense
from kinsense.core.methods import get_method
from kinsense.core.progress import track_progress
from kinsense.indexer import default_index
from kinsense.labeler import fit_model
from kinsense.lexicon.inventory import Inventory
from kinsense.lexicon.multiword import find_enclosing_compound
from kinsense.lexicon.senses import NONE_OF_THESE
from kinsense.lexicon.wordnet import WordNet

from ..cases import Answer, Case, Task
from ..config import EvaluationConfig


def predict_first_senses(cases: Sequence[Case]) -> list[Answer]:
    answers = {first: Answer(first) for first in {case.first for case in cases}}
    return [answers[case.first] for case in cases]


def predict_random_senses(cases: Sequence[Case], seed: int) -> list[Answer]:
    generator = random.Random(seed)
    senses = (
        draw_random_sense(case.entry, generator).sense if case.entry.senses else None
        for case in cases
    )
    return [Answer(sense.id if sense else None) for sense in senses]


def predict_compound_first_senses(task: Task, wordnet: WordNet) -> list[Answer]:
    """Predict the first sense of the enclosing WordNet compound if any, else of the word."""

    def predict_case(case: Case) -> Answer:
        entry = case.entry
        if case.occurrence and task.allows_compounds and not entry.custom:
            compound = find_enclosing_compound(wordnet, *case.occurrence, entry.word, entry.pos)
            if compound:
                return Answer(
                    wordnet.sense_keys[wordnet.get_senses(compound.lemma, compound.pos)[0]]
                )
        return Answer(case.first)

    return list(map(predict_case, task.cases))


def train_and_predict(task: Task, method: str, config: EvaluationConfig) -> list[Answer]:
    """Generate training data for each word, fit a model, and predict the task's cases."""
    entries = {case.entry.name: case.entry for case in task.cases if case.entry.senses}
    model = fit_model(
        list(entries.values()),
        config.index or (default_index() if get_method(method).needs_rows else None),
        method,
        senses=Inventory(wordnet=config.inventory.wordnet),
        per_sense=config.per_sense,
        seed=config.seed,
        fast=config.fast,
        workers=config.workers,
    )
    return apply_model(task, model)


def apply_model(task: Task, model: Model) -> list[Answer]:
    """Return one answer per case. Cases of words that the model lacks are unattempted."""
    occurrences_by_entry = defaultdict(list)
    model_entry_names = {entry.name for entry in model.entries}
    for index, case in enumerate(task.cases):
        if case.entry.name in model_entry_names and case.occurrence:
            occurrences_by_entry[case.entry.name].append((index, case.occurrence))
    answers = [Answer()] * len(task.cases)
    for name, indexed_occurrences in track_progress(
        occurrences_by_entry.items(), f"Answering with {model.method}"
    ):
        occurrences = [occurrence for _, occurrence in indexed_occurrences]
        predictions = model.answer(name, occurrences, compounds=task.allows_compounds)
        for (index, _), prediction in zip(indexed_occurrences, predictions, strict=True):
            answers[index] = Answer(prediction.sense or NONE_OF_THESE, prediction.probability)
    return answers
