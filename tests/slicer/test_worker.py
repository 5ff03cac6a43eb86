"""Cancelling, dying, and never outliving Slicer."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import slicer

from driving import (
    MODULE,
    SAMPLES,
    choose,
    click,
    error_shown,
    go_to,
    opened,
    press,
    seen,
    settle,
    type_in,
    wait_until,
)
from scenes import speckled


def living_in(group):
    """The processes of a group, apart from those that only wait to be reaped."""
    living = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, own = path.read_text().rpartition(")")[2].split()[:3]
            living += [path.parent.name] * (int(own) == group and state != "Z")
    return living


def start_long_job(panel, tmp_path):
    rows = (
        f"{n},images/sim01_transverse.png,masks/sim01_transverse.png,{n}" for n in range(1, 5000)
    )
    cases = shutil.copytree(SAMPLES, tmp_path / "cases")
    (cases / "cohort.csv").write_text("\n".join(["id,image,mask,spacing", *rows]))
    type_in(go_to(panel, "cohort").entries["cohort"], cases)
    press(panel.cohort.extract)
    wait_until(lambda: panel.header.bar.value > 0)
    assert seen(panel.header.stage).endswith("of 4999")
    assert not panel.cohort.extract.enabled


def still_measures(panel):
    choose(panel, *speckled())
    click(panel, go_to(panel, "measure").measure)
    return "Area mm² 35" in seen(panel.measure.summary)


def test_cancel_keeps_the_worker(new_panel, tmp_path):
    panel = new_panel
    start_long_job(panel, tmp_path)
    press(panel.header.cancel)
    settle(panel)
    assert (seen(panel.header.notice), error_shown(panel)) == ("Cancelled.", None)
    assert not list(tmp_path.rglob("*.xlsx"))
    assert still_measures(panel)


def test_cancel_replaces_a_worker_that_does_not_answer(new_panel):
    panel = new_panel
    choose(panel, *speckled())
    os.kill(pid := panel.session.logic.worker.pid, signal.SIGSTOP)
    press(panel.measure.measure)
    press(panel.header.cancel)
    settle(panel)
    assert seen(panel.header.notice) == "Cancelled."
    assert not living_in(pid)
    assert still_measures(panel)


def test_a_killed_worker_is_reported_and_restarted(new_panel, tmp_path):
    panel = new_panel
    start_long_job(panel, tmp_path)
    worker = panel.session.logic.worker
    os.kill(pid := worker.pid, signal.SIGKILL)
    settle(panel)
    assert "stopped unexpectedly" in error_shown(panel)
    assert worker.pid not in (pid, None)
    assert still_measures(panel)

    os.kill(worker.pid, signal.SIGKILL)  # while it has nothing to do
    wait_until(lambda: error_shown(panel))
    assert still_measures(panel)


def test_closing_the_panel_ends_the_worker(packages, tmp_path):
    with opened(tmp_path) as panel:
        start_long_job(panel, tmp_path)
        pid = panel.session.logic.worker.pid
        assert living_in(pid)
    wait_until(lambda: not living_in(pid), 10)


def test_the_logic_needs_no_panel_and_its_worker_ends_when_slicer_crashes(new_panel, tmp_path):
    # Like the real one, this launcher starts Python as a process of its own.
    (tmp_path / "PythonSlicer").write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    script = """
import os, slicer_host
slicer_host.install()
import scenes
from LesionRadiomics import LesionRadiomicsLogic
from LesionRadiomicsLib.lesion import Lesion
logic = LesionRadiomicsLogic()
features = logic.measure(Lesion(*scenes.speckled())).wait()["features"]
print(logic.worker.pid, *features["original_shape2D_PixelSurface"], flush=True)
os.kill(os.getpid(), 9)
"""
    path = os.pathsep.join(map(str, (Path(__file__).parent, MODULE.parent)))
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        env=os.environ | {"PYTHONPATH": path},
        stdout=subprocess.PIPE,
        text=True,
    )
    pid, area = done.stdout.split()
    assert (done.returncode, float(area)) == (-signal.SIGKILL, pytest.approx(35))
    wait_until(lambda: not living_in(int(pid)), 10)


def test_closing_the_scene_drops_the_job(new_panel):
    panel = new_panel
    choose(panel, *speckled())
    press(go_to(panel, "maps").make)
    slicer.mrmlScene.Clear()
    settle(panel)
    assert not slicer.util.getNodesByClass("vtkMRMLVolumeNode")
    assert error_shown(panel) is None
