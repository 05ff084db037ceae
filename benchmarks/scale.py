"""A million documents and 3 GB of SGML, against a 10% subset. Needs 8 GB of temporary space.

`KINSENSE_SCALE_DOCUMENTS` overrides the document count.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Context, Measurement, Run

OPT_IN = True

_WORD = "remedy"
_MIN_THROUGHPUT_RATIO = 0.9  # Of the full corpus, relative to the 10% subset.


def run(context: Context) -> Iterator[Measurement]:
    document_count = int(os.environ.get("KINSENSE_SCALE_DOCUMENTS", 1_000_000))
    corpus = context.scratch_directory / "newswire"
    context.measure(
        [
            sys.executable,
            "-m",
            "benchmarks.newswire",
            context.shared_directory / "data/corpora",
            corpus,
            document_count,
        ],
        env={"PYTHONPATH": str(Path(__file__).resolve().parents[1])},
    )
    files = sorted(corpus.glob("*/*"))
    subset_measurement = _measure_indexing(context, "tenth", files[: len(files) // 10])
    yield subset_measurement
    yield _measure_indexing(context, "full", files, subset_measurement)
    yield Measurement(
        "index, full, unchanged", context.time_kinsense("index", *files, "--index", "full")
    )

    for method in ("p1", "contextual"):
        subset_result, full_result = (
            _run_label(context, name, method) for name in ("tenth", "full")
        )
        yield Measurement(
            f"label {_WORD}, {method}, full",
            full_result,
            baseline=subset_result,
            baseline_name="on the tenth",
            target=1 / 1.5,
            basis="wall",
        )


def _measure_indexing(
    context: Context, name: str, files: list[Path], baseline: Measurement | None = None
) -> Measurement:
    result = context.time_kinsense("index", *files, "--index", name, "--json")
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    return Measurement(
        f"index, {name}",
        result,
        megabytes,
        "MB",
        baseline and baseline.run,
        "the tenth",
        baseline and baseline.work,
        target=_MIN_THROUGHPUT_RATIO,
        basis="wall",
        memory_limit=3 * 2**30,
        note=f"{json.loads(result.stdout)['documents']:,} documents, {megabytes:,.0f} MB",
    )


def _run_label(context: Context, index: str, method: str) -> Run:
    """Time a new word, after a warm-up word has compiled WordNet and the models."""
    cache = context.create_cache_directory()
    options = ("--pos", "n", "--index", index, "--method", method)
    warm_up = ("label", "yew", *options, "--per-sense", 10, "--out", cache / "warm-up.jsonl")
    context.time_kinsense(*warm_up, cache=cache)
    return context.time_kinsense(
        "label", _WORD, *options, "--out", cache / "rows.jsonl", cache=cache
    )
