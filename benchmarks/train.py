"""The kNN against Weka's IBk, and `train` and `predict` from the command line and from Python."""

import lzma
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from benchmarks.harness import Context, Measurement, Run
from benchmarks.label import LOAD_NLTK_AND_SPACY_SCRIPT
from kinsense.core.resources import get_nltk_corpus, get_tagger_directory

WEKA = Path("/usr/share/java/weka.jar")
WORDS = ["market", "official", "charge"]
SENTENCE = "The market fell after an official denied the charge.\n"
LARGE_TEXT_LENGTH = 3_000_000
WEKA_ROW_COUNT, MAX_ROW_COUNT = 30_000, 1_000_000

# Only the fit is timed, to match the Weka measurement.
_FIT_SCRIPT = """
import sys, time
import numpy as np
from kinsense.classifier import WindowKNN

table = np.load(sys.argv[1])
wall, cpu = time.perf_counter(), time.process_time()
model = WindowKNN().fit(table[:, :-1], table[:, -1])
print(time.perf_counter() - wall, time.process_time() - cpu, model.k_)
"""
_TRAIN_SCRIPT = """
import sys
from kinsense.classifier import train
train(sys.argv[1], method="p3").save(sys.argv[2])
"""
_PREDICT_SCRIPT = """
import sys
from kinsense.classifier import load_model
print(sum(map(len, load_model(sys.argv[1]).pipe(sys.stdin))))
"""


def run(context: Context) -> Iterator[Measurement]:
    yield from _measure_knn(context)
    yield from _measure_commands(context)


def _measure_knn(context: Context) -> Iterator[Measurement]:
    header, _, data = (
        (context.shared_directory / "reference/ibk-train.arff").read_text().partition("@data")
    )
    reference = np.array([row.split(",") for row in data.split()])
    table = _sample_noisy_rows(reference, WEKA_ROW_COUNT)
    result, k = _run_fit(context, table)
    measurement = Measurement(
        f"Fit the kNN and choose k, {WEKA_ROW_COUNT:,} rows", result, WEKA_ROW_COUNT, "rows"
    )
    note = f"{len(np.unique(table[:, :-1], axis=0)):,} distinct windows, k = {k}"
    if WEKA.exists():
        weka, weka_k = _run_weka(context, header, table)
        measurement = replace(
            measurement, baseline=weka, baseline_name="Weka IBk", target=50, basis="wall"
        )
        note += f", Weka's k = {weka_k}"
    yield replace(measurement, note=note)
    for rows in (MAX_ROW_COUNT // 10, MAX_ROW_COUNT):
        name, (large_result, k) = (
            f"The same, {rows:,} rows",
            _run_fit(context, _sample_noisy_rows(reference, rows)),
        )
        baseline_name = f"{WEKA_ROW_COUNT:,} rows"
        yield Measurement(
            name, large_result, rows, "rows", result, baseline_name, WEKA_ROW_COUNT, note=f"k = {k}"
        )


def _sample_noisy_rows(reference: np.ndarray, size: int) -> np.ndarray:
    """Rows with a fifth of their cells taken from other rows, so that few are duplicates."""
    random = np.random.default_rng(0)
    shape = size, reference.shape[1]
    base_indices, noise_indices = (
        random.integers(len(reference), size=s) for s in ((size, 1), shape)
    )
    return reference[
        np.where(random.random(shape) < 0.2, noise_indices, base_indices), np.arange(shape[1])
    ]


def _run_fit(context: Context, table: np.ndarray) -> tuple[Run, int]:
    np.save(context.scratch_directory / "table.npy", table)
    result = context.time_python(_FIT_SCRIPT, "table.npy")
    wall, cpu, k = result.stdout.split()
    return Run(float(wall), float(cpu), result.peak_bytes), int(k)


def _run_weka(context: Context, header: str, table: np.ndarray) -> tuple[Run, int]:
    """IBk chooses k at its first prediction, so one row is tested, and start-up is subtracted."""
    for name, rows in (("all.arff", table), ("one.arff", table[:1])):
        (context.scratch_directory / name).write_text(
            "\n".join([f"{header}@data", *map(",".join, rows)])
        )
    ibk = ["java", "-cp", WEKA, "weka.classifiers.lazy.IBk", "-I", "-v", "-T", "one.arff"]
    search_run = context.measure([*ibk, "-t", "all.arff", "-K", 200, "-X"])
    fixed_k_run = context.measure([*ibk, "-t", "all.arff", "-K", 1])
    k = re.findall(r"using (\d+) inverse", search_run.stdout)[0]
    return Run(search_run.wall - fixed_k_run.wall, search_run.cpu - fixed_k_run.cpu), int(k)


def _measure_commands(context: Context) -> Iterator[Measurement]:
    settings = ("--method", "p2", "--pos", "n", "--index", context.index, "--json")
    label_result = context.time_kinsense("label", *WORDS, *settings, "--out", "data.jsonl")
    rows = orjson.loads(label_result.stdout)["rows"]
    methods = {"p3": ["p3"], "logistic": ["logistic", "--features", "words"]}
    for model, method in methods.items():
        train_result = context.time_kinsense(
            "train", "data.jsonl", "--out", model, "--method", *method
        )
        yield Measurement(f"train {model}, {len(WORDS)} words", train_result, rows, "rows")
    api_result = context.time_python(_TRAIN_SCRIPT, "data.jsonl", "again")
    yield Measurement("train p3, from Python", api_result, rows, "rows")

    cache = context.create_cache_directory()
    context.time_kinsense("relatives", WORDS[0], cache=cache)  # compiles WordNet, as `setup` does
    baseline = context.time_python(
        LOAD_NLTK_AND_SPACY_SCRIPT, get_nltk_corpus("wordnet").parents[1], get_tagger_directory()
    )
    baseline_options = {
        "baseline": baseline,
        "baseline_name": "load NLTK's WordNet and spaCy's tagger",
        "basis": "wall",
    }
    for run_name in ("first run", "repeat"):
        result = context.time_kinsense("predict", "p3", stdin=SENTENCE, cache=cache)
        yield Measurement(
            f"predict p3, one sentence, {run_name}", result, target=1, **baseline_options
        )
    result = context.time_python(
        _PREDICT_SCRIPT, "p3", stdin=SENTENCE.replace("fell", "rose"), cache=cache
    )
    yield Measurement("predict p3, one sentence, from Python", result, target=1, **baseline_options)

    text, uncached_text = _load_news_texts(context)
    size = f"{LARGE_TEXT_LENGTH / 1e6:g} MB"
    for model, run_name in (("p3", "first run"), ("p3", "repeat"), ("logistic", "first run")):
        result = context.time_kinsense("predict", model, "--json", stdin=text, cache=cache)
        yield Measurement(
            f"predict {model}, {size}, {run_name}", result, result.stdout.count("\n"), "occurrences"
        )
    result = context.time_python(_PREDICT_SCRIPT, "p3", stdin=uncached_text, cache=cache)
    yield Measurement(f"predict p3, {size}, from Python", result, int(result.stdout), "occurrences")


def _load_news_texts(context: Context) -> tuple[str, str]:
    """Two different large texts."""
    with lzma.open(min((context.shared_directory / "data/corpora/news").glob("*.xz"))) as lines:
        stories = map(orjson.loads, lines.readlines(3 * LARGE_TEXT_LENGTH))
        text = "\n\n".join(story["contents"] for story in stories)
    return text[:LARGE_TEXT_LENGTH], text[LARGE_TEXT_LENGTH : 2 * LARGE_TEXT_LENGTH]
