"""The web API of `kinsense serve`: start-up, a word, a dataset, and short and long texts."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.encoder import create_cold_cache
from benchmarks.harness import Context, Measurement, Run
from benchmarks.tag import SENTENCE, write_news_sample

WORD = "ladder"
LONG_TEXT_LENGTH = 50_000


def run(context: Context) -> Iterator[Measurement]:
    command = [Path(sys.executable).with_name("kinsense"), "serve", "--port", "0", "--fast"]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, "--index", context.index],
        cwd=context.scratch_directory,
        env={**os.environ, "KINSENSE_CACHE": str(create_cold_cache(context))},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        try:
            with httpx.Client(
                base_url=server.stdout.readline().strip(), timeout=None, trust_env=False
            ) as client:
                process = psutil.Process(server.pid)
                client.get("/api/status").raise_for_status()
                yield Measurement("start the server", _measure_usage(process, start, 0))
                yield from _measure_requests(context, client, process)
        finally:
            server.terminate()


def _measure_requests(
    context: Context, client: httpx.Client, server: psutil.Process
) -> Iterator[Measurement]:
    long_text = write_news_sample(context, "news.txt", 0, 20).read_text(encoding="utf-8")[
        :LONG_TEXT_LENGTH
    ]
    requests: dict[str, tuple[str, dict[str, Any] | None]] = {
        "a word, with hits": (f"/api/word?word={WORD}&hits=true", None),
        "a dataset, p2": ("/api/datasets", {"word": WORD, "method": "p2"}),
        "a dataset, contextual `--fast`": ("/api/datasets", {"word": WORD}),
        "tag a sentence, contextual `--fast`": ("/api/tag", {"text": SENTENCE}),
        "tag a sentence, lesk": ("/api/tag", {"text": SENTENCE, "method": "lesk", "trace": True}),
        f"tag {LONG_TEXT_LENGTH:,} characters, lesk": (
            "/api/tag",
            {"text": long_text, "method": "lesk"},
        ),
    }
    for name, (path, body) in requests.items():
        for run_name in ("first run", "repeat"):
            start, start_cpu = time.perf_counter(), sum(server.cpu_times()[:2])
            client.request("POST" if body else "GET", path, json=body).raise_for_status()
            yield Measurement(f"{name}, {run_name}", _measure_usage(server, start, start_cpu))


def _measure_usage(server: psutil.Process, start: float, start_cpu: float) -> Run:
    """Return the time since `start` and `start_cpu`, and the server's current resident memory."""
    cpu = sum(server.cpu_times()[:2]) - start_cpu
    return Run(time.perf_counter() - start, cpu, server.memory_info().rss)
