import json
import re
import shlex
from dataclasses import replace

import orjson
import pytest

from kinsense import profile_words
from kinsense.core.errors import InputError, OutputError, UnknownWordError
from kinsense.core.io.artifacts import REPORT, identify_artifact
from kinsense.formats import read_dataset
from kinsense.indexer import CorpusIndex
from kinsense.lexicon import Inventory
from kinsense.profiler import Example, profile_word, write_profile_report
from kinsense.profiler.sampling import draw_sample


@pytest.fixture
def run_profile(invoke, profile_index):
    return lambda *arguments: invoke("profile", *arguments, "--index", profile_index, "--fast")


def test_json_keeps_the_word_order_and_equals_the_python_form(run_profile, profile_index):
    words = ["smartphones", "accident", "bank"]
    records = list(map(json.loads, run_profile(*words, "--json").splitlines()))
    assert records == json.loads(orjson.dumps(list(profile_words(words, profile_index, fast=True))))
    assert [(record["word"], record["pos"], record["sample_size"]) for record in records] == [
        ("smartphone", "n", 24),
        ("accident", "n", 8),
        ("bank", "n", 0),
    ]
    unknown, known, _ = records
    assert (unknown["senses"], unknown["unlisted_share"]) == ([], 1)
    assert unknown["candidates"]
    total = known["unlisted_share"] + sum(sense["share"] for sense in known["senses"])
    assert total == pytest.approx(1, abs=1e-3)
    assert all(sense["low"] <= sense["share"] <= sense["high"] for sense in known["senses"])


def test_default_output_and_its_next_commands(run_profile, invoke, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = run_profile("smartphone", "bank", "accident.n", "--by", "date", "--sample-size", 20)
    for expected in ("[smartphone]", "Keywords: ", "Substitutes: ", "By date", "has no occurrence"):
        assert expected in output
    assert invoke(*shlex.split(output.splitlines()[-1])[1:]) == ""
    assert Inventory("discovered.toml").entry("smartphone").senses


def test_word_in_another_part_of_speech_has_an_empty_sample(run_profile):
    assert "The sample is empty" in run_profile("ladder", "--pos", "v", "--sample-size", 2)


def test_unedited_toml_is_accepted_by_label(invoke, profile_index, tmp_path):
    senses_path, dataset_path = tmp_path / "senses.toml", tmp_path / "rows.jsonl"
    senses_path.write_text(
        invoke("profile", "smartphone", "accident", "--index", profile_index, "--toml")
    )
    inventory = Inventory(senses_path)
    assert inventory.entry("accident").senses[:2] == Inventory().entry("accident").senses
    assert all(sense.examples and sense.relatives for sense in inventory.entry("smartphone").senses)
    options = ["--index", profile_index, "--senses", senses_path, "--jobs", 1]
    invoke("label", "smartphone", *options, "--out", dataset_path)
    labels = {row.sense for row in read_dataset(dataset_path)}
    assert labels & {sense.id for sense in inventory.entry("smartphone").senses}


def test_out_replaces_only_an_unedited_file(run_profile, tmp_path):
    path = tmp_path / "senses.toml"
    for _ in range(2):
        assert run_profile("smartphone", "--toml", "--out", path) == ""
    with pytest.raises(OutputError, match="also an input"):
        run_profile("smartphone", "--senses", path, "--out", path, "--overwrite")
    path.write_text(edited := path.read_text().replace('gloss = "', 'gloss = "edited '))
    with pytest.raises(OutputError, match="modified"):
        run_profile("smartphone", "--toml", "--out", path)
    assert path.read_text() == edited


@pytest.mark.parametrize(
    ("options", "expected_sizes"),
    [
        (["--by", "section"], {"<i>tech</i>": 16, "news": 8}),
        (["--by", "date"], {"2016": 8, "2017": 8, "2018": 8}),
        (["--by", "year>=2017"], {"not year>=2017": 8, "year>=2017": 16}),
        (["--by", "date", "--where", "section=news"], {"2016": 8}),
    ],
)
def test_by_splits_the_sample(run_profile, options, expected_sizes):
    groups = json.loads(run_profile("smartphone", "--json", *options))["groups"]
    assert {group["value"]: group["sample_size"] for group in groups} == expected_sizes


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        (["accident", "--json", "--toml"], InputError, "not both"),
        (["accident", "--sample-size", 0], InputError, "got 0"),
        (["accident", "--by", "author"], InputError, "author"),
        (["accident", "--toml", "--corrections", "c.jsonl"], InputError, "Omit --corrections"),
        (["acident"], UnknownWordError, "Did you mean accident"),
    ],
)
def test_invalid_arguments(run_profile, arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        run_profile(*arguments)


def test_names_are_outside_the_sample(profile_index):
    profile = profile_word("carpenter", profile_index, fast=True)
    assert (profile.sample_size, profile.names.names) == (2, {"Mr. Carpenter": 3})


def test_document_with_many_occurrences_is_not_underrepresented(profile_index, wordnet):
    entry, index = Inventory().entry("ladder"), CorpusIndex(profile_index)
    samples = [draw_sample(entry, index, wordnet, 20, seed).rows for seed in range(5)]
    documents = [row.doc for rows in samples for row in rows]
    assert len(documents) == 100
    assert documents.count("long") / 100 == pytest.approx(60 / 80, abs=0.12)
    assert samples[0] != samples[1]


def test_report_is_self_contained_and_escapes_corpus_text(run_profile, profile_index, tmp_path):
    path = tmp_path / "report.html"
    run_profile("smartphone", "bank", "carpenter", "--by", "date", "--report", path)
    page = path.read_text()
    assert "<title>smartphone, bank, carpenter: kinsense profile</title>" in page
    assert "AT&amp;T <mark>smartphone</mark>" in page
    assert all(text in page for text in ("<circle", ">2018<", "Mr. Carpenter", "no occurrence"))
    assert not re.search(r"<script|<link|https?:", page)
    assert identify_artifact(path) == REPORT

    profile = profile_word("smartphone", profile_index, by="section", fast=True)
    example = Example("<b> smartphone <b>", 4, 14, "<b>")
    candidate = replace(profile.candidates[0], examples=[example], keywords=["<b>"])
    write_profile_report(replace(profile, word="<b>", candidates=[candidate]), path)
    assert "&lt;b&gt; <mark>smartphone</mark> &lt;b&gt;" in path.read_text()
    assert "&lt;i&gt;tech" in path.read_text()
    assert "<i>tech" not in path.read_text()
    assert "<b>" not in path.read_text()
