import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from kinsense.classifier import NearbyWords, SenseClassifier, TagWindows, WindowKNN
from kinsense.classifier.estimators.learners import LEARNERS, LearnerConfig
from kinsense.core import InputError

TEST_SENTENCES = ["They swam to the far bank of the river.", "A bank cut interest rates."]


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (make_pipeline(TagWindows("bank"), WindowKNN()), {"windowknn__k": [1, 3]}),
        (make_pipeline(NearbyWords("bank.n"), LinearSVC()), {"nearbywords__width": [0, 10]}),
        (SenseClassifier("bank"), {"learner": ["svm", "bayes"], "features": ["words", "windows"]}),
    ],
)
def test_grid_search_on_raw_sentences(bank_dataset, estimator, grid):
    search = GridSearchCV(estimator, grid, cv=2, error_score="raise")
    search.fit([row.text for row in bank_dataset], bank_dataset.senses)
    assert list(search.predict(TEST_SENTENCES)) == [bank_dataset.senses[0], bank_dataset.senses[-1]]


def test_frames_rows_and_triples_produce_equal_features(bank_dataset):
    frame = bank_dataset.to_frame()
    expected = TagWindows().transform(bank_dataset.occurrences)
    assert expected.shape == (16, 7)
    for X in (frame, frame.text, frame[["text"]], bank_dataset):
        assert (TagWindows("bank").transform(X) == expected).all()
    assert SenseClassifier().fit(frame, frame.sense).score(frame, frame.sense) == 1


@pytest.mark.parametrize(
    ("word", "X", "message"),
    [
        ("bank", ["No such word here."], "No form of 'bank'"),
        (None, ["A bank."], "require a target word"),
        ("bank", "A bank.", "single string"),
        ("bank", [("A bank.", 2, 60)], "not a span"),
        ("bank", [None], "Expected a sentence"),
    ],
)
def test_invalid_input_raises_input_error(word, X, message):
    with pytest.raises(InputError, match=message):
        TagWindows(word).transform(X)


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize(
    ("name", "reference", "as_matrix"),
    [
        ("logistic", LogisticRegression(C=3, max_iter=1000), sparse.csr_matrix),
        ("svm", LinearSVC(C=3, random_state=0), np.asarray),
        ("bayes", MultinomialNB(alpha=0.03), sparse.csr_matrix),
        ("bayes", GaussianNB(var_smoothing=0.1), np.asarray),
        ("tree", DecisionTreeClassifier(min_samples_leaf=2, random_state=0), sparse.csr_matrix),
        ("tree", DecisionTreeClassifier(min_samples_leaf=2, random_state=0), np.asarray),
    ],
)
def test_exported_arrays_match_scikit_learn_predictions(name, reference, as_matrix, class_count):
    generator = np.random.default_rng(0)
    X, queries = (as_matrix(generator.random((100, 6), np.float32)) for _ in range(2))
    y = generator.integers(class_count, size=100)
    learner = LEARNERS[name]
    probabilities = learner.predict_proba(learner.fit(X, y, LearnerConfig(3, None, 0)), queries)
    reference.fit(X, y)
    assert list(probabilities.argmax(axis=1)) == list(reference.predict(queries))
    if name != "svm":
        assert probabilities == pytest.approx(reference.predict_proba(queries), abs=1e-4)
