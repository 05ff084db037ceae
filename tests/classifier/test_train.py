import json
from dataclasses import replace

import pytest

from kinsense.classifier import FEATURES, LEARNERS, SenseClassifier, load_model, train
from kinsense.core import InputError, StoreError, UnknownWordError
from kinsense.formats import Dataset, Row
from kinsense.labeler import Corrections
from kinsense.lexicon import Inventory

RIVER_SENSE, FINANCE_SENSE = "bank%1:17:01::", "bank%1:14:00::"
TEXT = "We fished from the muddy bank of the stream. A bank lent money and raised its rates."


@pytest.mark.parametrize(
    ("method", "features"),
    [
        *((method, None) for method in ("contextual", "p1", "p2", "p3")),
        *((learner, features) for learner in LEARNERS for features in FEATURES),
    ],
)
def test_each_method_fits_and_round_trips(bank_dataset, tmp_path, method, features):
    model = train(bank_dataset, method=method, features=features, fast=True)
    assert [p.sense for p in model.answer("bank", bank_dataset)] == bank_dataset.senses
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded(TEXT) == model(TEXT)
    assert (loaded.method, loaded.corpus) == (method, "c0ffee")


@pytest.mark.parametrize("method", ["first-sense", "random", "p1", *LEARNERS])
def test_training_accepts_a_single_row(bank_dataset, tmp_path, method):
    features = "words" if method in LEARNERS else None
    model = train(bank_dataset.rows[:1], method=method, features=features)
    model.save(tmp_path / "model")
    assert len(model(TEXT)) == 2
    assert load_model(tmp_path / "model")(TEXT) == model(TEXT)


def test_p2_resamples_only_unbalanced_datasets(bank_dataset):
    assert train(bank_dataset, method="p1").rows == {"bank.n": {RIVER_SENSE: 8, FINANCE_SENSE: 8}}
    assert train(bank_dataset, method="p2").rows == {"bank.n": {RIVER_SENSE: 8, FINANCE_SENSE: 6}}
    balanced = replace(bank_dataset, header={"settings": {"method": "p2"}})
    assert train(balanced, method="p3").rows == {"bank.n": {RIVER_SENSE: 8, FINANCE_SENSE: 8}}


def test_p3_falls_back_at_low_probability(inventory):
    entry = inventory.entry("bank")
    rows = [
        Row("r", "given", "bank", "n", sense.id, "The bank.", 4, 8) for sense in entry.senses[1:4]
    ]
    [fallback] = train(rows, method="p3")("The bank.")
    first_sense_probability = entry.get_frequencies()[0] / sum(entry.get_frequencies())
    assert (fallback.sense, fallback.fallback, fallback.probability) == (
        RIVER_SENSE,
        True,
        first_sense_probability,
    )
    [tied] = train(rows, method="p2")("The bank.")
    assert (tied.sense, tied.fallback) == (FINANCE_SENSE, False)


def test_word_without_rows_falls_back_to_first_sense(bank_dataset):
    [prediction] = train(bank_dataset, method="p3", entries=["accident"])(
        "An accident at the bank."
    )
    assert (prediction.word, prediction.fallback) == ("accident", True)


def test_given_rows_are_merged_and_override_generated_rows(bank_dataset, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "word,sense,text\n"
        f"Bank,bank#n#2,{bank_dataset.rows[0].text}\n"
        "banks,depository_financial_institution.n.01,Two banks failed.\n"
    )
    assert train(bank_dataset, given=path, method="p1").rows == {
        "bank.n": {RIVER_SENSE: 7, FINANCE_SENSE: 10}
    }


def test_senseval_rows_are_merged_and_skips_are_logged(bank_dataset, tmp_path, caplog):
    instance = '<instance id="bank.{}"><context>The <head>bank</head> shut.</context></instance>'
    body = instance.format(1) + instance.format(2)
    (tmp_path / "s.xml").write_text(f'<corpus><lexelt item="bank.n">{body}</lexelt></corpus>')
    (tmp_path / "s.key").write_text(f"bank bank.1 {FINANCE_SENSE}\nbank bank.2 P\n")
    model = train(bank_dataset, given=tmp_path / "s.xml", key=tmp_path / "s.key", method="p1")
    assert model.rows == {"bank.n": {RIVER_SENSE: 8, FINANCE_SENSE: 9}}
    assert "1 tagged as a name" in caplog.text
    with pytest.raises(InputError, match="2 with no answer"):
        train(bank_dataset, given=tmp_path / "s.xml", method="p1")


def test_corrections_are_applied(bank_dataset, inventory, tmp_path):
    corrections, entry = Corrections(tmp_path / "corrections.jsonl"), inventory.entry("bank")
    corrections.reject(bank_dataset.rows[0])
    corrections.relabel(entry, bank_dataset.rows[1], FINANCE_SENSE)
    assert train(bank_dataset, corrections=corrections, method="p1").rows["bank.n"] == {
        RIVER_SENSE: 6,
        FINANCE_SENSE: 9,
    }
    corrections.merge(entry, [RIVER_SENSE, FINANCE_SENSE])
    assert train(bank_dataset, corrections=corrections, method="p1").rows["bank.n"] == {
        RIVER_SENSE: 15
    }


def test_dataset_header_supplies_custom_senses(senses_file, tmp_path):
    rows = [
        Row("1", "own", "apple", "n", "apple.company", "Apple sells phones.", 0, 5),
        Row("2", "own", "apple", "n", "Fruit", "I ate an apple pie.", 9, 14),
        Row("3", "own", "apple", "n", "none", "Fiona Apple sang.", 6, 11),
    ]
    Dataset(rows, entries=tuple(Inventory(senses_file).custom_entries)).save(tmp_path / "d.csv")
    model = train(tmp_path / "d.csv", method="logistic", features="words")
    predictions = model("AAPL sells phones.\n\nI ate an apple.\n\nFiona Apple sang.")
    assert [p.sense for p in predictions] == ["apple.company", "apple.fruit", "none"]


def test_train_command_accepts_only_a_senses_file(kinsense, senses_file, tmp_path):
    kinsense("train", "--senses", senses_file, "--fast", "--out", tmp_path / "model")
    senses_file.unlink()
    text = "Apple released a new phone and laptop.\nShe picked ripe apples in the orchard."
    predictions = load_model(tmp_path / "model")(text)
    assert [p.sense for p in predictions] == ["apple.company", "apple.fruit"]


def test_train_command_reports_row_counts_and_k(kinsense, bank_dataset, tmp_path):
    bank_dataset.save(tmp_path / "d.jsonl")
    process = kinsense("train", "d.jsonl", "--method", "p1", "--out", "m", "--json", cwd=tmp_path)
    [word] = json.loads(process.stdout)["words"]
    assert (word["k"], word["rows"][RIVER_SENSE]) == (1, 8)
    (tmp_path / "notes").write_text("mine")
    kinsense("train", "d.jsonl", "--method", "p1", "--out", "notes", cwd=tmp_path, status=1)
    assert (tmp_path / "notes").read_text() == "mine"


def test_invalid_arguments_raise_specific_errors(bank_dataset):
    with pytest.raises(InputError, match=r"Unknown method 'forest'.*Unknown features 'bits'"):
        train(bank_dataset, method="forest", features="bits")
    with pytest.raises(InputError, match="nothing to train on"):
        train()
    with pytest.raises(InputError, match="needs a dataset"):
        train(method="p3", entries=["bank"])
    with pytest.raises(InputError, match="row r1: 'shore' is not a sense of bank"):
        train([replace(bank_dataset.rows[0], id="r1", sense="shore")], method="p1")
    with pytest.raises(UnknownWordError, match="row r1"):
        train([replace(bank_dataset.rows[0], id="r1", word="bnak")], method="p1")
    with pytest.raises(StoreError, match=r"WordNet 1\.7"):
        train(replace(bank_dataset, header={"wordnet": "1.7"}), method="p1")


def test_entries_accepts_a_single_word_or_entry(inventory):
    for entries in ("bass", inventory.entry("bass")):
        assert [e.name for e in train(method="first-sense", entries=entries).entries] == ["bass.n"]


def test_method_and_feature_names_are_case_insensitive(bank_dataset):
    assert train(method="First-Sense", entries=["bank"]).method == "first-sense"
    assert train(bank_dataset, method="P2").rows == train(bank_dataset, method="p2").rows
    model = train(bank_dataset, method="SVM", features="Words")
    assert (model.method, model.settings["features"]) == ("svm", "words")
    classifier = SenseClassifier("bank", "Bayes", "Words").fit(bank_dataset, bank_dataset.senses)
    assert list(classifier.predict(bank_dataset)) == bank_dataset.senses
