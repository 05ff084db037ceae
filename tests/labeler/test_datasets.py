import inspect
import json
from collections import Counter
from dataclasses import fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import InputError, OutputError
from kinsense.formats import Row, read_dataset
from kinsense.formats.balancing import resample_by_wordnet_counts
from kinsense.labeler import (
    Labeler,
    LabelSettings,
    build_dataset,
    fit_model,
    read_word_list,
    write_dataset,
)
from kinsense.labeler.drop_counts import DropCounter, merge_drop_counts
from kinsense.labeler.word_lists import read_raw_word_list
from kinsense.lexicon import Entry, Inventory, Sense


def count_rows_per_sense(dataset):
    counts = Counter(row.sense for row in dataset)
    return [counts[sense.id] for entry in dataset.entries for sense in entry.senses]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"method": "p1", "per_sense": None}, [30, 6]),
        ({"method": "p1", "per_sense": 10}, [10, 2]),
        ({"method": "p2", "per_sense": None}, [30, 15]),  # no counts, so 1 to 1/2
        ({"method": "p2", "per_sense": 10}, [10, 5]),
        ({"method": "p1", "balance": "uniform"}, [30, 30]),
    ],
)
def test_balance(corpus, settings, expected):
    dataset = build_dataset("detention", corpus, **settings)
    assert count_rows_per_sense(dataset) == expected
    assert len({row.id for row in dataset}) == len(dataset)
    assert len({row.text for row in dataset}) == expected[0] + min(6, expected[1])


def test_p1_keeps_proportions_without_reading_everything(corpus):
    first, second = count_rows_per_sense(
        build_dataset("accident", corpus, method="p1", per_sense=20)
    )
    assert (first, second) == (6, 20)  # of 25 and 80


def test_samples_are_seeded_and_spread_over_documents(corpus):
    a, b, c = (
        build_dataset("detention", corpus, method="p2", per_sense=6, seed=s) for s in (1, 1, 2)
    )
    assert a == b and a.rows != c.rows
    assert len({row.doc for row in a}) == len(a) == 9


def make_rows(counts):
    return [
        Row(f"{sense}-{n}", "relative", "w", "n", str(sense), "w", 0, 1)
        for sense, count in enumerate(counts)
        for n in range(count)
    ]


def make_entry(frequencies):
    return Entry("w", "n", tuple(Sense(str(n), "", count=f) for n, f in enumerate(frequencies)))


def test_resampling_gives_the_thesis_figures():
    rows = resample_by_wordnet_counts(make_rows([2047, 14164]), make_entry([8, 5]))
    assert Counter(row.sense for row in rows) == {"0": 2047, "1": 1279}
    rows = resample_by_wordnet_counts(make_rows([0, 10, 1]), make_entry([9, 4, 2]))
    assert Counter(row.sense for row in rows) == {"1": 10, "2": 5}


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=5))
def test_resampling_keeps_every_sense_and_oversamples_evenly(senses):
    counts, frequencies = zip(*senses, strict=True)
    rows = resample_by_wordnet_counts(make_rows(counts), make_entry(frequencies))
    assert {row.sense for row in rows} == {str(n) for n, count in enumerate(counts) if count}
    assert len({row.id for row in rows}) == len(rows)
    for sense in {row.sense for row in rows}:
        duplicate_counts = Counter(
            row.id.partition("+")[0] for row in rows if row.sense == sense
        ).values()
        assert max(duplicate_counts) - min(duplicate_counts) <= 1


def test_one_error_lists_every_invalid_setting(corpus):
    with pytest.raises(InputError) as caught:
        Labeler(corpus, method="p1", per_sense=0, kinds=["own"], balance="x", min_confidence=0.5)
    assert len(str(caught.value).splitlines()) == 4


@pytest.mark.parametrize("entry_point", [Labeler, build_dataset, write_dataset])
def test_help_shows_every_option(entry_point):
    parameters = inspect.signature(entry_point).parameters
    assert all(parameters[field.name].default == field.default for field in fields(LabelSettings))
    assert all(f" {name}: " in entry_point.__doc__ for name in parameters)


def test_merged_drop_counts_break_ties_by_first_occurrence():
    first_stage, second_stage = DropCounter(), DropCounter()
    second_stage.add("early")
    first_stage.add("late")
    first_stage.add("frequent", 2)
    second_stage.add("absent", 0)
    merged = merge_drop_counts([first_stage, second_stage])
    assert list(merged.items()) == [("frequent", 2), ("early", 1), ("late", 1)]


def test_write_dataset_writes_splits_and_card(corpus, tmp_path):
    words, out, test = (
        ["detention", "Detentions", "accident"],
        tmp_path / "a.jsonl",
        tmp_path / "b.csv",
    )
    report = write_dataset(words, corpus, out, test_out=test, test_share=0.3, method="p2")
    splits = read_dataset(out), read_dataset(test)
    assert [split.rows for split in splits] == [
        split.rows for split in build_dataset(words, corpus, method="p2").split(0.3)
    ]
    assert (report.rows, report.test_rows) == tuple(map(len, splits))
    assert not {row.doc for row in splits[0]} & {row.doc for row in splits[1]}
    assert "repeated sentence" in report.card.read_text()
    duplicate_count = sum("+" in row.id for row in splits[0] if row.word == "detention")
    assert report.words[0].senses[1].copies == duplicate_count > 0
    assert not any("+" in row.id for row in splits[1])


def test_foreign_file_is_not_overwritten(corpus, tmp_path):
    (out := tmp_path / "mine.jsonl").write_text("mine")
    with pytest.raises(OutputError):
        write_dataset("accident", corpus, out, method="p1")
    assert out.read_text() == "mine"


def test_fit_model_accepts_a_single_word():
    entry = Inventory().entry("bass")
    for word in ("bass", entry):
        assert list(fit_model(word, method="first-sense").estimators) == [entry]


@pytest.mark.parametrize("method", ["Contextual", "First-Sense"])
def test_fit_model_normalizes_the_method_name(method):
    assert fit_model(["bass"], method=method, fast=True).method == method.lower()


def test_fit_model_uses_the_wordnet_of_the_inventory(corpus, wordnet, tmp_path, monkeypatch):
    inventory = Inventory(wordnet=wordnet)
    monkeypatch.setenv("KINSENSE_WORDNET", str(tmp_path / "missing"))  # The default cannot load.
    model = fit_model(["accident"], corpus, senses=inventory, fast=True)
    assert model.estimators[inventory.entry("accident")].model_.corpus_adjustment is not None


def test_fit_model(corpus):
    entry, text = (
        Inventory().entry("detention"),
        "The judge reduced the detention on the farm by 2 dollars.",
    )
    assert fit_model([entry], corpus, "p2").predict(text)[0].sense == entry.senses[1].id
    assert fit_model([entry], None, "first-sense").predict(text)[0].sense == entry.senses[0].id
    only_second = replace(entry, senses=entry.senses[1:])
    assert fit_model([only_second], None, "random").predict(text)[0].sense == entry.senses[1].id
    with pytest.raises(InputError, match="--index"):
        fit_model([entry], None, "p1")


@pytest.mark.parametrize(
    "content",
    [
        b"bank.v\nart gallery\nword\n",
        '\ufeff# mine\r\nBank , verb\r\n\r\n"Art Galleries",\r\nword,n'.encode("utf-16-le"),
        b"My words;;\n;;\nNote;Word;POS\nx;bank;V\n;art gallery;\n;word;n\n",
        b"Word\nbank.v\nart_gallery\nword.n\n",
    ],
    ids=["plain", "typed on Windows", "spreadsheet", "one column"],
)
def test_word_lists(tmp_path, content):
    (path := tmp_path / "words.txt").write_bytes(content)
    assert [e.name for e in read_word_list(path, Inventory())] == [
        "bank.v",
        "art_gallery.n",
        "word.n",
    ]


def test_word_list_errors_include_line_numbers(tmp_path):
    (path := tmp_path / "words.txt").write_text("bank\nacident\nbank,dog\n")
    with pytest.raises(InputError, match=r"(?s)line 2: .*accident.*line 3: 'dog'"):
        read_word_list(path, Inventory())
    path.write_text("bank\nacident\n")
    assert len(read_word_list(path, Inventory(), skip_unknown=True)) == 1
    assert read_raw_word_list(path) == ["bank", "acident"]


def test_label_command(kinsense, corpus, senses_file, tmp_path):
    arguments = ("--method", "p2", "--index", corpus.path, "--out", tmp_path / "data.jsonl")
    text = kinsense("label", "detention", "verdict", *arguments).stdout
    assert "custody 30" in text and "No rows for: verdict%1:04:00::" in text
    report = json.loads(kinsense("label", "--senses", senses_file, *arguments, "--json").stdout)
    assert [sense["relatives"] for sense in report["words"][0]["senses"]] == [
        {"Microsoft": 2},
        {"pear": 1},
    ]
    assert "Name the words" in kinsense("label", *arguments, status=1).stderr
