"""The time from a click in the Slicer panel to its result, in the test host.

tests/slicer/run -c pytest.ini -s ../../benchmarks/slicer_panel.py
"""

import time
from statistics import median

import numpy as np
import slicer

from conftest import new_panel, packages  # noqa: F401
from driving import choose, click, go_to, press, wait_until
from scenes import add_segments

REPEATS = 21


def report(title, panel, button):
    click(panel, button)
    waits, pauses = [], []
    for _ in range(REPEATS):
        start = time.perf_counter()
        press(button)
        pauses.append(time.perf_counter() - start)
        wait_until(lambda: panel.session.is_idle)
        waits.append(time.perf_counter() - start)
    print(f"\n{title}: {median(waits):.3f} s, of which Slicer is busy for {median(pauses):.3f} s")


def test_times(new_panel):  # noqa: F811
    panel = new_panel
    click(panel, panel.header.sample)
    report("Measure the sample", panel, panel.measure.measure)
    report("Predict the sample", panel, go_to(panel, "predict").predict)
    report("Two maps of the sample", panel, go_to(panel, "maps").make)

    sample = slicer.util.arrayFromVolume(panel.session.node("volume"))
    screen = np.stack([np.tile(sample, (1, 4, 4))] * 3, axis=-1)
    volume = slicer.util.addVolumeFromArray(screen, None, "RGB", "vtkMRMLVectorVolumeNode")
    choose(panel, volume, add_segments(volume, {"lesion": np.s_[:, 250:450, 300:600]}))
    report(
        "Measure 300 × 200 pixels of a 1024 × 832 RGB picture",
        panel,
        go_to(panel, "measure").measure,
    )
