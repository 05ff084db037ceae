import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV

from kinsense.classifier import ContextualClassifier, load_model, train
from kinsense.core import InputError
from kinsense.lexicon import Inventory

RIVER_SENSE, FINANCE_SENSE = "bank%1:17:01::", "bank%1:14:00::"
RIVER_SENTENCES = [
    "Willows lined the bank of the river.",
    "We pulled the boat up the muddy bank.",
    "The stream had worn its banks away.",
    "Otters nest in the steep bank above the water.",
]
FINANCE_SENTENCES = [
    "The bank refused them a mortgage.",
    "Two large banks reported losses on loans.",
    "She works for a bank that lends to farmers.",
    "Regulators closed the failing bank.",
]
SENSES_TOML = """
[mouse.device]
gloss = "a hand-held device that moves the pointer on a computer screen"
[mouse.animal]
relatives = ["rat", "hamster", "vole"]

[Ruby.language]
gloss = "a programming language"
examples = ["The web server is written in Ruby."]
[Ruby.gem]
wordnet = ["ruby%1:21:00::"]

[bass.fish]
wordnet = ["bass%1:13:02::", "bass%1:13:01::", "bass%1:05:00::"]
[bass.instrument]
wordnet = ["bass%1:06:02::"]
"""


def predict_senses(word, sentences, fast=True, **options):
    model = train(entries=[word], fast=fast, **options)
    return [prediction.sense for prediction in model.answer(word, sentences)]


@pytest.fixture
def inventory(tmp_path):
    (tmp_path / "senses.toml").write_text(SENSES_TOML)
    return Inventory(tmp_path / "senses.toml")


@pytest.mark.parametrize("fast", [True, False])
def test_zero_shot_prediction_separates_senses(fast):
    assert (
        predict_senses("bank", RIVER_SENTENCES[:2] + FINANCE_SENTENCES[:2], fast)
        == [RIVER_SENSE] * 2 + [FINANCE_SENSE] * 2
    )


@pytest.mark.parametrize(
    ("word", "sentence", "sense"),
    [
        ("fire.v", "The company fired him for being late.", "fire%2:41:00::"),
        ("stale.a", "The bread was stale and hard.", "stale%3:00:00::"),
        ("deeply.r", "She was deeply moved by the letter.", "deeply%4:02:00::"),
        ("station", "We waited for a train at the railway station.", "railway_station%1:06:00::"),
        ("give.v", "He gave up smoking last year.", "give_up%2:"),
    ],
)
def test_every_part_of_speech_and_compounds(word, sentence, sense):
    assert predict_senses(word, [sentence])[0].startswith(sense)


def test_gold_labels_override_definitions():
    swapped = [FINANCE_SENSE] * 4 + [RIVER_SENSE] * 4
    classifier = ContextualClassifier("bank", fast=True).fit(
        (RIVER_SENTENCES + FINANCE_SENTENCES) * 10, swapped * 10
    )
    assert list(classifier.predict(RIVER_SENTENCES + FINANCE_SENTENCES)) == swapped


def test_unlabeled_occurrences_increase_confidence():
    before, after = (
        ContextualClassifier("bank", fast=True)
        .fit(X)
        .predict_proba(RIVER_SENTENCES[:1] + FINANCE_SENTENCES[:1])
        for X in ([], (RIVER_SENTENCES[1:] + FINANCE_SENTENCES[1:]) * 5)
    )
    assert np.allclose(after.sum(axis=1), 1)
    assert after[0, 0] + after[1, 1] > before[0, 0] + before[1, 1]


def test_grid_search_on_raw_sentences():
    search = GridSearchCV(ContextualClassifier("bank"), {"fast": [True]}, cv=2, error_score="raise")
    search.fit(RIVER_SENTENCES + FINANCE_SENTENCES, [RIVER_SENSE] * 4 + [FINANCE_SENSE] * 4)
    assert search.best_score_ >= 0.75


@pytest.mark.parametrize(("y", "message"), [(["shore"], "not a sense"), ([], "one sense for each")])
def test_invalid_labels_raise_input_error(y, message):
    with pytest.raises(InputError, match=message):
        ContextualClassifier("bank", fast=True).fit(RIVER_SENTENCES[:1], y)


@pytest.mark.parametrize("case", [str, str.lower])
@pytest.mark.parametrize(
    ("word", "sentence", "sense"),
    [
        ("mouse", "Click the icon with the left button of the mouse.", "mouse.device"),
        ("mouse", "The cat caught a mouse in the barn.", "mouse.animal"),
        ("ruby", "We ported the compiler from Python to Ruby.", "Ruby.language"),
        ("ruby", "Her ring had a ruby set between two diamonds.", "Ruby.gem"),
        ("bass", "We caught three bass in the lake.", "bass.fish"),
        ("bass", "He is a bass who sings in the opera chorus.", "none"),
    ],
)
def test_custom_senses_need_no_rows(inventory, word, sentence, sense, case):
    assert predict_senses(word, [case(sentence)], fast=False, senses=inventory) == [sense]


def test_occurrence_matching_no_custom_sense_is_none(tmp_path):
    path = tmp_path / "senses.toml"
    path.write_text('[Kafka.software]\ngloss = "a distributed system that streams log messages"')
    sentences = ["Our servers publish events to Kafka.", "Kafka wrote his novels in Prague."]
    assert predict_senses("Kafka", sentences, False, senses=Inventory(path)) == [
        "Kafka.software",
        "none",
    ]


def test_sense_weight_scales_the_prior(tmp_path):
    def compute_odds(weight):
        path = tmp_path / "senses.toml"
        path.write_text(SENSES_TOML.replace("[mouse.animal]", f"[mouse.animal]\nweight = {weight}"))
        classifier = ContextualClassifier(Inventory(path).entry("mouse"), fast=True).fit()
        device, animal, _ = classifier.predict_proba(["There is a mouse."])[0]
        return animal / device

    assert compute_odds(10) == pytest.approx(10 * compute_odds(1), rel=1e-3)


def test_adapted_model_round_trips(tmp_path):
    model = train(entries=["bank"], fast=True)
    model.estimators[model.entry("bank")].fit(RIVER_SENTENCES + FINANCE_SENTENCES)
    model.save(tmp_path / "model")
    assert load_model(tmp_path / "model").answer("bank", RIVER_SENTENCES) == model.answer(
        "bank", RIVER_SENTENCES
    )
