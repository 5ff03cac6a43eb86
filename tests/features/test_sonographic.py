from functools import cache

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from sonomics import Extractor
from sonomics.cases import Grid, Image, Region, Scan
from sonomics.features.sonographic import SONOGRAPHIC
from sonomics.simulation import Nodule, Scanner, simulate_ultrasound

NAMES = [family.name for family in SONOGRAPHIC]
EXTRACTOR = Extractor({"extends": "ultrasound", "features": NAMES})
SEEDS = range(4)
RICH = Nodule(
    tilt_degrees=20, lobulation=0.08, heterogeneity_db=2, posterior_db=-5, halo_mm=0.5, foci=3
)


def signs(image, mask, **options):
    values = EXTRACTOR.extract(image, mask, **options)
    return {column.removeprefix("original_"): value for column, value in values.items()}


@cache
def phantom_signs(nodule, seed):
    scan = simulate_ultrasound(nodule, seed=seed)
    return signs(scan.pixels, scan.mask)


# By feature: the sign, a value at which the feature is low, and one at which it is high.
RISES = {
    "outline_HeightToWidth": ("height_to_width", 0.75, 1.3),
    "outline_Tilt": ("tilt_degrees", 0, 40),
    "outline_Irregularity": ("lobulation", 0, 0.1),
    "outline_Indentation": ("lobulation", 0, 0.1),
    "outline_Lobulation": ("lobulation", 0, 0.1),
    "outline_Spiculation": ("spiculation", 0, 0.4),
    "outline_Angularity": ("spiculation", 0, 0.4),
    "margin_Distinctness": ("margin_blur_mm", 3, 0.2),
    "margin_SideDistinctness": ("margin_blur_mm", 3, 0.2),
    "margin_IndistinctShare": ("margin_blur_mm", 0.2, 3),
    "margin_Blur": ("margin_blur_mm", 0.2, 3),
    "margin_Circumscription": ("margin_blur_mm", 3, 0.2),
    "margin_Continuity": ("heterogeneity_db", 8, 0),
    "margin_Smoothness": ("capsule_db", 0, 20),
    "margin_Crispness": ("capsule_db", 0, 20),
    "echogenicity_AgainstNeighbours": ("echogenicity_db", -6, 0),
    "echogenicity_AgainstSides": ("echogenicity_db", -6, 0),
    "echogenicity_SolidPart": ("echogenicity_db", -6, 0),
    "echogenicity_Heterogeneity": ("heterogeneity_db", 0, 4),
    "echogenicity_InternalEchoes": ("cystic_share", 1, 0),
    "echogenicity_Coarseness": ("heterogeneity_db", 0, 4),
    "composition_CysticShare": ("cystic_share", 0, 0.5),
    "composition_Microcysts": ("microcysts", 0, 4),
    "posterior_Transmission": ("posterior_db", 0, 6),
    "posterior_Shadow": ("posterior_db", 0, -8),
    "posterior_Fading": ("fading_db", 0, 10),
    "posterior_BackWall": ("posterior_db", -6, 6),
    "halo_DarkRim": ("halo_mm", 0, 0.8),
    "halo_Capsule": ("capsule_db", 0, 20),
    "halo_EchogenicRind": ("rind_mm", 0, 2),
    "foci_Count": ("foci", 0, 3),
    "foci_Punctate": ("foci", 0, 3),
    "foci_Coarse": ("foci", 0, 3),
    "surroundings_Layering": ("layers_db", 0, 6),
    "surroundings_Order": ("layers_db", 0, 6),
    "surroundings_Wrapping": ("strands_db", 6, 0),
    "surroundings_Coarseness": ("strands_db", 0, 6),
    "surroundings_Haze": ("rind_mm", 0, 2.5, {"layers_db": 6}),
    "lymphnode_Roundness": ("height_to_width", 0.5, 0.75),
    "lymphnode_HilumBrightness": ("hilum_share", 0, 0.2),
    "lymphnode_HilumShare": ("hilum_share", 0, 0.2),
}


@pytest.mark.parametrize("column", EXTRACTOR.columns(2))
def test_each_feature_follows_its_sign(column):
    feature = column.removeprefix("original_")
    sign, low, high, *setting = RISES[feature]
    lows, highs = (
        [phantom_signs(Nodule(**{sign: value}, **dict(*setting)), seed)[feature] for seed in SEEDS]
        for value in (low, high)
    )
    assert all(np.greater(highs, lows))
    assert np.mean(highs) - np.mean(lows) > np.std(lows)


@pytest.mark.parametrize(
    ("sign", "feature", "expected", "within"),
    [
        ({"height_to_width": 1.3}, "outline_HeightToWidth", 1.3, 0.02),
        ({"height_to_width": 0.5, "tilt_degrees": 45}, "outline_Tilt", (4 - 1) / (4 + 1), 0.02),
        ({"height_to_width": 0.5, "tilt_degrees": 45}, "lymphnode_Roundness", 0.5, 0.02),
        ({}, "outline_Irregularity", 0, 0.01),
        ({}, "outline_Lobulation", 0, 0.001),
        ({"cystic_share": 0.5}, "composition_CysticShare", 0.5, 0.1),
        ({"foci": 3}, "foci_Count", 3, 0.3),
        ({}, "foci_Count", 0, 0.1),
    ],
)
def test_known_values(sign, feature, expected, within):
    assert phantom_signs(Nodule(**sign), 0)[feature] == pytest.approx(expected, abs=within)


def test_a_cross_by_hand():
    """Five squares: the hull adds two more, and there are four right angles inwards."""
    mask = np.zeros((200, 200), dtype=bool)
    mask[40:160, 80:120] = mask[80:120, 40:160] = True
    values = signs(np.random.default_rng(0).integers(60, 99, mask.shape), mask)
    assert values["outline_Indentation"] == pytest.approx(2 / 7, abs=0.03)  # cells round corners
    assert values["outline_Spiculation"] == pytest.approx(1, abs=0.05)


def test_a_shadow_is_not_fluid():
    scan = simulate_ultrasound(Nodule(cystic_share=1, posterior_db=-40))
    assert signs(scan.pixels, scan.mask)["composition_CysticShare"] < 0.4
    assert phantom_signs(Nodule(cystic_share=1), 0)["composition_CysticShare"] > 0.7


@pytest.fixture(scope="module")
def rich():
    scan = simulate_ultrasound(RICH, scanner=Scanner(shape=(312, 384), spacing_mm=0.1), seed=1)
    return scan.pixels, scan.mask, signs(scan.pixels, scan.mask)


def test_a_flip_changes_nothing(rich):
    pixels, mask, expected = rich
    assert signs(pixels[:, ::-1], mask[:, ::-1]) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("factor", "offset"), [(0.5, 0), (1, 20)])
def test_gain_changes_nothing(rich, factor, offset):
    pixels, mask, expected = rich
    changed = np.rint(pixels * float(factor) + offset).clip(0, 255).astype(np.uint8)
    assert signs(changed, mask) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("zoom", [(1.5, 1.5), (1, 2), (2, 1)])
def test_zoom_and_oblong_pixels_change_little(rich, zoom):
    pixels, mask, expected = rich
    how = {"zoom": zoom, "grid_mode": True, "mode": "nearest"}
    image = ndimage.zoom(pixels.astype(float), order=3, **how).clip(0, 255).astype(np.uint8)
    outline = ndimage.zoom(ndimage.gaussian_filter(mask * 1.0, 0.7), order=1, **how) > 0.5
    values = signs(image, outline, spacing=0.1 / np.array(zoom))
    assert values == pytest.approx(expected, abs=0.1, rel=0.15)


@pytest.mark.parametrize(
    "store",
    [
        lambda image: sitk.Flip(image, [False, True]),
        lambda image: sitk.PermuteAxes(image, [1, 0]),
        lambda image: sitk.Flip(sitk.PermuteAxes(image, [1, 0]), [True, False]),
    ],
)
def test_the_grid_says_where_the_probe_is(rich, store):
    pixels, mask, expected = rich
    image, outline = (store(sitk.GetImageFromArray(each.view(np.uint8))) for each in (pixels, mask))
    values = Extractor({"features": NAMES}).extract(image, outline)
    assert list(values.values()) == pytest.approx(list(expected.values()), abs=0.005)


def test_the_largest_part_of_a_mask_is_the_lesion(rich):
    pixels, mask, expected = rich
    specked = mask.copy()
    specked[5:8, 5:8] = True
    assert signs(pixels, specked) == pytest.approx(expected, abs=0.005)


def test_what_is_not_scanned_is_no_shadow():
    scan = simulate_ultrasound(Nodule(), seed=1)
    end = scan.mask.nonzero()[0].max() + 20
    screen = np.pad(scan.pixels[:end], ((20, len(scan.mask) - end), (20, 20)))
    values = signs(screen, np.pad(scan.mask, ((20, 0), (20, 20))))
    cut = signs(scan.pixels[:end], scan.mask[:end])
    assert values["posterior_Shadow"] == pytest.approx(cut["posterior_Shadow"], abs=0.15)


@pytest.mark.parametrize("seed", range(40))
def test_odd_cases_give_numbers_or_reasons(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([2, 3, 9, 40, 300], 2)
    pixels = rng.integers(0, rng.choice([1, 2, 256]), shape) + rng.choice([0, 70])
    mask = rng.random(shape) < rng.choice([0, 0.01, 0.5, 1])
    mask[:2, : rng.choice([2, 300])] = True
    extractor = Extractor({"features": NAMES})
    grid = Grid.plain(mask.shape, tuple(rng.choice([0.05, 1], 2).tolist()))
    measured = extractor.measure(Scan(Image(pixels, grid)), Region.from_mask("1", mask))
    missing = {column for column, value in measured.values.items() if not np.isfinite(value)}
    assert missing == set(measured.undefined)
    assert not [column for column in missing if "_outline_" in column]


def test_a_flat_picture_has_no_signs_but_its_shape():
    mask = simulate_ultrasound(Nodule()).mask
    values = signs(np.full(mask.shape, 90, dtype=np.uint8), mask)
    known = {feature for feature, value in values.items() if np.isfinite(value)}
    assert known == {each for each in values if each.startswith("outline") or "Roundness" in each}
