import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm
from sklearn.utils.estimator_checks import parametrize_with_checks

from sonomics.study.estimators.logistic import ElasticNetLogistic
from sonomics.study.estimators.preparation import NormalScores, Screen
from sonomics.study.parts import PARTS

QUICKER = {"mlp": {"units": 8, "epochs": 30}, "bp_ann": {"steps": 15}, "svm_grid": {"gamma": 0.5}}
OUR_OWN = [
    estimator
    for name, part in PARTS.items()
    if (estimator := part.make().set_params(**QUICKER.get(name, {}))).__module__.startswith(
        "sonomics"
    )
]


@pytest.mark.filterwarnings("ignore:No features were selected")
@pytest.mark.filterwarnings("ignore:cannot use tree with sparse input")
@parametrize_with_checks(OUR_OWN)
def test_parts_keep_the_contract_of_scikit_learn(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips itself
    check(estimator)


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_the_logistic_fit_meets_the_conditions_of_the_optimum(l1_ratio):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(80, 30)) + generator.normal(size=(80, 1))
    y = X[:, 0] - X[:, 1] + generator.normal(size=80) > 0.5
    fit = ElasticNetLogistic(0.03, l1_ratio, tol=1e-12).fit(X, y)

    weights = fit.coef_[0]
    residual = y - expit(X @ weights + fit.intercept_)
    pull = X.T @ residual / 80 - 0.03 * (1 - l1_ratio) * weights
    used = weights != 0
    assert residual.mean() == pytest.approx(0, abs=1e-6)
    assert pull[used] == pytest.approx(0.03 * l1_ratio * np.sign(weights[used]), abs=1e-6)
    assert np.all(np.abs(pull[~used]) <= 0.03 * l1_ratio)


def test_normal_scores_undo_a_skew_and_bound_outliers():
    z = norm.ppf(np.linspace(0.0005, 0.9995, 1000))[:, None]
    scores = NormalScores().fit(np.exp(z))
    probes = np.array([[np.exp(-1)], [np.exp(2)], [1e30], [np.nan]])
    assert scores.transform(probes).ravel() == pytest.approx([-1, 2, 2.5, 0], abs=0.02)


def test_screen_drops_constant_and_mostly_missing_features():
    nan = np.nan
    X = [[1, 5, nan, 0.3, nan], [2, 5, nan, 0.1 + 0.2, 1e-20], [3, 5, nan, 0.3, 2e-20]]
    assert Screen().fit(X).get_support().tolist() == [True, False, False, False, True]
