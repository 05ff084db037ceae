import json
import pickle
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.core import StoreError
from kinsense.core.caching import BlobCache
from kinsense.indexer import CorpusIndex, Hit, analysis, build_index
from kinsense.indexer.storage import Manifest


def find_matches(index, *forms):
    hits = index.sentences(forms)
    return sorted(hit.text[start:end] for hit in hits for start, end in hit.spans)


def test_hit_has_normalized_sentence_and_offsets(make_index):
    text = "Héadline\n\nIt rained. The  Bank by the\nbank was shut. We left."
    assert list(make_index(text).sentences("bank")) == [
        Hit("d0", text.index("The"), "The Bank by the bank was shut.", ((4, 8), (16, 20)))
    ]


def test_words_match_exactly_in_any_case(make_index):
    index = make_index(
        "The BANK, the bank’s banker and “banks” on an embankment.",
        "He won't say who won at two o'clock. A clock struck.",
        "CAFÉ, cafe\u0301, cafe and Αθήνα; a B-52, Node.js, C++ and c. It is co\u00adoperative.",
    )
    assert find_matches(index, "bank") == ["BANK", "bank"]
    assert find_matches(index, "Bank", "banks") == ["BANK", "bank", "banks"]
    assert find_matches(index, "won", "clock") == ["clock", "won"]
    assert find_matches(index, "café") == ["CAFÉ", "café"]
    assert find_matches(index, "the") == ["The", "the"]
    for form in ("Αθήνα", "B-52", "Node.js", "C++", "cooperative", "o'clock"):
        assert find_matches(index, form.lower()) == [form]
    assert find_matches(index, "zebra", "", "?", 'a" OR b*') == []
    assert index.count(["bank", "banks", "BANK"]) == 3
    assert index.count("won") == 1


def test_phrases_match_only_as_written(make_index):
    index = make_index("A hot\u00a0dog, a Hot  Dog.", "It was hot. Dog days.", "Hot, dog, hot-dog.")
    assert find_matches(index, "hot dog") == ["Hot Dog", "hot dog"]
    assert find_matches(index, "hot dog", "hot-dog") == ["Hot Dog", "hot dog", "hot-dog"]
    assert index.count("hot dog") == 2


def test_matches_are_unique_and_round_robin_by_document(tmp_path, write_stories, small_segments):
    source = write_stories(tmp_path / "many.jsonl", count=300)
    index = CorpusIndex(build_index(source, tmp_path / "index").path)
    texts = [json.loads(line)["contents"] for line in source.read_text().splitlines()]
    for form in ("bank", "hot dog"):
        hits = list(index.sentences(form))
        expected = [len(re.findall(form, text, re.IGNORECASE)) for text in texts]
        assert sum(len(hit.spans) for hit in hits) == sum(expected)
        assert len({(hit.doc, hit.offset) for hit in hits}) == len(hits)
        documents = sum(map(bool, expected))
        assert len({hit.doc for hit in hits[:documents]}) == documents
        assert index.count(form) == pytest.approx(sum(expected), rel=0.15)
        assert list(index.sentences(form)) == hits
        reseeded = list(index.sentences(form, seed=1))
        assert reseeded != hits and Counter(reseeded) == Counter(hits)


def test_threads_share_an_index(corpus, tmp_path, monkeypatch):
    index = CorpusIndex(build_index(corpus, tmp_path / "index").path)
    words = ["bank", "river", "money", "boat", "tree"]
    forms = [*words, *(f"{first} {second}" for first in words for second in words)]
    with ThreadPoolExecutor(6) as pool:
        concurrent_hits = list(pool.map(lambda form: list(index.sentences(form)), forms))
    monkeypatch.setenv("KINSENSE_CACHE", str(tmp_path / "other-cache"))
    assert concurrent_hits == [list(CorpusIndex(index.path).sentences(form)) for form in forms]


def test_cached_form_does_not_start_jvm(make_index):
    index = make_index("A bank.")
    index.count("bank")
    script = (
        "import pickle, sys; index = pickle.load(sys.stdin.buffer);"
        "print(next(index.sentences('bank')).text, 'jnius' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(index))
    assert output.strip() == b"A bank. False"


def test_cache_is_invalidated_by_corpus_change(make_index):
    old = make_index("A bank.")
    assert old.count("bank") == 1
    pickled = pickle.dumps(old)
    assert make_index("No such word.", "The bank of the bank.").count("bank") == 2
    with pytest.raises(StoreError, match="updated while in use"):
        pickle.loads(pickled)


@given(st.text())
def test_terms_are_the_runs_of_letters_and_digits(text):
    stored = analysis.normalize_text(text)
    runs = re.findall(r"[^\W_]+", stored.decode())
    expected = ["".join(character.lower()[0] for character in run) for run in runs]
    assert analysis.extract_terms(stored).split() == expected
    assert not re.search(rb"[\x00-\x08\x0b-\x1f]", stored)


def test_postings_read_during_an_update_are_not_cached(corpus, tmp_path, monkeypatch):
    index = CorpusIndex(build_index(corpus / "a.jsonl", tmp_path / "index").path)
    with monkeypatch.context() as patch:
        patch.setattr(Manifest, "save", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            build_index([corpus / "a.jsonl", corpus / "b.jsonl"], index.path)
        put_many = Mock()
        patch.setattr(BlobCache, "put_many", put_many)
        assert {hit.doc[0] for hit in index.sentences("bank")} == {"a"}
    assert not any("bank" in key for call in put_many.call_args_list for key in call.args[0])
