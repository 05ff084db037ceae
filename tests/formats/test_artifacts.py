"""Identification of outputs, and the guard's treatment of each dataset format."""

import gzip
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import OutputError
from kinsense.core.io.writing import check_output
from kinsense.formats import DATASET_SUFFIXES, Dataset, DatasetCard, Row, dataset_header
from kinsense.formats.artifacts import identify_artifact, identify_content

ROOT = Path(__file__).parents[2]
RELEASE = ROOT / "tests/data/release-0.1.0"
WINDOW = ("DT",) * 7
ROWS = [Row(f"r{n}", "own", "bank", "n", "bank%1:14:00::", "A bank.", 2, 6, WINDOW) for n in "01"]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("suffix", [*DATASET_SUFFIXES, ".jsonl.gz"])
def test_every_export_is_identified_and_replaced_only_while_unmodified(tmp_path, suffix):
    Dataset(ROWS).save(tmp_path / f"a/d{suffix}")
    directory = (tmp_path / "a").rename(tmp_path / "b")
    assert {identify_artifact(file) for file in directory.glob("d*")} == {"dataset"}
    path = directory / f"d{suffix}"
    assert identify_artifact(shutil.copyfile(path, tmp_path / "renamed")) == "dataset"
    Dataset(ROWS[:1]).save(path)
    with pytest.raises(OutputError, match="no rows to write"):
        Dataset([]).save(path)
    path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(OutputError, match="has been modified"):
        Dataset(ROWS).save(path)
    Dataset(ROWS).save(path, overwrite=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("plant.jsonl", "dataset"),
        ("plant.parquet", "dataset"),
        ("apple.csv", "dataset"),
        ("p3.model", "model"),
        ("corrections.jsonl", "corrections"),
        ("index/kinsense.json", "index"),
        ("p3.expected.jsonl", "predictions"),
        ("input.txt", None),
        ("index", None),
        ("missing", None),
    ],
)
def test_files_of_the_first_release(name, expected):
    assert identify_artifact(RELEASE / name) == expected


def test_first_release_model_is_replaced_and_its_dataset_may_hold_edits(tmp_path, empty_cache):
    check_output(shutil.copy(RELEASE / "p3.model", tmp_path), "model")
    with pytest.raises(OutputError, match=r"dataset file with no checksum.*0\.1\.0.*--overwrite"):
        check_output(shutil.copy(RELEASE / "plant.jsonl", tmp_path), "dataset")


def test_resaved_datasets_are_identified():
    without_header = (RELEASE / "plant.jsonl").read_bytes().partition(b"\n")[2]
    table = (RELEASE / "apple.csv").read_text("utf-8-sig").replace(",", ";").encode("utf-16-le")
    assert identify_content(without_header) == identify_content(table) == "dataset"
    assert identify_content(b"sep=,\r\nMy rows,,,,,,\r\n" + table) == "dataset"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"the#ND bank#n#2 lend#v#1\n", "tagged output"),
        (b'{"text":"a","sentence_start":0,"lemma":"a","sense":0,"fallback":0}\n', "tagged output"),
        (b"plant.n plant.1 plant%1:06:01::\n", "answers"),
        (b"<!doctype html>\n<title>x: kinsense evaluation</title>", "report"),
        (b"the#n bank#n lend#v\n", None),
        (b"#love #summer\n", None),
        (b"word,sense,text\nbank,bank#n#1,A bank.\n", None),
        (b'{"text": "Made by kinsense: \\"kind\\": \\"word\\"", "kind": "news"}\n', None),
        (b"<!doctype html><title>About kinsense</title>", None),
    ],
)
def test_text_outputs_differ_from_similar_inputs(content, expected):
    assert identify_content(content) == expected


@given(
    st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\x78\x9c", b"\x89PNG", gzip.compress(b"")[:4]]),
    st.binary(max_size=40),
)
def test_corrupt_files_are_not_artifacts(tmp_path_factory, magic, content):
    (path := tmp_path_factory.getbasetemp() / "corrupt").write_bytes(magic + content)
    assert identify_artifact(path) is None


def test_card_has_no_absolute_path(tmp_path):
    settings = {"where": ["file=/home/ann/a.txt", "year>=2017"], "senses": Path("/home/ann/s.toml")}
    sources = ["/home/ann/news", r"C:\Users\ann\wiki.jsonl", "corpora/blogs"]
    path = DatasetCard(dataset_header(settings=settings), sources).save(tmp_path / "d.jsonl")
    text = path.read_text()
    assert "ann" not in text and str(tmp_path) not in text
    assert "| Corpus | news, wiki.jsonl, corpora/blogs |" in text
    assert r"| where | file=a.txt, year\>=2017 |" in text
    assert identify_artifact(path) == "card"
