"""Files as people bring them, under the default settings, from the command line and from Python.

The ramp inside the lesion has 200 pixels with a mean of 98.5. Other values are worked out by hand.
"""

import subprocess
import sys

import numpy as np
import pytest

import sonomics
from sonomics.cohort.tables import read_table
from support.cohorts import AREA, MEAN, save_text
from support.exports import CT_LESION, CT_ORIGIN, CT_SPACING, save_series
from support.scans import GREY, LESION, panel, placed, rgb, save_dicom, save_picture, save_volume


def painted(pixels, value, *places):
    pixels = pixels.copy()
    for place in places:
        pixels[place] = value
    return pixels


AT = np.s_
WHITE = LESION * 255
DOPPLER = painted(rgb(GREY, GREY, GREY), (255, 0, 0), AT[10:15, 20:24])
CALLIPER = painted(GREY, 255, AT[15, 28:33], AT[13:18, 30])
LOOP = np.stack([GREY, GREY + 10, GREY + 20])
ON_SECOND_FRAME = np.stack([0 * LESION, LESION, 0 * LESION])
BESIDE_DOPPLER, BESIDE_CALLIPER = 17990 / 180, 18800 / 191


def png(pixels, **options):
    return lambda stem: save_picture(stem.with_suffix(".png"), pixels, **options)


def jpeg(pixels, **options):
    return lambda stem: save_picture(stem.with_suffix(".JPG"), pixels, **options)


def dicom(*content, **tags):
    return lambda stem: save_dicom(stem, *content, **tags)


def nrrd(pixels, *geometry):
    return lambda stem: save_volume(stem.with_suffix(".nrrd"), placed(pixels, *geometry))


RAMP, BOX = png(GREY), png(WHITE)
CALIBRATED = [panel(0, 63, 0.01, 0.03)]
SPLIT = [panel(0, 63, 1, 1, units=(4, 7)), panel(0, 41, 0.01, 0.01), panel(42, 63, 0.02, 0.02)]

# Image, mask, and then the mean or the cause of failure.
IN_PIXELS = {
    "grey as RGB": (png(rgb(GREY, GREY, GREY)), BOX, 98.5),
    "Doppler": (png(DOPPLER), BOX, BESIDE_DOPPLER),
    "Doppler DICOM": (dicom(DOPPLER, "RGB"), BOX, BESIDE_DOPPLER),
    "Doppler loop": (dicom(np.stack([DOPPLER] * 3), "RGB"), nrrd(ON_SECOND_FRAME), BESIDE_DOPPLER),
    "all Doppler": (png(painted(DOPPLER, (255, 0, 0), AT[10:18, 20:40])), BOX, "covers 80%"),
    "inverted grey": (dicom(255 - GREY, "MONOCHROME1"), BOX, 98.5),
    "loop": (dicom(LOOP), nrrd(ON_SECOND_FRAME), 108.5),
    "loop without a frame": (dicom(LOOP), BOX, "3 frames; say which"),
    "print resolution in DICOM": (dicom(Modality="OT", PixelSpacing=[0.264583] * 2), BOX, 98.5),
    "turned": (jpeg(np.rot90(GREY), orientation=6, quality=100), BOX, 98.5),
    "calliper": (png(CALLIPER), BOX, BESIDE_CALLIPER),
    "calliper in 16 bits": (png(CALLIPER * np.uint16(257)), BOX, 257 * BESIDE_CALLIPER),
    "edge of the scan": (png(painted(GREY, 0, AT[:, 42:])), BOX, 98.5),
    "one slice": (nrrd(GREY[:, None]), nrrd(LESION[:, None]), 98.5),
    "NaN": (nrrd(painted(GREY * 1.0, np.nan, (12, 25), (40, 5))), BOX, 19611 / 199),
    "JPEG mask": (RAMP, jpeg(WHITE, quality=75), 98.5),
    "framed mask": (RAMP, png(painted(WHITE, 255, AT[[0, 1, -1]], AT[:, [0, -1]])), 98.5),
    "mask with a line at its foot": (RAMP, png(painted(WHITE, 255, -1)), 98.5),
    "unfilled mask": (RAMP, png(painted(WHITE, 0, AT[11:19, 21:39])), "line around 144 pixels"),
    "empty mask": (RAMP, png(0 * WHITE), "mask is empty"),
    "thin mask": (RAMP, png(painted(WHITE, 0, AT[11:])), "one pixel thick"),
    "inverted mask": (RAMP, png(255 - WHITE), "looks inverted"),
    "swapped": (BOX, RAMP, "are the two swapped"),
}
# Image, mask, and then the area in mm² or the cause of failure.
IN_MM = {
    "calibrated": (dicom(panels=CALIBRATED), nrrd(LESION), 6),
    "contradicted": (dicom(panels=CALIBRATED, PixelSpacing=[0.2, 0.2]), BOX, 6),
    "rounded Doppler box": (dicom(panels=[*CALIBRATED, panel(15, 45, 0.0100001, 0.03)]), BOX, 6),
    "split screen": (dicom(panels=SPLIT), BOX, 2),
    "across the split": (dicom(panels=SPLIT), png(np.roll(WHITE, 10, 1)), "0.1 mm and 0.2"),
    "cropped": (nrrd(GREY, (0.5, 0.5), (3, 4)), nrrd(LESION[5:, 15:], (0.5, 0.5), (10.5, 6.5)), 50),
}


@pytest.mark.parametrize(
    ("cases", "column", "unit"), [(IN_PIXELS, MEAN, "px"), (IN_MM, AREA, "mm")], ids=["px", "mm"]
)
def test_both_doors_give_the_value_or_the_cause(tmp_path, cases, column, unit):
    files = {
        name: (image(tmp_path / f"{at}"), mask(tmp_path / f"{at}_mask"))
        for at, (name, (image, mask, _)) in enumerate(cases.items())
    }
    lines = (f"{name};{image.name};{mask.name}" for name, (image, mask) in files.items())
    manifest = save_text(tmp_path / "cohort.csv", "ID;Image;Mask", *lines)
    command = [sys.executable, "-m", "sonomics", "extract", manifest, "-o", tmp_path / "t.xlsx"]
    assert subprocess.run([*command, "-j", "1"], capture_output=True, check=False).returncode == 1

    table = read_table(tmp_path / "t.xlsx").set_index("id")
    assert list(table.index) == list(cases)
    for name, (*_, expected) in cases.items():
        row = table.loc[name]
        if isinstance(expected, str):
            assert expected in row["cause"], name
            with pytest.raises(sonomics.InputError, match=expected):
                sonomics.extract(*files[name])
        else:
            assert (row[column], row["unit"]) == (pytest.approx(expected), unit), name
            assert sonomics.extract(*files[name])[column] == row[column], name


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.float16,
        np.uint64,
        lambda pixels: pixels.astype(">i4"),
        lambda pixels: pixels[::-1, ::-1].copy()[::-1, ::-1],
        lambda pixels: np.repeat(pixels, 2, axis=1)[:, ::2],
    ],
)
def test_an_arrays_layout_changes_nothing(convert):
    expected = pytest.approx(sonomics.extract(GREY, LESION), nan_ok=True)
    assert sonomics.extract(convert(GREY), convert(LESION)) == expected


def test_doppler_is_left_out_of_colour_in_fractions():
    assert sonomics.extract(DOPPLER / 255, LESION)[MEAN] == pytest.approx(BESIDE_DOPPLER / 255)


def test_masked_pixels_of_an_array_are_left_out():
    image = np.ma.masked_array(GREY, painted(LESION * 0, 1, (12, 25)))
    assert sonomics.extract(image, LESION)[MEAN] == pytest.approx(19611 / 199)


def test_a_white_page_around_the_scan_is_no_tissue():
    page = painted(GREY, 255, AT[:, 36:])
    assert sonomics.extract(page, LESION)[MEAN] == 96.5


def test_white_skin_along_the_top_is_tissue():
    assert sonomics.extract(painted(GREY, 255, AT[:12]), LESION)[MEAN] == (40 * 255 + 16080) / 200


def test_the_scan_goes_on_beyond_a_doppler_box(tmp_path):
    plain = save_dicom(tmp_path / "plain", panels=CALIBRATED)
    boxed = save_dicom(
        tmp_path / "boxed", panels=[panel(19, 40, 0.01, 0.03, last_row=20), *CALIBRATED]
    )
    expected = pytest.approx(sonomics.extract(plain, LESION), nan_ok=True)
    assert sonomics.extract(boxed, LESION) == expected


def test_a_thin_rim_is_measured_beside_the_label_that_it_encloses():
    labels = painted(LESION, 2, AT[11:19, 21:39])
    assert sonomics.extract(GREY, labels, region=1)[AREA] == 56


def test_a_region_that_fills_the_top_rows_keeps_them():
    assert sonomics.extract(GREY, painted(LESION, 1, AT[:2], AT[:10, 25]))[AREA] == 200 + 128 + 8


@pytest.mark.parametrize("photometric", ["MONOCHROME2", "MONOCHROME1"])
def test_a_tiny_ct_series_is_in_hounsfield_units(tmp_path, photometric):
    stored = np.full((5, 48, 64), 1064, np.uint16)
    series = save_series(tmp_path / "ct", pixels=stored, PhotometricInterpretation=photometric)
    assert sonomics.extract(series, placed(CT_LESION, CT_SPACING, CT_ORIGIN))[MEAN] == 40
