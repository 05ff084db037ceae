"""What `label` and `train` write, refuse to write, and report."""

import json
import shutil
import zipfile
from collections import Counter
from dataclasses import replace

import pytest

from kinsense.classifier import load_model, train
from kinsense.core import InputError, OutputError, StoreError, Workers
from kinsense.formats import read_dataset
from kinsense.indexer import build_index
from kinsense.labeler import Corrections, Labeler, build_dataset, write_dataset
from kinsense.labeler.diagnosis import explain_missing_rows
from kinsense.labeler.pipeline import label_word


@pytest.fixture
def dataset_path(corpus, tmp_path):
    return write_dataset("detention", corpus, tmp_path / "project/d.jsonl", method="p1").out


@pytest.fixture(scope="module")
def dated_index(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dated")
    records = (
        {
            "id": f"d{n}",
            "text": f"The suspect remained in custody at the station for {n + 2} days.",
            "date": f"{2016 + n % 2}-03-01",
            **({"title": f'=Story "{n}", é'} if n else {}),
        }
        for n in range(6)
    )
    (directory / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    build_index(directory / "news.jsonl", directory / "index")
    return directory / "index"


def test_rerun_in_a_moved_project_and_after_an_edit(invoke, corpus, dataset_path, tmp_path):
    path = dataset_path.parent.rename(tmp_path / "moved") / "d.jsonl"
    arguments = "label", "detention", "--method=p2", "--index", corpus.path, "--out", path
    invoke(*arguments)
    assert sorted(file.name for file in path.parent.iterdir()) == ["d.jsonl", "d.jsonl.card.md"]
    card_path = path.with_name("d.jsonl.card.md")
    assert str(corpus.path.parent) not in card_path.read_text()
    card_path.write_text(f"My notes.\n{card_path.read_text()}")
    with pytest.raises(OutputError, match=r"card\.md has been modified"):
        invoke(*arguments)
    invoke(*arguments, "--overwrite")
    assert "My notes" not in card_path.read_text()


def test_inputs_and_other_kinds_are_never_replaced(invoke, corpus, dataset_path):
    content = dataset_path.read_bytes()
    other_path = shutil.copy(dataset_path, dataset_path.with_name("other.jsonl"))
    for path, message in ((dataset_path, "also an input"), (other_path, "a kinsense dataset")):
        with pytest.raises(OutputError, match=message):
            invoke("train", dataset_path, "--method=p1", "--out", path, "--overwrite")
        assert path.read_bytes() == content
    with pytest.raises(OutputError, match="also an input"):
        write_dataset("detention", corpus, corpus.sources[0], method="p1", overwrite=True)
    (word_list := dataset_path.with_name("words.csv")).write_text("detention\n")
    with pytest.raises(OutputError, match="also an input"):
        options = "--method=p1", "--overwrite", "--index", corpus.path
        invoke("label", "--words", word_list, "--out", word_list, *options)


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("zebra", {"method": "p1"}, "does not occur in the corpus; no usable relative"),
        ("lunch", {"method": "p1"}, "occurs 1 time in the corpus; only `relative` rows"),
        ("board.v", {"method": "first-sense"}, r"occurs 2 times.*dropped \(another part of speech"),
    ],
)
def test_no_rows_is_an_error_that_changes_nothing(corpus, dataset_path, word, options, message):
    contents = {path: path.read_bytes() for path in dataset_path.parent.iterdir()}
    with pytest.raises(InputError, match=f"(?s)d.jsonl was not written.*{message}"):
        write_dataset(word, corpus, dataset_path, overwrite=True, **options)
    assert {path: path.read_bytes() for path in dataset_path.parent.iterdir()} == contents


def test_remedies_for_the_confidence_floor_and_unlisted_senses(corpus):
    word = Labeler(corpus, method="first-sense")("accident")
    settings = Labeler(corpus, min_confidence=0.99).settings
    for reason, remedy in (
        ("below the confidence floor", "Lower min_confidence, which is 0.99."),
        ("fits no listed sense", "kinsense profile accident.n"),
    ):
        text = explain_missing_rows(replace(word, rows=[], drops={reason: 2}), corpus, settings)
        assert f"({reason} 2)" in text and text.endswith(remedy)


def test_word_with_no_rows_is_reported_among_others(invoke, corpus, tmp_path, caplog):
    options = "--method=p1", "--json", "--index", corpus.path, "--out", tmp_path / "d.jsonl"
    detention, zebra = json.loads(invoke("label", "detention", "zebra", *options))["words"]
    assert detention["no_rows_reason"] is None and "does not occur" in zebra["no_rows_reason"]
    assert "No rows for zebra.n: the word does not occur" in caplog.text


@pytest.mark.parametrize(("share", "has_hint"), [(0.19, False), (0.2, True)])
def test_unlisted_share_and_empty_reasons_are_reported(
    invoke, corpus, tmp_path, monkeypatch, caplog, share, has_hint
):
    def label_with_statistics(job):
        word = label_word(job)
        rows = [row for row in word.rows if row.sense == job.entry.senses[0].id]
        reasons = {sense.id: "no occurrence fits it" for sense in job.entry.senses}
        return replace(word, rows=rows, unlisted_share=share, empty_reasons=reasons)

    monkeypatch.setattr("kinsense.labeler.datasets.label_word", label_with_statistics)
    caplog.set_level("INFO", "kinsense")
    options = "--method=p1", "--jobs=1", "--index", corpus.path, "--out", tmp_path / "d.jsonl"
    for text in (
        invoke("label", "detention", *options),
        (tmp_path / "d.jsonl.card.md").read_text(),
    ):
        assert f"fit no listed sense: {share:.0%}" in text
        assert text.count("no occurrence fits it") == 1
    assert ("kinsense profile detention.n --index" in caplog.text) == has_hint
    [summary] = json.loads(invoke("label", "detention", "--json", *options))["words"]
    assert summary["unlisted_share"] == share
    assert summary["empty_reasons"] == {summary["empty"][0]: "no occurrence fits it"}


@pytest.mark.parametrize("test_share", [0.3, 0.9])
def test_only_the_training_set_is_balanced(corpus, tmp_path, test_share):
    paths = tmp_path / "train.jsonl", tmp_path / "test.jsonl"
    labeler = Labeler(corpus, method="p1", balance="uniform", workers=Workers(1))
    labeler.write("detention", *paths, test_share)
    training, test = map(read_dataset, paths)
    first_count, second_count = Counter(training.senses).values()
    assert first_count == second_count
    assert len({row.text for row in test}) == len(test) > 0
    assert len({row.text for row in (*training, *test)}) == 36


def test_empty_test_set_is_an_error(corpus, tmp_path):
    with pytest.raises(InputError, match=r"No rows for .*test\.jsonl.*Raise test_share"):
        Labeler(corpus, method="p1").write(
            "detention", tmp_path / "d.jsonl", tmp_path / "test.jsonl", 1e-9
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_fields_and_where(invoke, dated_index, tmp_path, suffix):
    path = tmp_path / f"d.{suffix}"
    options = "--field=Date", "--field=title", "--where=year=2016", "--method=p1"
    invoke("label", "detention", "--index", dated_index, "--out", path, *options)
    dataset = read_dataset(path)
    assert {row.doc: row.metadata for row in dataset} == {
        "d0": {"date": "2016-03-01"},
        "d2": {"date": "2016-03-01", "title": '=Story "2", é'},
        "d4": {"date": "2016-03-01", "title": '=Story "4", é'},
    }
    assert dataset.header["settings"]["where"] == ["year=2016"]
    options = {"method": "p1", "fields": ["date", "title"], "where": "year=2016"}
    assert build_dataset("detention", dated_index, **options).rows == dataset.rows


def test_where_also_restricts_reviewed_rows(dated_index, tmp_path):
    rows = build_dataset("detention", dated_index, method="p1").rows
    corrections = Corrections(tmp_path / "corrections.jsonl")
    for row in (*rows, replace(rows[0], id="old", doc="removed", original="An old sentence.")):
        corrections.accept(row)
    options = {"method": "p1", "corrections": corrections, "fields": "year"}
    restricted = build_dataset("detention", dated_index, where="year=2017", **options)
    assert sorted(row.doc for row in restricted) == ["d1", "d3", "d5"]
    whole = build_dataset("detention", dated_index, **options)
    assert [row.doc for row in whole if row.metadata is None] == ["removed"]


def test_unknown_field_is_refused(dated_index):
    with pytest.raises(InputError, match="titel"):
        Labeler(dated_index, fields="titel")


def test_model_and_dataset_record_the_wordnet_edition(dataset_path, tmp_path, wordnet):
    assert read_dataset(dataset_path).header["wordnet_fingerprint"] == wordnet.fingerprint
    train(dataset_path, method="p1").save(tmp_path / "a.model")
    with zipfile.ZipFile(tmp_path / "a.model") as source:
        members = {name: source.read(name) for name in source.namelist()}
    header = json.loads(members["model.json"])
    assert (header["format_version"], header["wordnet_fingerprint"]) == (2, wordnet.fingerprint)
    members["model.json"] = json.dumps({**header, "wordnet_fingerprint": "other"})
    with zipfile.ZipFile(tmp_path / "b.model", "w") as target:
        for name, content in members.items():
            target.writestr(name, content)
    with pytest.raises(StoreError, match="another edition"):
        load_model(tmp_path / "b.model")
