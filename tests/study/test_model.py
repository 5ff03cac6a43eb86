import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from sonomics import StudyError, load_model, predict, train
from support.studies import feature_table

# A whole model file of format 1, which every later release must score alike.
FORMAT_1 = """{
"kind": "sonomics model", "format": 1, "version": "0.1.0", "simulated": false,
"target": "diagnosis", "classes": ["benign", "malignant"], "threshold": 0.6,
"shares": [0.5, 0.5], "performance": {}, "settings": null, "unit": "mm", "recipe": {},
"features": ["original_firstorder_Mean", "original_firstorder_Range"],
"covariates": [{"name": "sex", "categories": ["f", "m"]}],
"reference": {"columns": [1, 3], "typical": [5, 0], "low": [0, 0], "high": [10, 1], "limit": 0.4},
"steps": [
  {"form": "columns", "keep": [1, 3]},
  {"form": "curves", "knots": [[0, 10], [0, 1]], "heights": [[-1, 1], [0, 1]]},
  {"form": "linear", "weights": [[2, -1]], "offsets": [0.5]},
  {"form": "softmax"}
]}"""


@pytest.fixture(scope="module")
def table():
    return feature_table(views=2)


@pytest.fixture(scope="module")
def folder(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    train(table, "diagnosis", output=folder)
    return folder


def test_a_stored_model_gives_the_probabilities_worked_by_hand(tmp_path):
    (tmp_path / "model.sonomics").write_text(FORMAT_1)
    rows = {"original_firstorder_Range": [7.5, 99, None], "Sex": ["F", "m", None]}
    result = predict(tmp_path, pd.DataFrame(rows).assign(original_firstorder_Mean=0))
    assert result["probability"].tolist() == pytest.approx(1 / (1 + np.exp([-1.5, -1.5, -0.5])))
    assert result["prediction"].tolist() == ["malignant"] * 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "format 2.*Upgrade"),
        ("[1, 3]", "[1, 9]", "do not fit together"),
        ('"softmax"', '"python"', "not valid"),
        ("[0.5]", "[NaN]", "finite"),
        ("\n]}", "", "not a whole Sonomics model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, old, new, message):
    (tmp_path / "model.sonomics").write_text(FORMAT_1.replace(old, new))
    with pytest.raises(StudyError, match=message):
        load_model(tmp_path)


def test_the_metrics_follow_from_the_predictions(folder):
    metrics = json.loads((folder / "metrics.json").read_text())
    rows = pd.read_csv(folder / "predictions.csv")
    areas = [
        roc_auc_score(fold["positive"], fold[f"probability_{repeat}"])
        for repeat in range(1, 6)
        for _, fold in rows.groupby(f"fold_{repeat}")
    ]
    right = rows.filter(like="prediction_").eq(rows["outcome"], axis=0)
    assert metrics["auc"] == pytest.approx(np.mean(areas))
    assert metrics["auc_interval"][0] < metrics["auc"] < metrics["auc_interval"][1]
    assert metrics["accuracy"] == pytest.approx(right.to_numpy().mean())
    assert metrics["sensitivity"] == pytest.approx(right[rows["positive"] == 1].to_numpy().mean())
    assert (metrics["majority_accuracy"], metrics["lesions"], metrics["patients"]) == (0.5, 80, 40)
    assert (rows.groupby("patient")["fold_1"].nunique() == 1).all()


def test_the_model_names_no_case(folder):
    text = (folder / "model.sonomics").read_text()
    assert "person-" not in text
    assert "lesion-" not in text


def test_a_new_process_predicts_alike_without_scikit_learn(folder, table, tmp_path):
    table[table.columns[::-1]].to_csv(tmp_path / "new.csv", index=False)
    script = (
        "import sonomics, sys\n"
        "print(sonomics.predict(*sys.argv[1:])['probability'].tolist())\n"
        "assert not {'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, folder / "model.sonomics", tmp_path / "new.csv"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert json.loads(printed) == pytest.approx(predict(folder, table)["probability"].tolist())


def test_a_row_scores_the_same_alone(folder, table):
    alone = predict(folder, table.iloc[[5]])["probability"]
    assert alone[5] == pytest.approx(predict(folder, table)["probability"][5])


def test_a_missing_feature_or_another_unit_fails_by_name(folder, table):
    with pytest.raises(StudyError, match="original_firstorder_Range"):
        predict(folder, table.drop(columns="original_firstorder_Range"))
    with pytest.raises(StudyError, match=r"sizes in mm.*in pixels"):
        predict(folder, table.assign(unit="px"))


def test_a_failed_row_keeps_its_place_and_cause(folder, table):
    rows = table[:2].assign(status=["failed", "ok"], cause=["Empty mask.", None])
    result = predict(folder, rows)
    assert result["probability"].isna().tolist() == [True, False]
    assert result.loc[0, ["status", "cause"]].tolist() == ["failed", "Empty mask."]
