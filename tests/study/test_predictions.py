"""What a prediction says beside its probability, and models that earlier releases stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from sonomics import load_model, train
from sonomics.study.prediction import Predictions
from support.studies import feature_names, feature_table, quick_recipe, with_parts

FEATURES = feature_names(40)
STORED = Path(__file__).with_name("stored")


@pytest.fixture(scope="module")
def table():
    return with_parts(feature_table(150, 40)).assign(age=np.arange(150) % 50 + 30)


@pytest.fixture(scope="module")
def model(table):
    return train(table, "diagnosis", covariates="age", folds="part").model


@pytest.mark.parametrize("name", ["default", "forest", "boosting", "haji2019"])
def test_the_effects_add_up_to_the_log_odds_and_name_the_signal(table, name, tmp_path):
    (tmp_path / "recipe.yaml").write_text(quick_recipe(name).model_dump_json())
    rows = table.drop(columns=FEATURES[12:])
    file = train(rows, "diagnosis", recipe=tmp_path / "recipe.yaml", folds="part").model.file
    X = rows[FEATURES[:12]].to_numpy()[[0, 1, 2]]
    X[0, 0], X[2, file.reference.columns] = 3.5, file.reference.typical
    said = Predictions(file, X)
    log_odds = logit(said.probabilities[:, 1])
    assert said.effects.sum(axis=1) == pytest.approx(log_odds - log_odds[2], abs=0.01)
    first = said[0]["drivers"][0]
    assert (first["feature"], first["value"], first["effect"] > 0) == (FEATURES[0], 3.5, True)
    assert said[2]["drivers"] == []
    assert json.loads(json.dumps(said[0], allow_nan=False)) == said[0]


def test_lesions_like_the_training_ones_are_seldom_unusual(model):
    assert model.predict(feature_table(500, 40, seed=1).assign(age=50))["unusual"].mean() < 0.05


@pytest.mark.parametrize(
    "changes", [dict.fromkeys(FEATURES[5:9], 6), dict.fromkeys(FEATURES[5:9]), {"age": 600}]
)
def test_an_unusual_lesion_is_marked_with_its_features(model, table, changes):
    row = model.predict(table.iloc[[1]].assign(**changes)).iloc[0]
    assert row["unusual"]
    assert set(row["unusual_features"].split("; ")) >= set(changes)


@pytest.mark.parametrize("name", ["default", "combat", "forest", "boosting"])
def test_a_model_stored_under_scikit_learn_1_6_gives_its_probabilities(name):
    """The column of that name is what scikit-learn 1.6.1's own pipeline gave."""
    rows = pd.read_csv(STORED / "lesions.csv")
    found = load_model(STORED / f"{name}.sonomics").predict(rows)["probability"]
    assert found.tolist() == pytest.approx(rows[name].tolist(), abs=1e-10)
