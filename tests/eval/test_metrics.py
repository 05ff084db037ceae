import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kinsense.eval import metrics

OUTCOMES = st.lists(st.tuples(st.booleans(), st.sampled_from([0.2, 0.5, 0.9, 1.0])), min_size=1)


def test_precision_counts_attempts_and_recall_counts_instances():
    score = metrics.compute_score(np.array([1, 0.5, 0, 0]), np.array([True, True, True, False]))
    assert (score.precision, score.recall, score.f1) == pytest.approx((0.5, 0.375, 3 / 7))


def test_t_test_matches_scipy():
    method, baseline = np.random.default_rng(0).random((2, 29))
    actual, expected = (
        metrics.run_paired_t_test(method, baseline),
        stats.ttest_rel(method, baseline),
    )
    assert (actual.t, actual.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert metrics.run_paired_t_test(method, method) is None


def test_the_bootstrap_agrees_with_the_normal_interval():
    credit = np.repeat([1.0, 0.0], [700, 300])
    margin = 1.96 * np.sqrt(0.7 * 0.3 / 1000)
    interval = metrics.compute_bootstrap_interval(credit, np.ones(1000, dtype=bool))
    assert interval == pytest.approx((0.7 - margin, 0.7 + margin), abs=0.003)


def test_calibration_error_weights_bins_by_size():
    credit, probability = np.array([1.0, 0, 1, 1]), np.array([0.95, 1.0, 0.9, 0.35])
    expected = 3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.65
    assert metrics.compute_calibration_error(credit, probability) == pytest.approx(expected)


@given(OUTCOMES)
def test_coverage_curve_is_order_invariant_and_ends_at_precision(outcomes):
    credit, confidence = np.array(outcomes, dtype=float).T
    curve = metrics.compute_precision_by_coverage(credit, confidence)
    assert curve == pytest.approx(
        metrics.compute_precision_by_coverage(credit[::-1], confidence[::-1])
    )
    assert curve[0] == pytest.approx(credit[confidence == confidence.max()].mean())
    assert curve[-1] == pytest.approx(credit.mean())
