"""The filters, ComBat, and the built-in recipes that are no paper's."""

import numpy as np
import pytest
from pydantic import TypeAdapter

from sonomics import SettingsError
from sonomics.cases import read_case
from sonomics.study.blocks import CLINICAL, SITE, Block
from sonomics.study.estimators.combat import Combat
from sonomics.study.estimators.filters import Mrmr, Redundancy, Stability, icc
from sonomics.study.fitting import fit_recipe
from sonomics.study.forms import Form, apply_forms
from sonomics.study.outlines import perturb
from sonomics.study.recipe import Recipe
from support.studies import OWN_RECIPES, quick_recipe


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", OWN_RECIPES)
def test_each_recipe_learns_and_freezes(name, classes):
    y = np.arange(180) % classes
    X = noise(180, 8) + 3 * np.eye(8)[y]
    X[::11, 4], X[:, 5] = np.nan, 1
    fitted = fit_recipe(quick_recipe(name), X[:90], y[:90], np.arange(90))
    adapter = TypeAdapter(list[Form])
    forms = adapter.validate_json(adapter.dump_json(fitted.freeze()))
    assert apply_forms(forms, X) == pytest.approx(fitted.probabilities(X), abs=1e-9)
    assert np.mean(fitted.calls(fitted.probabilities(X[90:])) == y[90:]) > 0.8
    assert np.argmax(np.abs(fitted.weights(X))) < classes


def test_redundancy_goes_by_ranks_and_keeps_the_first():
    a, b = noise(2, 50)
    X = np.column_stack([a, b, -np.exp(5 * a), a + b, np.where(a > 2, np.nan, b)])
    assert Redundancy().fit(X).get_support(indices=True).tolist() == [0, 1, 3]


def test_mrmr_prefers_a_weaker_feature_to_a_copy():
    y = np.arange(400) % 2
    X = noise(400, 4) + np.outer(y, [2, 0, 1.5, 0])
    X[:, 1] = X[:, 0] + 0.3 * X[:, 1]
    assert Mrmr(count=2).fit(X, y).chosen_.tolist() == [0, 2]


def test_the_icc_of_shrout_and_fleiss():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    ratings = np.array([*table, [1, np.nan, 9, 9]])[:, :, None]
    assert icc(ratings).item() == pytest.approx(0.29, abs=0.005)


def test_stability_drops_what_a_reader_changes_or_shifts():
    X, other = noise(2, 40, 4)
    again = X + other * [0.1, 2, 0, np.nan] + [0, 0, 3, 0]
    again[25:] = np.nan
    assert Stability().fit(X, readings=again[:, None]).support_.tolist() == [1, 0, 0, 1]
    with pytest.raises(ValueError, match=r"needs 10 lesions.*has 5"):
        Stability().fit(X[20:], readings=again[20:, None])


@pytest.mark.parametrize("shape", [(60, 80), (30, 40, 40)])
def test_a_perturbed_outline_is_near_but_not_the_same(shape):
    mask = sum((axis - 18) ** 2 for axis in np.indices(shape)) < 15**2
    case = read_case(noise(*shape), mask.astype(np.uint8))
    generator, whole = np.random.default_rng(0), case.scan.image.grid.whole
    for _ in range(5):
        moved = perturb(case.scan, case.regions[0], generator).within(whole)
        assert 0.8 < 2 * np.sum(moved & mask) / (moved.sum() + mask.sum()) < 0.98


def test_combat_removes_a_shift_and_a_scale_and_spares_covariates():
    first = noise(200, 6)
    X = np.column_stack([np.vstack([first, 2 * first + 5]), np.repeat(np.eye(2), 200, axis=0)])
    X[:, 4], X[3, 0] = 7, np.nan
    blocks = [Block("original", "")] * 5 + [Block(CLINICAL, "age")] + [Block(SITE, "site")] * 2
    harmonised = Combat().fit(X, blocks=blocks).transform(X)
    assert np.nanmax(np.abs(harmonised[:200, :4] - harmonised[200:, :4])) < 0.3
    assert harmonised[:, 4:].tolist() == X[:, 4:6].tolist()


def test_steps_that_need_raw_values_come_first():
    steps = [{"use": name} for name in ("normal_scores", "combat", "ridge")]
    with pytest.raises(SettingsError, match="must begin with combat"):
        Recipe.checked({"name": "mine", "steps": steps}, "mine")
