from collections import Counter
from dataclasses import replace

import pytest

from kinsense.classifier import train
from kinsense.core import Workers
from kinsense.indexer import build_index
from kinsense.labeler import build_dataset, fit_model

FACTORY, FLORA = "plant%1:06:01::", "plant%1:03:00::"
TEMPLATE_COUNTS = {
    "The plant makes engines and employs {} workers.": 30,
    "Water the plant and its leaves will grow for {} weeks.": 6,
    "The factory laid off {} workers last month.": 4,
    "The shrub bears {} flowers on each stem.": 4,
    "The company fired {} managers after the scandal.": 2,
    "The bread was stale after {} days.": 2,
    "She was deeply moved by the {} letters.": 1,
    "He gave up smoking after {} years.": 2,
    "Investors said that Apple sold {} million computers.": 2,
    "Critics said that Fiona Apple sold {} million records.": 2,
    "The art gallery sold {} paintings last week.": 2,
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    directory = tmp_path_factory.mktemp("plants")
    lines = [
        template.format(n + 2) for template, count in TEMPLATE_COUNTS.items() for n in range(count)
    ]
    (directory / "corpus.txt").write_text("\n".join(lines))
    return build_index(directory / "corpus.txt", directory / "index").path


@pytest.fixture(scope="module")
def plant_dataset(index):
    return build_dataset("plant", index, fast=True)


def test_own_and_relative_rows_get_the_correct_sense(plant_dataset):
    assert Counter(
        (row.relative, row.sense) for row in plant_dataset if "workers" in row.text
    ).keys() == {
        (None, FACTORY),
        ("factory", FACTORY),
    }
    assert {row.sense for row in plant_dataset if "workers" not in row.text} == {FLORA}
    assert "The plant laid off 2 workers last month." in {row.text for row in plant_dataset}
    assert all(0 < row.confidence < 1 for row in plant_dataset)


@pytest.mark.parametrize(
    ("word", "form"),
    [
        ("fire.v", "fired"),
        ("stale.a", "stale"),
        ("deeply.r", "deeply"),
        ("give up.v", "gave up"),
        ("art gallery", "art gallery"),
    ],
)
def test_every_part_of_speech_and_phrases(index, word, form):
    # Sentences that differ only in a number are near-duplicates, and give one row.
    rows = build_dataset(word, index, fast=True, kinds=["own"])
    assert [row.text[row.start : row.end] for row in rows] == [form]


def test_kinds_min_confidence_and_balance(index):
    def build_rows(**settings):
        return build_dataset("plant", index, fast=True, per_sense=8, **settings)

    all_kinds = build_rows()
    assert {row.kind for row in all_kinds} == {"own", "relative"}
    assert {row.kind for row in build_rows(kinds=["own"])} == {"own"}
    assert {row.kind for row in build_rows(kinds=["relative"], balance="corpus")} == {"relative"}
    threshold = sorted(row.confidence for row in all_kinds)[len(all_kinds) // 2]
    assert min(row.confidence for row in build_rows(min_confidence=threshold)) >= threshold
    assert len(set(Counter(row.sense for row in build_rows(balance="uniform")).values())) == 1


def test_train_and_fit_model_predict_the_same_senses(plant_dataset, index):
    text = "The plant closed and its workers left. Bees visit the plant for its flowers."
    for model in (train(plant_dataset, fast=True), fit_model(["plant"], index, fast=True)):
        assert [prediction.sense for prediction in model.predict(text)] == [FACTORY, FLORA]


def test_training_treats_only_reviewed_rows_as_gold(plant_dataset):
    def predict_sense(confidence):
        rows = [replace(row, sense=FLORA, confidence=confidence) for row in factory_rows]
        return train(rows, fast=True).predict(factory_rows[0].text)[0].sense

    first = next(row for row in plant_dataset if "engines" in row.text)
    factory_rows = [replace(first, id=str(n), text=f"{first.text} Line {n}.") for n in range(30)]
    assert (predict_sense(0.9), predict_sense(1)) == (FACTORY, FLORA)


def test_custom_word_inside_a_longer_name_is_dropped(index, senses_file):
    rows = build_dataset("apple", index, senses=senses_file, fast=True)
    assert {row.text.partition(" ")[0] for row in rows} == {"Investors"}


def test_rows_are_independent_of_worker_count(plant_dataset, index):
    parallel_dataset = build_dataset(["plant", "fire.v"], index, fast=True, workers=Workers(jobs=2))
    assert [row for row in parallel_dataset if row.word == "plant"] == plant_dataset.rows
