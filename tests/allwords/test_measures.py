import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.allwords import MEASURES, Similarity
from kinsense.allwords.similarity.gloss.overlaps import (
    SEGMENT_END,
    _compute_overlaps,
    compute_overlap_scores,
)
from kinsense.allwords.similarity.ragged import Ragged
from kinsense.core import InputError, UnknownWordError

UNDEFINED = -1


@pytest.fixture(scope="module")
def reference(shared):
    tables = []
    for name in ("reference", "extra"):
        with (shared / f"reference/similarity-{name}.tsv").open() as stream:
            tables.append(list(csv.DictReader(stream, delimiter="\t")))
    return [{**row, **extra} for row, extra in zip(*tables, strict=True)]


def get_actual_and_expected(measure, rows, column):
    scored = measure.pipe((row["sense1"], row["sense2"]) for row in rows)
    actual = [UNDEFINED if pair.score is None else pair.score for pair in scored]
    return actual, [float(row[column] or UNDEFINED) for row in rows]


@pytest.mark.parametrize("name", ["path", "wup", "lch", "res", "lin", "jcn", "hso"])
def test_scores_match_perl(reference, name):
    actual, expected = get_actual_and_expected(Similarity(name), reference, name)
    assert actual == pytest.approx(expected, rel=1e-9)


def test_lesk_matches_perl_where_perl_is_deterministic(reference):
    deterministic_rows = [
        r for r in reference if r["lesk_min"] == r["lesk_max"] == r["lesk_swapped"]
    ]
    actual, expected = get_actual_and_expected(Similarity("lesk"), deterministic_rows, "lesk")
    assert len(actual) == 428
    assert actual == expected
    actual, expected = get_actual_and_expected(Similarity("lesk"), reference, "lesk")
    assert actual == pytest.approx(expected, rel=0.01)


def test_lesk_applies_configuration_file(reference, shared, tmp_path):
    (tmp_path / "relations.dat").write_text("RelationFile\nglosexample-glosexample\n")
    (tmp_path / "gloss.conf").write_text("WordNet::Similarity::lesk\nrelation::relations.dat\n")
    actual, expected = get_actual_and_expected(
        Similarity("lesk", config=tmp_path / "gloss.conf"), reference, "lesk_gloss"
    )
    assert actual == expected
    (tmp_path / "stop.conf").write_text(f"stop::{shared}/reference/stoplist-lesk.txt # a comment")
    actual, expected = get_actual_and_expected(
        Similarity("lesk", config=tmp_path / "stop.conf"), reference, "lesk_stop"
    )
    assert actual == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("name", ["vector", "vector_pairs"])
def test_vector_ranks_correlate_with_perl(reference, name):
    ranks = np.argsort(np.argsort(get_actual_and_expected(Similarity(name), reference, name)))
    assert np.corrcoef(ranks)[0, 1] > 0.98


def test_frequency_cutoff_lowers_unrelated_scores(tmp_path):
    def score_car(max_word_frequency, other_sense):
        (config := tmp_path / "vector.conf").write_text(f"rhigh::{max_word_frequency}")
        return Similarity("vector", config=config)("car#n#1", other_sense)

    assert score_car(10**8, "justice#n#1") == Similarity("vector")("car#n#1", "justice#n#1")
    assert score_car(1000, "justice#n#1") < score_car(10**8, "justice#n#1")
    assert score_car(1000, "justice#n#1") < score_car(1000, "truck#n#1")
    assert score_car(0, "truck#n#1") == 0


def test_stemming_matches_inflected_words(tmp_path):
    (config := tmp_path / "lesk.conf").write_text("stem::1")
    assert Similarity("lesk", config=config)("dog#n#1", "cat#n#1") > 83
    assert Similarity("lesk")("dog#n#1", "cat#n#1") == 83


@pytest.mark.parametrize(
    ("name", "expected"), [("path", 1 / 5), ("wup", 26 / 30), ("lch", math.log(40 / 5))]
)
def test_path_measures_on_path_of_length_four(name, expected):
    assert Similarity(name)("dog#n#1", "cat#n#1") == pytest.approx(expected)


@pytest.mark.parametrize("name", MEASURES)
def test_related_pair_scores_above_unrelated_pair(name):
    measure = Similarity(f"WordNet::Similarity::{name}")
    assert measure("car#n#1", "truck#n#1") > measure("car#n#1", "justice#n#1")


def test_hierarchy_measures_are_undefined_across_parts_of_speech():
    assert Similarity("path")("dog#n#1", "run#v#1") is None
    assert Similarity("lin")("good#a#1", "good#a#1") is None


def test_all_sense_notations_are_accepted():
    spellings = ["Dog#n#1", "dog.n.01", "dog%1:05:00::", "dogs#n"]
    pairs = Similarity("wup").pipe((spelling, "wolf#n#1") for spelling in spellings)
    assert {pair.first for pair in pairs} == {"dog#n#1"}


@pytest.mark.parametrize(
    ("name", "hint"),
    [("dog#n#99", "dog#n#7"), ("doog#n#1", "Did you mean"), ("dog%1:99:00::", "sense key")],
)
def test_unknown_sense_error_has_hint(name, hint):
    with pytest.raises(UnknownWordError, match=hint):
        Similarity("path")(name, "cat#n#1")


def test_ic_option_selects_counts_file(tmp_path):
    assert Similarity("res", ic="brown")("dog#n#1", "cat#n#1") == pytest.approx(7.9116665)
    counts = tmp_path / "counts.dat"
    counts.write_bytes(b"wnver::x\r\n1740n 100 ROOT\r\n\r\n2075296n 25\r\n")
    assert Similarity("res", ic=counts)("dog#n#1", "cat#n#1") == pytest.approx(math.log(4))
    counts.write_text("1740n 100 ROOT\n5n 1\n")
    with pytest.raises(InputError, match=r"line 2: WordNet 3\.0 has no synset 5n"):
        Similarity("res", ic=counts)


def test_relations_support_nesting_weights_and_normalization(tmp_path, wordnet):
    (tmp_path / "relations").write_text("RelationFile\nglos(hype(hype))-glos 0.5")
    config = tmp_path / "lesk.conf"
    config.write_text("relation::relations")
    length = len(
        wordnet.get_definition(wordnet.get_synset(wordnet.find_sense("carnivore#n#1"))).split()
    )
    assert Similarity("lesk", config=config)("cat#n#1", "carnivore#n#1") == length**2 / 2
    config.write_text("relation::relations\nnormalize::1")
    assert Similarity("lesk", config=config)("cat#n#1", "carnivore#n#1") == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("\nrootNode::0", "line 2: rootNode::0 is not supported"),
        ("stem", "name::value"),
        ("relation::bad.conf", "line 1: cannot read"),
    ],
)
def test_invalid_configuration_error_has_line_number(tmp_path, config, message):
    (tmp_path / "bad.conf").write_text(config)
    with pytest.raises(InputError, match=message):
        Similarity("lesk", config=tmp_path / "bad.conf")


def compute_reference_overlap(first, second):
    """A direct implementation of Lesk's overlap score."""
    first, second, score = list(first), list(second), 0

    def get_run_length(i, j):
        return (
            0
            if SEGMENT_END in (first[i], second[j]) or first[i] != second[j]
            else 1 + get_run_length(i + 1, j + 1)
        )

    while True:
        starts = [(i, j) for i in range(len(first)) for j in range(len(second))]
        i, j = max(starts, key=lambda start: get_run_length(*start))
        if not (length := get_run_length(i, j)):
            return score
        score += length**2
        first[i : i + length] = second[j : j + length] = [SEGMENT_END] * length


@given(st.lists(st.lists(st.integers(SEGMENT_END, 2), max_size=14), min_size=4, max_size=4))
def test_overlaps_match_reference_implementation(texts):
    texts = [[*text, SEGMENT_END] for text in texts]
    weights = np.array([[1.0, 2], [0, 5]])
    expected = sum(
        weights[a, b] * compute_reference_overlap(texts[a], texts[2 + b])
        for a in (0, 1)
        for b in (0, 1)
    )
    pair, table = (np.array([0]), np.array([1])), Ragged.from_rows(texts)
    assert compute_overlap_scores(*pair, table, weights, np.ones(4)) == [expected]
    assert _compute_overlaps(*pair, *table, weights, np.ones(4), 30, 3, 1000) == [expected]


def test_run_buffer_grows_on_overflow():
    texts, pairs = Ragged.from_rows([[0, 1, SEGMENT_END] * 300]), np.zeros(1001, np.int64)
    assert set(compute_overlap_scores(pairs, pairs, texts, np.ones((1, 1)), np.ones(1))) == {1200}
