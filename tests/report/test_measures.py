import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from sonomics.errors import StudyError
from sonomics.study.evidence import measures
from sonomics.study.evidence.arrangement import order_effect, site_effect
from sonomics.study.evidence.scales import read_scale
from sonomics.study.evidence.scored import Scored
from sonomics.study.folds import Split, grouped_splits


def sample(seed, size=80):
    """Rounded, so that scores tie."""
    generator = np.random.default_rng(seed)
    scores = generator.uniform(0.06, 0.94, size).round(1)
    return (generator.random(size) < scores**1.5).astype(int), scores


def slope(y, scores, sample_weight):
    model = LogisticRegression(C=1e12, tol=1e-12, solver="newton-cholesky")
    return model.fit(logit(scores)[:, None], y, sample_weight).coef_[0, 0]


def intercept(y, scores, sample_weight):
    return brentq(lambda shift: sample_weight @ (y - expit(logit(scores) + shift)), -9, 9)


def scored(y, scores, groups=None, splits=None):
    groups = np.arange(len(y)) if groups is None else groups
    chosen = splits or [Split(np.arange(0), np.arange(len(y)))]
    both = scores if scores.ndim == 2 else np.column_stack([1 - scores, scores])
    return Scored.of(chosen, [both[each.test] for each in chosen], y, groups)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("measure", "peer"),
    [
        (measures.area_under_roc, metrics.roc_auc_score),
        (measures.average_precision, metrics.average_precision_score),
        (measures.brier_score, metrics.brier_score_loss),
        (measures.calibration_slope, slope),
        (measures.calibration_intercept, intercept),
    ],
)
def test_a_measure_and_its_derivative_by_a_rows_weight_match_the_peers(measure, peer, seed):
    y, scores = sample(seed)
    value, influence = measure(y, scores)
    assert value == pytest.approx(peer(y, scores, sample_weight=np.ones(len(y))))
    for row in range(4):
        nudge = 1e-3 * (np.arange(len(y)) == row)
        up, down = (peer(y, scores, sample_weight=1 + each) for each in (nudge, -nudge))
        assert influence[row] == pytest.approx((up - down) / 2e-3, abs=1e-5)


def test_classes_that_do_not_overlap_have_no_calibration_slope():
    assert measures.calibration_slope(np.array([0, 0, 1, 1]), np.array([0, 0.4, 0.6, 1])) is None


def test_precision_and_recall_match_scikit_learn():
    y, scores = sample(0)
    expected = metrics.precision_recall_curve(y, scores)
    for found, wanted in zip(measures.precision_recall(y, scores), expected[:2], strict=True):
        assert found == pytest.approx(wanted[-2::-1])


def test_net_benefit_by_hand():
    y, scores = np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.3, 0.5, 0.2, 0.1])
    found = measures.net_benefit(y, scores, np.array([0.2, 0.5]))
    assert found == pytest.approx([(2 - 2 / 4) / 5, (1 - 1) / 5])


def test_the_paired_test_is_delongs():
    y, first = sample(1, 400)
    second = expit(logit(first) + np.random.default_rng(0).normal(size=400))
    wins = [(np.sign(each[y == 1, None] - each[y == 0]) + 1) / 2 for each in (first, second)]
    gap = wins[0] - wins[1]
    error = np.sqrt(sum(stats.sem(gap.mean(axis=axis)) ** 2 for axis in (0, 1)))
    found = scored(y, first).gain_over(scored(y, second))
    assert found.value == pytest.approx(gap.mean())
    assert found.high - found.value == pytest.approx(1.96 * error, rel=0.01)
    assert found.p == pytest.approx(2 * stats.norm.sf(abs(gap.mean()) / error), abs=0.002)


def test_more_images_of_the_same_patients_narrow_no_interval():
    y, scores = sample(2)
    once, thrice = scored(y, scores), scored(*(a.repeat(3) for a in (y, scores, np.arange(80))))
    assert thrice.auc_estimate() == pytest.approx(once.auc_estimate())
    brier = once.estimate(measures.brier_score, 1)
    assert thrice.estimate(measures.brier_score, 1) == pytest.approx(brier)
    errors = (scores - y) ** 2
    assert brier[1:] == pytest.approx(stats.t.interval(0.95, 79, errors.mean(), stats.sem(errors)))


def test_the_auc_of_three_classes_is_the_mean_over_folds_and_classes():
    generator = np.random.default_rng(0)
    y = np.arange(90) % 3
    scores = generator.dirichlet([1, 1, 1], 90) * 0.8 + np.eye(3)[y] * 0.2
    splits = grouped_splits(y, np.arange(90), folds=5, repeats=2)
    areas = [metrics.roc_auc_score(y[s.test], scores[s.test], multi_class="ovr") for s in splits]
    own, blind = (scored(y, each, splits=splits) for each in (scores, np.ones_like(scores)))
    assert own.auc().value == pytest.approx(np.mean(areas))
    assert own.auc_estimate().value == pytest.approx(np.mean(areas))
    gain = own.gain_over(blind)
    corrected = np.sqrt(np.var(areas, ddof=1) * (1 / 10 + 1 / 4))
    assert gain.high - gain.value >= stats.t.ppf(0.975, 9) * corrected - 1e-9


def test_equally_good_scores_are_seldom_called_different():
    generator = np.random.default_rng(0)
    y, groups = (np.arange(60) % 2).repeat(2), np.arange(60).repeat(2)
    splits = grouped_splits(y, groups, folds=5)
    false_alarms = 0
    for _ in range(100):
        first, second = expit(y + generator.normal(size=(2, 60))[:, groups])
        pair = scored(y, first, groups, splits), scored(y, second, groups, splits)
        false_alarms += pair[0].gain_over(pair[1]).p < 0.05
    assert false_alarms <= 8


@pytest.mark.parametrize(
    "cells",
    [
        ["2", "3", "4a", "4B", "4 c", "5"],
        [2, 3.0, "4a", "4b", "4c", 10],
        ["TR2", "tr3", "TI-RADS 4a", "TIRADS 4b", "BI-RADS: 4C", "5"],
        ["II", "III", "IVa", "IVb", "category IVc", "V"],
        [-1, 0.5, "0,7", 2, 10, 11],
    ],
)
def test_grades_are_ordered_however_they_are_typed(cells):
    values = read_scale("grade", [*cells, None, "n/a"]).values[:, 0]
    assert (np.diff(values[:6]) > 0).all()
    assert np.isnan(values[6:]).all()


def test_words_are_categories_and_a_stray_word_among_grades_is_refused():
    assert read_scale("shape", ["oval", "Round", "oval "]).categories == ["oval", "round"]
    with pytest.raises(StudyError, match="also '4a/4b'"):
        read_scale("grade", ["2", "3", "4a", "4a/4b"])
    with pytest.raises(StudyError, match="fewer than two"):
        read_scale("grade", ["2", "2", None])


def test_an_outcome_that_drifts_or_comes_in_batches_is_found():
    assert order_effect(np.repeat([0, 1], 20)).p < 1e-6
    batches = order_effect(np.repeat([0, 1, 1, 0], 10))
    assert (batches.runs, batches.expected_runs) == (3, 2 * 20 * 20 / 40 + 1)
    deviation = np.sqrt(2 * 400 * (2 * 400 - 40) / (40**2 * 39))
    assert batches.p == pytest.approx(2 * stats.norm.cdf((3.5 - 21) / deviation))
    generator = np.random.default_rng(0)
    assert sum(order_effect(generator.integers(3, size=60)).p < 0.05 for _ in range(200)) <= 16


def test_the_site_test_is_chi_squared():
    y, sites = np.repeat([0, 1, 0, 1], [18, 2, 5, 15]), np.repeat([0, 1], 20)
    assert site_effect(y, sites) == pytest.approx(stats.chi2_contingency([[18, 2], [5, 15]]).pvalue)


def test_the_calibration_curve_matches_the_peers_whatever_the_repeats():
    y, scores = sample(0, 100)[0], np.random.default_rng(1).random(100)
    twice = (np.tile(each, 2) for each in (y, scores, np.arange(100)))
    curve = measures.calibration_curve(*twice, repeats=2)
    observed, predicted = calibration_curve(y, scores, n_bins=4, strategy="quantile")
    assert curve.predicted == pytest.approx(predicted)
    assert curve.observed == pytest.approx(observed)
    wilson = stats.binomtest(round(25 * observed[0]), 25).proportion_ci(method="wilson")
    assert (curve.low[0], curve.high[0]) == pytest.approx(wilson)
