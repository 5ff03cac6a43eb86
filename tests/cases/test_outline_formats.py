"""What is particular to each format of outlines."""

import numpy as np
import pytest
import SimpleITK as sitk
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from sonomics import InputError
from sonomics.cases import read_case
from sonomics.cases.outlines.markups import closed_spline
from support.exports import (
    CORNERS,
    CT_LESION,
    along_the_edge,
    in_space,
    roi,
    save_bytes,
    save_coco,
    save_curve,
    save_labelme,
    save_roi_set,
    save_rtstruct,
    save_seg,
    save_segmentation,
    save_series,
    slices_of,
)
from support.scans import GREY, panel, placed, save_dicom, save_picture, values

HOLE = [(25, 12), (30, 12), (30, 16), (25, 16)]
SHIFTED = [(x + 5, y) for x, y in CORNERS]


def sizes(*files, **options):
    return {each.name: each.size for each in read_case(*files, **options).regions}


@pytest.fixture
def ct(tmp_path):
    return save_series(tmp_path / "ct")


@pytest.mark.parametrize("load", [str, sitk.ReadImage])
@pytest.mark.parametrize("blank_layers", [0, 1, 2])
def test_layers_are_neither_colours_nor_slices(ct, tmp_path, blank_layers, load):
    layers = [CT_LESION, np.roll(CT_LESION, 5, 2), *[CT_LESION * 0] * blank_layers]
    segments = [("nodule", 0, 1), ("rim", 1, 1), ("unused", 1, 2)]
    case = read_case(ct, load(save_segmentation(tmp_path / "a.seg.nrrd", layers, segments)))
    assert [(each.name, each.size) for each in case.regions] == [("nodule", 200), ("rim", 200)]
    assert (values(case, 0).mean(), values(case, 1).mean()) == (98.5, 103.5)
    assert case.regions[0].notes == ("left out as empty: unused",)


def test_namesakes_are_numbered_and_a_label_value_picks_too(ct, tmp_path):
    labels = CT_LESION * 4 + np.roll(CT_LESION, 20, 1) * 7
    path = save_segmentation(tmp_path / "a", [labels], [("Knötchen", 0, 4), ("Knötchen", 0, 7)])
    assert list(sizes(ct, path, region="knötchen")) == ["Knötchen 1", "Knötchen 2"]
    assert list(sizes(ct, path, region=7.0)) == ["Knötchen 2"]


def test_a_closed_curve_is_the_spline_that_slicer_draws(tmp_path):
    square = [(5, 5, 0), (15, 5, 0), (15, 15, 0), (5, 15, 0)]
    image = placed(np.zeros((1, 400, 400), np.uint8), (0.05, 0.05, 1))
    area = sizes(image, save_curve(tmp_path / "a", square))["1"] * 0.05**2
    assert area == pytest.approx(152, abs=0.5)


def test_the_spline_through_uneven_points_is_that_of_slicer_5_12():
    points = np.array([(0, 0), (30, 2), (33, 5), (20, 25), (2, 12)], float)
    drawn = [(7.93473, -0.00327), (35.35227, 1.625), (24.78391, 20.73727), (-2.80145, 5.21018)]
    np.testing.assert_allclose(closed_spline(points)[[3, 15, 27, 44]], drawn, atol=1e-5)


@pytest.mark.parametrize("scale", [(1, 1), (0.1, 0.3)])
def test_a_curve_on_ultrasound_at_either_scale_that_slicer_shows(tmp_path, scale):
    image = save_dicom(tmp_path / "a", panels=[panel(0, 63, 0.01, 0.03)])
    points = [((x - 0.5) * scale[0], (y - 0.5) * scale[1], 0) for x, y in along_the_edge()]
    assert values(read_case(image, save_curve(tmp_path / "c", points))).mean() == 98.5


def test_a_curve_in_a_coronal_slice_and_one_across_slices(ct, tmp_path):
    coronal = [(0, 30, 2), (10, 30, 2), (10, 30, 8), (0, 30, 8)]
    (region,) = read_case(ct, save_curve(tmp_path / "a", coronal)).regions
    assert region.box[1] == slice(20, 21)
    oblique = [(0, 25, 2), (10, 25, 2), (10, 35, 6), (0, 35, 6)]
    with pytest.raises(InputError, match="does not lie in a slice"):
        read_case(ct, save_curve(tmp_path / "a", oblique))


@pytest.mark.parametrize(
    ("rings", "kind", "size"),
    [
        ([HOLE, CORNERS], "CLOSED_PLANAR", 180),
        ([[*CORNERS, CORNERS[0], *HOLE, HOLE[0]]], "CLOSED_PLANAR", 180),
        ([CORNERS, CORNERS], "CLOSED_PLANAR", 200),
        ([CORNERS, SHIFTED], "CLOSED_PLANAR", 250),
        ([CORNERS, SHIFTED], "CLOSEDPLANAR_XOR", 100),
    ],
)
def test_contours_on_one_slice(ct, tmp_path, rings, kind, size):
    path = save_rtstruct(tmp_path / "rs", {"GTV": list(map(in_space, rings))}, kind=kind)
    assert sizes(ct, path) == {"GTV": size}


@pytest.mark.parametrize(
    ("depths", "options", "cause"),
    [
        ([3.75], {}, "does not lie in a slice"),
        ([0, 5, 10], {}, "skips slices"),
        ([5], {"series": "1.9", "space": "1.8"}, "drawn on another scan"),
        ([5], {"kind": "OPEN_PLANAR"}, "no closed outline"),
    ],
)
def test_contours_that_do_not_fit_the_series(ct, tmp_path, depths, options, cause):
    rings = [in_space(depth=depth) for depth in depths]
    with pytest.raises(InputError, match=cause):
        read_case(ct, save_rtstruct(tmp_path / "rs", {"GTV": rings}, **options))


@pytest.mark.parametrize(
    "label", ["GTV_doe", "JaneGTV", "h-4711 GTV", "GTV 20190304", "GTV 4.3.19", "GTV 4 Mar 2019"]
)
def test_a_name_that_identifies_the_patient_becomes_a_number(ct, tmp_path, label):
    rtstruct = save_rtstruct(tmp_path / "rs", {"PTV_7000": [in_space()], label: [in_space()]})
    both = np.stack([CT_LESION] * 2, -1)
    for path in (rtstruct, save_seg(tmp_path / "seg", slices_of(ct), both, ["PTV_7000", label])):
        assert list(sizes(ct, path)) == ["PTV_7000", "2"]
        assert list(sizes(ct, path, region=label)) == ["2"]
        assert label not in repr(read_case(ct, path))


def test_a_seg_without_its_empty_frames_is_not_closed_up(ct, tmp_path):
    ends = np.roll(CT_LESION, 2, 0) + np.roll(CT_LESION, -2, 0)
    case = read_case(ct, save_seg(tmp_path / "seg", slices_of(ct), ends))
    np.testing.assert_array_equal(case.regions[0].within(case.scan.image.grid.whole), ends)


def test_imagej_shapes(tmp_path):
    box = {"left": 10, "top": 4, "right": 50, "bottom": 44}
    shapes = [
        ImagejRoi(roitype=ROI_TYPE.RECT, name="box", **box),
        ImagejRoi(roitype=ROI_TYPE.OVAL, name="disc", **box),
        ImagejRoi(roitype=ROI_TYPE.RECT, name="rounded", rounded_rect_arc_size=20, **box),
    ]
    spline = roi(name="spline", options=ROI_OPTIONS.SPLINE_FIT)
    path = save_roi_set(tmp_path / "a", *(each.tobytes() for each in shapes), spline)
    areas = {"box": 1600, "disc": 400 * np.pi, "rounded": 1200 + 100 * np.pi}
    assert sizes(GREY, path) == pytest.approx(areas, rel=0.01)
    assert "spline is a fitted" in read_case(GREY, path).regions[0].notes[0]


def test_a_turned_picture_takes_only_outlines_known_to_be_upright(tmp_path):
    image = save_picture(tmp_path / "a.png", GREY[::-1, ::-1], orientation=3)
    labelme = save_labelme(tmp_path / "a.json", {"points": CORNERS})
    assert values(read_case(image, labelme)).mean() == 98.5
    with pytest.raises(InputError, match="EXIF Orientation 3"):
        read_case(image, save_bytes(tmp_path / "a.roi", roi()))


def test_labelme_groups_are_parts_of_one_region(tmp_path):
    grouped = [{"points": points, "group_id": 0} for points in (CORNERS, SHIFTED)]
    circle = {"shape_type": "circle", "points": [(30, 24), (36, 32)], "label": "cyst"}
    others = [{"points": HOLE}, {"points": HOLE, "label": "__ignore__"}, circle]
    expected = {"nodule 1": 250, "nodule 2": 20, "cyst": pytest.approx(100 * np.pi, rel=0.01)}
    assert sizes(GREY, save_labelme(tmp_path / "a", *grouped, *others)) == expected


def test_coco_finds_its_picture_by_name_and_folder(tmp_path):
    ring = [np.ravel(CORNERS).tolist()]
    coco = save_coco(tmp_path / "coco.json", ring, ["benign/a.png", "malignant/a.png"])
    for folder in ("benign", "malignant"):
        (tmp_path / folder).mkdir()
    assert sizes(save_picture(tmp_path / "malignant/a.png", GREY), coco) == {"nodule": 200}
    for name, cause in [("benign/a", "no closed"), ("a", "2 of them"), ("b", "none of them")]:
        with pytest.raises(InputError, match=cause):
            read_case(save_picture(tmp_path / f"{name}.png", GREY), coco)


@pytest.mark.parametrize("label", ["left lobe\0", "\x1b[32mleft\nlobe\x1b[0m", " left\tlobe"])
def test_a_name_is_plain_text(tmp_path, label):
    path = save_labelme(tmp_path / "a", {"points": CORNERS, "label": label})
    assert sizes(GREY, path) == {"left lobe": 200}
