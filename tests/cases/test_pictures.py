import subprocess
import sys

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import SimpleITK as sitk

from sonomics import InputError
from sonomics.cases import read_case, read_scan
from support.scans import GREY, LESION, assert_is_the_lesion, rgb, save_picture, values

OPAQUE = np.full_like(GREY, 255)


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif"])
@pytest.mark.parametrize("pixels", [GREY, rgb(GREY, GREY, GREY), rgb(GREY, GREY, GREY, OPAQUE)])
def test_grey_is_exact_however_it_is_stored(tmp_path, suffix, pixels):
    case = read_case(save_picture(tmp_path / f"a.{suffix}", pixels), LESION)
    assert_is_the_lesion(case)
    assert case.scan.notes == ()


@pytest.mark.parametrize("grey", [GREY, GREY / 255, GREY.astype(np.uint16) * 257])
def test_equal_channels_of_an_array_keep_their_values(grey):
    np.testing.assert_array_equal(read_scan(np.dstack([grey] * 3)).image.pixels, grey)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits_are_kept(tmp_path, suffix, channels):
    deep = GREY.astype(np.uint16) * 9
    image = sitk.GetImageFromArray(np.dstack([deep] * channels).squeeze(), isVector=channels > 1)
    sitk.WriteImage(image, tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(read_scan(tmp_path / f"a.{suffix}").image.pixels, deep)


def test_channel_noise_is_still_grey(tmp_path):
    noisy = rgb(GREY, GREY, GREY) + np.random.default_rng(0).integers(0, 4, (48, 64, 3), np.uint8)
    assert read_scan(save_picture(tmp_path / "a.jpg", noisy)).notes == ()


def test_a_tint_becomes_luma_and_is_recorded(tmp_path):
    tinted = rgb(GREY, 0.8 * GREY, 0.5 * GREY)
    case = read_case(save_picture(tmp_path / "a.png", tinted), LESION)
    assert values(case).size == 200
    assert values(case).mean() == pytest.approx(81.3, abs=0.05)
    assert "1.00:0.80:0.50" in case.scan.notes[0]
    np.testing.assert_array_equal(case.scan.raster.pixels, tinted)


def test_the_palette_is_applied(tmp_path):
    palette = [[255 - index] * 3 for index in range(256)]
    path = save_picture(tmp_path / "a.png", 255 - GREY, palette=palette)
    assert_is_the_lesion(read_case(path, LESION))


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png", "bmp"])
def test_print_resolution_is_no_scale(tmp_path, suffix):
    path = save_picture(tmp_path / f"a.{suffix}", GREY, dpi=(96, 96))
    scan = read_scan(path)
    assert (scan.unit, scan.image.grid.spacing) == ("px", (1, 1))
    scan = read_case(path, LESION, spacing=(0.3, 0.1)).scan
    assert (scan.unit, scan.image.grid.spacing) == ("mm", (0.3, 0.1))


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_nor_is_it_once_simpleitk_has_made_a_spacing_of_it(tmp_path, suffix):
    image = sitk.ReadImage(save_picture(tmp_path / f"a.{suffix}", GREY, dpi=(96, 96)))
    assert image.GetSpacing()[0] == pytest.approx(0.2646, abs=1e-4)
    scan = read_case(image, LESION).scan
    assert (scan.unit, scan.image.grid.spacing) == ("px", (1, 1))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_read_as_viewers_show_them(tmp_path, suffix, orientation):
    path = save_picture(tmp_path / f"a.{suffix}", GREY, orientation=orientation)
    with path.open("rb") as stream:
        shown = np.asarray(PIL.ImageOps.exif_transpose(PIL.Image.open(stream)))
    np.testing.assert_array_equal(read_scan(path).image.pixels, shown)


@pytest.mark.parametrize(
    ("mask", "orientation"), [(LESION, None), (np.rot90(LESION), None), (np.rot90(LESION), 6)]
)
def test_a_mask_is_paired_with_the_orientation_that_it_fits(tmp_path, mask, orientation):
    image = save_picture(tmp_path / "a.jpg", np.rot90(GREY), orientation=6, quality=100)
    case = read_case(image, save_picture(tmp_path / "m.png", mask, orientation=orientation))
    assert case.regions[0].box == np.s_[10:20, 20:40]
    assert values(case).mean() == pytest.approx(98.5, abs=0.2)


@pytest.mark.parametrize(("columns", "orientation"), [(48, 6), (64, 3), (64, 2)])
def test_a_mask_that_fits_either_way_is_refused(tmp_path, columns, orientation):
    image = save_picture(tmp_path / "a.jpg", GREY[:, :columns], orientation=orientation)
    with pytest.raises(InputError, match=f"EXIF Orientation {orientation}"):
        read_case(image, LESION[:, :columns])


def test_the_pages_of_a_tiff_are_frames(tmp_path):
    pages = [PIL.Image.fromarray(GREY + 10)]
    path = save_picture(tmp_path / "a.tif", GREY, save_all=True, append_images=pages)
    assert values(read_case(path, LESION, frame=2)).mean() == 108.5
    with pytest.raises(InputError, match="2 frames; say which"):
        read_scan(path)


def test_arrays_need_no_decoder_and_no_compiler():
    script = (
        "import sys, numpy, sonomics.cases as cases\n"
        "cases.read_case(numpy.eye(9), numpy.eye(9))\n"
        "assert not {'PIL', 'pydicom', 'numba', 'scipy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
