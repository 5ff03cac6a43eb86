"""Predict and Cohort."""

import json
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import qt
import slicer
from PIL import Image

from driving import (
    SAMPLES,
    answering,
    choose,
    click,
    command_line,
    go_to,
    pick,
    python,
    refusal,
    seen,
    settle,
    tick,
    type_in,
)
from LesionRadiomicsLib.panel.wording import feature
from scenes import add_segments, save, speckled
from strict_qt import unwrap


@pytest.fixture
def opened_pages():
    pages = []
    record = staticmethod(lambda url: pages.append(Path(url.toLocalFile())))
    with mock.patch.object(qt.QDesktopServices, "openUrl", record, create=True):
        yield pages


def click_problem(panel, case):
    problems = unwrap(panel.cohort.problems)
    (item,) = (
        problems.item(n)
        for n in range(problems.count())
        if problems.item(n).text().startswith(case)
    )
    problems.itemClicked.emit(item)
    settle(panel)


def test_a_first_prediction_is_three_clicks_away(panel, packages, tmp_path):
    click(panel, panel.header.sample)
    click(panel, go_to(panel, "predict").predict)

    session = panel.session
    image = save(session.node("volume"), tmp_path / "sample.nrrd")
    mask = save(session.node("outline"), tmp_path / "sample.seg.nrrd")
    (row,) = command_line(packages, "predict", session.state.model, image, mask)
    scored = session.state.prediction["regions"]["Nodule"]
    assert scored["probability"] == pytest.approx(float(row["probability"]), rel=1e-9)
    assert f"Nodule: called {row['prediction']}" in seen(panel.predict.verdict)
    assert "are like those of the lesions" in seen(panel.predict.verdict)
    assert feature(row["drivers"].split()[0]) in seen(panel.predict.verdict)
    metrics = json.loads(Path(session.state.model).with_name("metrics.json").read_bytes())
    assert f"threshold for malignant is {metrics['threshold']:.0%}" in seen(panel.predict.verdict)
    assert f"ROC curve {metrics['auc']:.2f}" in seen(panel.predict.performance)
    assert "Trained on simulated scans" in seen(panel.predict.performance)

    choose(panel, *speckled())
    assert "called" not in seen(panel.predict.verdict), "it was another lesion's"
    click(panel, panel.predict.predict)
    assert "unlike those that the model learnt from" in seen(panel.predict.verdict), "it is noise"

    volume, _ = speckled()
    volume.SetSpacing(1, 1, 1)
    choose(panel, volume, add_segments(volume, {"box": np.s_[:, 5:30, 5:30]}))
    assert refusal(panel, panel.predict.predict).endswith("Give the pixel size with “Pixel size”.")

    with answering("getOpenFileName", image):
        assert "not a whole Sonomics model" in refusal(panel, panel.predict.model.buttons[0])
    assert not seen(panel.predict.performance)


def test_a_cohort_from_spreadsheet_to_prediction(panel, packages, tmp_path, opened_pages):
    cases = shutil.copytree(SAMPLES, tmp_path / "cases")
    Image.new("L", (50, 40), 255).save(cases / "masks" / "sim07_transverse.png")
    speck = np.zeros((208, 256), np.uint8)
    speck[100, 100] = 255
    Image.fromarray(speck).save(cases / "masks" / "sim09_transverse.png")
    cohort = go_to(panel, "cohort")
    assert "Choose the cohort" in refusal(panel, cohort.check)
    with answering("getOpenFileName", cases / "cohort.csv"):
        click(panel, cohort.entries["cohort"].buttons[0])

    click(panel, cohort.check)
    assert seen(cohort.findings).startswith("58 of 60 lesions can be measured")
    click(panel, cohort.outlines)
    assert "sim01_transverse" in opened_pages[-1].read_text(encoding="utf-8")
    click_problem(panel, "sim07_transverse")
    shown = slicer.util.arrayFromVolume(panel.session.node("volume"))
    assert (shown[0] == np.asarray(Image.open(cases / "images" / "sim07_transverse.png"))).all()
    assert "loaded, without its mask" in seen(panel.header.notice)

    click(panel, cohort.extract)
    assert seen(cohort.findings).startswith("58 of 60 lesions measured")
    click_problem(panel, "sim09_transverse")  # DICOM
    volume, outline = panel.session.node("volume"), panel.session.node("outline")
    (segment,) = outline.GetSegmentation().GetSegmentIDs()
    assert (
        slicer.util.arrayFromSegmentBinaryLabelmap(outline, segment, volume)[0] == speck // 255
    ).all()
    assert 0.13 < volume.GetSpacing()[0] < 0.17

    study = cohort.study
    assert list(study.outcome.labels) == ["diagnosis", "composition"]
    pick(study.outcome, "composition")
    tick(study.positive, "cystic")
    click(panel, study.train)
    click(panel, study.report)
    metrics = json.loads(opened_pages[-1].with_name("metrics.json").read_bytes())
    assert (metrics["positive"], metrics["lesions"]) == (["cystic"], 58)
    assert f"ROC curve {metrics['auc']:.2f}" in seen(study.result)
    click(panel, study.use)
    assert "cystic against solid" in seen(panel.predict.performance)

    type_in(go_to(panel, "cohort").entries["cohort"], SAMPLES)
    assert not study.train.visible, "that was another cohort's table"


def test_a_papers_recipe_and_its_experiment(panel, tmp_path, opened_pages):
    cohort = go_to(panel, "cohort")
    type_in(cohort.entries["cohort"], SAMPLES)
    type_in(cohort.entries["results"], tmp_path / "results")
    click(panel, cohort.extract)
    pick(cohort.study.method, "gayana2015")
    click(panel, cohort.study.train)
    model = json.loads((tmp_path / "results" / "study-1" / "model.sonomics").read_bytes())
    assert (model["target"], model["settings"]["name"]) == ("diagnosis", "gayana2015")

    pick(cohort.study.method, "replicate gayana2015")
    click(panel, cohort.study.train)
    click(panel, cohort.study.report)
    metrics = json.loads(opened_pages[-1].with_name("metrics.json").read_bytes())
    assert f"curve is {metrics['auc']:.2f}" in seen(cohort.study.result)
    assert not cohort.study.use.visible


def test_a_model_with_a_clinical_value(panel, packages, tmp_path):
    (settings := tmp_path / "few.yaml").write_text("features: {firstorder: [Mean]}")
    code = """import sys, sonomics
sonomics.train(sys.argv[1], "diagnosis", covariates="composition", settings=sys.argv[2],
    output=sys.argv[3], jobs=1, progress=False)"""
    python(packages, code, SAMPLES, settings, tmp_path)
    choose(panel, *speckled())
    predict = go_to(panel, "predict")
    type_in(predict.model, tmp_path / "model.sonomics")
    settle(panel)
    assert refusal(panel, predict.predict) == "The model also needs the covariate 'composition'."
    probabilities = {}
    for value in ("cystic", "solid"):
        type_in(predict.covariates["composition"], value)
        click(panel, predict.predict)
        probabilities[value] = panel.session.state.prediction["regions"]["lesion"]["probability"]
    assert probabilities["cystic"] < probabilities["solid"]
    choose(panel, *speckled())
    assert predict.covariates["composition"].line.text == "", "that was another patient's"
