import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

import sonomics
from sonomics.api.table_source import feature_table
from sonomics.cli import app
from sonomics.simulation import write_ct_cohort

SAMPLES = Path(__file__).parents[2] / "sample_cases"


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("cohort") / "cases")
    rows = pd.read_csv(folder / "cohort.csv").groupby("diagnosis").head(9)
    rows["diagnosis"] = rows["diagnosis"].replace("benign", "<script>benign")
    rows.to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


@pytest.mark.parametrize(
    ("paper", "models", "headings"),
    [
        ("nugroho2016", 6, {"Feature sets", "Ways of splitting", "Filtering"}),
        ("haji2019", 4, {"ANOVA of the 45 features", "Preprocessing"}),
        ("gayana2015", 2, {"Range of the Gabor features", "Gabor bank: real part"}),
        ("ardakani2018", 9, {"Fisher", "POE+ACC", "FFPA"}),
    ],
)
def test_a_paper_is_replicated_both_ways(cohort, tmp_path, paper, models, headings):
    options = ["--target", "diagnosis", "-o", str(tmp_path), "-j", "1"]
    result = CliRunner().invoke(app, ["replicate", paper, str(cohort), *options])
    assert result.exit_code == 0, result.exception
    assert {p.name for p in tmp_path.iterdir()} == {"report.html", "results.csv", "metrics.json"}

    results = pd.read_csv(tmp_path / "results.csv")
    metrics = json.loads((tmp_path / "metrics.json").read_bytes())
    assert len(results) == models
    assert results[["paper_auc", "nested_auc"]].stack().between(0, 1).all()
    assert metrics["auc"] == metrics["best"]["nested_auc"]
    assert np.isclose(results["nested_auc"], metrics["auc"]).any()
    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert headings | {"Examples: malignant"} <= {each.text for each in page("h3")}
    assert "Too few patients" in page.text
    assert "Simulated data" in page.text
    assert not page("script")


def test_peng_runs_on_ct_slices_with_dicom_masks(tmp_path):
    manifest = write_ct_cohort(tmp_path, patients=10)
    found = sonomics.replicate("peng2017", manifest, "diagnosis", positive="nodule", jobs=1)
    assert len(found.results) == 6 + 5 + 1 + 3 + 2
    assert [cause["is_leak"] for cause in found.metrics["causes"]] == [False] + [True] * 4
    assert "Lesions with their values" in found.report()


def test_all_are_ranked_on_the_rows_that_every_preset_measured(cohort, monkeypatch, tmp_path):
    def one_fails_under_haji(source, settings, *others):
        table, record = feature_table(source, settings, *others)
        if settings and settings.name == "haji2019":
            table.loc[table["id"] == "sim01_transverse", "status"] = "failed"
        return table, record

    monkeypatch.setattr("sonomics.api.replicate.feature_table", one_fails_under_haji)
    ranking = sonomics.replicate("all", cohort, "diagnosis", output=tmp_path, jobs=1)
    results = ranking.results
    assert len(results) == 6
    assert results["nested_auc"].is_monotonic_decreasing
    assert results.set_index("model")["paper_auc"].isna().to_dict()["default"]
    tested = results[["nested_tn", "nested_fp", "nested_fn", "nested_tp"]].sum(axis=1)
    assert tested.tolist() == pytest.approx([17] * 6)
    assert "sim01_transverse" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_papers_recipe_brings_its_preset_and_scores_an_image(cohort, tmp_path):
    study = sonomics.train(cohort, "diagnosis", recipe="ardakani2018", output=tmp_path, jobs=1)
    assert study.model.settings.name == "ardakani2018"
    assert study.metrics["features"] == 279
    first = pd.read_csv(cohort).iloc[0]
    files = cohort.parent / first["image"], cohort.parent / first["mask"]
    called = sonomics.predict(tmp_path, *files, spacing=first["spacing"])
    assert called["prediction"] == first["diagnosis"]  # it is its own nearest neighbour
    with pytest.raises(sonomics.StudyError, match="holds a trained model"):
        sonomics.replicate("haji2019", cohort, "diagnosis", output=tmp_path)


def test_an_unknown_paper_is_refused_with_the_nearest(cohort):
    with pytest.raises(sonomics.SettingsError, match="Did you mean 'haji2019'"):
        sonomics.replicate("haji2018", cohort, "diagnosis")
