"""`tag` with the default method, on news."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from benchmarks.encoder import create_cold_cache
from benchmarks.harness import Context, Measurement, Run
from benchmarks.tag import SENTENCE, parse_reported_timing, run_nltk_baseline, write_news_sample

ARTICLE_COUNT = 2
# Only sense embeddings are cached, so repeated text costs as much as new text with known words.
REPETITION_COUNT = 16
_TAGGER_SCRIPT = """
import sys, time
from kinsense.allwords import Tagger
tagger = Tagger(fast=len(sys.argv) > 2)
tagger("A word.")
start = time.process_time()
tokens = [token for sentence in tagger(open(sys.argv[1]).read()) for token in sentence.tokens]
print(sum(token.sense is not None for token in tokens), time.process_time() - start)
"""


def run(context: Context) -> Iterator[Measurement]:
    baseline, baseline_word_count = run_nltk_baseline(context)
    baseline_arguments = "words", baseline, "NLTK", baseline_word_count, 1.5
    text, long_text = (
        write_news_sample(context, "news.txt", 0, ARTICLE_COUNT),
        context.scratch_directory / "long.txt",
    )
    long_text.write_bytes(b"\n\n".join([text.read_bytes()] * REPETITION_COUNT))
    for preset in ([], ["--fast"]):
        name, cache = " ".join(["contextual", *preset]), create_cold_cache(context)
        for run_name in ("first run", "repeat"):
            result = context.time_kinsense("tag", *preset, stdin=SENTENCE, cache=cache)
            yield Measurement(f"`tag`, {name}, one sentence, {run_name}", result)
        cold_result = _run_tag(context, text, preset, cache, cores=2)
        yield Measurement(
            f"`tag`, {name}, {ARTICLE_COUNT} articles, no sense cached", *cold_result, "words"
        )
        api_result = parse_reported_timing(
            context.time_python(_TAGGER_SCRIPT, text, *preset, cache=cache, cores=1)
        )
        yield Measurement(f"`Tagger`, {name}, excluding start-up", *api_result, *baseline_arguments)
        one_core, two_cores = (
            _run_tag(context, long_text, preset, cache, cores) for cores in (1, 2)
        )
        yield Measurement(f"`tag`, {name}, with start-up", *one_core, *baseline_arguments)
        one_core_arguments = "words", one_core[0], "one core", one_core[1], 1.7, "wall"
        yield Measurement(f"`tag`, {name}, two cores", *two_cores, *one_core_arguments)


def _run_tag(
    context: Context, text: Path, preset: list[str], cache: Path, cores: int
) -> tuple[Run, int]:
    result = context.time_kinsense("tag", text, "--json", *preset, cache=cache, cores=cores)
    tokens = map(orjson.loads, result.stdout.rstrip("\n").split("\n"))
    return result, sum(token["sense"] is not None for token in tokens)
