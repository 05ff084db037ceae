"""Training, prediction and evaluation with a WordNet other than the default."""

import json
import os
import zipfile

import pytest

from kinsense.classifier import load_model, train
from kinsense.core import StoreError
from kinsense.eval import evaluate, evaluate_model, write_report
from kinsense.lexicon import Inventory, load_wordnet

# Each key has the definition that the other key has in WordNet 3.0.
RIVER_SENSE, FINANCE_SENSE = "bank%1:14:00::", "bank%1:17:01::"
COMPOUND_SENSE = "cloud_bank%1:19:00::"
GLOSSES = {
    RIVER_SENSE: 'sloping land beside a river; "they pulled the canoe up on the bank"',
    FINANCE_SENSE: 'a financial institution that lends money; "he cashed a check at the bank"',
    COMPOUND_SENSE: "a dense mass of clouds in the sky",
}
SENTENCES = ["Willows lined the bank of the river.", "The bank refused them a mortgage."]


@pytest.fixture(scope="module")
def custom_wordnet(tmp_path_factory):
    """A database of three noun synsets, with version 9.9."""
    files = {f"{kind}.{pos}": "" for kind in ("data", "index") for pos in ("verb", "adj", "adv")}
    files |= {f"{pos}.exc": "" for pos in ("noun", "verb", "adj", "adv")}
    files["data.noun"] = files["index.noun"] = "  1 WordNet 9.9 Copyright 2026\n"
    files["index.sense"] = ""
    offsets = {}
    for key, gloss in GLOSSES.items():
        lemma, offset = key.partition("%")[0], f"{len(files['data.noun']):08d}"
        offsets.setdefault(lemma, []).append(offset)
        files["data.noun"] += f"{offset} {key.split(':')[1]} n 01 {lemma} 0 000 | {gloss}\n"
        files["index.sense"] += f"{key} {offset} {len(offsets[lemma])} 1\n"
    for lemma, synsets in offsets.items():
        files["index.noun"] += f"{lemma} n {len(synsets)} 0 {len(synsets)} 0 {' '.join(synsets)}\n"
    directory = tmp_path_factory.mktemp("wordnet")
    for name, content in files.items():
        (directory / name).write_text(content)
        os.utime(directory / name, (0, 0))  # A constant fingerprint reuses the cache entry.
    return load_wordnet(directory)


@pytest.fixture(scope="module")
def custom_model(custom_wordnet):
    return train(entries=["bank"], senses=Inventory(wordnet=custom_wordnet), fast=True)


def test_train_scores_with_the_inventory_wordnet(custom_model):
    assert custom_model.wordnet == "9.9"
    assert [p.sense for p in custom_model.answer("bank", SENTENCES)] == [RIVER_SENSE, FINANCE_SENSE]


def test_load_model_takes_the_wordnet_as_an_argument(custom_model, custom_wordnet, tmp_path):
    custom_model.save(path := tmp_path / "model")
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("model.json"))["words"][0]["parameters"] == {"fast": True}
    loaded = load_model(path, wordnet=custom_wordnet)
    assert list(loaded.pipe(SENTENCES)) == list(custom_model.pipe(SENTENCES))
    with pytest.raises(StoreError, match=r"9\.9"):
        load_model(path)


def test_evaluation_and_report_use_the_same_wordnet(custom_model, custom_wordnet, tmp_path):
    (path := tmp_path / "sample.xml").write_text(
        f'<corpus><lexelt item="bank.n"><instance id="1"><answer senseid="{COMPOUND_SENSE}"/>'
        "<context>A cloud <head>bank</head> hid the sun.</context></instance>"
        f'<instance id="2"><answer senseid="{RIVER_SENSE}"/><context>'
        "Willows lined the <head>bank</head> of the river.</context></instance></lexelt></corpus>"
    )
    for evaluation in (
        evaluate(path, senses=Inventory(wordnet=custom_wordnet), fast=True),
        evaluate_model(custom_model, path),
    ):
        assert evaluation.score("first-sense-compounds").recall == 1
        assert evaluation.answers["contextual"][1].sense == RIVER_SENSE
        write_report(evaluation, tmp_path / "report.html")
        assert "WordNet 9.9" in (tmp_path / "report.html").read_text(encoding="utf-8")
