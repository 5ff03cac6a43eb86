import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonomics.study import validation
from sonomics.study.dataset import assemble
from sonomics.study.fitting import fit_recipe
from sonomics.study.folds import grouped_splits
from sonomics.study.forms import apply_forms
from sonomics.study.statistics import auc_estimate
from sonomics.study.validation import cross_validate
from support.studies import OWN_RECIPES, feature_table, quick_recipe

DEFAULT = quick_recipe("default")


def cases_of(table):
    data = assemble(table, "diagnosis")
    return data.X, data.y, data.groups


@given(
    st.lists(st.integers(1, 6), min_size=5, max_size=12),
    st.lists(st.integers(1, 6), min_size=5, max_size=40),
    st.integers(0, 99),
)
def test_folds_keep_groups_whole_and_hold_both_classes(positives, negatives, seed):
    groups = np.repeat(np.arange(len(positives + negatives)), positives + negatives)
    y = (groups < len(positives)).astype(int)
    splits = grouped_splits(y, groups, folds=5, seed=seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(y)))
    for train, test, _ in splits:
        assert not set(groups[train]) & set(groups[test])
        assert set(y[test]) == {0, 1}


@pytest.mark.parametrize(("patients", "features", "views"), [(20, 30, 3), (60, 1000, 1)])
def test_noise_stays_at_chance(patients, features, views):
    scores = []
    for seed in range(10):
        X, y, groups = cases_of(feature_table(patients, features, signal=0, views=views, seed=seed))
        folds = cross_validate(DEFAULT, X, y, groups, grouped_splits(y, groups, folds=5))
        scores.append(auc_estimate([fold.held_out for fold in folds], 1).value)
    assert 0.4 < np.mean(scores) < 0.6


@pytest.mark.parametrize("name", [*OWN_RECIPES, "stable", "combat"])
def test_held_out_patients_change_nothing_that_is_fitted(name):
    table = feature_table(views=2).assign(site=["a", "a", "b", "b"] * 20)
    data = assemble(table, "diagnosis", site="site", harmonise=name == "combat")
    X, y, groups = data.X, data.y, data.groups
    readings = (X + np.random.default_rng(0).normal(scale=0.75, size=X.shape))[:, None]
    split = grouped_splits(y, groups, folds=5)[0]

    def fitted():
        extras = {"blocks": data.blocks, "readings": readings}
        fit = next(cross_validate(quick_recipe(name), X, y, groups, [split], **extras)).fitted
        return fit.freeze(), fit.choices, fit.threshold, fit.shares

    before = fitted()
    X[split.test] *= -50
    readings[split.test] = 0
    y[split.test] ^= 1
    assert fitted() == before
    y[split.train[:2]] ^= 1
    assert fitted() != before


def test_workers_give_the_same_scores(monkeypatch):
    monkeypatch.setattr(validation, "WORTH_WORKERS_SECONDS", -1)
    X, y, groups = cases_of(feature_table())
    splits = grouped_splits(y, groups, folds=3)
    alone, shared = (cross_validate(DEFAULT, X, y, groups, splits, jobs=jobs) for jobs in (1, 2))
    for one, other in zip(alone, shared, strict=True):
        assert np.array_equal(one.held_out.scores, other.held_out.scores)


def test_frozen_steps_give_the_probabilities_of_the_fitted_ones():
    X, y, groups = cases_of(feature_table())
    X[::7, 0], X[:, 1], X[:, 2] = np.nan, 3, X[:, 2].round()
    fitted = fit_recipe(DEFAULT, X, y, groups)
    assert apply_forms(fitted.freeze(), 2 * X) == pytest.approx(fitted.probabilities(2 * X))
    assert np.argmax(fitted.weights(X)) == 0
