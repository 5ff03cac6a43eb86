"""Takes the pictures of docs/slicer.md, from simulated data: `tests/slicer/run screenshots.py`."""

import shutil

import slicer
from matplotlib import colormaps

from driving import (
    REPOSITORY,
    SAMPLES,
    click,
    go_to,
    opened,
    photograph,
    tick,
    type_in,
)

FOLDER = REPOSITORY / "docs" / "images"


def add_viridis():
    """Slicer reads this colour table from a file that the host lacks."""
    node = slicer.vtkMRMLColorTableNode()
    node.SetSingletonTag("FileViridis.txt")
    node.SetTypeToUser()
    node.SetNumberOfColors(256)
    for index in range(256):
        node.SetColor(index, *map(float, colormaps["viridis"](index)))
    slicer.mrmlScene.AddNode(node)


def test_before_installing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with opened(tmp_path) as panel:
        photograph(panel, FOLDER / "slicer-install.png")


def test_the_four_parts(panel, tmp_path):
    add_viridis()
    click(panel, panel.header.sample)
    for name, button in (("measure", "measure"), ("maps", "make"), ("predict", "predict")):
        click(panel, getattr(go_to(panel, name), button))
        photograph(panel, FOLDER / f"slicer-{name}.png")

    cases = shutil.copytree(SAMPLES, tmp_path / "thyroid")
    (cases / "masks" / "sim07_transverse.png").unlink()
    cohort = go_to(panel, "cohort")
    type_in(cohort.entries["cohort"], cases / "cohort.csv")
    click(panel, cohort.extract)
    tick(cohort.study.positive, "malignant")
    click(panel, cohort.study.train)
    cohort.entries["cohort"].line.text = "thyroid/cohort.csv"  # without this machine's folders
    photograph(panel, FOLDER / "slicer-cohort.png")
