"""Building an index and retrieving sentences, against pyserini's own indexer and searcher."""

import json
import lzma
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Context, Measurement, Run
from kinsense.core.parallel import get_core_count
from kinsense.core.resources import get_java_home, get_nltk_corpus

_BUILD_SCRIPT = """
import sys
from kinsense.indexer import build_index
build_index(sys.argv[1], sys.argv[2])
"""

_RETRIEVE_SCRIPT = """
import itertools, sys
from kinsense.indexer import CorpusIndex
index = CorpusIndex(sys.argv[1])
limit = int(sys.argv[2]) or None
words = sys.stdin.read().splitlines()
print(sum(1 for w in words for _ in itertools.islice(index.sentences([w, w + "s"]), limit)))
"""

# Only the calls are timed: importing pyserini's searcher takes seconds, as it loads torch.
_BASELINE_RETRIEVE_SCRIPT = """
import json, re, sys, time
from pyserini.search.lucene import LuceneSearcher
import spacy
splitter = spacy.blank("en")
splitter.add_pipe("sentencizer")
wall, cpu = time.perf_counter(), time.process_time()
searcher = LuceneSearcher(sys.argv[1])
sentence_count = 0
for word in sys.stdin.read().splitlines():
    pattern = re.compile(rf"\\b{re.escape(word)}s?\\b", re.IGNORECASE)
    for hit in searcher.search(word, k=24):
        text = json.loads(hit.lucene_document.get("raw"))["contents"]
        sentence_count += sum(1 for span in splitter(text).sents if pattern.search(span.text))
print(sentence_count, time.perf_counter() - wall, time.process_time() - cpu)
"""

# The index is not stemmed, so the stock searcher needs an analyzer that does not stem queries.
_STOCK_SEARCH_SCRIPT = """
import sys
from pyserini.analysis import get_lucene_analyzer
from pyserini.search.lucene import LuceneSearcher
searcher = LuceneSearcher(sys.argv[1])
searcher.set_analyzer(get_lucene_analyzer(stemming=False, stopwords=False))
hits = searcher.search("president")
assert hits
print(len(hits), "hits for president")
"""


def run(context: Context) -> Iterator[Measurement]:
    news = _decompress_news(context)
    megabytes = sum(file.stat().st_size for file in news.iterdir()) / 1e6
    cores = get_core_count()
    index, baseline_index = (
        context.scratch_directory / "news-index",
        context.scratch_directory / "stock-index",
    )
    # pyserini 1.6 cannot import its searcher unless this key is set. Nothing is sent anywhere.
    java_environment = {"JAVA_HOME": str(get_java_home()), "OPENAI_API_KEY": "unused"}

    baseline = context.measure(
        [
            *(sys.executable, "-m", "pyserini.index.lucene", "--collection", "JsonCollection"),
            *("--input", news, "--index", baseline_index, "--threads", cores),
            *("--generator", "DefaultLuceneDocumentGenerator", "--storePositions", "--storeRaw"),
        ],
        env=java_environment,
    )
    result = context.time_kinsense("index", news, "--index", index)
    measurement = Measurement(
        "index, news", result, megabytes, "MB", baseline, "pyserini", target=2, memory_limit=2**31
    )
    yield measurement
    yield replace(measurement, name="the same, wall time", basis="wall", memory_limit=None)

    if cores > 1:
        one_core, two_cores = (
            context.time_kinsense("index", news, "--index", f"on-{count}", cores=count)
            if count != cores
            else result
            for count in (1, 2)
        )
        yield Measurement(
            "index, two cores",
            two_cores,
            megabytes,
            "MB",
            one_core,
            "one core",
            target=1.7,
            basis="wall",
        )
    yield Measurement("index, unchanged", context.time_kinsense("index", news, "--index", index))
    added_file = news / "added.jsonl"
    added_file.write_text(json.dumps({"text": "A ferry ran aground near the harbour."}))
    yield Measurement(
        "index, one file added", context.time_kinsense("index", news, "--index", index)
    )
    yield Measurement(
        "build_index, one sentence", context.time_python(_BUILD_SCRIPT, added_file, "tiny")
    )
    reuters = get_nltk_corpus("reuters") / "training"
    small_files = context.time_kinsense(
        "index", reuters, "--index", "reuters", "--encoding", "cp1252"
    )
    yield Measurement("index, Reuters", small_files, len(list(reuters.iterdir())), "files")

    stock_search = context.time_python(_STOCK_SEARCH_SCRIPT, index, env=java_environment)
    yield Measurement(
        "LuceneSearcher on this index", stock_search, note=stock_search.stdout.strip()
    )

    words = _sample_nouns()
    baseline_retrieval = context.time_python(
        _BASELINE_RETRIEVE_SCRIPT,
        baseline_index,
        stdin="\n".join(words[::25]),
        env=java_environment,
    )
    sentence_count, wall, cpu = map(float, baseline_retrieval.stdout.split()[-3:])
    cache = context.create_cache_directory()
    for name, limit in (("24 per word, first run", 24), ("repeat", 24)):
        retrieval = context.time_python(
            _RETRIEVE_SCRIPT, index, limit, stdin="\n".join(words), cache=cache
        )
        yield Measurement(
            f"sentences of {len(words):,} nouns, {name}",
            retrieval,
            int(retrieval.stdout),
            "sentences",
            Run(wall, cpu),
            "LuceneSearcher and spaCy's sentencizer",
            sentence_count,
        )


def _decompress_news(context: Context) -> Path:
    news_directory = context.scratch_directory / "news"
    news_directory.mkdir()
    for archive in (context.shared_directory / "data/corpora/news").glob("*.xz"):
        with lzma.open(archive) as source, (news_directory / archive.stem).open("wb") as target:
            shutil.copyfileobj(source, target)
    return news_directory


def _sample_nouns() -> list[str]:
    """Every 40th noun of WordNet: words and phrases, most of them rare, as relatives are."""
    lines = (get_nltk_corpus("wordnet") / "index.noun").read_text().splitlines()
    return [line.split()[0].replace("_", " ") for line in lines[100::40]]
