"""The default dataset: no false labels, real sentences for rare senses, and any register."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.contextual.vectors import normalize_vectors
from kinsense.indexer import Source, build_index
from kinsense.labeler import Labeler, build_dataset, find_relatives
from kinsense.labeler.relatives.restrictions import get_restriction
from kinsense.labeler.scoring import collection
from kinsense.labeler.scoring.diversity import order_by_marginal_relevance
from kinsense.lexicon import Inventory

REGRESSION_FILES = Path(__file__).parents[1] / "data/regressions/files"
BANK_SENTENCES = [
    "She paid her wages into the bank on Friday",
    "We sat on the bank and watched the river",
    "The bank refused to lend him any more money",
]
FILLER = "and then you know we sort of talked about it for a while " * 5


def index_lines(directory, lines):
    (directory / "corpus.txt").write_text("\n".join(lines))
    return build_index(Source(directory / "corpus.txt", format="lines"), directory / "index").path


def test_occurrences_that_fit_no_sense_get_no_label(tmp_path):
    people = ("senator", "actor", "president", "company")
    actions = (
        "deleted a tweet that insulted followers",
        "posted a tweet about the election on Twitter",
        "apologized for a tweet sent last night",
    )
    lines = [f"The {person} {action}." for person, action in product(people, actions)]
    word = Labeler(index_lines(tmp_path, lines))("tweet.n")
    assert not word.rows
    assert word.unlisted_share > 0.7 and word.drops["fits no listed sense"] == len(lines)
    assert "none of the 12 occurrences" in word.empty_reasons["tweet%1:11:00::"]


def test_a_rare_sense_is_found_within_the_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(collection, "_MIN_UNIFORM_COUNT", 20)
    loads, sites = (
        ("girder", "container", "beam", "pipe"),
        ("dock", "tower", "bridge", "site", "yard"),
    )
    common = [
        f"A crane lifted {n} tons of {load} at the {site}."
        for n, load, site in product(range(40), loads, sites)
    ]
    rare = [
        "The crane is a tall wading bird with a long neck.",
        "Cranes nest in the marshes and feed on frogs and insects.",
    ]
    word = Labeler(index_lines(tmp_path, common + rare), per_sense=10, fast=True, kinds="own")(
        "crane"
    )
    assert sorted(row.text for row in word.rows if row.sense == "crane%1:05:00::") == sorted(rare)
    assert len(word.rows) + sum(word.drops.values()) < len(common) / 4


@pytest.mark.parametrize(
    "name", ["no-final-punctuation.txt", "transcript-lower-case.txt", "tweets.jsonl"]
)
def test_regression_registers_give_three_rows(name, tmp_path):
    index = build_index(REGRESSION_FILES / name, tmp_path / "index").path
    assert len(build_dataset("bank", index)) == 3


@pytest.mark.parametrize(
    "lines",
    [[s.upper() for s in BANK_SENTENCES], [FILLER + f" {FILLER}".join(BANK_SENTENCES).lower()]],
    ids=["capitals", "no sentence boundaries"],
)
def test_other_registers_give_three_rows(lines, tmp_path):
    rows = build_dataset("bank", index_lines(tmp_path, lines))
    assert [row.text[row.start : row.end].lower() for row in rows] == ["bank"] * 3
    assert max(len(row.text.split()) for row in rows) <= 41


def test_a_noun_is_no_row_of_the_verb(tmp_path):
    lines = ["Tears streamed from her eyes.", "The service analyses a real-time data stream."]
    assert [row.text for row in build_dataset("stream.v", index_lines(tmp_path, lines))] == lines[
        :1
    ]


def test_a_sense_without_fitting_sentences_is_not_padded(tmp_path):
    lines = [
        "The cat caught a mouse in the barn.",
        "An American consulate worker in Benghazi spoke to the press.",
    ]
    word = Labeler(index_lines(tmp_path, lines), fast=True)("mouse")
    assert [row.kind for row in word.rows] == ["own"]
    assert len(word.empty_reasons) == 3


@pytest.mark.parametrize(
    ("word", "pos"),
    [
        *product(
            ["Slav", "Muslim", "Frenchman", "Hemingway", "gypsy", "coolie", "black", "Catholicism"],
            "n",
        ),
        ("Jewish", "a"),
    ],
)
def test_names_of_people_and_groups_are_never_replaced(word, pos, wordnet):
    assert get_restriction(wordnet, word, pos)


@pytest.mark.parametrize(
    ("word", "line"),
    [
        ("dyke", "She told the reporter that she is a lesbian and a veteran."),
        ("bum", "The victim had a wound in his buttocks after the fight."),
    ],
    ids=["a slur", "a plural lemma"],
)
def test_harmful_and_ungrammatical_substitutions_give_no_row(word, line, tmp_path):
    assert not Labeler(index_lines(tmp_path, [line]))(word).rows


def test_other_words_may_be_replaced(wordnet):
    assert not any(
        get_restriction(wordnet, w, "n") for w in ("coward", "factory", "Microsoft", "Sumatra")
    )
    senses = find_relatives(Inventory().entry("mouse")) + find_relatives(Inventory().entry("crane"))
    people = [sense for sense in senses if "%1:18:" in sense.sense]
    assert people and all(relative.word.islower() for sense in people for relative in sense.kept)


@given(st.integers(0, 2**16), st.integers(1, 12))
def test_ordering_keeps_one_of_each_near_duplicate(seed, count):
    rng = np.random.default_rng(seed)
    vectors = normalize_vectors(rng.normal(size=(count, 64)).astype(np.float32))
    confidences = rng.random(2 * count).astype(np.float32)
    order = order_by_marginal_relevance(np.vstack([vectors, vectors]), confidences)
    assert sorted(index % count for index in order) == list(range(count))
    assert order[0] == confidences.argmax()
