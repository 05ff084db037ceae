"""The encoder against plain transformers, and `label`, `train` and `predict` with it."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.harness import Context, Measurement
from benchmarks.tag import parse_reported_timing
from kinsense.core.config import get_cache_directory
from kinsense.indexer import CorpusIndex

MEMORY_LIMIT = 4 * 2**30
WORDS = ["harbor", "verdict", "pitch", "remedy"]
SENTENCE_COUNT = 800
BASELINE_SENTENCE_COUNT = 128
_SCRIPT_PREAMBLE = """
import json, sys, time
occurrences = [tuple(item) for item in json.load(open(sys.argv[1]))][: int(sys.argv[2])]
"""
_ENCODER_SCRIPT = f"""{_SCRIPT_PREAMBLE}
from kinsense.contextual import encode
encode([("A word.", 2, 6)], fast=len(sys.argv) > 3)
start = time.process_time()
print(len(encode(occurrences, fast=len(sys.argv) > 3)), time.process_time() - start)
"""
_BASELINE_SCRIPT = f"""{_SCRIPT_PREAMBLE}
import torch, transformers
from kinsense.contextual.encoder.registry import get_encoder_spec
cpu_seconds = 0
for directory in (spec.fetch_weights().directory for spec in get_encoder_spec(False).models):
    tokenizer = transformers.AutoTokenizer.from_pretrained(directory)
    model = transformers.AutoModel.from_pretrained(directory, dtype=torch.float32)
    start = time.process_time()
    for first in range(0, len(occurrences), 32):
        texts = [text for text, _, _ in occurrences[first : first + 32]]
        batch = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            model(**batch, output_hidden_states=True)
    cpu_seconds += time.process_time() - start
print(len(occurrences), cpu_seconds)
"""


def run(context: Context) -> Iterator[Measurement]:
    index = CorpusIndex(context.index)
    hits = zip(*(index.sentences(word) for word in WORDS), strict=False)
    occurrences = [
        (h.text, *h.spans[0]) for group in islice(hits, SENTENCE_COUNT // len(WORDS)) for h in group
    ]
    (path := context.scratch_directory / "occurrences.json").write_bytes(orjson.dumps(occurrences))
    baseline, baseline_count = parse_reported_timing(
        context.time_python(_BASELINE_SCRIPT, path, BASELINE_SENTENCE_COUNT, cores=1)
    )
    default, fast = (
        parse_reported_timing(
            context.time_python(
                _ENCODER_SCRIPT,
                path,
                len(occurrences),
                *preset,
                cores=1,
                cache=create_cold_cache(context),
            )
        )
        for preset in ([], ["fast"])
    )
    baseline_comparison = "sentences", baseline, "transformers, float32", baseline_count, 5
    yield Measurement(
        "encoder, 8-bit integers", *default, *baseline_comparison, memory_limit=MEMORY_LIMIT
    )
    yield Measurement(
        "encoder, `--fast`", *fast, "sentences", default[0], "the default", default[1], 3
    )
    for preset in ([], ["--fast"]):
        yield from _measure_commands(context, preset)
    demo = context.time_kinsense("demo", cache=context.create_cache_directory())
    yield Measurement("`demo`, empty cache", demo, note="the target is 120 s")


def create_cold_cache(context: Context) -> Path:
    """A cache with WordNet and the compiled encoders, and no sentence's tags or vectors."""
    cache = context.create_cache_directory()
    for directory in (
        *get_cache_directory().glob("wordnet-*/"),
        *get_cache_directory().glob("encoder-*/"),
    ):
        shutil.copytree(directory, cache / directory.name)
    return cache


def _measure_commands(context: Context, preset: list[str]) -> Iterator[Measurement]:
    cache, name = create_cold_cache(context), " ".join(["contextual", *preset])
    rows, model = cache / "rows.jsonl", cache / "model"
    label = "label", *WORDS, "--index", context.index, *preset
    runs = [context.time_kinsense(*label, "--out", rows, cache=cache) for _ in range(2)]
    for run_name, result in zip(("first run", "repeat"), runs, strict=True):
        note = f"{result.wall * 200 / len(WORDS) / 60:.0f} minutes for 200 words at this rate"
        yield Measurement(f"`label`, {name}, {len(WORDS)} words, {run_name}", result, note=note)
    if preset:
        one_core_run = context.time_kinsense(
            *label, "--out", "one-core.jsonl", cache=create_cold_cache(context), cores=1
        )
        core_comparison = {
            "baseline": one_core_run,
            "baseline_name": "one core",
            "target": 1.7,
            "basis": "wall",
        }
        yield Measurement(f"`label`, {name}, two cores", runs[0], **core_comparison)
    train_run = context.time_kinsense("train", rows, "--out", model, *preset, cache=cache)
    yield Measurement(f"`train`, {name}, on those rows", train_run)
    sentence = "The jury reached its verdict.\n"
    predict_run = context.time_kinsense("predict", model, stdin=sentence, cache=cache)
    yield Measurement(f"`predict`, {name}, one sentence", predict_run)
