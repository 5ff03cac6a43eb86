"""Published files against the facts that come with them."""

import shutil
import zipfile

import numpy as np
import pydicom
import pytest

from sonomics import Extractor, InputError
from sonomics.cases import read_case, read_scan
from support.scans import placed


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
    assert "larger picture" in scan.notes[1]


@pytest.fixture
def formats(reference):
    return reference / "data/formats"


def sizes(image, mask):
    return {each.name: each.size for each in read_case(image, mask).regions}


def whole(case, index=0):
    return case.regions[index].within(case.scan.image.grid.whole)


def test_slicer_segmentations(formats):
    image = formats / "slicer_seg/CTChest4.nrrd"
    scan = read_scan(image).image
    assert (scan.pixels.min(), scan.pixels.max(), scan.grid.shape) == (-3024, 3070, (34, 128, 128))
    one_layer = sizes(image, image.with_name("Segmentation.seg.nrrd"))
    assert list(one_layer.values()) == [8487, 1216, 2712, 3259, 34450, 33700, 154589]
    two_layers = sizes(image, image.with_name("SegmentationOverlapping.seg.nrrd"))
    assert two_layers == one_layer | {"overlapping sphere": 19139}


@pytest.mark.parametrize(
    ("series", "seg", "nrrd", "spacing", "size"),
    [
        ("ct_seg_dcmqi/ct", "liver.dcm", "liver_seg.nrrd", (1, 0.810547, 0.810547), 107098),
        ("ct_seg_23x38x3/image", "label.seg", "label.nrrd", (2.5, 0.7, 0.7), 322),
    ],
)
def test_a_seg_equals_the_label_map_beside_it(formats, series, seg, nrrd, spacing, size):
    folder = formats / series
    case = read_case(folder, folder.with_name(seg))
    assert case.scan.image.grid.spacing == pytest.approx(spacing)
    assert [(each.name, each.size) for each in case.regions] == [("Liver", size)]
    np.testing.assert_array_equal(whole(case), whole(read_case(folder, folder.with_name(nrrd))))


def test_overlapping_segments(formats):
    folder = formats / "ct_seg_dcmqi"
    names = ["GREEN", "ORANGE", "PURPLE", "LIGHT_BLUE", "DARK_BLUE"]
    counts = [9602, 11888, 10743, 6693, 4713]
    found = sizes(folder, folder / "partial_overlaps.dcm")
    assert found == dict(zip(names, counts, strict=True))
    maps = [sizes(folder, folder / f"partial_overlaps-{number}.nrrd") for number in (1, 2, 3)]
    assert maps[0] | maps[1] | maps[2] == dict(zip("12345", counts, strict=True))


def test_an_uneven_series_is_refused_and_its_even_part_is_read(formats, tmp_path):
    folder = formats / "ct_seg_highdicom"
    with pytest.raises(InputError, match=r"gap.*-99\.48, 103\.02, 104\.27, 105\.52 mm"):
        read_case(folder / "ct", folder / "seg_image_ct_binary.dcm")
    for name in ("17136", "17166", "17196"):
        shutil.copy(folder / "ct" / name, tmp_path)
    assert sizes(tmp_path, folder / "seg_image_ct_binary.dcm") == {"first segment": 638}
    fractional = folder / "seg_image_ct_true_fractional.dcm"
    above_half = np.count_nonzero(pydicom.dcmread(fractional).pixel_array == 128)
    assert sizes(tmp_path, fractional) == {"first segment": above_half}
    with pytest.raises(InputError, match="outside the image"):
        read_case(tmp_path, folder / "seg_image_ct_binary_overlap.dcm")


def test_an_enhanced_ct_that_is_not_in_hounsfield_units(formats):
    scan = read_scan(formats / "ct_enhanced/eCT_Supplemental.dcm")
    assert (scan.image.grid.shape, scan.image.pixels.min()) == ((2, 512, 512), -1024)
    assert scan.image.grid.spacing == pytest.approx((10, 0.388672, 0.388672))
    assert (scan.modality, scan.notes) == (None, ("the CT's values are not Hounsfield units",))


@pytest.mark.parametrize("suffix", ["hdr", "img"])
def test_analyze(formats, suffix):
    scan = read_scan(formats / f"analyze/avg152T1.{suffix}")
    assert (scan.image.grid.shape, scan.image.grid.spacing) == ((91, 109, 91), (2, 2, 2))
    assert (scan.image.pixels.mean(), scan.unit) == (pytest.approx(69.862, abs=1e-3), "mm")
    assert "1715.04 is not applied" in scan.notes[0]


def test_a_closed_curve_passes_through_its_first_point(formats):
    image = placed(np.zeros((3, 400, 400), np.uint8), (1, 1, 2), (-200, -400, 761.5))
    (region,) = read_case(image, formats / "slicer_markups/two_lesions_cc.mrk.json").regions
    assert region.box[0] == slice(1, 2)
    around = region.within(np.s_[1:2, 155:159, 262:266])
    assert 0 < around.sum() < around.size


@pytest.mark.parametrize(
    ("name", "region", "box"),
    [
        ("polygon.roi", None, (65, 49, 174, 138)),
        ("freehand.roi", None, (95, 11, 181, 66)),
        ("rectangle.roi", None, (43, 19, 86, 55)),
        ("oval.roi", None, (97, 58, 131, 95)),
        ("ellipse.roi", None, (4, 1, 11, 6)),
        ("composite-rect-in-rect.roi", None, (40, 61, 101, 103)),
        ("RoiSet.zip", "0091-0433-0927", (816, 300, 1038, 567)),
        ("ijzip.zip", "oval", (158, 98, 249, 163)),
        ("ijzip.zip", "rect", (661, 60, 722, 115)),
    ],
)
def test_imagej_boxes(formats, name, region, box):
    (found,) = read_case(np.zeros((600, 1100)), formats / "imagej" / name, region=region).regions
    rows, columns = found.box
    slack = 0 if "rect" in name else 1  # A sharp tip covers no pixel's centre.
    assert (columns.start, rows.start, columns.stop, rows.stop) == pytest.approx(box, abs=slack)
    if name.startswith("composite"):
        assert found.size == 61 * 42 - 31 * 18


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("imagej/oval-left.roi", "runs off"),
        ("imagej/polyline.roi", "no closed outline, only: polyline"),
        ("imagej/point.roi", "no closed outline, only: point"),
        ("imagej/RoiSet.zip", "outlines on 2 frames"),
        ("slicer_markups/two_lesions_point.mrk.json", "no closed outline, only: Fiducial"),
        ("slicer_markups/Closed_curve.mrk.json", "0 control points"),
    ],
)
def test_what_is_no_area_is_named(formats, name, cause):
    with pytest.raises(InputError, match=cause):
        read_case(np.zeros((9, 9)), formats / name)


@pytest.mark.parametrize(
    ("name", "regions"),
    [
        ("2011_000003", "person 1,person 2,bottle"),
        ("2011_000006", "person 1,person 2,person 3,person 4,chair,sofa"),
        ("2011_000025", "bus 1,bus 2,car"),
        ("primitives", "rectangle 1,circle,rectangle 2,polygon,octagon"),
    ],
)
def test_labelme_regions(formats, name, regions):
    found = sizes(formats / f"labelme/{name}.jpg", formats / f"labelme/{name}.json")
    assert sorted(found) == sorted(regions.split(","))


def test_labelme_against_its_own_label_map(formats):
    image = formats / "labelme/apc2016_obj3.jpg"
    ours, theirs = (
        read_case(image, image.with_name(n)) for n in (f"{image.stem}.json", "label.png")
    )
    assert [each.size for each in theirs.regions] == [70975, 23017, 35925, 490724]
    names = image.with_name("label_names.txt").read_text(encoding="utf-8").split()
    labels = np.zeros(ours.scan.image.grid.shape, int)
    for index, region in enumerate(ours.regions):
        labels[whole(ours, index)] = names.index(region.name)
    for index in range(4):  # LabelMe also paints the outline itself.
        mine, its = labels == index + 1, whole(theirs, index)
        assert 2 * (mine & its).sum() / (mine.sum() + its.sum()) > 0.985


def test_coco_areas(formats):
    pictures = sorted((formats / "coco/JPEGImages").iterdir())
    found = [sizes(picture, formats / "coco/annotations.json") for picture in pictures]
    assert sum(map(len, found)) == 12
    # The stated areas include the painted outline, which counts most in the smallest.
    assert list(found[0].values()) == pytest.approx([15689, 17254, 873], rel=0.03, abs=70)


def test_the_ibsi_ct_phantom_as_dicom_gives_the_features_of_its_nifti(reference):
    folder = reference / "data/ibsi/ct_phantom"
    dicom = (folder / "dicom/image", folder / "dicom/mask")
    nifti = (folder / "nifti/image/phantom.nii.gz", folder / "nifti/mask/mask.nii.gz")
    ours, theirs = read_case(*dicom), read_case(*nifti)
    assert [(each.name, each.size) for each in ours.regions] == [("GTV-1", 125256)]
    np.testing.assert_array_equal(ours.scan.image.pixels, theirs.scan.image.pixels)
    np.testing.assert_array_equal(whole(ours), whole(theirs))
    extractor = Extractor("ct")
    assert extractor.extract(*dicom) == pytest.approx(extractor.extract(*nifti), rel=1e-5)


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
