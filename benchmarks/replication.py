"""The relatives thesis's runs on Senseval, and measurements that explain the difference."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.model_selection import KFold

from benchmarks.harness import Context, Measurement, Run
from kinsense.classifier import WindowKNN
from kinsense.eval import Case, Selection, evaluate
from kinsense.formats.corpora.keys import align_key, read_key
from kinsense.text.pos_tagger import tag_windows

OPT_IN = True
METHODS = ("p1", "p2", "p3")
SENSEVAL_1 = "data/senseval1"
SENSEVAL_2 = "data/senseval2-lexical-sample/eng-lex-sample.training.xml.gz"


def run(context: Context) -> Iterator[Measurement]:
    for name, file in (("Senseval-2", SENSEVAL_2), ("Senseval-1", SENSEVAL_1)):
        cases_by_word = _load_cases_by_word(context, file)
        for options in ([], ["--attested-senses"], ["--all"]):
            yield _run_evaluation(context, name, file, cases_by_word, options)
        for count_correct in (
            _count_answerable,
            _count_most_frequent_sense,
            _count_supervised_correct,
        ):
            wall, cpu = time.perf_counter(), time.process_time()
            recall = 100 * sum(map(count_correct, cases_by_word)) / sum(map(len, cases_by_word))
            timing = Run(time.perf_counter() - wall, time.process_time() - cpu)
            yield Measurement(f"{name}: {count_correct.__doc__}", timing, note=f"{recall:.1f}")


def _load_cases_by_word(context: Context, file: str) -> list[Sequence[Case]]:
    """Return the instances of each noun."""
    baseline = evaluate(
        context.shared_directory / file, "first-sense", selection=Selection(pos="n")
    )
    return list(baseline.groups("word").values())


def _run_evaluation(
    context: Context,
    name: str,
    file: str,
    cases_by_word: Sequence[Sequence[Case]],
    options: list[str],
) -> Measurement:
    arguments = [f"--method={method}" for method in METHODS]
    arguments += [f"--word={cases[0].entry.name}" for cases in cases_by_word]
    arguments += ["--index", str(context.index), "--answers", "a.txt", "--json", *options]
    result = context.time_kinsense("evaluate", context.shared_directory / file, *arguments)
    results = json.loads(result.stdout)["methods"]
    first_sense = results["first-sense"]
    notes = [
        f"first sense {100 * first_sense['recall']:.1f}, "
        f"macro {100 * first_sense['macro_recall']:.1f}"
    ]
    notes += [_format_result(context, method, results[method], cases_by_word) for method in METHODS]
    return Measurement(" ".join([name, *options]), result, note="; ".join(notes))


def _format_result(
    context: Context, method: str, result: dict, cases_by_word: Sequence[Sequence[Case]]
) -> str:
    """`shuffled` is the expected recall if each word's answers were randomly permuted."""
    answers = read_key(context.scratch_directory / f"a.{method}.txt")
    shuffled_correct = 0.0
    for cases in cases_by_word:
        aligned_answers = align_key(answers, [(case.item, case.id) for case in cases])
        answer_counts = Counter(sense for senses in aligned_answers for sense in senses)
        shuffled_correct += sum(
            answer_counts[sense] for case in cases for sense in set(case.gold)
        ) / len(cases)
    return (
        f"{method} {100 * result['recall']:.1f}, macro {100 * result['macro_recall']:.1f}, "
        f"t {result['t_test']['t']:.2f}, p {result['t_test']['p']:.3f}, "
        f"shuffled {100 * shuffled_correct / result['instances']:.1f}"
    )


def _get_gold_senses(case: Case) -> list[str]:
    return [sense.id for sense in case.entry.senses if sense.id in case.gold]


def _count_answerable(cases: Sequence[Case]) -> int:
    """gold is a sense of the word"""
    return sum(bool(_get_gold_senses(case)) for case in cases)


def _count_most_frequent_sense(cases: Sequence[Case]) -> int:
    """most frequent gold sense"""
    return max(Counter(sense for case in cases for sense in _get_gold_senses(case)).values())


def _count_supervised_correct(cases: Sequence[Case]) -> int:
    """the same kNN with gold labels, ten-fold cross-validation"""
    usable = [case for case in cases if _get_gold_senses(case)]
    windows = np.array(tag_windows(case.occurrence for case in usable), dtype=object)
    senses = np.array([_get_gold_senses(case)[0] for case in usable])
    correct_count = 0
    for train, test in KFold(10, shuffle=True, random_state=0).split(windows):
        answers = WindowKNN().fit(windows[train], senses[train]).predict(windows[test])
        correct_count += sum(
            a in usable[index].gold for a, index in zip(answers, test, strict=True)
        )
    return correct_count
