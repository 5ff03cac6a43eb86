import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage
from typer.testing import CliRunner

from sonomics.cli import app
from support.oracle import as_sitk

MEAN = "original_firstorder_Mean"


@pytest.fixture
def case(tmp_path):
    """Its top rows stand for a banner with the patient's name."""
    pixels = np.random.default_rng(0).integers(0, 200, (3, 50, 60)).astype(np.int16)
    mask = np.zeros(pixels.shape, dtype=bool)
    mask[1, 15:40, 10:45] = True
    for name, array in (("image", pixels), ("mask", mask)):
        sitk.WriteImage(as_sitk(array, (3, 0.5, 0.25)), tmp_path / f"{name}.nrrd")
    return pixels


def run(folder, *options):
    files = [str(folder / name) for name in ("image.nrrd", "mask.nrrd")]
    result = CliRunner().invoke(app, ["map", *files, "-o", str(folder / "maps"), *options])
    assert result.exit_code == 0, result.output
    return sorted(path.name for path in (folder / "maps").iterdir())


@pytest.mark.parametrize(("format_", "suffix"), [("nrrd", ".nrrd"), ("nifti", ".nii.gz")])
def test_a_map_and_its_overlay(case, tmp_path, format_, suffix):
    written = run(tmp_path, "-f", "firstorder_Mean", "-r", "1", "--format", format_)
    assert written == [MEAN + suffix, f"{MEAN}.png"]
    found = sitk.ReadImage(tmp_path / "maps" / written[0])
    assert found.GetSpacing() == (0.25, 0.5, 3)
    expected = ndimage.uniform_filter(case[1].astype(float), 3)
    assert sitk.GetArrayFromImage(found)[1, 16:39, 11:44] == pytest.approx(expected[16:39, 11:44])
    colours = np.asarray(Image.open(tmp_path / "maps" / written[1]).convert("RGB"))
    assert (np.ptp(colours, axis=2) > 30).mean() > 0.1


def test_cropped_maps_without_overlays(case, tmp_path):
    written = run(tmp_path, "-f", "firstorder_Mean,firstorder_Range", "--crop", "--no-overlays")
    assert written == [f"{MEAN}.nrrd", "original_firstorder_Range.nrrd"]
    assert sitk.ReadImage(tmp_path / "maps" / written[0]).GetSize() == (39, 29, 3)


def test_an_overlay_shows_nothing_of_a_banner(case, tmp_path):
    picture = tmp_path / "maps" / run(tmp_path, "-f", MEAN)[1]
    before = picture.read_bytes()
    case[:, :10] = 255
    sitk.WriteImage(as_sitk(case, (3, 0.5, 0.25)), tmp_path / "image.nrrd")
    run(tmp_path, "-f", MEAN)
    assert picture.read_bytes() == before
