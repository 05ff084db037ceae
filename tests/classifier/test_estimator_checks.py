"""scikit-learn's estimator contract, for every public estimator."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks, get_tags

from kinsense import classifier

TEXT_ESTIMATORS = [
    classifier.TagWindows("bank"),
    classifier.NearbyWords("bank"),
    classifier.EncoderVectors("bank", fast=True),
    classifier.SenseClassifier("bank"),
    classifier.ContextualClassifier("bank", fast=True),
]
# `check_estimator` skips estimators of text, because its data is numeric. These checks use no data.
DATA_FREE_CHECKS = [
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_get_params_invariance",
    "check_mixin_order",
    "check_no_attributes_set_in_init",
    "check_parameters_default_constructible",
    "check_set_params",
    "check_valid_tag_types",
]


@pytest.fixture(params=TEXT_ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def estimator(request):
    return clone(request.param)


def compute_output(estimator, X):
    output = estimator.predict_proba(X) if is_classifier(estimator) else estimator.transform(X)
    return output.toarray() if sparse.issparse(output) else output


def test_every_public_estimator_is_checked():
    exports = (getattr(classifier, name) for name in classifier.__all__)
    actual = {cls for cls in exports if isinstance(cls, type) and issubclass(cls, BaseEstimator)}
    assert actual == {classifier.WindowKNN, *map(type, TEXT_ESTIMATORS)}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_window_knn_passes_all_checks():
    results = estimator_checks.check_estimator(classifier.WindowKNN(), on_fail=None)
    assert len(results) > 40
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("check_name", DATA_FREE_CHECKS)
def test_text_estimator_passes_data_free_check(estimator, check_name):
    getattr(estimator_checks, check_name)(type(estimator).__name__, estimator)


def test_text_estimator_satisfies_the_fit_contract(estimator, bank_dataset):
    """The text equivalents of the unfitted, fit, idempotence and pickle checks."""
    X, y = [row.text for row in bank_dataset], bank_dataset.senses
    parameters = estimator.get_params()
    if get_tags(estimator).requires_fit:
        with pytest.raises(NotFittedError):
            compute_output(estimator, X)
    else:
        compute_output(estimator, X)
    assert estimator.fit(X, y) is estimator
    assert estimator.get_params() == parameters
    assert all(name.endswith("_") for name in vars(estimator).keys() - parameters.keys())
    expected = compute_output(estimator, X)
    assert len(expected) == len(X)
    for copy in (pickle.loads(pickle.dumps(estimator)), estimator.fit(X, y)):
        np.testing.assert_array_equal(compute_output(copy, X), expected)
    if is_classifier(estimator):
        assert expected.sum(axis=1) == pytest.approx(1)
        assert list(estimator.predict(X)) == list(estimator.classes_[expected.argmax(axis=1)])
