import csv
import io
import os
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from sonomics import Extractor
from sonomics.cli import app
from sonomics.features import families, parse_column

PLUG_IN = """
import sonomics

FAMILY = sonomics.Family(
    "extremes",
    "How far the brightest pixel is above the mean.",
    features=(sonomics.Feature("Excess", "max x - mean x"),),
    compute=lambda sample, request: [sample.values.max() - sample.values.mean()],
)
"""


def test_every_column_is_understood():
    for column in Extractor("ultrasound").columns(2):
        assert parse_column(column).description
    variant = parse_column("median3_glcm-3Dmerged-fixed256_Idn")
    assert (variant.image, variant.family, variant.feature) == ("median3", "glcm", "Idn")
    assert variant.variants == ("3Dmerged", "fixed256")


def test_other_columns_are_no_features():
    for name in ("age", "pixel_size_mm", "original_glcm_Nonsense", "diagnostics_Versions_Numpy"):
        assert parse_column(name) is None


def test_names_are_unique_within_a_family():
    for family in families().values():
        assert len({feature.name for feature in family.features}) == len(family.features)


def test_the_command_writes_csv_off_a_terminal():
    result = CliRunner().invoke(app, ["features", "clausi"])
    rows = list(csv.DictReader(io.StringIO(result.stdout_bytes.decode())))
    assert [row["feature"] for row in rows] == ["Id", "Idn", "Idmn"]


def test_the_reference_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "feature-reference.md"
    written = CliRunner().invoke(app, ["features", "--markdown"]).stdout_bytes.decode()
    assert page.read_text(encoding="utf-8") == written


def test_another_package_adds_a_family(tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_IN, encoding="utf-8")
    info = tmp_path / "mine-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n", encoding="utf-8")
    (info / "entry_points.txt").write_text("[sonomics.families]\nx = mine:FAMILY", encoding="utf-8")
    program = (
        "import numpy, sonomics;"
        "image, mask = numpy.array([[1, 2], [3, 6]]), numpy.ones((2, 2));"
        "print(sonomics.extract(image, mask, settings={'features': ['extremes']}))"
    )
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == "{'original_extremes_Excess': 3.0}"
