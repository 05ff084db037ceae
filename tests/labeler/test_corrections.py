import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from kinsense.classifier import train
from kinsense.core import InputError, StoreError
from kinsense.labeler import Corrections, Labeler, build_dataset, estimate_precision, review_sample
from kinsense.labeler.review.precision import compute_wilson_interval
from kinsense.lexicon import Inventory

CUSTODY, PUNISHMENT = "detention%1:26:00::", "detention%1:04:00::"


@pytest.fixture
def entry():
    return Inventory().entry("detention")


@pytest.fixture
def corrections(tmp_path):
    return Corrections(tmp_path / "corrections.jsonl")


@pytest.fixture
def rows(corpus):
    return build_dataset("detention", corpus, method="p1").rows


def get_reviewed_labels(corrections, entry):
    return {row.id: row.sense for row in corrections.correct_rows(entry)}


def test_relative_overrides_and_merges_change_the_rows(corpus, entry, corrections):
    def regenerate_relatives():
        word = Labeler(corpus, method="p1", corrections=corrections.path)(entry)
        return {sense.sense: set(sense.relatives) for sense in word.summarize().senses}

    corrections.exclude_relative(entry, CUSTODY, "Custody")
    corrections.add_relative(entry, PUNISHMENT, "mishap")
    assert regenerate_relatives() == {CUSTODY: set(), PUNISHMENT: {"penalty", "mishap"}}
    corrections.reset_relative(entry, CUSTODY, "custody")
    corrections.merge(entry, [PUNISHMENT, CUSTODY])
    assert regenerate_relatives() == {CUSTODY: {"custody", "penalty", "mishap"}}
    corrections.split(corrections.apply(entry), CUSTODY)
    assert regenerate_relatives() == {CUSTODY: {"custody"}, PUNISHMENT: {"penalty", "mishap"}}


def test_verdicts_survive_regeneration(corpus, entry, corrections, rows):
    corrections.reject(rows[0])
    corrections.relabel(entry, rows[1], PUNISHMENT)
    corrections.accept(rows[2])
    corrections.reject(rows[3])
    corrections.unreview(rows[3])
    regenerated = build_dataset(entry, corpus, method="p1", corrections=corrections.path)
    labels = {row.id: (row.sense, row.confidence) for row in regenerated}
    assert len(regenerated) == len(rows) - 1
    assert [labels.get(row.id) for row in rows[:4]] == [
        None,
        (PUNISHMENT, 1),
        (CUSTODY, 1),
        (CUSTODY, None),
    ]
    capped = build_dataset(entry, corpus, method="p1", per_sense=1, seed=5, corrections=corrections)
    generated = build_dataset(entry, corpus, method="p1", per_sense=1, seed=5)
    assert {row.id for row in capped} == {row.id for row in (*generated, *rows[1:3])} - {rows[0].id}
    assert get_reviewed_labels(corrections, entry) == {rows[1].id: PUNISHMENT, rows[2].id: CUSTODY}
    assert corrections.correct_rows(entry, rows) == regenerated.rows


def test_rejected_rows_are_not_replaced(corpus, entry, corrections):
    options = {"method": "p1", "per_sense": 5, "balance": "uniform"}
    rows = build_dataset(entry, corpus, **options).rows
    assert len(rows) == 10
    for index, row in enumerate(rows):
        corrections.reject(row) if index % 3 == 0 else corrections.accept(row)
    corrected = build_dataset(entry, corpus, corrections=corrections, **options)
    assert corrected.rows == [replace(row, confidence=1) for i, row in enumerate(rows) if i % 3]


def test_oversampling_restores_the_balance_from_the_remaining_rows(corpus, entry, corrections):
    rows = build_dataset(entry, corpus, method="p1", per_sense=10, balance="uniform").rows
    rejected_rows = [rows[0], rows[1], rows[10]]
    for row in rejected_rows:
        corrections.reject(row)
    corrected = corrections.correct_rows(entry, rows)
    assert Counter(row.sense for row in corrected) == {CUSTODY: 8, PUNISHMENT: 8}
    assert {row.text for row in corrected} == {r.text for r in rows} - {
        r.text for r in rejected_rows
    }


def test_a_switched_off_relative_takes_its_reviewed_rows_with_it(corpus, entry, corrections, rows):
    corrections.add_relative(entry, PUNISHMENT, "mishap")
    labeler = Labeler(corpus, method="p1", corrections=corrections)
    corrections.accept(next(row for row in labeler(entry).rows if row.relative == "mishap"))
    corrections.accept(rows[0])
    corrections.exclude_relative(entry, CUSTODY, "custody")
    corrections.reset_relative(entry, PUNISHMENT, "mishap")
    word = labeler(entry)
    assert {row.relative for row in word.rows} == {"penalty"}
    assert word.drops["its relative is switched off"] == 2
    corrections.reset_relative(entry, CUSTODY, "custody")
    assert get_reviewed_labels(corrections, entry) == {rows[0].id: CUSTODY}


def test_a_split_does_not_turn_a_merged_verdict_into_the_first_sense(entry, corrections, rows):
    corrections.accept(rows[-2])
    corrections.merge(entry, [CUSTODY, PUNISHMENT])
    for row in corrections.correct_rows(entry, rows)[-2:]:
        corrections.accept(row)
    corrections.split(entry, CUSTODY)
    assert corrections.correct_rows(entry, rows)[-2:] == [replace(rows[-2], confidence=1), rows[-1]]
    corrections.merge(entry, [CUSTODY, PUNISHMENT])
    assert get_reviewed_labels(corrections, entry) == {rows[-2].id: CUSTODY, rows[-1].id: CUSTODY}


def test_overrides_of_a_merged_member_are_reset_through_the_merged_sense(entry, corrections):
    corrections.add_relative(entry, PUNISHMENT, "heron, egret;10,000 lashes,")
    corrections.exclude_relative(entry, PUNISHMENT, "penalty")
    corrections.merge(entry, [CUSTODY, PUNISHMENT])
    for word in ("Heron", "penalty"):
        corrections.reset_relative(entry, CUSTODY, word)
    [sense] = corrections.apply(entry).senses
    assert (sense.added, sense.excluded) == (("egret", "10,000 lashes"), ())


def test_undo_restores_each_earlier_verdict(entry, corrections, rows):
    corrections.relabel(entry, rows[0], PUNISHMENT)
    corrections.unreview(rows[0])
    corrections.accept(rows[0])
    corrections.reject(rows[0])
    for expected_label in (CUSTODY, None, PUNISHMENT, None, None):
        Corrections(corrections.path).undo(rows[0])
        assert get_reviewed_labels(corrections, entry).get(rows[0].id) == expected_label


def test_corrections_follow_a_renamed_sense(corpus, corrections, senses_file, caplog):
    def label_apple():
        options = {"senses": senses_file, "corrections": corrections.path}
        dataset = build_dataset("apple", corpus, method="p1", **options)
        return [row.sense for row in dataset if row.relative == "pear"]

    entry = Inventory(senses_file).entry("apple")
    pear_row = build_dataset(entry, corpus, method="p1").rows[-1]
    corrections.relabel(entry, pear_row, "apple.company")
    senses_file.write_text(senses_file.read_text().replace("company", "firm"))
    assert label_apple() == ["apple.firm"]

    senses_file.write_text(senses_file.read_text().replace("firm]", 'maker]\ngloss = "a maker"'))
    assert label_apple() == []
    assert "apple.n has no sense apple.company" in caplog.text
    suggested_line = caplog.messages[-1].partition("append the line ")[2]
    with corrections.path.open("a") as stream:
        stream.write(suggested_line.replace("NEW ID", "apple.maker"))
    assert label_apple() == ["apple.maker"]


def test_training_needs_only_the_senses_that_the_dataset_carries(
    corpus, entry, corrections, rows, senses_file, invoke, tmp_path
):
    senses_file.write_text(senses_file.read_text().replace("apple", "zapple"))
    custom_entry = Inventory(senses_file).entry("zapple")
    dataset = build_dataset(custom_entry, corpus, method="p1")
    dataset.save(tmp_path / "zapple.jsonl")
    corrections.relabel(custom_entry, dataset.rows[-1], "zapple.company")
    corrections.reject(rows[0])
    options = ["--corrections", corrections.path, "--method", "p1", "--out", tmp_path / "m.model"]
    [word] = json.loads(invoke("train", tmp_path / "zapple.jsonl", *options, "--json"))["words"]
    assert word["rows"] == {"zapple.company": len(dataset), "zapple.fruit": 0}
    model = train(rows, method="p1", corrections=corrections)
    assert model.rows == {"detention.n": {CUSTODY: 29, PUNISHMENT: 6}}


@pytest.mark.parametrize(("method", "features"), [("logistic", "words"), ("contextual", None)])
def test_rows_relabelled_none_train_a_model(corpus, entry, corrections, rows, method, features):
    none_rows = [row for row in rows if row.sense == PUNISHMENT]
    for row in none_rows:
        corrections.relabel(entry, row, "none")
    dataset = build_dataset(entry, corpus, method="p1", per_sense=6, corrections=corrections)
    assert {row.id for row in dataset if row.sense == "none"} == {row.id for row in none_rows}
    model = train(dataset, method=method, features=features, fast=True)
    answers = model.estimators[entry].answer([none_rows[0].occurrence, rows[0].occurrence])
    assert [answer.sense and answer.sense.id for answer in answers] == [None, CUSTODY]


def test_precision_of_a_random_sample(entry, corrections, rows):
    sample = review_sample(rows, 12, seed=1)
    assert sample == review_sample(rows[::-1], 20, seed=1)[:12] != review_sample(rows, 12)
    for row in sample[:8]:
        corrections.accept(row)
    corrections.reject(sample[8])
    corrections.relabel(entry, sample[9], ({CUSTODY, PUNISHMENT} - {sample[9].sense}).pop())
    precision = estimate_precision(sample, entry, corrections.get_word_corrections(entry))
    assert (precision.reviewed, precision.estimate) == (10, 0.8)
    assert (precision.low, precision.high) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert compute_wilson_interval(0, 0) == (0, 1)


def test_concurrent_writers_lose_no_records(entry, corrections, rows):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: Corrections(corrections.path).accept(row), rows[:12]))
    assert len(get_reviewed_labels(corrections, entry)) == 12


def test_truncated_last_line_is_skipped(entry, corrections, rows):
    corrections.accept(rows[0])
    corrections.accept(rows[1])
    corrections.path.write_bytes(corrections.path.read_bytes()[:-30])
    Corrections(corrections.path).accept(rows[2])
    assert get_reviewed_labels(corrections, entry).keys() == {rows[0].id, rows[2].id}


def test_invalid_files_and_senses_raise(entry, corrections, rows):
    with pytest.raises(InputError, match="no sense 'x'"):
        corrections.relabel(entry, rows[0], "x")
    corrections.accept(rows[0])
    valid_text = corrections.path.read_text()
    for text, error, message in (
        ("my notes\n", StoreError, "not a kinsense corrections file"),
        (valid_text.replace('"3.0"', '"3.1"'), StoreError, r"WordNet 3\.1"),
        (valid_text.replace('"format_version":1', '"format_version":9'), StoreError, "version 9"),
        (valid_text + '{"word": "x.n", "action": "fly"}\n', InputError, "line 3"),
    ):
        corrections.path.write_text(text)
        with pytest.raises(error, match=message):
            corrections.accept(rows[1])
        assert corrections.path.read_text() == text
