import json
import random
import shutil
from pathlib import Path

import pytest

from kinsense.indexer import CorpusIndex, Source, build_index
from kinsense.indexer.building import batches, parts, segments
from kinsense.indexer.readers.dispatch import read_documents
from kinsense.indexer.sources import find_files

WORDS = ["bank", "river", "money", "boat", "hot", "dog", "tree", "stone", "wall", "field"]


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def small_segments(monkeypatch):
    """Makes a corpus of a few kilobytes span many batches, parts and segments."""
    monkeypatch.setattr(batches, "BATCH_BYTES", 4000)
    monkeypatch.setattr(parts, "PART_BYTES", 1000)
    monkeypatch.setattr(segments, "SEGMENT_BYTES", 3000)


@pytest.fixture(scope="session")
def write_stories():
    """Writes a JSON Lines file of synthetic stories, seeded by the file name."""

    def write(path, count=12, extra=""):
        rng = random.Random(path.name)
        lines = []
        for number in range(count):
            sentences = [" ".join(rng.choices(WORDS, k=6)).capitalize() for _ in range(4)]
            text = " today. ".join(sentences) + f" today. {extra}"
            lines.append(json.dumps({"id": f"{path.stem}-{number}", "contents": text}) + "\n")
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(lines))
        return path

    return write


@pytest.fixture
def corpus(tmp_path, write_stories):
    for name in "abcdef":
        write_stories(tmp_path / "corpus" / f"{name}.jsonl")
    return tmp_path / "corpus"


@pytest.fixture
def make_index(tmp_path):
    """Indexes some texts, and opens the result."""

    def make(*texts):
        lines = [json.dumps({"id": f"d{n}", "text": text}) for n, text in enumerate(texts)]
        (tmp_path / "texts.jsonl").write_text("\n".join(lines))
        return CorpusIndex(build_index(tmp_path / "texts.jsonl", tmp_path / "index").path)

    return make


@pytest.fixture(scope="session")
def get_index_state():
    """Returns the observable state of an index, for comparison."""

    def observe(index_directory):
        index = CorpusIndex(index_directory)
        forms = ["bank", "hot dog", "zebra"]
        return index.fingerprint, index.count(forms), list(index.sentences(forms, seed=3))

    return observe


@pytest.fixture(scope="session")
def read_file(tmp_path_factory):
    """Saves data under a file name, and returns the records that the readers find."""
    index_directory = tmp_path_factory.mktemp("files")

    def run(name, data, **settings):
        (index_directory / name).write_bytes(data.encode() if isinstance(data, str) else data)
        [file] = find_files([Source(index_directory / name, **settings)], index_directory / "index")
        return list(read_documents(file))

    return run


@pytest.fixture
def format_1_index(tmp_path):
    """A copy of the index that release 0.1.0 built from docs/examples/news.jsonl."""
    original = Path(__file__).parents[1] / "data/release-0.1.0/index"
    return shutil.copytree(original, tmp_path / "format-1", copy_function=shutil.copyfile)
