from collections import Counter
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from kinsense.formats import Dataset, Row, dataset_header, is_held_out
from kinsense.formats.balancing import resample_rows

# For each word, for each sense, the document number of each row.
WORDS = st.lists(
    st.lists(st.lists(st.integers(0, 15), min_size=1, max_size=12), min_size=1, max_size=4),
    min_size=1,
    max_size=3,
)


def make_rows(word, sense, documents):
    return [
        Row(f"{word}-{sense}-{n}", "own", str(word), "n", str(sense), "w", 0, 1, doc=f"d{document}")
        for n, document in enumerate(documents)
    ]


@given(WORDS, st.sampled_from([0.2, 0.9]), st.integers(0, 3), st.booleans())
def test_split_invariants(words, test_share, seed, is_balanced):
    rows = [
        row
        for word, senses in enumerate(words)
        for sense, documents in enumerate(senses)
        for row in resample_rows(
            make_rows(word, sense, documents),
            max(map(len, senses)) if is_balanced else len(documents),
            0,
        )
    ]
    header = dataset_header(settings={"balance": "uniform" if is_balanced else None})
    training, test = Dataset(rows, header).split(test_share, seed)
    assert {row.doc for row in training}.isdisjoint(row.doc for row in test)
    assert all("+" not in row.id and is_held_out(row, test_share, seed) for row in test)
    ids = [row.id for row in (*training, *test)]
    assert len(set(ids)) == len(ids)
    assert {id for id in ids if "+" not in id} == {row.id for row in rows if "+" not in row.id}
    counts = Counter((row.word, row.sense) for row in training)
    assert set(counts) == {(row.word, row.sense) for row in rows}
    if is_balanced:
        assert len({(word, count) for (word, _), count in counts.items()}) == len(words)
    else:
        assert len(ids) == len(rows)


def test_training_set_keeps_the_oversampled_proportions():
    rare_rows = resample_rows(make_rows("w", "rare", range(1000, 1010)), 100, 0)
    training, _ = Dataset(make_rows("w", "common", range(400)) + rare_rows).split()
    counts = Counter(training.senses)
    assert counts["rare"] == round(counts["common"] / 4) < 100


def test_user_ids_with_a_plus_are_not_duplicates():
    rows = [replace(row, id=f"a+{row.doc[1:]}", text=row.doc) for row in make_rows(0, 0, range(50))]
    training, test = Dataset(rows).split()
    assert sorted([*training, *test], key=rows.index) == rows
