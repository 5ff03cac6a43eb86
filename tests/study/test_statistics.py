import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from sonomics.study.statistics import (
    HeldOut,
    auc,
    auc_estimate,
    mean_roc,
    sensitivity_threshold,
    share_correct,
    youden_threshold,
)


def folds_of(signal, views=1, patients=20):
    generator = np.random.default_rng(0)
    y = np.arange(patients) % 2
    rows = np.repeat(np.arange(patients), views)
    scores = [generator.normal(size=patients) + signal * y for _ in range(5)]
    return [HeldOut(y[rows], each[rows], each[rows] > signal / 2, rows) for each in scores]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5)), max_size=30))
def test_auc_equals_that_of_scikit_learn_with_ties(rows):
    y, scores = np.array([(0, 2), (1, 3), *rows]).T
    assert auc(y, scores.astype(float)) == pytest.approx(roc_auc_score(y, scores))


def test_the_threshold_lies_midway_across_the_best_gap():
    y, scores = np.array([0, 0, 1, 0, 1, 1, 1]), np.array([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    assert youden_threshold(y, scores) == pytest.approx(0.5)


def test_the_area_under_the_drawn_curve_is_the_stated_auc():
    folds, rates = folds_of(1), np.linspace(0, 1, 2001)
    area = np.trapezoid(mean_roc(folds, rates), rates)
    assert area == pytest.approx(auc_estimate(folds, 1).value, abs=1e-3)


def test_more_views_of_the_same_patients_do_not_narrow_the_interval():
    assert auc_estimate(folds_of(1, views=4), 1) == pytest.approx(auc_estimate(folds_of(1), 1))


def test_a_perfect_score_still_has_an_interval():
    value, low, high = auc_estimate(folds_of(100), 1)
    assert (value, high) == (1, 1)
    assert 0.8 < low < 0.99


def test_folds_that_agree_give_wilsons_interval():
    folds = folds_of(1)[:1] * 5
    right = 5 * int(np.sum(folds[0].calls == folds[0].y))
    expected = stats.binomtest(right, 100).proportion_ci(0.95, method="wilson")
    estimate = share_correct(folds, 1, lambda fold: fold.y >= 0)
    assert estimate == pytest.approx((right / 100, *expected))


def test_a_single_test_has_newcombes_interval_and_folds_have_a_wider_one():
    fold = folds_of(0.5, patients=200)[0]
    value, low, high = auc_estimate([fold], 1)
    # With equal classes near chance, the standard error is that of Mann and Whitney's U.
    assert (high - low) / 2 == pytest.approx(1.96 * np.sqrt(201 / 12) / 100, rel=0.1)
    halves = [HeldOut(*(field[rows] for field in fold)) for rows in np.arange(200).reshape(2, -1)]
    assert auc_estimate(halves, 1).low < low - 0.01 < value


def test_the_threshold_for_a_sensitivity_leaves_room_for_a_new_patient():
    y, scores = np.ones(19, dtype=int), np.arange(1.0, 20)
    assert [sensitivity_threshold(y, scores, each) for each in (0.8, 0.9, 0.99)] == [4, 2, 1]
