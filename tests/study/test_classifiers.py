import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy.special import expit
from sklearn.base import is_classifier
from sklearn.svm import SVC

from sonomics import SettingsError, load_model, train
from sonomics.study.estimators.margins import inner_splits
from sonomics.study.estimators.neighbours import LdaProjection
from sonomics.study.estimators.networks import Perceptron
from sonomics.study.estimators.svm import C_GRID, GAMMA_GRID, GridSvm, Svm
from sonomics.study.fitting import fit_recipe
from sonomics.study.folds import grouped_splits
from sonomics.study.forms import Form, apply_forms
from sonomics.study.parts import PARTS
from sonomics.study.recipe import Recipe, load_recipe
from sonomics.study.statistics import auc_estimate
from sonomics.study.validation import cross_validate
from support.studies import feature_table

TRANSFORMERS = ["z_score", "unit_range", "anova", "sffs", "fisher", "poe_acc", "ffpa"]
CLASSIFIERS = ["lda", "knn", "tree", "svm", "svm_grid", "mlp", "bp_ann"]
PAPERS = ["nugroho2016", "haji2019", "gayana2015", "peng2017", "ardakani2018"]


def cases(rows=40, columns=4, signal=1.0, seed=0):
    y = np.arange(rows) % 2
    return np.random.default_rng(seed).normal(size=(rows, columns)) + signal * y[:, None], y


@pytest.mark.parametrize(
    "names",
    [["impute", name, "knn"] for name in [*TRANSFORMERS, "lda_projection"]]
    + [["impute", name] for name in CLASSIFIERS]
    + [["z_score", "tree"]],
    ids="-".join,
)
def test_the_stored_forms_give_the_estimators_probabilities(names):
    X, y = cases(80)
    X = X.round() if names[1] == "knn" else X  # equal distances
    X[::7, 1] = np.nan
    recipe = Recipe(name="test", steps=[{"use": name} for name in names], inner_folds=2)
    fitted = fit_recipe(recipe, X[:40], y[:40], np.arange(40))
    adapter = TypeAdapter(list[Form])
    forms = adapter.validate_json(adapter.dump_json(fitted.freeze()))
    assert is_classifier(fitted.pipeline)
    assert apply_forms(forms, X) == pytest.approx(fitted.probabilities(X), abs=1e-10)


def test_a_parameter_that_the_stored_form_would_ignore_is_refused():
    steps = [{"use": "knn", "params": {"weights": "distance"}}]
    with pytest.raises(SettingsError, match="knn has no parameter 'weights'"):
        Recipe.checked({"name": "mine", "steps": steps}, "mine")


def test_equal_distances_go_to_the_earlier_row():
    X = np.tile([[1.0], [-1.0]], (40, 1))
    assert PARTS["knn"].make().fit(X, np.arange(80) == 0).predict([[0]])


@pytest.mark.parametrize(("C", "gamma"), [(2**-5, 0.5), (8, 8), (2**15, 2**-9), (2**11, 0.5)])
def test_the_grids_solver_agrees_with_libsvm(C, gamma):
    X, y = cases(120, 2)
    ours = GridSvm(C, gamma, calibrate=False).fit(X, y).decision_function(X)
    theirs = SVC(C=C, gamma=gamma, tol=1e-6).fit(X, y).decision_function(X)
    assert ours == pytest.approx(theirs, abs=0.03, rel=0.02)


def test_the_grid_finds_the_accuracies_of_libsvm():
    X, y = cases(50, 3)
    groups = np.arange(50) // 2
    correct = np.zeros((len(C_GRID), len(GAMMA_GRID)))
    for seen, unseen, _ in inner_splits(y, groups):
        for at in np.ndindex(correct.shape):
            fit = SVC(C=C_GRID[at[0]], gamma=GAMMA_GRID[at[1]]).fit(X[seen], y[seen])
            correct[at] += np.sum(fit.predict(X[unseen]) == y[unseen])
    ours = GridSvm().fit(X, y, groups=groups).accuracies_ * 50
    # Where C·γ is tiny, all margins are within either solver's tolerance of 0.
    settled = np.outer(C_GRID, GAMMA_GRID) > 1e-2
    assert np.abs(ours - correct)[settled].max() < 1.5
    assert np.mean(np.isclose(ours, correct)[settled]) > 0.9


def test_calibration_is_not_fooled_by_a_patients_other_images():
    X, y = cases(60, 10, signal=0)
    X, y, groups = (np.repeat(each, 3, axis=0) for each in (X, y, np.arange(60)))
    by_patient = Svm(C=100).fit(X, y, groups=groups).predict_proba(X)
    assert by_patient.max() < 0.8 < 0.9 < Svm(C=100).fit(X, y).predict_proba(X).max()


def test_the_perceptron_follows_the_rule_of_back_propagation():
    X, y = cases(10, 3)
    random = np.random.RandomState(0)
    start, order = random.uniform(-0.05, 0.05, (2, 5, 4)), random.permutation(10)
    layers = [start[0, :4, :4], start[1, :5, :2]]
    moves = [0, 0]
    scaled = 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1

    def forward(row):
        inputs = np.append(scaled[row], 1)
        hidden = np.append(expit(inputs @ layers[0]), 1)
        return inputs, hidden, expit(hidden @ layers[1])

    for row in np.tile(order, 50):
        inputs, hidden, outputs = forward(row)
        outer = (np.eye(2)[y[row]] - outputs) * outputs * (1 - outputs)
        inner = (layers[1] @ outer * hidden * (1 - hidden))[:-1]
        for k, push in enumerate([np.outer(inputs, inner), np.outer(hidden, outer)]):
            moves[k] = 0.3 * push + 0.2 * moves[k]
            layers[k] += moves[k]
    outputs = np.array([forward(row)[2] for row in range(10)])
    ours = Perceptron(units=4, epochs=50).fit(X, y).predict_proba(X)
    assert ours == pytest.approx(outputs / outputs.sum(axis=1, keepdims=True))


def test_the_projection_is_fishers_even_with_a_repeated_feature():
    X, y = cases()
    X = np.column_stack([X, X[:, 0]])
    scatter = sum(np.cov(X[y == code].T) for code in (0, 1))
    expected = np.linalg.pinv(scatter) @ (X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))
    found = LdaProjection().fit(X, y).components_[0]
    assert found / np.linalg.norm(found) == pytest.approx(expected / np.linalg.norm(expected))


@pytest.mark.parametrize("paper", PAPERS)
def test_on_noise_with_repeated_patients_every_recipe_stays_at_chance(paper):
    # A selection made outside the folds, or a patient split across them, scores above 0.8 here.
    aucs = []
    for seed in range(3):
        X, y = cases(40, 12 if paper == "peng2017" else 60, signal=0, seed=seed)
        X, y, groups = (np.repeat(each, 2, axis=0) for each in (X, y, np.arange(40)))
        splits = grouped_splits(y, groups, folds=4, seed=seed)
        recipe = load_recipe(paper).model_copy(update={"inner_folds": 2})
        folds = cross_validate(recipe, X, y, groups, splits, jobs=1)
        aucs.append(auc_estimate([fold.held_out for fold in folds], 1).value)
    assert 0.35 < np.mean(aucs) < 0.65


def test_a_model_that_holds_training_rows_names_none_of_them(tmp_path):
    table = feature_table()
    study = train(table, "diagnosis", recipe="ardakani2018", output=tmp_path, progress=False)
    stored = (tmp_path / "model.sonomics").read_text(encoding="utf-8")
    assert "lesion-" not in stored
    assert "person-" not in stored
    assert study.importance["predictor"][0] == "original_firstorder_Mean"
    calls = load_model(tmp_path).predict(table, progress=False)["prediction"]
    assert calls.tolist() == table["diagnosis"].tolist()
