"""The panel's state, saved with the scene."""

import csv
import json
from tempfile import mkdtemp

import numpy as np
import slicer

from driving import (
    answering,
    assert_same_features,
    choose,
    click,
    error_shown,
    go_to,
    opened,
    pick,
    seen,
    settle,
    table_of,
    tick,
)
from scenes import add_segments, speckled


def reopen(bundle):
    slicer.mrmlScene.Clear()
    unpacked = mkdtemp(dir=bundle.parent)
    assert slicer.app.applicationLogic().OpenSlicerDataBundle(str(bundle), unpacked)


def test_saving_and_reopening(packages, tmp_path):
    bundle = tmp_path / "scene.mrb"
    with opened(tmp_path) as panel:
        click(panel, panel.header.sample)
        volume, _ = speckled()
        boxes = {"one": np.s_[:, 15:40, 20:55], "two": np.s_[:, 30:50, 10:30]}
        choose(panel, volume, add_segments(volume, boxes))
        tick(panel.selection.regions, "two")
        panel.selection.correct.checked = True
        panel.selection.size.value = 0.123456
        pick(panel.measure.settings.choice, "generic")
        click(panel, panel.measure.measure)
        click(panel, go_to(panel, "predict").predict)
        verdict = seen(panel.predict.verdict)
        pick(go_to(panel, "maps").window, 3)
        click(panel, panel.maps.make)
        pick(panel.maps.shown, 1)
        state, table = panel.session.state, table_of(panel)
        assert slicer.mrmlScene.WriteToMRB(str(bundle))

        slicer.mrmlScene.Clear()
        carried = panel.session.state
        assert (carried.model, carried.settings) == (state.model, "generic")
        assert carried.pixel_size is carried.measurement is carried.prediction is None
        assert not panel.measure.summary.visible
        reopen(bundle)
        assert panel.session.state == state

    with opened(tmp_path) as panel:  # as on another day
        reopen(bundle)
        settle(panel)
        assert panel.session.state == state
        assert panel.selection.volume.currentNode().GetName() == "Scan"
        assert panel.selection.size.value == 0.123456
        assert panel.maps.shown.widget.currentText == "Contrast (co-occurrence)"
        assert seen(go_to(panel, "predict").verdict) == verdict
        with answering("getSaveFileName", tmp_path / "features.csv"):
            click(panel, go_to(panel, "measure").export)
        with (tmp_path / "features.csv").open(encoding="utf-8") as file:
            assert_same_features(table, list(csv.DictReader(file)), rtol=0)
        click(panel, panel.measure.measure)
        assert table_of(panel) == table


def with_stored(panel, tmp_path, stored):
    node = panel.session.logic.getParameterNode()
    node.SetParameter("state", stored)
    assert slicer.mrmlScene.WriteToMRB(str(tmp_path / "scene.mrb"))
    reopen(tmp_path / "scene.mrb")
    return panel.session.logic.getParameterNode()


def test_format_one_opens(new_panel, tmp_path):
    panel = new_panel
    stored = {"format": 1, "part": 1, "settings": "ct", "map_radius": 4, "cohort": 'a "b" <é>'}
    with_stored(panel, tmp_path, json.dumps(stored))
    assert panel.maps.make.visible
    assert panel.maps.settings.choice.widget.currentText == "CT"
    assert panel.maps.window.widget.currentText == "9 pixels across"
    assert panel.cohort.entries["cohort"].line.text == 'a "b" <é>'


def test_a_newer_format_is_named_and_left_alone(new_panel, tmp_path):
    panel = new_panel
    stored = json.dumps({"format": 2, "part": "new"})
    node = with_stored(panel, tmp_path, stored)
    assert "format 2, and this extension reads format 1" in error_shown(panel)
    go_to(panel, "maps")
    assert node.GetParameter("state") == stored
