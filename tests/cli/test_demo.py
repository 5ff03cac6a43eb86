import json

import pytest
from typer.testing import CliRunner

import sonomics
from sonomics.cli import app


def test_the_demo_goes_from_images_to_a_model_that_scores_them(tmp_path):
    result = CliRunner().invoke(app, ["demo", "-o", str(tmp_path)])
    assert result.exit_code == 0, result.output
    metrics = json.loads((tmp_path / "metrics.json").read_text(encoding="utf-8"))
    assert metrics["simulated"]
    assert 0.7 < metrics["auc"] < 1
    assert "imulated" in (tmp_path / "report.html").read_text(encoding="utf-8")
    scored = sonomics.load_model(tmp_path / "model.sonomics").predict(tmp_path / "features.csv")
    assert scored["probability"].between(0, 1).sum() == 60


def test_the_demo_never_replaces_a_study(tmp_path):
    (tmp_path / "model.sonomics").write_text("mine", encoding="utf-8")
    with pytest.raises(sonomics.CohortError, match="would replace"):
        sonomics.demo(tmp_path)
