"""IBSI's own families against their definitions, on lopsided cases in 2D and 3D."""

import numpy as np
import pytest
from scipy import ndimage, spatial
from skimage.measure import marching_cubes

from sonomics import Extractor

CASES = [
    ((9, 11, 8), (2.9, 1.1, 1.7)),
    ((23, 17), (0.7, 1.9)),
    ((14, 3, 20), (3.1, 0.4, 2.3)),
    ((6, 7), (0.01, 0.02)),
    ((230, 4), (0.5, 1.5)),
]
cases = pytest.mark.parametrize(("shape", "spacing"), CASES)


def measure(family, image, mask, spacing=1, **settings):
    values = Extractor({"features": [family], **settings}).extract(image, mask, spacing=spacing)
    return {column.split("_")[-1]: value for column, value in values.items()}


def random_case(shape, share=0.8):
    random = np.random.default_rng(sum(shape))
    return random.integers(1, 7, shape).astype(float), random.random(shape) < share


@cases
def test_spatial_features_visit_every_pair(shape, spacing):
    image, mask = random_case(shape)
    image = ndimage.uniform_filter(image, 2)
    kept = mask & (image >= 3)
    x, places = image[kept], np.argwhere(kept) * spacing
    w = spatial.distance.squareform(1 / spatial.distance.pdist(places))
    away = x - x.mean()
    ours = measure("spatial", image, mask, spacing, resegment={"range": [3, None]})
    assert ours["MoransI"] == pytest.approx(away @ w @ away / (w.sum() * x.var()), rel=1e-9)
    squares = (w * (x[:, None] - x) ** 2).sum()
    assert ours["GearysC"] == pytest.approx(squares / (2 * w.sum() * x.var(ddof=1)), rel=1e-9)
    shift = x @ places / x.sum() - np.argwhere(mask).mean(axis=0) * spacing
    assert ours["CenterOfMassShift"] == pytest.approx(np.linalg.norm(shift))


def test_integrated_intensity_in_2d_uses_the_area():
    mask = np.pad(np.ones((3, 4), dtype=bool), 1)
    ours = measure("spatial", mask * 5.0, mask, (2, 1))
    assert ours["IntegratedIntensity"] == pytest.approx(5 * 2 * (12 - 4 / 8))
    assert np.isnan(ours["MoransI"])


@cases
@pytest.mark.parametrize("margin", [0, (1, 5), 9])
def test_peaks_are_means_over_a_ball(shape, spacing, margin):
    _, mask = random_case(shape, share=0.15)
    mask = np.pad(mask, margin)
    image = random_case(mask.shape)[0] + 1e6
    everywhere = np.argwhere(np.ones(mask.shape)) * spacing
    near = spatial.distance.cdist(np.argwhere(mask) * spacing, everywhere) <= 6.2035
    means = near @ image.ravel() / near.sum(axis=1)
    ours = measure("localintensity", image, mask, spacing)
    assert ours["GlobalPeak"] == pytest.approx(means.max(), abs=1e-8)
    brightest = image[mask] == image[mask].max()
    assert ours["LocalPeak"] == pytest.approx(means[brightest].max(), abs=1e-8)


@pytest.mark.parametrize(
    ("shape", "axis"), [((12, 15, 11), None), ((30, 25), None), ((12, 15, 11), 2)]
)
def test_zone_distances_are_those_of_the_outline(shape, axis):
    image, mask = random_case(shape, share=0.99)
    steps = ndimage.generate_binary_structure(len(shape), 1)
    touching = np.ones_like(steps)
    if axis is not None:
        steps[..., ::2] = touching[..., ::2] = False
    depth = ndimage.distance_transform_cdt(np.pad(mask, 1), steps)[(slice(1, -1),) * len(shape)]
    zones = []
    for level in range(2, 7):
        labels, count = ndimage.label(mask & (image == level), touching)
        zones += [(level - 1, d) for d in ndimage.minimum(depth, labels, range(1, count + 1))]
    settings = {
        "bins": {"width": 1},
        "resegment": {"range": [2, 6]},
        "texture": {"plane_axis": axis},
    }
    ours = measure("gldzm", image, mask, **settings)
    expected = np.mean([(level * distance) ** 2 for level, distance in zones])
    assert ours["LargeDistanceHighGrayLevelEmphasis"] == pytest.approx(expected)


def test_the_mesh_of_morphology_is_closed():
    """A closed mesh has one volume wherever it lies, however much its voxels touch by edges."""
    _, mask = random_case((7, 8, 9), share=0.5)
    far = np.pad(mask, [(30, 0), (20, 0), (10, 0)])
    far[0, 0, 0] = True
    alone, with_speck = (measure("morphology", each * 1.0, each) for each in (mask, far))
    assert with_speck["MeshVolume"] == pytest.approx(alone["MeshVolume"] + 1 / 6)


@pytest.mark.parametrize("share", [0.04, 0.3, 0.9, 1])
@pytest.mark.parametrize("shape", [(9, 12, 10), (2, 30, 7), (21, 20, 23)])
def test_the_hull_and_the_box_are_those_of_all_vertices(shape, share):
    _, mask = random_case(shape, share)
    if min(shape) >= 20:
        mask &= ((np.indices(shape) - 10) ** 2).sum(axis=0) < 90
    spacing = (2.9, 1.1, 1.7)
    vertices = marching_cubes(np.pad(mask, 1) * 1.0, 0.5)[0].astype(float) * spacing
    hull, ours = spatial.ConvexHull(vertices), measure("morphology", mask * 1.0, mask, spacing)
    assert ours["MeshVolume"] / ours["VolumeDensityConvexHull"] == pytest.approx(hull.volume)
    assert ours["SurfaceArea"] / ours["AreaDensityConvexHull"] == pytest.approx(hull.area)
    box = np.ptp(vertices, axis=0).prod()
    assert ours["MeshVolume"] / ours["VolumeDensityBoundingBox"] == pytest.approx(box)


def test_a_slanted_sheet_has_no_ellipsoid():
    mask = np.repeat(np.eye(7, dtype=bool)[None], 5, axis=0)
    ours = measure("morphology", mask * 1.0, mask, (1.3, 0.7, 0.9))
    assert [name for name, value in ours.items() if np.isnan(value)] == ["VolumeDensityEllipsoid"]


@pytest.mark.parametrize(
    ("scale", "settings", "expected"),
    [
        (1, {}, (0.9, 0.1, 10, 2)),
        (1, {"resegment": {"range": [0, 20]}}, (0.9, 0, 10, 2)),
        (0.25, {}, (0.9, 0.1, 2.25, 0.25)),
        (1, {"volume_bins": {"width": 2, "start": 1}}, (0.8, 0.2, 12, 4)),
        (7, {"volume_bins": {"count": 5}}, (0.8, 0.2, 6, 2)),
    ],
)
def test_volume_histogram_of_one_to_ten(scale, settings, expected):
    image = np.arange(1.0, 11).reshape(2, 5) * scale
    ours = measure("ivh", image, image > 0, **settings)
    assert list(ours.values())[:4] == pytest.approx(expected)


def test_of_several_modes_the_one_nearest_the_mean():
    image = np.array([[1.0, 1, 4], [4, 5, 5]])
    assert measure("histogram", image, image > 0, bins={"width": 1})["Mode"] == 4


@pytest.mark.parametrize("preset", ["ibsi-a", "ibsi-e"])
@pytest.mark.parametrize("shape", [(8, 9), (7, 8, 9)])
def test_a_flat_region_gives_a_reason_for_each_gap(preset, shape):
    extractor = Extractor({"extends": preset, "resample": None})
    case = extractor.read(np.zeros(shape), np.ones(shape, dtype=bool), spacing=1)
    undefined = extractor.measure(case.scan, case.regions[0]).undefined
    assert {column.split("_")[-1] for column in undefined} == {
        "CenterOfMassShift",
        "MoransI",
        "GearysC",
        "CoefficientOfVariation",
        "QuartileCoefficientOfDispersion",
    }
