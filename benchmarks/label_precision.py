"""Precision and recall of `label`'s rows, and what a plain learner gets out of them."""

import sys
from collections.abc import Iterator
from pathlib import Path

import orjson

from benchmarks.harness import Context, Measurement
from kinsense.core.io.reading import read_lines

OPT_IN = True
TRAINING_FILE = "data/senseval2-lexical-sample/eng-lex-sample.training.xml.gz"
EVALUATION_FILES = ("eng-lex-samp.evaluation.xml.gz", "Senseval2.key")


def run(context: Context) -> Iterator[Measurement]:
    tools, dataset = context.shared_directory / "tools", context.scratch_directory / "rows.jsonl"
    rare_options = (
        "--senses",
        get_gold_path(context, "rare").with_name("rare.toml"),
        "--per-sense",
        50,
    )
    for name, options in (("unlisted", ()), ("rare", rare_options), ("senseval", ())):
        gold, index = get_gold_path(context, name), index_gold(context, name)
        result = context.time_kinsense(
            "label", *read_words(gold), "--index", index, "--out", dataset, *options
        )
        metrics = context.measure([sys.executable, tools / "label_precision.py", dataset, gold])
        yield Measurement(f"`label` on `{name}`", result, note=metrics.stdout.strip())
    nouns = read_words(get_gold_path(context, "senseval"))
    result = context.time_kinsense("label", *nouns, "--index", context.index, "--out", dataset)
    training_file = context.shared_directory / TRAINING_FILE
    test_sets = {
        "training": [training_file],
        "evaluation": map(training_file.with_name, EVALUATION_FILES),
    }
    for name, files in test_sets.items():
        worth = context.measure([sys.executable, tools / "dataset_worth.py", dataset, *files])
        yield Measurement(f"dataset worth on the {name} nouns", result, note=worth.stdout.strip())


def get_gold_path(context: Context, name: str) -> Path:
    return context.shared_directory / f"data/label-precision/{name}.jsonl.gz"


def index_gold(context: Context, name: str) -> Path:
    index = context.scratch_directory / name
    context.time_kinsense("index", get_gold_path(context, name), "--index", index)
    return index


def read_records(path: Path) -> list[dict]:
    return list(map(orjson.loads, read_lines(path)))


def read_words(gold: Path) -> list[str]:
    return sorted({f"{record['word']}.{record['pos']}" for record in read_records(gold)})
