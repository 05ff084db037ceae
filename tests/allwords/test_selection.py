"""Abstention, probabilities that sum to less than 1, supersenses and stop lists."""

import pytest

from kinsense.allwords import Output, Reason, Sentence, Tagger, Token
from kinsense.allwords.contextual import ContextualMethod
from kinsense.allwords.stop_words import StopList
from kinsense.core import InputError
from kinsense.text.chunking import Block

# "oxygen" has one sense, and "hammock" two.
SENTENCE = Sentence("oxygen hammock", [Token(0, 6, "oxygen", "n"), Token(7, 14, "hammock", "n")])


@pytest.fixture
def tag_with_fixed_scores(monkeypatch):
    class FixedScores:
        def __init__(self, *_):
            pass

        def score(self, passage):
            return [[0.25], [0.125, 0.5]]

    monkeypatch.setattr(f"{ContextualMethod.__module__}.ContextualMethod", FixedScores)
    return lambda **options: Tagger(**options)([SENTENCE])[0]


def test_scores_are_not_renormalized(tag_with_fixed_scores):
    sentence = tag_with_fixed_scores(trace=True)
    assert [(token.number, token.score) for token in sentence.tokens] == [(1, 0.25), (2, 0.5)]
    trace = sentence.tokens[1].trace
    assert [sense.score for sense in trace.senses] == [0.125, 0.5]
    assert trace.unlisted_probability == 0.375
    assert "no listed sense: 0.75" in Output("table", 4)(Block(SENTENCE.text, 0, 1), [sentence])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"context_score": 0.25}, [None, 2]),
        ({"context_score": 0.6, "usemono": True}, [1, None]),
        ({"context_score": 0.6, "backoff": True}, [1, 1]),
        ({"min_confidence": 0.5}, [None, 2]),
        ({"min_confidence": 0.6, "usemono": True, "backoff": True}, [None, None]),
    ],
    ids=str,
)
def test_thresholds_apply_to_the_probability(tag_with_fixed_scores, options, expected):
    assert [token.number for token in tag_with_fixed_scores(**options).tokens] == expected


def test_abstention_keeps_only_the_score(tag_with_fixed_scores):
    token = tag_with_fixed_scores(min_confidence=0.3).tokens[0]
    assert (token.reason, token.score, token.lemma) == (Reason.UNSURE, 0.25, "oxygen")
    assert token.sense is token.synset is token.supersense is None


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [("contextual", 80, r"\[0, 1\]; got 80"), ("lesk", 0.5, "--context-score")],
)
def test_invalid_min_confidence(method, value, message):
    with pytest.raises(InputError, match=message):
        Tagger(method, min_confidence=value)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [(["bank%1:06:00::", "bank%1:06:01::"], "noun.artifact"), (["bank#n#1", "bank#n#2"], None)],
)
def test_custom_sense_has_the_supersense_that_its_keys_share(tmp_path, keys, expected):
    (path := tmp_path / "senses.toml").write_text(f"[bank.custom]\nwordnet = {keys}")
    [token] = Tagger("first-sense", senses=path)("bank")[0].tokens
    assert (token.sense, token.supersense) == ("bank.custom", expected)


def test_stop_lists_combine(tag, invoke, tmp_path):
    expected = "in#o dog#o cat#n#1"
    stop_lists = ["english", StopList(frozenset(["dog"]))]
    assert tag("in dog cat", "first-sense", stoplist=stop_lists) == expected
    (path := tmp_path / "stop.txt").write_text("/d.g/")
    options = "--stoplist", "english", "--stoplist", path, "--output", "perl"
    assert invoke("tag", "--method", "first-sense", *options, stdin="in dog cat") == f"{expected}\n"
