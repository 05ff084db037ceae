"""Occurrences that fit no listed sense, and senses files that merge or extend WordNet's."""

from dataclasses import replace

import pytest

from kinsense.classifier import load_model, train
from kinsense.contextual.encoder import registry
from kinsense.core import InputError, StoreError
from kinsense.formats import GIVEN, Row
from kinsense.lexicon import Inventory

TWITTER, BIRD = (
    "The senator deleted a tweet that insulted his followers.",
    "We heard the tweet of a small bird.",
)
EXTENDED_TWEET = (
    '[tweet]\nkeep_wordnet = true\n[tweet.post]\ngloss = "a short message on social media"'
)


@pytest.fixture
def load_inventory(tmp_path):
    def load(text):
        (tmp_path / "senses.toml").write_text(text)
        return Inventory(tmp_path / "senses.toml")

    return load


def test_probability_includes_that_no_sense_fits():
    unlisted, listed = train(entries="tweet.n").answer("tweet", [TWITTER, BIRD], 0.5)
    assert unlisted.abstained and not listed.abstained


def test_a_name_gets_an_instance_sense_only_with_evidence():
    texts = [
        "Bob Crane coached the team last season.",
        "Stephen Crane wrote a novel about the war.",
    ]
    other, writer = train(entries="crane.n", fast=True).answer("crane", texts, compounds=False)
    assert other.probability < 0.5
    assert writer.sense == "crane%1:18:01::"


@pytest.mark.parametrize(
    "text",
    [
        EXTENDED_TWEET,
        '[tweet.post]\ngloss = "a short message on social media"\nkeep_wordnet = true',
    ],
)
def test_a_senses_file_adds_a_sense_to_those_of_wordnet(load_inventory, text):
    predictions = train(senses=load_inventory(text)).answer("tweet", [TWITTER, BIRD])
    assert [prediction.sense for prediction in predictions] == ["tweet.post", "tweet%1:11:00::"]


def test_keep_wordnet_takes_parts_of_speech_and_rejects_other_values(load_inventory):
    entries = load_inventory('[wave]\nkeep_wordnet = ["n", "verb"]').custom_entries
    assert [entry.senses for entry in entries] == [
        Inventory().entry("wave", p).senses for p in "nv"
    ]
    with pytest.raises(InputError, match=r"\[wave\]: keep_wordnet must be true, false or parts"):
        load_inventory('[wave]\nkeep_wordnet = "yes"')


def test_merging_senses_does_not_change_the_probability_of_another(load_inventory):
    text, keys = (
        "Protesters streamed into the square.",
        [s.id for s in Inventory().entry("stream.v").senses],
    )
    [expected] = train(entries="stream.v").answer("stream", [text], compounds=False)
    merged = [key for key in keys if key != expected.sense]
    inventory = load_inventory(f"[stream.merged]\nwordnet = {merged}\nkeep_wordnet = true")
    [actual] = train(senses=inventory).answer("stream", [text])
    assert actual.sense == expected.sense == "stream%2:38:03::"
    assert actual.probability == pytest.approx(expected.probability, abs=1e-4)


@pytest.mark.xfail(strict=True, reason="The encoder puts the shoes nearer to the stage sense.")
def test_none_answers_an_occurrence_outside_several_listed_senses(load_inventory):
    inventory = load_inventory(
        '[platform.stage]\ngloss = "a raised floor for speakers or performers"\n'
        '[platform.policy]\ngloss = "the declared aims of a political party"\n'
        '[platform.service]\ngloss = "an online service where users share content"'
    )
    texts = ["She wore platforms and a short skirt.", "The mayor spoke from a wooden platform."]
    predictions = train(senses=inventory).answer("platform", texts)
    assert [prediction.sense for prediction in predictions] == ["none", "platform.stage"]


def test_gold_none_rows_train_a_wordnet_word(tmp_path):
    row = Row("1", GIVEN, "tweet", "n", "none", TWITTER, 22, 27)
    train([replace(row, id=str(n)) for n in range(5)], fast=True).save(tmp_path / "model")
    predictions = load_model(tmp_path / "model").answer("tweet", [TWITTER])
    assert predictions[0].sense == "none"


@pytest.mark.parametrize("method", ["contextual", "logistic"])
def test_a_model_refuses_another_encoder(method, tmp_path, monkeypatch):
    rows = [
        Row("1", GIVEN, "tweet", "n", "none", TWITTER, 22, 27),
        Row("2", GIVEN, "tweet", "n", "tweet%1:11:00::", BIRD, 13, 18),
    ]
    train(rows, method=method, fast=True).save(tmp_path / "model")
    monkeypatch.setattr(registry, "_FAST", replace(registry._FAST, projections=tmp_path / "model"))
    with pytest.raises(StoreError, match="trained with the encoder minilm-"):
        load_model(tmp_path / "model").answer("tweet", [BIRD])
