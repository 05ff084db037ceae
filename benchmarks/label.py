"""`kinsense relatives` and `kinsense label` with the thesis's methods."""

import lzma
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import orjson

from benchmarks.harness import Context, Measurement, Run
from kinsense.core.resources import get_java_home, get_nltk_corpus, get_tagger_directory
from kinsense.labeler import find_relatives
from kinsense.lexicon import Inventory, load_wordnet

TARGET_WORDS = ["harbor", "verdict", "ladder", "remedy", "pitch"]
SAMPLED_WORD_COUNT = 40
MIN_SPEEDUPS = (("first run", 5), ("repeat", 25))  # Relative to the baseline.

# The baseline: tag windows of the same relatives' common-noun occurrences, with standard tools.
_BASELINE_SCRIPT = """
import sys, json
import spacy
from pyserini.search.lucene import LuceneSearcher

searcher = LuceneSearcher(sys.argv[1])
splitter = spacy.blank("en")
splitter.add_pipe("sentencizer")
tagger = spacy.load(sys.argv[2], enable=["tok2vec", "tagger"])
instances = []
for relative in sys.argv[3:]:
    hits = searcher.search(relative, k=100)
    texts = (json.loads(hit.lucene_document.get("raw"))["contents"] for hit in hits)
    sentences = (s.text for doc in splitter.pipe(texts) for s in doc.sents if relative in s.text)
    for doc in tagger.pipe(sentences):
        for token in doc:
            if token.lower_ in (relative, relative + "s") and token.tag_ in ("NN", "NNS"):
                instances.append([t.tag_ for t in doc[max(0, token.i - 3) : token.i + 4]])
print(len(instances))
"""
_BASELINE_INDEX_ARGUMENTS = (
    "-m pyserini.index.lucene --collection JsonCollection --threads 2 --storeRaw"
)
_BUILD_DATASET_SCRIPT = """
import sys
from kinsense.labeler import build_dataset
print(len(build_dataset(sys.argv[2:], sys.argv[1], method="p1")))
"""
LOAD_NLTK_AND_SPACY_SCRIPT = """
import sys
import nltk, spacy
nltk.data.path.insert(0, sys.argv[1])
from nltk.corpus import wordnet
wordnet.synsets("harbor")
spacy.load(sys.argv[2], enable=["tok2vec", "tagger"])
"""


def run(context: Context) -> Iterator[Measurement]:
    yield from _measure_relatives(context)
    baseline = _run_baseline(context)
    cache = _create_wordnet_cache(context)
    for run_name, target in MIN_SPEEDUPS:
        result = _run_label(context, TARGET_WORDS, cache=cache)
        yield _compare_with_baseline(
            f"label p1, {len(TARGET_WORDS)} words, {run_name}",
            result,
            _parse_row_count(result),
            baseline,
            target,
        )

    cache = _create_wordnet_cache(context)
    for run_name, target in MIN_SPEEDUPS:
        result = context.time_python(
            _BUILD_DATASET_SCRIPT, context.index, *TARGET_WORDS, cache=cache
        )
        name = f"build_dataset p1, {len(TARGET_WORDS)} words, {run_name}"
        yield _compare_with_baseline(name, result, int(result.stdout), baseline, target)

    words, cache = _sample_polysemous_nouns(), _create_wordnet_cache(context)
    runs = [_run_label(context, words, cache=cache, cores=1) for _ in MIN_SPEEDUPS]
    for result, (run_name, target) in zip(runs, MIN_SPEEDUPS, strict=True):
        yield _compare_with_baseline(
            f"label p1, {len(words)} words, {run_name}",
            result,
            _parse_row_count(result),
            baseline,
            target,
        )
    two_cores = _run_label(context, words, cache=_create_wordnet_cache(context), cores=2)
    name = f"label p1, {len(words)} words, two cores"
    yield Measurement(
        name,
        two_cores,
        _parse_row_count(two_cores),
        "rows",
        runs[0],
        "one core",
        target=1.7,
        basis="wall",
    )


def _measure_relatives(context: Context) -> Iterator[Measurement]:
    baseline = context.time_python(
        LOAD_NLTK_AND_SPACY_SCRIPT, get_nltk_corpus("wordnet").parents[1], get_tagger_directory()
    )
    cache = context.create_cache_directory()
    for run_name in ("first run", "repeat"):
        result = context.time_kinsense("relatives", TARGET_WORDS[0], cache=cache)
        yield Measurement(
            f"relatives, {run_name}",
            result,
            baseline=baseline,
            baseline_name="load NLTK's WordNet and spaCy's tagger",
            target=1,
            basis="wall",
            note="compiles WordNet" * (run_name == "first run"),
        )


def _run_baseline(context: Context) -> Run:
    """The baseline searches pyserini's own index of the news corpus, which is built untimed."""
    entries = map(Inventory().entry, TARGET_WORDS)
    senses = [sense for entry in entries for sense in find_relatives(entry, "p1")]
    relatives = [relative.word for sense in senses for relative in sense.kept]
    env, index = (
        {"JAVA_HOME": str(get_java_home()), "OPENAI_API_KEY": "unused"},
        context.scratch_directory / "stock",
    )
    news = context.scratch_directory / "news"
    news.mkdir()
    for part in (context.shared_directory / "data/corpora/news").glob("*.xz"):
        (news / part.stem).write_bytes(lzma.decompress(part.read_bytes()))
    context.measure(
        [sys.executable, *_BASELINE_INDEX_ARGUMENTS.split(), "--input", news, "--index", index],
        env=env,
    )
    return context.time_python(_BASELINE_SCRIPT, index, get_tagger_directory(), *relatives, env=env)


def _compare_with_baseline(
    name: str, result: Run, row_count: int, baseline: Run, target: float
) -> Measurement:
    return Measurement(
        name,
        result,
        row_count,
        "rows",
        baseline,
        "pyserini and spaCy",
        int(baseline.stdout),
        target,
    )


def _run_label(context: Context, words: list[str], **options: object) -> Run:
    output_path = context.create_cache_directory() / "data.jsonl"
    settings = (
        "--pos",
        "n",
        "--method",
        "p1",
        "--index",
        context.index,
        "--out",
        output_path,
        "--json",
    )
    return context.time_kinsense("label", *words, *settings, **options)


def _parse_row_count(run: Run) -> int:
    return int(orjson.loads(run.stdout)["rows"])


def _create_wordnet_cache(context: Context) -> Path:
    """As after `kinsense setup`: WordNet is compiled, and no word has been looked up."""
    cache = context.create_cache_directory()
    context.time_kinsense("relatives", TARGET_WORDS[0], cache=cache)
    return cache


def _sample_polysemous_nouns() -> list[str]:
    """A seeded sample of polysemous nouns that WordNet has counts for."""
    wordnet = load_wordnet()
    nouns = [name[:-2] for name in wordnet.entries if name.endswith("#n") and name[:-2].isalpha()]
    senses = {noun: wordnet.get_senses(noun, "n") for noun in nouns}
    frequent_nouns = [
        noun
        for noun, sense_indices in senses.items()
        if len(sense_indices) > 1 and wordnet.sense_tag_counts[sense_indices[0]] > 4
    ]
    return random.Random(0).sample(frequent_nouns, SAMPLED_WORD_COUNT)
