import pytest

from kinsense.core import InputError
from kinsense.core.methods import get_method, list_methods

BASELINES = {"first-sense", "random"}
THESIS_METHODS = {"p1", "p2", "p3"}
LEARNERS = {"knn", "logistic", "bayes", "svm", "tree"}
MEASURES = {"path", "wup", "lch", "res", "lin", "jcn", "hso", "lesk", "vector", "vector_pairs"}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("label", THESIS_METHODS),
        ("train", THESIS_METHODS | LEARNERS),
        ("tag", MEASURES),
        ("evaluate", THESIS_METHODS | MEASURES),
        (None, THESIS_METHODS | LEARNERS | MEASURES),
    ],
)
def test_list_methods_filters_by_command(command, expected):
    assert sorted(list_methods(command)) == sorted({"contextual"} | BASELINES | expected)


def test_list_methods_filters_by_family():
    assert set(list_methods(family="learner")) == LEARNERS
    assert list_methods("tag", "learner") == ()


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (" Contextual ", "contextual"),
        ("WordNet::Similarity::lesk", "lesk"),
        ("Vector-Pairs", "vector_pairs"),
        ("first_sense", "first-sense"),
    ],
)
def test_get_method_normalizes_name(spelling, expected):
    assert get_method(spelling).name == expected


@pytest.mark.parametrize(
    ("name", "filters", "message"),
    [
        ("lusk", {}, r"Unknown method 'lusk'.*lesk"),
        ("lesk", {"command": "label"}, r"'lesk'\. Choose from contextual, p1, p2, p3, first-sense"),
        ("p1", {"family": "measure"}, r"Unknown measure 'p1'\. Choose from path"),
    ],
)
def test_get_method_error_lists_valid_choices(name, filters, message):
    with pytest.raises(InputError, match=message):
        get_method(name, **filters)


def test_method_capabilities():
    specs = [get_method(name) for name in list_methods()]
    assert {spec.name for spec in specs if spec.needs_rows} == THESIS_METHODS | LEARNERS
    assert {spec.name for spec in specs if spec.row_kinds} == set(list_methods("label"))
    assert {spec.name for spec in specs if spec.has_confidence} == {"contextual"}
    balances = {spec.name: spec.default_balance for spec in specs if spec.default_balance}
    assert balances == {"p1": "corpus", "p2": "wordnet", "p3": "wordnet"}
