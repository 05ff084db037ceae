import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from kinsense.indexer import build_index

LOCATIONS = ["farm", "school", "bridge", "factory", "station", "hotel", "airport"]
TEMPLATE_COUNTS = {
    "Officials said that the mishap at the {} injured {} people.": 60,
    "Nobody could explain the occurrence near the {} in the {} days since.": 12,
    "Police said that the accident near the {} blocked the road for {} hours.": 8,
    "It was a pure fluke at the {} that won them {} games.": 4,
}
# The index strips standard HTML tags, but keeps unknown ones.
SENTENCE_WITH_HTML = (
    "🙂 They blamed <pic src=x onclick=alert(1)> for the penalty that was <bold>set</bold> today."
)


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    directory: Path
    api: httpx.Client


@contextmanager
def run_server(directory, *options, global_options=()):
    executable = Path(sys.executable).with_name("kinsense")
    command = [executable, *global_options, "serve", "--port", "0", *options]
    environment = {name: value for name, value in os.environ.items() if name != "KINSENSE_INDEX"}
    log_path = directory / "stderr.txt"
    with (
        log_path.open("w") as stream,
        subprocess.Popen(
            command,
            cwd=directory,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=stream,
            text=True,
        ) as process,
    ):
        try:
            url = process.stdout.readline().strip().rstrip("/")
            assert url, log_path.read_text()
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as api:
                yield Server(process, url, directory, api)
        finally:
            process.terminate()
    assert "Traceback" not in log_path.read_text(), log_path.read_text()


@pytest.fixture(scope="session")
def start_server():
    """A context manager that runs `kinsense serve` in a directory, and checks its log on exit."""
    return run_server


@pytest.fixture(scope="session")
def web_index(tmp_path_factory):
    directory = tmp_path_factory.mktemp("web")
    texts = [
        template.format(LOCATIONS[number % len(LOCATIONS)], number + 2)
        for template, count in TEMPLATE_COUNTS.items()
        for number in range(count)
    ]
    records = (
        {"id": f"d{number}", "contents": text}
        for number, text in enumerate([*texts, SENTENCE_WITH_HTML])
    )
    (directory / "corpus.jsonl").write_text("\n".join(map(json.dumps, records)))
    build_index(directory / "corpus.jsonl", directory / "my index")
    return directory / "my index"


@pytest.fixture(scope="session")
def indexed_server(web_index):
    with run_server(web_index.parent, "--index", web_index.name, "--fast") as server:
        yield server


@pytest.fixture
def server(indexed_server):
    """A server with a small synthetic corpus, and no corrections yet."""
    (indexed_server.directory / "corrections.jsonl").unlink(missing_ok=True)
    return indexed_server


@pytest.fixture(scope="session")
def unindexed_server(tmp_path_factory):
    """A server with a senses file and no index."""
    directory = tmp_path_factory.mktemp("unindexed")
    (directory / "senses.toml").write_text(
        '[apple.company]\ngloss = "a <i>firm</i>"\nwordnet = ["firm%1:14:00::"]\n'
        '[apple.fruit]\nwordnet = ["apple%1:13:00::"]\n'
    )
    with run_server(directory, "--senses", "senses.toml") as server:
        yield server
