import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from sonomics.study.blocks import SONOGRAPHIC, Block
from sonomics.study.calibration import calibrate
from sonomics.study.estimators.families import FamilyLogistic, _Evidence, _ridge_logistic
from sonomics.study.fitting import fit_recipe
from sonomics.study.forms import Softmax
from sonomics.study.recipe import load_recipe


def draw(rows, weights, seed, offset=0.0):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(rows, len(weights)))
    return X, (generator.random(rows) < expit(X @ weights + offset)).astype(np.intp)


def new_auc(weights, blocks=None, kept=slice(None)):
    (X, y), (new_X, new_y) = draw(150, weights, 0), draw(2000, weights, 1)
    fit = FamilyLogistic().fit(X[:, kept], y, blocks=blocks)
    return roc_auc_score(new_y, fit.decision_function(new_X[:, kept]))


@pytest.mark.parametrize("kind", [SONOGRAPHIC, "original"])
def test_a_good_family_is_not_drowned_by_many_useless_ones(kind):
    weights = np.append(np.full(10, 0.6), np.zeros(600))
    blocks = [Block(kind, "good")] * 10 + [Block("filtered", str(n // 60)) for n in range(600)]
    alone = new_auc(weights, kept=slice(10))
    assert new_auc(weights, blocks) > alone - 0.03 > new_auc(weights)


def test_the_evidence_overrules_the_prior():
    weights = np.append(np.full(10, 0.6), np.zeros(80))
    blocks = [Block("original", "good")] * 10 + [
        Block(SONOGRAPHIC, str(n // 10)) for n in range(80)
    ]
    assert new_auc(weights, blocks) > new_auc(weights) + 0.02


def test_one_good_feature_is_not_drowned_by_its_own_family():
    weights = np.append(2.0, np.zeros(500))
    assert new_auc(weights) > new_auc(weights, kept=slice(1)) - 0.02


def test_repeating_a_patients_image_changes_nothing():
    X, y = draw(60, np.ones(40), 0)
    rows = np.repeat(np.arange(60), np.arange(60) % 3 + 1)
    repeated = FamilyLogistic().fit(X[rows], y[rows], groups=rows)
    assert repeated.coef_ == pytest.approx(FamilyLogistic().fit(X, y).coef_, abs=1e-3)


@pytest.mark.parametrize("columns", [10, 50])
def test_the_posterior_is_that_of_the_plain_formula(columns):
    X, y = draw(30, np.ones(columns), 0)
    variances = np.linspace(0.01, 0.2, columns)
    fit = _Evidence(X, y, np.ones(30), np.bincount(y) / 30).posterior(variances, 0.7)
    inverse = np.linalg.inv(X * variances @ X.T + 0.7 * np.eye(30))
    assert fit.reach == pytest.approx(np.diag(X.T @ inverse @ X))
    assert fit.pull == pytest.approx((X.T @ inverse @ (y - y.mean()) / y.std()) ** 2)


def test_the_final_fit_is_scikit_learns():
    X, y = draw(90, np.ones(6), 0)
    y[::4], weights = 2, np.linspace(0.3, 1, 90)
    expected = LogisticRegression(tol=1e-8).fit(X, y, weights)
    by_class, offsets = _ridge_logistic(X, y, weights)
    found = Softmax().apply(X @ by_class.T + offsets)
    assert found == pytest.approx(expected.predict_proba(X), abs=1e-3)


def test_calibration_undoes_overconfidence_and_a_shift():
    X, y = draw(5000, np.ones(1), 0)
    corrected = calibrate(Softmax().apply(2 * X + 1), y, np.arange(5000))
    assert corrected.apply(Softmax().apply(2 * X + 1))[:, 1] == pytest.approx(
        expit(X[:, 0]), abs=0.03
    )


def test_a_rare_class_with_missing_values_is_called_and_calibrated():
    weights = np.append(np.full(5, 0.8), np.zeros(25))
    (X, y), (new_X, new_y) = draw(600, weights, 0, -3), draw(5000, weights, 1, -3)
    X[::9, 0] = new_X[::9, 0] = np.nan
    fitted = fit_recipe(load_recipe("default"), X, y, np.arange(600))
    probabilities = fitted.probabilities(new_X)
    line = LogisticRegression(C=1e6).fit(np.diff(np.log(probabilities)), new_y)
    assert probabilities[:, 1].mean() == pytest.approx(new_y.mean(), abs=0.025)
    assert 0.8 < line.coef_.item() < 1.25
    assert fitted.calls(probabilities)[new_y == 1].mean() > 0.65


def test_the_threshold_gives_new_patients_the_chosen_sensitivity():
    recipe = load_recipe("default").model_copy(update={"sensitivity": 0.9})
    new_X, new_y = draw(4000, np.ones(3), 99)
    found = []
    for seed in range(10):
        fitted = fit_recipe(recipe, *draw(120, np.ones(3), seed), np.arange(120))
        found.append(fitted.calls(fitted.probabilities(new_X))[new_y == 1].mean())
    assert 0.88 < np.mean(found) < 0.94
