"""Each sign moves what a sonographer would measure for it, and nothing else."""

from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import regionprops

from sonomics.errors import SettingsError
from sonomics.simulation import Nodule, Scanner, View, simulate_ultrasound

GREY_PER_DB = 255 / 56
SHAPE_SIGNS = {
    "diameter_mm": 13,
    "height_to_width": 1.2,
    "tilt_degrees": 30,
    "lobulation": 0.1,
    "spiculation": 0.4,
}
ECHO_SIGNS = {
    "margin_blur_mm": 2,
    "echogenicity_db": -12,
    "heterogeneity_db": 4,
    "cystic_share": 0.5,
    "halo_mm": 1,
    "foci": 4,
}


def scan(**signs):
    return simulate_ultrasound(Nodule(**signs), seed=3)


def change_db(**signs):
    return (scan(**signs).pixels.astype(float) - scan().pixels) / GREY_PER_DB


def outline(**signs):
    return regionprops(scan(**signs).mask.astype(int))[0]


def mm_outside(phantom):
    distance = ndimage.distance_transform_edt
    return (distance(~phantom.mask) - distance(phantom.mask)) * phantom.spacing_mm


@pytest.fixture(scope="module")
def outside():
    return mm_outside(scan())


@pytest.mark.parametrize("view", View)
def test_the_seed_decides_the_picture(view):
    first, again, other = (simulate_ultrasound(Nodule(), view=view, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first.pixels, again.pixels)
    assert np.mean(first.pixels != other.pixels) > 0.8


@pytest.mark.parametrize(("sign", "value"), (SHAPE_SIGNS | ECHO_SIGNS).items())
def test_a_sign_leaves_the_speckle_elsewhere(sign, value, outside):
    far = (outside > 3) & (mm_outside(scan(**{sign: value})) > 3)
    change = np.abs(change_db(**{sign: value})) * GREY_PER_DB
    assert change[far].max() < 1.5
    assert change.max() > 10


@pytest.mark.parametrize(("sign", "value"), [*ECHO_SIGNS.items(), ("posterior_db", -9)])
def test_an_echo_sign_leaves_the_outline(sign, value):
    assert np.array_equal(scan(**{sign: value}).mask, scan().mask)


@given(
    diameter_mm=st.floats(5, 15),
    height_to_width=st.floats(0.5, 1.5),
    tilt_degrees=st.floats(-90, 90),
    lobulation=st.floats(0, 0.12),
    spiculation=st.floats(0, 0.4),
)
def test_only_the_diameter_sets_the_area(**signs):
    area_mm2 = scan(**signs).mask.sum() * 0.15**2
    assert area_mm2 == pytest.approx(np.pi * signs["diameter_mm"] ** 2 / 4, rel=0.025)


@pytest.mark.parametrize("ratio", [0.6, 1.0, 1.4])
def test_height_to_width(ratio):
    height, width = outline(height_to_width=ratio).image.shape
    assert height / width == pytest.approx(ratio, rel=0.03)


@pytest.mark.parametrize("degrees", [-40, 20])
def test_tilt_is_anticlockwise(degrees):
    rows, columns = np.nonzero(scan(tilt_degrees=degrees).mask)
    (across, both), (_, up) = np.cov(columns, -rows)
    assert np.degrees(np.arctan2(2 * both, across - up) / 2) == pytest.approx(degrees, abs=0.5)


@pytest.mark.parametrize(("sign", "marked"), [("lobulation", 0.1), ("spiculation", 0.4)])
def test_lobes_and_spikes_lengthen_the_outline(sign, marked):
    smooth, mild, rough = (outline(**{sign: value}) for value in (0, marked / 2, marked))
    assert smooth.perimeter < mild.perimeter < rough.perimeter
    assert smooth.solidity > 0.97 > 0.94 > rough.solidity


def test_margin_blur_flattens_the_step_at_the_outline(outside):
    def step_db(blur_mm):
        change = change_db(echogenicity_db=-12, margin_blur_mm=blur_mm) - change_db(
            echogenicity_db=0, margin_blur_mm=blur_mm
        )
        band = (np.abs(outside) > 0.3) & (np.abs(outside) < 0.7)
        return change[band & (outside > 0)].mean() - change[band & (outside < 0)].mean()

    assert step_db(0.2) > 10 > step_db(1.5) > step_db(3) > 0


@pytest.mark.parametrize("level_db", [-10, 0, 5])
def test_echogenicity_is_the_contrast_with_the_gland(level_db, outside):
    pixels = scan(echogenicity_db=level_db).pixels
    contrast = pixels[outside < -0.5].mean() - pixels[(outside > 0.5) & (outside < 2)].mean()
    assert contrast / GREY_PER_DB == pytest.approx(level_db, abs=1)


def test_heterogeneity_adds_blotches_and_keeps_the_mean(outside):
    change = change_db(heterogeneity_db=3)[outside < 0]
    assert change.std() == pytest.approx(3, abs=0.4)
    assert change.mean() == pytest.approx(0, abs=0.3)


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_cystic_share_is_the_dark_share(share, outside):
    dark = change_db(cystic_share=share)[outside < 0] < -7
    assert dark.mean() == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize("level_db", [-8, 6])
def test_shadow_and_enhancement_lie_behind_the_nodule_alone(level_db, outside):
    change = change_db(posterior_db=level_db)
    rows, columns = np.nonzero(outside < 0)
    assert change[rows.max() + 4 : rows.max() + 24, 122:134].mean() == pytest.approx(
        level_db, abs=0.5
    )
    assert np.abs(change[outside < -1]).max() < 0.3
    assert not change[: rows.min(), :].any()
    assert not change[:, : columns.min() - 12].any()


def test_the_halo_is_a_dark_rim_outside(outside):
    change = change_db(halo_mm=1.2)
    assert change[(outside > 0.3) & (outside < 0.9)].mean() < -6
    assert np.abs(change[(outside < -1) | (outside > 2.2)]).max() < 0.5


def test_each_focus_is_one_more_bright_dot_inside(outside):
    for count in (1, 2, 3):
        dots, found = ndimage.label(change_db(foci=count) - change_db(foci=count - 1) > 12)
        assert found == 1
        assert outside[dots > 0].max() < 0
        assert np.count_nonzero(dots) * 0.15**2 < 1


def test_gain_shifts_every_grey_level_alike():
    plain = scan().pixels
    louder = simulate_ultrasound(Nodule(), scanner=Scanner(gain_db=4), seed=3).pixels
    unclipped = (plain > 0) & (louder < 255)
    assert np.abs((louder.astype(float) - plain)[unclipped] - 4 * GREY_PER_DB).max() <= 1


def test_zoom_shows_the_same_anatomy():
    nodule = Nodule(lobulation=0.08, cystic_share=0.4)
    coarse = simulate_ultrasound(nodule)
    fine = simulate_ultrasound(nodule, scanner=Scanner(shape=(416, 512), spacing_mm=0.075))
    assert np.mean(fine.mask[::2, ::2] != coarse.mask) < 0.005
    blurred = [ndimage.gaussian_filter(p * 1.0, 3) for p in (coarse.pixels, fine.pixels[::2, ::2])]
    assert np.corrcoef(*(picture.ravel() for picture in blurred))[0, 1] > 0.97


def test_a_nodule_is_frozen():
    with pytest.raises(FrozenInstanceError):
        Nodule().foci = 1


@pytest.mark.parametrize(
    ("sign", "value"), [("diameter_mm", 0), ("cystic_share", 50), ("foci", -1), ("halo_mm", np.nan)]
)
def test_an_impossible_sign_is_named(sign, value):
    with pytest.raises(SettingsError, match=sign):
        replace(Nodule(), **{sign: value})


def test_a_nodule_below_the_picture_is_refused():
    with pytest.raises(SettingsError, match="covers no pixel"):
        simulate_ultrasound(Nodule(), scanner=Scanner(shape=(40, 64)))
