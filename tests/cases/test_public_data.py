"""Published files against the facts that come with them."""

import zipfile

import numpy as np
import pytest

from sonomics import InputError
from sonomics.cases import read_case, read_scan


@pytest.mark.parametrize(
    ("name", "means", "spacing_mm"),
    [
        ("US1_UNCR", (40.372, 34.502, 28.712), None),
        ("examples_jpeg2k", (40.372, 34.502, 28.712), None),
        ("examples_rgb_color", (40.104, 34.235, 28.461), None),
        ("color-px", (40.751, 38.534, 48.702), None),
        ("color-pl", (40.751, 38.534, 48.702), None),
        ("OBXXXX1A", (9.781, 12.222, 15.327), 0.262288),
        ("OBXXXX1A_rle_2frame", (9.781, 12.222, 15.327), 0.262288),
        ("examples_palette", (15.940, 20.111, 25.429), 0.262288),
        ("gdcm-US-ALOKA-16", (28.453, 29.558, 31.191), 0.382653),
        ("JPGLosslessP14SV1_1s_1f_8b", 17.258, 0.254767),
    ],
)
def test_ultrasound_dicom(reference, name, means, spacing_mm):
    scan = read_scan(reference / f"data/formats/us_dicom/{name}.dcm", frame=1)
    assert scan.raster.pixels.mean(axis=(0, 1)) == pytest.approx(means, abs=1e-3)
    assert (scan.modality, scan.unit) == ("US", "mm" if spacing_mm else "px")
    rows = 4 / 3 if name.startswith("color-") else spacing_mm or 1
    assert scan.image.grid.spacing == pytest.approx((rows, spacing_mm or 1), abs=1e-6)


def test_the_calibration_of_a_downscaled_loop_is_not_believed(reference):
    scan = read_scan(reference / "data/formats/us_dicom/examples_ybr_color.dcm", frame=30)
    assert (scan.unit, scan.image.grid.shape) == ("px", (240, 320))
    assert "larger picture" in scan.notes[0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("slicer_seg/SegmentationOverlapping.seg.nrrd", "2 layers"),
        ("ct_seg_dcmqi/liver.dcm", "DICOM SEG"),
        ("ct_seg_dcmqi/ct", "DICOM series"),
        ("ct_enhanced/eCT_Supplemental.dcm", "enhanced"),
        ("imagej/polygon.roi", "ImageJ"),
        ("imagej/RoiSet.zip", "ImageJ"),
        ("labelme/primitives.json", "LabelMe"),
        ("analyze/avg152T1.hdr", "Analyze"),
    ],
)
def test_formats_that_are_not_read_are_named(reference, name, cause):
    with pytest.raises(InputError, match=cause):
        read_case(np.zeros((9, 9)), reference / "data/formats" / name)


def test_a_slicer_segmentation_of_one_layer(reference):
    folder = reference / "data/formats/slicer_seg"
    regions = read_case(folder / "CTChest4.nrrd", folder / "Segmentation.seg.nrrd").regions
    assert [each.size for each in regions] == [8487, 1216, 2712, 3259, 34450, 33700, 154589]


def test_the_ibsi_digital_phantom(reference):
    folder = reference / "data/ibsi/ibsi1_digital_phantom"
    case = read_case(next(folder.glob("image/*")), next(folder.glob("mask/*")))
    assert (case.regions[0].size, case.scan.image.grid.spacing) == (74, (2, 2, 2))


def test_every_breast_lesion_is_one_region(reference):
    sizes = {}
    for mask in (reference / "data/breast_usg").glob("*_tumor.png"):
        (region,) = read_case(mask.with_name(mask.name.replace("_tumor", "")), mask).regions
        sizes[mask.stem] = region.size
    assert len(sizes) == 252
    assert 6567 <= sizes["case010_tumor"] <= 6569


def test_every_ddti_image_gives_regions_or_a_cause(reference):
    causes, images = {}, sorted((reference / "data/ddti/raw").glob("*.jpg"))
    for image in images:
        try:
            read_case(image, image.with_name(image.stem.split("_")[0] + ".xml"))
        except InputError as error:
            causes[image.stem] = "truncated" if "truncated" in str(error) else str(error)[-14:-1]
    truncated = ["54_1", "127_1", "165_1", "166_1", "176_1", "197_1", "203_1", "205_1"]
    empty = ["62_3", "120_1", "142_2", "213_2", "230_2", "389_1"]
    assert len(images) == 480
    assert causes == dict.fromkeys(truncated, "truncated") | dict.fromkeys(empty, "empty outline")


def test_ddti_outlines_lie_where_a_radiologist_drew_the_nodule(reference, tmp_path):
    raw, dice = reference / "data/ddti/raw", []
    with zipfile.ZipFile(reference / "data/ddti_readers/DDTI_V2.zip") as archive:
        names = sorted(n for n in archive.namelist() if "Radiologist" in n and n.endswith("1.nii"))
        masks = [tmp_path / name for name in names[30:60] if archive.extract(name, tmp_path)]
    for mask in masks:
        scan = read_scan(raw / f"{mask.stem}.jpg")
        try:
            outlines = read_case(scan, raw / f"{mask.stem.split('_')[0]}.xml").regions
        except InputError:
            continue
        ours = np.any([each.within(scan.image.grid.whole) for each in outlines], axis=0)
        theirs = read_case(scan, mask).regions[0].within(scan.image.grid.whole)
        dice.append(2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()))
    assert len(dice) > 20
    assert np.median(dice) > 0.85
