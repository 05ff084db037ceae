"""`tag` on collections: each output format, short records, and memory at ten times the size."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.harness import Context, Measurement, Run
from kinsense.core.io.reading import read_lines
from kinsense.text.sentences import sentence_spans

ARTICLE_COUNT = 100
CONTEXTUAL_ARTICLE_COUNT = 10
SCALE_FACTOR = 10
_CHEAP_METHOD = "--method", "first-sense"  # Leaves only the cost of reading and writing.


def run(context: Context) -> Iterator[Measurement]:
    yield from measure_formats(context)
    yield from measure_short_records(context, ARTICLE_COUNT, *_CHEAP_METHOD)
    yield from measure_short_records(context, CONTEXTUAL_ARTICLE_COUNT, "--fast")


def measure_formats(context: Context) -> Iterator[Measurement]:
    """Time each output format, and then Parquet on a collection `SCALE_FACTOR` times as large."""
    texts = _read_articles(context, ARTICLE_COUNT)
    articles = _write_records(context, "articles.jsonl", texts)
    for suffix in ("jsonl", "csv", "conllu", "data.xml", "parquet"):
        result, token_count = _time_tag(context, articles, suffix, *_CHEAP_METHOD)
        name = f"`tag`, first-sense, {len(texts):,} articles to .{suffix}"
        yield Measurement(name, result, token_count, "tokens")
    texts = _read_articles(context, ARTICLE_COUNT * SCALE_FACTOR)
    large_path = _write_records(context, "large.jsonl", texts)
    large_result, token_count = _time_tag(context, large_path, "parquet", *_CHEAP_METHOD)
    yield Measurement(
        f"`tag`, first-sense, {len(texts):,} articles to .parquet",
        large_result,
        token_count,
        "tokens",
        note=f"{large_result.peak_bytes / result.peak_bytes:.2f}x the memory",
    )


def measure_short_records(
    context: Context, article_count: int, *options: str
) -> Iterator[Measurement]:
    """Compare one record for each sentence with the same text as whole articles."""
    texts = _read_articles(context, article_count)
    sentences = [text[start:end] for text in texts for start, end in sentence_spans(text)]
    articles = _write_records(context, "articles.jsonl", texts)
    _time_tag(context, articles, "jsonl", *options)  # Fills the caches.
    baseline, baseline_token_count = _time_tag(context, articles, "jsonl", *options)
    result, token_count = _time_tag(
        context, _write_records(context, "sentences.jsonl", sentences), "jsonl", *options
    )
    name = f"`tag {' '.join(options)}`, {len(sentences):,} one-sentence records"
    yield Measurement(
        name, result, token_count, "tokens", baseline, "as articles", baseline_token_count, 0.8
    )


def _read_articles(context: Context, article_count: int) -> list[str]:
    paths = sorted((context.shared_directory / "data/corpora/news").glob("*.jsonl.xz"))
    lines = (line for path in paths for line in read_lines(path))
    return [orjson.loads(line)["contents"] for line in islice(lines, article_count)]


def _write_records(context: Context, name: str, texts: list[str]) -> Path:
    records = ({"id": index, "text": text} for index, text in enumerate(texts))
    (path := context.scratch_directory / name).write_bytes(b"\n".join(map(orjson.dumps, records)))
    return path


def _time_tag(context: Context, path: Path, suffix: str, *options: str) -> tuple[Run, int]:
    """Return the run, in one process, and its token count."""
    arguments = "tag", path, "--out", f"tagged.{suffix}", "--json", "--jobs", 1, *options
    result = context.time_kinsense(*arguments)
    return result, orjson.loads(result.stdout)["token_count"]
