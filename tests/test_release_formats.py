"""Backward compatibility: artifacts written by release 0.1.0 load with their content intact."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import pyarrow.parquet
import pytest

from kinsense.classifier import load_model, train
from kinsense.formats import read_dataset
from kinsense.indexer import CorpusIndex
from kinsense.labeler import Corrections, build_dataset, find_relatives
from kinsense.lexicon import Inventory

RELEASE_DIRECTORY = Path(__file__).with_name("data") / "release-0.1.0"
FACTORY, FLORA = "plant%1:06:01::", "plant%1:03:00::"
SENSE_COUNTS = {
    "plant.jsonl": {FACTORY: 22, FLORA: 16},
    "plant.parquet": {FACTORY: 2, FLORA: 1},
    "apple.csv": {"apple.company": 12, "apple.fruit": 10},
}
ENCODER_TOLERANCE = 0.03  # Quantized inference differs between CPU instruction sets.
ROUNDING_TOLERANCE = 1e-6
# Model name: (method, training dataset, absolute tolerance of its probabilities).
MODELS = {
    "contextual": ("contextual", "plant.jsonl", ENCODER_TOLERANCE),
    "contextual-fast": ("contextual", "plant.jsonl", ENCODER_TOLERANCE),
    "custom": ("contextual", "apple.csv", ENCODER_TOLERANCE),
    "logistic": ("logistic", "plant.jsonl", ENCODER_TOLERANCE),
    "p3": ("p3", "plant.parquet", ROUNDING_TOLERANCE),
    "svm": ("svm", "plant.jsonl", ROUNDING_TOLERANCE),
}


@pytest.fixture
def release_directory(tmp_path):
    """A copy of the artifacts, since opening them may create lock files."""
    return shutil.copytree(RELEASE_DIRECTORY, tmp_path / "release")


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def read_raw_records(path):
    """Read a dataset's records without kinsense's readers."""
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    if path.suffix == ".jsonl":
        return parse_json_lines(path.read_text(encoding="utf-8"))
    converters = {"start": int, "end": int, "offset": int, "confidence": float, "window": str.split}
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return [
            {name: converters.get(name, str)(cell) if cell else None for name, cell in row.items()}
            for row in csv.DictReader(stream)
        ]


def test_index_returns_every_document(release_directory, tmp_path, monkeypatch):
    # An empty cache forces the queries through Lucene.
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "cache"))
    index = CorpusIndex(release_directory / "index")
    assert (index.documents, index.fingerprint) == (40, "42ce81e1bd394aad")
    hits = list(index.sentences(["the", "a", "and", "of", "in", "to"]))
    assert len({hit.doc for hit in hits}) == 40
    sentences = {(hit.doc, hit.offset) for hit in index.sentences(["plant", "plants"])}
    records = read_raw_records(release_directory / "plant.jsonl")
    assert sentences >= {(row["doc"], row["offset"]) for row in records if row["kind"] == "own"}


def test_index_reproduces_the_recorded_dataset(release_directory):
    dataset = build_dataset("plant", release_directory / "index", method="p2")
    assert list(dataset) == list(read_dataset(release_directory / "plant.parquet"))


@pytest.mark.parametrize("file_name", SENSE_COUNTS)
def test_dataset_loads_every_field(file_name, release_directory):
    dataset = read_dataset(release_directory / file_name)
    assert Counter(dataset.senses) == SENSE_COUNTS[file_name]
    for row, expected in zip(dataset, read_raw_records(release_directory / file_name), strict=True):
        expected.pop("kinsense", None)
        expected["window"] = tuple(expected["window"])
        assert {name: getattr(row, name) for name in expected} == expected


def test_dataset_header_supplies_custom_senses(release_directory):
    model = train(release_directory / "apple.csv", method="first-sense")
    assert model.corpus == "42ce81e1bd394aad"
    assert model.entries == load_model(release_directory / "custom.model").entries


def test_corrections_add_and_exclude_relatives(release_directory):
    corrections = Corrections(release_directory / "corrections.jsonl")
    entry = corrections.apply(Inventory().entry("plant"))
    [flora] = [sense for sense in entry.senses if sense.id == FLORA]
    assert (flora.added, flora.excluded) == (("shrub",), ("weed",))
    relatives = {relative.word for sense in find_relatives(entry) for relative in sense.kept}
    assert "shrub" in relatives and "weed" not in relatives


def test_every_recorded_model_is_tested():
    assert {path.stem for path in RELEASE_DIRECTORY.glob("*.model")} == set(MODELS)


@pytest.mark.parametrize("model_name", MODELS)
def test_model_reproduces_the_recorded_predictions(model_name, release_directory, invoke):
    method, dataset_name, tolerance = MODELS[model_name]
    model_path = release_directory / f"{model_name}.model"
    model = load_model(model_path)
    assert (model.method, model.wordnet) == (method, "3.0")
    assert list(model.rows.values()) == [SENSE_COUNTS[dataset_name]]

    output = invoke("predict", model_path, release_directory / "input.txt", "--json")
    expected = parse_json_lines(model_path.with_suffix(".expected.jsonl").read_text("utf-8"))
    for prediction in expected:
        prediction["probability"] = pytest.approx(prediction["probability"], abs=tolerance)
    assert parse_json_lines(output) == expected
