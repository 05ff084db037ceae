"""Tokens, lemmas and names of ordinary text, before any sense is scored."""

import json
from pathlib import Path

import pytest

from kinsense.allwords import Reason, Tagger
from kinsense.allwords.candidates import CandidateLookup
from kinsense.allwords.preprocessing import expressions
from kinsense.allwords.preprocessing.preprocessor import Preprocessor
from kinsense.lexicon import Inventory
from kinsense.text.chunking import Block

REGRESSIONS_PATH = Path(__file__).parents[1] / "data" / "regressions" / "tokens.jsonl"
REGRESSIONS = list(map(json.loads, REGRESSIONS_PATH.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def read_sentences(wordnet):
    preprocessor = Preprocessor(CandidateLookup(Inventory(wordnet=wordnet)), compoundify=True)
    return lambda text: next(preprocessor.read_raw_blocks([Block(text, 0, 1)]))


def index_tokens(sentences):
    return {s.text[token.start : token.end]: token for s in sentences for token in s.tokens}


@pytest.mark.parametrize("case", REGRESSIONS, ids=lambda case: case["text"])
def test_regression(read_sentences, case):
    sentences, expected = read_sentences(case["text"]), case["expected"]
    if "sentence_count" in expected:
        assert len(sentences) == expected["sentence_count"]
        return
    token = index_tokens(sentences)[case["token"]]
    if "sense" in expected:
        assert token.reason is Reason.NAME
    else:
        expected_lemma = expected["lemma"].replace(" ", "_")
        assert (token.lemma, token.pos, token.reason) == (expected_lemma, expected["pos"], None)


@pytest.mark.parametrize(
    ("text", "expected_lemmas"),
    [
        ("Walk the DOG and lock the CAR.", {"DOG": "dog", "CAR": "car"}),
        ("WARNING: KEEP HANDS AWAY FROM THE BLADE.", {"KEEP": "keep", "BLADE": "blade"}),
        ("She has AIDS.", {"AIDS": "aids"}),
        ("Mix the Eggs with Milk and Honey.", {"Milk": "milk", "Honey": "honey"}),
        ("Toppings: Cheese, Ham, Mushrooms, Olives.", {"Ham": "ham", "Olives": "olive"}),
        ("The Tenant shall pay the Rent.", {"Tenant": "tenant", "Rent": "rent"}),
        ("Mark the page with a pencil.", {"Mark": "mark"}),
        ("They flew from Jordan to Turkey.", {"Jordan": "jordan", "Turkey": "turkey"}),
        ("Herbert Spencer lived long. Spencer wrote much.", {"Spencer": "spencer"}),
        ("The *kettle* and _teapot_ broke.", {"kettle": "kettle", "teapot": "teapot"}),
        ("Price:apples;pears!plums?grapes", {"apples": "apple", "plums": "plum"}),
        ("The valley² and the river† flooded.", {"valley": "valley", "river": "river"}),
        ("She gave up the fight.", {"gave up": "give_up"}),
        ("A polar bear ate my credit card.", {"polar bear": "polar_bear"}),
        ("He has skin cancer.", {"skin": "skin", "cancer": "cancer"}),
        ("Oranges are rich in vitamin C. Eat them.", {"vitamin C.": "vitamin_c"}),
    ],
)
def test_words_get_their_lemmas(read_sentences, text, expected_lemmas):
    tokens = index_tokens(read_sentences(text))
    assert {word: tokens[word].lemma for word in expected_lemmas} == expected_lemmas


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Rose opened the door and Bill paid.", ["Rose", "Bill"]),
        ("Tell Chuck that Penny is here.", ["Chuck", "Penny"]),
        ("Will left early.", ["Will"]),
        ("April phoned in May.", ["April"]),
        ("Baker scored twice and Hunter missed.", ["Baker", "Hunter"]),
        ("Spencer missed the bus.", ["Spencer"]),
        ("Victoria baked a cake for Florence.", ["Victoria", "Florence"]),
        ("Michael Jordan retired. Jordan was tired.", ["Michael", "Jordan"]),
        ("The plumber Lincoln fixed our tap.", ["Lincoln"]),
        ("Donald Trump left. Trump and his wife flew home.", ["Donald", "Trump"]),
        ("OBAMA VISITS PARIS", ["OBAMA"]),
    ],
)
def test_names_get_no_sense(read_sentences, text, names):
    tokens = index_tokens(read_sentences(text))
    assert [word for word, token in tokens.items() if token.reason is Reason.NAME] == names


def test_common_noun_excludes_its_namesakes(read_sentences, wordnet):
    token = index_tokens(read_sentences("The crane lifted the beam."))["crane"]
    assert wordnet.find_sense("crane.n.01") in token.excluded_senses
    assert wordnet.find_sense("crane.n.04") not in token.excluded_senses


def test_verb_that_wordnet_lacks_gets_no_noun_sense(read_sentences):
    token = index_tokens(read_sentences("She texts her mother."))["texts"]
    assert token.reason is Reason.NOT_IN_WORDNET


@pytest.mark.usefixtures("passages")
@pytest.mark.parametrize(
    ("weight", "expected"),
    [(1e6, [("ran into", "run_into")]), (1e-6, [("ran", "run"), ("into", None)])],
)
def test_span_follows_the_winning_lemma(monkeypatch, weight, expected):
    monkeypatch.setattr(expressions, "EXPRESSION_WEIGHT", weight)
    text = "Hello. I ran into a friend."
    tokens = Tagger()(text)[1].tokens[1:-2]
    assert [(token.text, token.lemma) for token in tokens] == expected
    assert all(text[token.start : token.end] == token.text for token in tokens)
