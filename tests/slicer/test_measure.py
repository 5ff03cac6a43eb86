import csv
import tempfile
from pathlib import Path

import numpy as np
import pytest
import slicer

from driving import (
    answering,
    assert_same_features,
    choose,
    click,
    command_line,
    error_shown,
    pick,
    python,
    refusal,
    seen,
    settle,
    table_of,
    tick,
    type_in,
    unfold,
)
from scenes import add_curve, add_segments, paint, place_under, speckled

MEAN, AREA = "original_firstorder_Mean", "original_shape2D_PixelSurface"


def test_the_summary_table_and_exports(panel, packages, tmp_path):
    volume, _ = speckled()
    boxes = {"<b>one": np.s_[:, 15:40, 20:55], "=two": np.s_[:, 30:50, 10:30], "none": np.s_[:0]}
    choose(panel, volume, add_segments(volume, boxes))
    assert panel.selection.own_size.text == "0.2 × 0.2 mm"
    click(panel, panel.measure.measure)
    summary, table = seen(panel.measure.summary), table_of(panel)
    assert "<b>one =two Area mm² 35 16" in summary
    assert "none is empty" in summary
    click(panel, panel.measure.table)
    shown = slicer.app.applicationLogic().GetSelectionNode().GetActiveTableID()
    assert shown == panel.session.node("table").GetID()

    for name in ("features.csv", "features.xlsx"):
        with answering("getSaveFileName", tmp_path / name):
            click(panel, panel.measure.export)
    with (tmp_path / "features.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == ["<b>one", "'=two"]
    assert_same_features(table, rows, rtol=0)
    read = f"import sys, pandas; print(pandas.read_excel(sys.argv[1])['{MEAN}'].tolist())"
    assert python(packages, read, tmp_path / "features.xlsx").strip() == str(table[MEAN])

    tick(panel.selection.regions, "=two")
    assert "Measure again" in seen(panel.measure.summary)
    assert not panel.measure.export.visible
    click(panel, panel.measure.measure)
    assert table_of(panel)[MEAN] == table[MEAN][1:]


def test_presets_families_and_files(panel, tmp_path):
    choose(panel, *speckled())
    pick(panel.measure.settings.choice, "nugroho2016")
    click(panel, panel.measure.measure)
    assert seen(panel.measure.summary).startswith("42 features (Nugroho 2016)")

    pick(panel.measure.settings.choice, "")
    tick(panel.measure.families, "ngtdm")
    click(panel, panel.measure.measure)
    assert seen(panel.measure.summary).startswith("5 features (Ultrasound)")

    tick(panel.measure.families)
    (path := tmp_path / "mine.yaml").write_text("features: {firstorder: [Meen]}")
    with answering("getOpenFileName", path):
        click(panel, panel.measure.settings.browse)
    assert "Did you mean 'Mean'?" in refusal(panel, panel.measure.measure)


def test_updating_while_drawing(panel):
    volume, segments = speckled()
    choose(panel, volume, segments)
    panel.measure.live.checked = True
    for width in (10, 20, 30):  # faster than it can follow
        paint(segments, "lesion", volume, np.s_[:, 10:20, 10 : 10 + width])
    settle(panel)
    assert table_of(panel)[AREA] == pytest.approx([10 * 30 * 0.04])

    click(panel, panel.selection.draw)
    assert seen(panel.measure.summary) == "The outline is empty. Draw the lesion."
    assert error_shown(panel) is None
    curve = add_curve(volume, [(20, 20), (50, 20), (35, 45)], panel.session.node("outline"))
    settle(panel)
    assert "Area" in seen(panel.measure.summary)
    (before,) = table_of(panel)[AREA]
    curve.SetNthControlPointPosition(2, 35 * -0.2, 52 * -0.2, 0)
    settle(panel)
    assert table_of(panel)[AREA][0] > before
    assert len(slicer.util.getNodesByClass("vtkMRMLTableNode")) == 2, "a table per outline"


def test_errors_are_in_the_users_words(panel, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert refusal(panel, panel.measure.measure) == "Choose an image."
    volume, segments = speckled()
    choose(panel, volume, None)
    assert refusal(panel, panel.measure.measure) == "Choose an outline, or draw one."

    choose(panel, volume, segments)
    transform = place_under(np.eye(4) + 10 * np.eye(4, k=3), segments)
    assert "lesion reaches outside the image" in refusal(panel, panel.measure.measure)
    slicer.mrmlScene.RemoveNode(transform)

    paint(segments, "lesion", volume, np.s_[:, 10, 10])
    assert refusal(panel, panel.measure.measure).startswith("Region has 1 pixel, and needs")

    assert not list(tmp_path.glob("sonomics-*")), "no pixels are left behind"

    slicer.mrmlScene.RemoveNode(volume)
    assert refusal(panel, panel.measure.measure) == "Choose an image."


def test_building_a_cohort_case_by_case(panel, packages, tmp_path):
    collector, folder = panel.measure.collector, tmp_path / "study"
    unfold(collector.add)
    type_in(collector.folder, folder)
    tables = []
    for patient, diagnosis, size in (("P1", "benign", None), ("P2", "malignant", 0.31)):
        volume, segments = speckled("DOE^JANE")
        segments.GetSegmentation().GetSegment("lesion").SetName("Doe's nodule")
        choose(panel, volume, segments)
        assert "Give the patient a code" in refusal(panel, collector.add)
        panel.session.change(pixel_size=size)
        collector.patient.text, collector.diagnosis.currentText = patient, diagnosis
        click(panel, panel.measure.measure)
        click(panel, collector.add)
        tables.append(table_of(panel))
    assert seen(panel.header.notice) == "Added to the cohort as case002."
    assert "in the cohort already" in refusal(panel, collector.add)

    files = [path for path in folder.rglob("*") if path.is_file()]
    assert {path.name for path in files} == {"case001.nrrd", "case002.nrrd", "cohort.csv"}
    assert not any(
        b"doe" in content.partition(b"\n\n")[0].lower() for content in map(Path.read_bytes, files)
    )
    rows = command_line(packages, "extract", folder)
    assert [(row["patient"], row["diagnosis"]) for row in rows] == [
        ("P1", "benign"),
        ("P2", "malignant"),
    ]
    for table, row in zip(tables, rows, strict=True):
        assert_same_features(table, [row])
