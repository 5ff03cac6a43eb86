import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import grid_points_in_poly

from sonomics import InputError
from sonomics.cases import read_case, read_ddti
from sonomics.cases.polygons import Outline
from support.scans import GREY, assert_is_the_lesion, save_picture


def shape(*points, kind="freehand"):
    return {"points": [{"x": x, "y": y} for x, y in points], "regionType": kind}


LESION = shape((20, 10), (40, 10), (40, 20), (20, 20))
SECOND = shape((5, 30), (15, 30), (15, 35), (5, 35))
STRAY = shape((5, 30), (15, 30), (15, 90))
ARROW = shape((1, 1), (9, 9), kind="arrow")


@pytest.fixture
def ddti(tmp_path):
    def write(*drawings, image="7_1.png"):
        texts = [each if isinstance(each, str) else json.dumps(each) for each in drawings]
        marks = [f"<mark><image>{n}</image><svg>{t}</svg></mark>" for n, t in enumerate(texts, 1)]
        xml = f"<case><number>7</number><tirads>4a</tirads><age/>{''.join(marks)}</case>"
        (tmp_path / "7.xml").write_text(xml, encoding="utf-8")
        return save_picture(tmp_path / image, GREY), tmp_path / "7.xml"

    return write


def test_the_image_name_picks_the_mark_and_a_broken_one_costs_no_other(ddti):
    image, xml = ddti('[{"points": [', [ARROW, LESION], image="7_2.png")
    assert_is_the_lesion(read_case(image, xml))
    assert read_ddti(xml).fields == {"number": "7", "tirads": "4a", "age": ""}


def test_each_outline_is_a_region(ddti):
    files = ddti([LESION, ARROW, SECOND])
    assert [(each.name, each.size) for each in read_case(*files).regions] == [("1", 200), ("2", 50)]
    assert [each.size for each in read_case(*files, region=2).regions] == [50]


def test_a_stray_outline_is_reported_beside_the_sound_one(ddti):
    (region,) = read_case(*ddti([STRAY, LESION])).regions
    assert region.name == "2"
    assert "outline 1 runs off the 64x48 image" in region.notes[0]


@pytest.mark.parametrize(
    ("drawing", "image", "cause"),
    [
        (json.dumps([LESION])[:-20], "7_1.png", "truncated"),
        ("", "7_1.png", "empty outline"),
        ([shape()], "7_1.png", "encloses no pixel"),
        ([shape((1, 1), (5, 5), (9, 9))], "7_1.png", "encloses no pixel"),
        ([ARROW], "7_1.png", "only arrows"),
        ([STRAY], "7_1.png", "runs off"),
        ([LESION], "7_2.png", "no outline for image 2"),
        ([LESION], "8_1.png", "of case 8"),
    ],
)
def test_each_fault_has_its_cause(ddti, drawing, image, cause):
    with pytest.raises(InputError, match=cause):
        read_case(*ddti(drawing, image=image))


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ('<!DOCTYPE case [<!ENTITY a "4a">]><case><tirads>&a;</tirads></case>', "never expanded"),
        ("<case><mark>", "truncated"),
        ("<annotation/>", "not a DDTI case"),
    ],
)
def test_other_xml_is_refused(tmp_path, xml, cause):
    (tmp_path / "7.xml").write_text(xml, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_case(GREY, tmp_path / "7.xml")


@given(st.integers(0, 10_000))
def test_a_simple_polygon_covers_the_centres_that_scikit_image_finds(seed):
    rng = np.random.default_rng(seed)
    angles = (np.arange(12) + rng.random(12)) * np.pi / 6
    vertices = (23.5, 30) + rng.uniform(3, 25, (12, 1)) * np.c_[np.sin(angles), np.cos(angles)]
    region = Outline("1", (vertices,)).rasterise((48, 64))
    expected = grid_points_in_poly((48, 64), vertices)
    np.testing.assert_array_equal(region.within(np.s_[0:48, 0:64]), expected)


def test_going_round_twice_cuts_no_hole():
    square = [(0.5, 0.5), (0.5, 5.5), (4.5, 5.5), (4.5, 0.5)]
    assert Outline("1", (np.array(square * 2),)).rasterise((9, 9)).size == 20
