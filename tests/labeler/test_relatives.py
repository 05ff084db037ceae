import json
import tomllib
from dataclasses import replace

import pytest

from kinsense.labeler import find_relatives, starter_senses_file
from kinsense.lexicon import Inventory


def get_kept_words(entry, method="p1"):
    return [{relative.word for relative in sense.kept} for sense in find_relatives(entry, method)]


def test_the_thesis_examples():
    assert get_kept_words(Inventory().entry("accident")) == [
        {"mishap", "misadventure", "mischance"},
        {"stroke", "fortuity", "happening", "occurrence", "occurrent"},
    ]
    assert get_kept_words(Inventory().entry("detention")) == [
        {"detainment", "hold", "custody", "confinement"},
        {"punishment", "penalty", "penalization", "penalisation"},
    ]


@pytest.mark.parametrize("word", ["bank.n", "line.n", "draw.v", "cold.a", "well.r"])
def test_kept_relatives_are_single_words_of_one_sense(word):
    words = [w.lower() for sense in get_kept_words(Inventory().entry(word)) for w in sense]
    assert len(words) == len(set(words)) > 3
    assert word[:-2] not in words and not any(" " in w for w in words)


def test_only_a_sense_without_relatives_uses_ancestors():
    relations = [
        {relative.relation for relative in sense.kept}
        for sense in find_relatives(Inventory().entry("bank"), "p1")
    ]
    assert {"ancestor"} in relations
    assert all(result == {"ancestor"} or "ancestor" not in result for result in relations)


@pytest.mark.parametrize("method", ["p1", "contextual"])
def test_user_overrides_take_precedence(method):
    entry = Inventory().entry("accident")
    first = replace(entry.senses[0], added=("pile-up", "fortuity"), excluded=("Mishap",))
    first_words, second_words = get_kept_words(
        replace(entry, senses=(first, entry.senses[1])), method
    )
    assert (
        {"pile-up", "fortuity"} <= first_words
        and "mishap" not in first_words
        and "fortuity" not in second_words
    )


@pytest.mark.parametrize("word", ["bank.n", "give up.v", "cold.a"])
def test_a_starter_file_defines_the_same_senses(tmp_path, word):
    entry, path = Inventory().entry(word), tmp_path / "senses.toml"
    path.write_text(starter_senses_file(entry, "p1"))
    [custom] = Inventory(path).custom_entries
    assert [(s.keys, s.count) for s in custom.senses] == [(s.keys, s.count) for s in entry.senses]
    assert tomllib.loads(starter_senses_file(custom, "p1")).keys() == {entry.spellings[0]}


def test_relatives_command(kinsense, corpus):
    text = kinsense("relatives", "Accidents", "--method", "p1").stdout
    assert "(count 7)" in text and "dropped, a phrase: chance event" in text
    result = json.loads(kinsense("relatives", "detention", "--json", "--index", corpus.path).stdout)
    assert result["senses"][0]["hits"]["custody"] == 30
    assert len(tomllib.loads(kinsense("relatives", "crane", "--toml").stdout)["crane"]) == 5
    assert "accident" in kinsense("relatives", "acident", status=1).stderr
