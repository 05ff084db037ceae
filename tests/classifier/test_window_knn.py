import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinsense.classifier import WindowKNN
from kinsense.core import InputError


def compute_reference_votes(X, y, query, k, classes):
    """A direct implementation of IBk's voting rule."""
    mismatches = (query != X).sum(axis=1)
    votes = np.zeros(len(classes))
    for distance in range(np.sort(mismatches)[:k].max(initial=0) + 1):
        counts = [((mismatches == distance) & (y == label)).sum() for label in classes]
        votes += np.array(counts) / (np.sqrt(distance / 7) + 0.001)
    return votes


def select_reference_k(X, y, groups, max_k):
    classes = np.unique(y)

    def is_misclassified(row, k):
        others = groups != groups[row]
        return (
            classes[compute_reference_votes(X[others], y[others], X[row], k, classes).argmax()]
            != y[row]
        )

    return min(
        range(1, max_k + 1), key=lambda k: sum(is_misclassified(row, k) for row in range(len(y)))
    )


@given(st.integers(0, 10**6), st.integers(1, 20), st.integers(1, 3), st.booleans())
def test_matches_the_reference_implementation(seed, row_count, tag_count, grouped):
    generator = np.random.default_rng(seed)
    X, y = generator.integers(tag_count, size=(row_count, 7)), generator.integers(3, size=row_count)
    groups = generator.integers(row_count, size=row_count) if grouped else np.arange(row_count)
    model = WindowKNN(max_k=6).fit(X, y, groups if grouped else None)
    assert model.k_ == select_reference_k(X, y, groups, 6)
    queries = generator.integers(tag_count + 1, size=(120, 7))
    votes = (
        np.array([compute_reference_votes(X, y, q, model.k_, model.classes_) for q in queries[:5]])
        + 1 / row_count
    )
    expected = votes / votes.sum(axis=1, keepdims=True)
    # Small and large query batches take different code paths.
    assert model.predict_proba(queries[:5]) == pytest.approx(expected)
    assert model.predict_proba(queries)[:5] == pytest.approx(expected)


def test_matches_weka_k_and_probabilities(shared):
    def read_arff(name):
        rows = (shared / f"reference/ibk-{name}.arff").read_text().partition("@data")[2].split()
        table = np.array([row.split(",") for row in rows])
        return table[:, :7], table[:, 7]

    expected = np.loadtxt(shared / "reference/ibk-expected.tsv", str, skiprows=1)
    model = WindowKNN().fit(*read_arff("train"))
    windows, _ = read_arff("test")
    assert model.k_ == 16
    assert list(model.predict(windows)) == list(expected[:, 2])
    assert model.predict_proba(windows) == pytest.approx(expected[:, 3:].astype(float), abs=1e-12)


def test_groups_exclude_duplicates_from_validation():
    generator = np.random.default_rng(0)
    X = generator.integers(4, size=(300, 7))
    y = (X[:, 2] > 1) ^ (generator.random(300) < 0.3)
    duplicate_indices = np.repeat(np.arange(300), 3)
    assert WindowKNN().fit(X[duplicate_indices], y[duplicate_indices]).k_ == 1
    assert (
        WindowKNN().fit(X[duplicate_indices], y[duplicate_indices], groups=duplicate_indices).k_ > 3
    )


def test_falls_back_unless_probability_exceeds_threshold():
    X, y = [["NN"] * 7] * 4, ["b", "b", "b", "a"]
    max_probability = WindowKNN().fit(X, y).predict_proba(X).max()
    predictions = [
        WindowKNN(first_sense="first", first_sense_share=threshold).fit(X, y).predict(X)[0]
        for threshold in (max_probability - 0.01, max_probability)
    ]
    assert predictions == ["b", "first"]


@pytest.mark.parametrize(("parameters", "width"), [({"k": 0}, 7), ({"max_k": 2.5}, 7), ({}, 40)])
def test_rejects_invalid_parameters(parameters, width):
    with pytest.raises(InputError):
        WindowKNN(**parameters).fit([["NN"] * width], ["a"])
