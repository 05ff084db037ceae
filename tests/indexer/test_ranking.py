import math
import shutil

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kinsense.indexer import CorpusIndex, build_index, ranking


def get_ranked_ids(index, forms, *arguments, **options):
    documents = index.rank_documents(forms, *arguments, **options)
    return [index.read_hits(document, forms)[0].doc for document in documents]


def test_documents_are_ranked_by_weight_idf_and_length(make_index):
    index = make_index(
        "The bank lent money.",
        "The river bank had mud.",
        "A river bank. " + "Words that make the document longer. " * 20,
        "A river with mud, and money.",
        "The bank of a river.",
        "The banks raised an interest rate.",
    )
    forms = ["bank", "banks"]
    assert get_ranked_ids(index, forms, {"River": 1, "mud": 1, "zebra": 9}, 3) == ["d1", "d4", "d2"]
    assert get_ranked_ids(index, forms, {"river": 1, "money": 1}, 1) == ["d0"]
    assert get_ranked_ids(index, forms, {"river": 5, "money": 1}, 1) == ["d4"]
    assert get_ranked_ids(index, forms, {"interest rate": 1}, 1) == ["d5"]
    best = index.rank_documents(forms, {"mud": 1}, 1)
    remaining = get_ranked_ids(index, forms, {"mud": 1}, 9, exclude=set(best))
    assert sorted(remaining) == ["d0", "d2", "d4", "d5"]
    assert index.rank_documents("zebra", {"mud": 1}, 5) == index.rank_documents(forms, {}, 0) == []
    assert [index.count_documents(form) for form in ("Bank", "river bank", "?")] == [4, 2, 0]


def test_ties_are_seeded_and_phrases_are_verified(make_index):
    index = make_index(*(f"A hot dog {n}." for n in range(30)), "It was hot. Dog days.")
    first = get_ranked_ids(index, "hot dog", {"days": 1}, 40)
    assert len(first) == 30 and get_ranked_ids(index, "hot dog", {"days": 1}, 5) == first[:5]
    assert get_ranked_ids(index, "hot dog", {"days": 1}, 40, seed=1) != first


def test_read_hits_returns_sentences_in_text_order(make_index):
    index = make_index("A bank shut. It rained. Two banks opened.\n\nA banker left the bank.")
    assert [hit.text for hit in index.read_hits(0, ["bank", "banks"])] == [
        "A bank shut.",
        "Two banks opened.",
        "A banker left the bank.",
    ]
    assert index.read_hits(0, []) == []


def test_generation_changes_with_every_build_that_writes(corpus, tmp_path):
    def get_generation(**options):
        return CorpusIndex(build_index(corpus, tmp_path / "index", **options).path).generation

    first, rebuilt = get_generation(), get_generation(rebuild=True)
    assert get_generation() == rebuilt
    shutil.rmtree(tmp_path / "index")
    assert len({first, rebuilt, get_generation()}) == 3


row_sets = st.sets(st.integers(0, 40))


@given(row_sets.filter(bool), st.lists(row_sets, max_size=4), st.integers(1, 9))
def test_ranking_equals_a_full_sort(candidates, postings, sort_size):
    def to_rows(values):
        return np.array(sorted(values), np.int32)

    rows = to_rows(candidates)
    scores = ranking.compute_scores(
        rows, np.ones(len(rows)), [(to_rows(p), 2) for p in postings], 41
    )
    expected = [sum(2 * math.log(42 / (len(p) + 0.5)) for p in postings if r in p) for r in rows]
    assert np.allclose(scores, expected)
    keys = ranking.compute_sort_keys(rows.astype(np.uint64), "salt")
    ranked = list(ranking.iterate_by_score(rows, scores, keys, sort_size))
    assert ranked == [row for *_, row in sorted(zip(-scores, keys, rows, strict=True))]
