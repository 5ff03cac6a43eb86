"""A check of the whole way, from the scene through the worker and back, in any Slicer."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import slicer
from numpy.testing import assert_allclose, assert_equal

from LesionRadiomicsLib import nodes, views
from LesionRadiomicsLib.installation import Status
from LesionRadiomicsLib.lesion import Lesion
from LesionRadiomicsLib.logic import Cohort, Logic


def run(logic: Logic, say: Callable[[str], None]) -> None:
    """It adds nodes to the open scene, and removes none."""
    if logic.installation.status is not Status.READY:
        question = "The self-test needs Sonomics. Download and install it, in a folder of its own?"
        if slicer.util.confirmOkCancelDisplay(question):
            logic.install().wait()

    say("Measuring a known region")
    pixels = np.random.default_rng(0).integers(20, 200, (1, 40, 50), dtype=np.int16)
    inside = np.zeros(pixels.shape, np.uint8)
    inside[0, 10:30, 15:45] = 1
    to_ras = np.diag([0.2, 0.5, 1.0, 1.0])
    volume = slicer.util.addVolumeFromArray(pixels, to_ras, "Self-test")
    labels = slicer.util.addVolumeFromArray(inside, to_ras, "Region", "vtkMRMLLabelMapVolumeNode")
    lesion = Lesion(volume, labels)
    measurement = logic.measure(lesion, "generic").wait()
    features = measurement["features"]
    assert_allclose(features["original_firstorder_Mean"], pixels[inside > 0].mean())
    assert_allclose(features["original_shape2D_PixelSurface"], 20 * 0.5 * 30 * 0.2)
    views.show_table(nodes.feature_table(measurement))

    say("Mapping it")
    (means,) = logic.make_maps(lesion, ["firstorder_Mean"], 1, "generic").wait()
    assert_allclose(
        slicer.util.arrayFromVolume(means)[0, 1, 1], pixels[0, 10:13, 15:18].mean(), 1e-6
    )
    views.show_map(volume, [means], means, 0.6)

    say("Training on the sample cohort, and scoring the sample case")
    sample = logic.load_sample().wait()
    views.show_image(sample["volume"])
    scored = logic.predict(Lesion(sample["volume"], sample["outline"]), sample["study"]["path"])
    assert_equal(scored.wait()["regions"]["Nodule"]["prediction"], "malignant")

    say("Extracting the sample cohort")
    with TemporaryDirectory() as folder:
        extraction = logic.extract(Cohort(sample["cohort"], results=Path(folder))).wait()
    assert_equal((extraction["rows"], extraction["problems"]), (60, []))
    say("The self-test passed")
