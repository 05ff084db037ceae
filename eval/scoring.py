"""Scoring of an answer file from any system."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from kinsense.core.errors import InputError
from kinsense.core.io.reading import StrPath, get_display_name
from kinsense.formats.corpora.keys import (
    AnswerKey,
    align_key,
    find_sense_lemma,
    read_key,
    split_item,
)
from kinsense.formats.corpora.sense_keys import parse_sense_key, respell_sense_keys
from kinsense.formats.corpora.types import Instance
from kinsense.lexicon.inventory import Inventory, as_inventory
from kinsense.lexicon.wordnet import WordNet
from kinsense.text.types import Occurrence

from .cases import ALL_WORDS, LEXICAL_SAMPLE, SELECT_ALL, Answer, Case, Selection, Task
from .config import EvaluationConfig
from .results import Evaluation
from .runner import build_evaluation, check_gold, select_cases
from .tasks import (
    detect_data_format,
    has_foreign_tags,
    load_task,
    make_task,
    resolve_data_path,
    resolve_tag,
)

ANSWERS_METHOD_NAME = "answers"


def score(
    answers: StrPath,
    key: StrPath,
    *,
    senses: StrPath | Inventory | None = None,
    sense_map: StrPath | None = None,
    selection: Selection = SELECT_ALL,
    seed: int = 0,
) -> Evaluation:
    """Score an answer file. Several senses on one line divide its credit by their weights.

    Args:
        answers: A file with lines of `item id sense` or `id sense`, or with `<answer>` elements.
        key: A key file, or a test set that contains its gold labels.
        senses: A senses file, or an `Inventory`, whose WordNet is then used.
        sense_map: A file, or the name of a bundled map, that translates gold tags to senses.
        selection: The filter on instances.
        seed: The seed of the random baseline.

    Returns:
        An evaluation in which the file's method name is `"answers"`.

    Raises:
        InputError: A file is unusable, or no answer matches an instance of the key.
    """
    inventory = as_inventory(senses)
    answer_key = read_key(answers, wordnet=inventory.wordnet)
    # Answers in the gold's non-WordNet tag set are compared without translation.
    uses_foreign_tags = not any(
        "%" in sense or "#" in sense for weights in answer_key.values() for sense in weights
    )
    if detect_data_format(resolve_data_path(key)):
        task = load_task(key, None, inventory, sense_map, not uses_foreign_tags)
    else:
        gold = read_key(key, wordnet=inventory.wordnet)
        kind = LEXICAL_SAMPLE if any(item for item, _ in gold) else ALL_WORDS
        instances = _extract_instances(gold, inventory.wordnet)
        task = make_task(
            Path(key).name, kind, instances, inventory, sense_map, not uses_foreign_tags
        )
    matched_count = sum(map(bool, align_key(answer_key, _get_instance_keys(task))))
    if not matched_count:
        raise InputError(
            f"No instance of {get_display_name(answers)} is in {key}. Pass the matching key."
        )
    if unmatched_count := sum(map(bool, answer_key.values())) - matched_count:
        task.notes.append(
            f"Answers to instances that are not in the key, ignored: {unmatched_count:,}."
        )
    select_cases(task, selection)
    aligned = zip(task.cases, align_key(answer_key, _get_instance_keys(task)), strict=True)
    results = [_make_answer(inventory.wordnet, case, weights) for case, weights in aligned]
    if uses_foreign_tags and has_foreign_tags(task):
        return Evaluation(
            task.name,
            task.kind,
            task.cases,
            {ANSWERS_METHOD_NAME: results},
            [ANSWERS_METHOD_NAME],
            task.notes,
            wordnet=inventory.wordnet,
        )
    check_gold(task, required=True)
    return build_evaluation(
        task, {ANSWERS_METHOD_NAME: results}, EvaluationConfig(inventory, seed=seed)
    )


def _get_instance_keys(task: Task) -> list[tuple[str, str]]:
    return [(case.item, case.id) for case in task.cases]


def _extract_instances(key: AnswerKey, wordnet: WordNet) -> list[Instance]:
    """Return a key's instances, inferring a missing lemma or POS from the sense keys."""
    pos_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (item, _), senses in key.items():
        pos_counts[item].update(parsed[1] for parsed in map(parse_sense_key, senses) if parsed)
    instances = []
    for (item, instance_id), senses in key.items():
        word, pos = split_item(item)
        if not item:
            word, pos = next(
                filter(None, (find_sense_lemma(name, wordnet) for name in senses)), ("", None)
            )
        elif pos is None and pos_counts[item]:
            pos = pos_counts[item].most_common(1)[0][0]
        gold = respell_sense_keys(wordnet, senses, word)
        instances.append(Instance(instance_id, word, pos, Occurrence("", 0, 0), gold, item))
    return instances


def _make_answer(wordnet: WordNet, case: Case, weights: Mapping[str, float]) -> Answer:
    total = sum(weights.values())
    if not total:
        return Answer()
    normalized_weights: dict[str, float] = defaultdict(float)
    for name, weight in weights.items():
        sense_id = resolve_tag(case.entry, name, wordnet)
        normalized_weights[respell_sense_keys(wordnet, [sense_id], case.entry.word)[0]] += (
            weight / total
        )
    best_sense = max(normalized_weights, key=normalized_weights.__getitem__)
    return Answer(
        best_sense, None, tuple(normalized_weights.items()) if len(normalized_weights) > 1 else ()
    )
