"""`tag` with the classic measures, and `similarity`, against NLTK."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.harness import Context, Measurement, Run
from kinsense.core.io.reading import read_lines
from kinsense.core.resources import get_nltk_corpus
from kinsense.formats.corpora.semcor import read_semcor

MEMORY_LIMIT = 2 * 2**30
# Each measure's minimum speed-up over the NLTK baseline, and the number of SemCor lines timed.
TARGETS = {
    **dict.fromkeys(["path", "wup", "lch", "res", "lin", "jcn"], (100, 12_000)),
    "lesk": (9, 2500),
    **dict.fromkeys(["hso", "vector", "vector_pairs"], (2, 2500)),
}
LOAD_NLTK_SCRIPT = """
import sys, time, nltk
nltk.data.path.insert(0, sys.argv[1])
from nltk.corpus import wordnet
wordnet.ensure_loaded()
"""
BASELINE_SCRIPT = f"""{LOAD_NLTK_SCRIPT}
index = wordnet._lemma_pos_offset_map
start, tokens = time.process_time(), 0
for line in open(sys.argv[2]):
    words = [
        [wordnet.synset_from_pos_and_offset(pos, offset) for offset in index[lemma].get(pos, ())]
        for lemma, pos in (token.split("#") for token in line.split())
    ]
    for position, senses in enumerate(words):
        tokens += 1
        for others in words[max(0, position - 3) : position] + words[position + 1 : position + 4]:
            [sense.path_similarity(other) for sense in senses for other in others]
print(tokens, time.process_time() - start)
"""
TAGGER_SCRIPT = """
import sys, time
from kinsense.allwords import Tagger
tagger = Tagger(sys.argv[1], format="wntagged", window=7)
tagger(open(sys.argv[2]).read())
start = time.process_time()
tokens = sum(len(sentence.tokens) for sentence in tagger.stream(open(sys.argv[3])))
print(tokens, time.process_time() - start)
"""
SENTENCE = "The fisherman sat on the bank of the river and cast his line.\n"


def parse_reported_timing(run: Run) -> tuple[Run, int]:
    """Return `run` with the CPU time that the script printed, and the printed token count."""
    token_count, seconds = run.stdout.split()
    return replace(run, cpu=float(seconds)), int(token_count)


def run_nltk_baseline(context: Context) -> tuple[Run, int]:
    """NLTK's path_similarity on every pair of senses in a window of 7, excluding start-up."""
    sample = context.shared_directory / "reference/allwords-input.txt"
    return parse_reported_timing(
        context.time_python(BASELINE_SCRIPT, get_nltk_corpus("wordnet").parents[1], sample)
    )


def write_news_sample(context: Context, name: str, first: int, article_count: int) -> Path:
    records = read_lines(context.shared_directory / "data/corpora/news/part-7.jsonl.xz")
    texts = (
        orjson.loads(line)["contents"] for line in islice(records, first, first + article_count)
    )
    (path := context.scratch_directory / name).write_text("\n\n".join(texts), encoding="utf-8")
    return path


def run(context: Context) -> Iterator[Measurement]:
    semcor = [
        " ".join(f"{token.lemma}#{token.pos}" for token in sentence.tokens if token.id) + "\n"
        for part in ("brown1", "brown2")
        for document in read_semcor(get_nltk_corpus("semcor") / part)
        for sentence in document.sentences
    ]
    yield from _measure_throughput(context, semcor)
    yield from _measure_latency(context)
    yield from _measure_parallel_speedup(context, semcor)


def _measure_throughput(context: Context, semcor: list[str]) -> Iterator[Measurement]:
    baseline, baseline_token_count = run_nltk_baseline(context)
    sample, text = (
        context.shared_directory / "reference/allwords-input.txt",
        context.scratch_directory / "semcor.txt",
    )
    for measure, (target, line_count) in TARGETS.items():
        text.write_text("".join(semcor[:line_count]))
        options = "--format", "wntagged", "--window", 7, "--method", measure, "--jobs", 1
        context.time_kinsense("tag", sample, *options)  # Warm the caches.
        result = context.time_kinsense("tag", text, *options)
        runs = [(f"`tag`, {measure}, with start-up", result, len(result.stdout.split()))]
        if measure in ("path", "lesk"):
            api_result = parse_reported_timing(
                context.time_python(TAGGER_SCRIPT, measure, sample, text)
            )
            runs.append((f"`Tagger`, {measure}, excluding start-up", *api_result))
        for name, result, token_count in runs:
            yield Measurement(
                *(
                    name,
                    result,
                    token_count,
                    "words",
                    baseline,
                    "NLTK",
                    baseline_token_count,
                    target,
                ),
                memory_limit=MEMORY_LIMIT,
            )


def _measure_latency(context: Context) -> Iterator[Measurement]:
    baseline = context.time_python(LOAD_NLTK_SCRIPT, get_nltk_corpus("wordnet").parents[1])
    baseline_options = {
        "baseline": baseline,
        "baseline_name": "NLTK loads WordNet",
        "target": 1,
        "basis": "wall",
    }
    for measure in ("path", "jcn", "lesk", "hso", "vector"):
        pair = context.time_kinsense("similarity", "dog#n#1", "cat#n#1", "--method", measure)
        yield Measurement(f"`similarity`, {measure}, one pair", pair, **baseline_options)
    cache = context.create_cache_directory()
    first, repeat = (
        context.time_kinsense("tag", "--method", "lesk", stdin=SENTENCE, cache=cache)
        for _ in range(2)
    )
    yield Measurement("`tag`, lesk, one sentence, empty cache", first)
    yield Measurement("`tag`, lesk, one sentence, repeat", repeat, **baseline_options)
    pairs = context.shared_directory / "reference/similarity-reference.tsv"
    pairs_result = context.time_kinsense("similarity", "--pairs", pairs, "--method", "lesk")
    yield Measurement(
        "`similarity --pairs`, lesk", pairs_result, pairs_result.stdout.count("\n") - 1, "pairs"
    )


def _measure_parallel_speedup(context: Context, semcor: list[str]) -> Iterator[Measurement]:
    (semcor_path := context.scratch_directory / "all-semcor.txt").write_text("".join(semcor))
    jobs = {
        "lesk, all of SemCor": (semcor_path, "--method", "lesk", "--format", "wntagged"),
        "path, raw news": (write_news_sample(context, "news.txt", 0, 500), "--method", "path"),
    }
    for name, arguments in jobs.items():
        options = "--window", 7, "--output", "perl"
        one_core, two_cores = (
            context.time_kinsense("tag", *arguments, *options, cores=n) for n in (1, 2)
        )
        assert one_core.stdout == two_cores.stdout
        word_count = len(two_cores.stdout.split())
        yield Measurement(
            f"`tag`, {name}, two cores",
            two_cores,
            word_count,
            "words",
            one_core,
            "one core",
            word_count,
            1.7,
            "wall",
        )
