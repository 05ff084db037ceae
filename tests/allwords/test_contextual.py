import json
from unittest.mock import Mock

import pytest

from kinsense.allwords import Reason, Tagger, corpus_adaptation
from kinsense.contextual import running_text_preset
from kinsense.contextual.encoder.backends import CpuBackend
from kinsense.contextual.sense_embeddings import load_sense_embeddings
from kinsense.core import Workers
from kinsense.indexer import CorpusIndex, build_index

RIVER = "Reeds grew on the muddy bank of the river."
MONEY = "The bank refused them a mortgage."
SLOPE, LENDER = "bank%1:17:01::", "bank%1:14:00::"


@pytest.fixture(scope="module")
def tagger():
    return Tagger(fast=True)


def tag_tokens(tagger, text):
    return [token for sentence in tagger(text) for token in sentence.tokens]


def find_token(tagger, text, spelling="bank"):
    return next(token for token in tag_tokens(tagger, text) if token.text.lower() == spelling)


def test_one_word_gets_two_senses_in_one_text(tagger):
    banks = [token for token in tag_tokens(tagger, f"{RIVER} {MONEY}") if token.text == "bank"]
    assert [token.sense for token in banks] == [SLOPE, LENDER]
    assert all(0 < token.score <= 1 and token.gloss and token.synset for token in banks)


def test_context_beats_the_first_sense():
    text = "Move the cursor with the mouse, or use the keyboard."
    assert find_token(Tagger(), text, "mouse").sense == "mouse%1:06:00::"


@pytest.mark.parametrize(
    "text",
    ["\n\n", "🙂 3.14 https://example.com 銀行 bank\u200b.", "the bank and " * 400, "bank\0\ud800"],
    ids=["empty", "odd tokens", "long sentence", "broken characters"],
)
def test_any_token_has_a_sense_or_a_reason(tagger, text):
    tagged_tokens = tag_tokens(tagger, text)
    assert bool(tagged_tokens) == bool(text.strip())
    for token in tagged_tokens:
        assert text[token.start : token.end] == token.text
        assert (token.sense is None) != (token.reason is None)


def test_scores_leave_room_for_an_unlisted_sense():
    trace = find_token(Tagger(fast=True, trace=True), RIVER).trace
    assert 0.9 < sum(sense.score for sense in trace.senses) < 1


def test_a_word_with_one_sense_scores_low_where_it_does_not_fit():
    texts = (
        "The senator deleted a tweet that insulted his followers.",
        "We heard the tweet of a small bird.",
    )
    unlisted, listed = (find_token(Tagger(), text, "tweet").score for text in texts)
    assert unlisted < 0.5 < listed


def test_custom_senses_and_none_of_these(tmp_path):
    (path := tmp_path / "senses.toml").write_text('[bank.lender]\nwordnet = ["bank%1:14:00::"]')
    tagger = Tagger(fast=True, senses=path)
    assert find_token(tagger, MONEY).sense == "bank.lender"
    assert find_token(tagger, RIVER).reason is Reason.NONE_OF_THESE


def test_index_changes_uncertain_scores_and_updates_invalidate_the_cache(tagger, tmp_path):
    def score_with_corpus(lines):
        (tmp_path / "corpus.txt").write_text("\n".join(lines))
        index = build_index(tmp_path / "corpus.txt", tmp_path / "index").path
        return find_token(Tagger(fast=True, index=index), ambiguous_text).score

    ambiguous_text, baseline_score = (
        "We saw the bank.",
        find_token(tagger, "We saw the bank.").score,
    )
    rivers = [f"They fished from the bank of the stream for {n} hours." for n in range(2, 12)]
    loans = [f"The bank lent {n} dollars to the farmer." for n in range(2, 12)]
    assert score_with_corpus(["Nothing of the kind is here."]) == pytest.approx(baseline_score)
    assert len({baseline_score, score_with_corpus(rivers), score_with_corpus(rivers + loans)}) == 3


def test_adaptations_are_cached_by_weights_and_pos_tagger(wordnet, tmp_path, monkeypatch):
    (tmp_path / "corpus.txt").write_text(RIVER)
    index = CorpusIndex(build_index(tmp_path / "corpus.txt", tmp_path / "index").path)
    adaptation, preset = (
        corpus_adaptation.CorpusAdaptation(index, wordnet),
        running_text_preset(True),
    )
    monkeypatch.setattr(corpus_adaptation, "adapt_model", adapt_model := Mock())
    for variant in (preset, preset, preset._replace(coefficients={})):
        adaptation.load_adjustment("bank", "n", variant)
    assert adapt_model.call_count == 2
    monkeypatch.setattr(corpus_adaptation, "get_tagger_fingerprint", lambda: "changed")
    adaptation.load_adjustment("bank", "n", preset)
    assert adapt_model.call_count == 3


def test_sense_vectors_outside_the_table_are_built_once(wordnet, monkeypatch):
    senses = wordnet.get_senses("aardwolf", "n")
    expected = load_sense_embeddings(wordnet, senses, fast=True)
    monkeypatch.setattr(CpuBackend, "__call__", None)
    assert expected.any() and (load_sense_embeddings(wordnet, senses, fast=True) == expected).all()


def test_results_are_independent_of_worker_count(tagger):
    documents = [f"{RIVER} {number}" + " ." * 3000 for number in range(3)]
    assert list(tagger.pipe(documents, Workers(jobs=2))) == list(tagger.pipe(documents))


def test_tag_command_defaults_to_contextual(invoke):
    records = map(json.loads, invoke("tag", "--json", stdin=RIVER).splitlines())
    assert {token["text"]: token["sense"] for token in records}["bank"] == SLOPE
