import numpy as np
import pytest
from scipy import ndimage

from sonomics import Extractor
from sonomics.features import families
from support.oracle import as_sitk, assert_same_features, run_pyradiomics

EVERY_FEATURE = {
    "setting": {"minimumROIDimensions": 1, "additionalInfo": False},
    "featureClass": {"shape": [feature.name for feature in families()["shape"].features]},
}
SPACING = (2.17, 0.71, 1.3)


def assert_as_pyradiomics(inside, spacing=SPACING):
    inside = np.pad(inside, [(1, 2), (3, 1), (2, 2)])
    image, mask = as_sitk(np.zeros(inside.shape), spacing), as_sitk(inside, spacing)
    ours = Extractor(EVERY_FEATURE).extract(image, mask)
    # The square root of a flat region's rounding error is about 1e-8.
    assert_same_features(ours, run_pyradiomics(EVERY_FEATURE, image, mask), atol=2e-7)


def test_every_case_of_cube(radiomics):
    for case in range(256):
        if case.bit_count() > 1:
            assert_as_pyradiomics((case >> np.arange(8) & 1).reshape(2, 2, 2) > 0)


def noisy(random):
    return random.random(random.integers(3, 14, 3)) < random.uniform(0.2, 0.9)


def scattered(random):
    return random.random(random.integers(15, 40, 3)) < 0.003


def smooth(random):
    return ndimage.gaussian_filter(random.normal(size=random.integers(10, 24, 3)), 2) > 0


def thin(random):
    return random.random(random.permutation([1, 9, 17])) < 0.7


def ellipsoid(random):
    offsets = np.moveaxis(np.indices((22, 22, 22)), 0, -1) - random.uniform(10, 11, 3)
    return np.linalg.norm(offsets @ (np.eye(3) + random.normal(0, 0.2, (3, 3))), axis=-1) < 8


@pytest.mark.parametrize("draw", [noisy, scattered, smooth, thin, ellipsoid])
def test_random_masks(radiomics, draw):
    random = np.random.default_rng(5)
    for _ in range(12):
        assert_as_pyradiomics(draw(random), random.uniform(0.2, 5, 3))


def test_a_box_by_hand():
    mask = np.pad(np.ones((2, 3, 5), dtype=bool), 1)
    values = Extractor({"features": ["shape"]}).extract(mask * 1.0, mask, spacing=(1, 1, 1))
    # The mesh bevels 28 unit lengths of edge by 1/8 each, and 8 corners by 5/48.
    assert values["original_shape_MeshVolume"] == pytest.approx(30 - 28 / 8 - 8 * 5 / 48)
    assert values["original_shape_Maximum3DDiameter"] == pytest.approx(np.sqrt(1 + 4 + 25))
    assert values["original_shape_MajorAxisLength"] == pytest.approx(4 * np.sqrt(2))
