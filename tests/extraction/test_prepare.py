import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow
from scipy import ndimage

import sonomics
from sonomics import InputError, load_settings
from sonomics.cases import read_case
from sonomics.extraction.prepare import prepare


def prepared(image, mask, spacing=None, **settings):
    case = read_case(image, mask, spacing=spacing)
    return prepare(case.scan, case.regions[0], load_settings(settings))


def whole(result):
    return result.image.over(result.image.grid.whole)


@given(
    st.integers(0, 2**16),
    st.sampled_from([(23, 31), (9, 14, 11)]),
    st.sampled_from([("nearest", 0), ("linear", 1), ("spline", 3)]),
)
def test_resampling_equals_scipy_on_a_centred_grid(seed, shape, method):
    rng = np.random.default_rng(seed)
    image, spacing = rng.normal(size=shape), rng.uniform(0.4, 2.2, len(shape))
    mask = np.zeros(shape, dtype=bool)
    mask[(slice(rng.integers(3), rng.integers(8, 30)),) * len(shape)] = True
    resample = {"spacing": 0.9, "interpolation": method[0]}
    result = prepared(image, mask, tuple(spacing), resample=resample)

    new = np.ceil(shape * spacing / 0.9).astype(int)
    axes = [
        (old - 1) / 2 + (np.arange(count) - (count - 1) / 2) * 0.9 / step
        for old, count, step in zip(shape, new, spacing, strict=True)
    ]
    at = np.meshgrid(*axes, indexing="ij")
    expected = ndimage.map_coordinates(image, at, order=method[1], mode="nearest")
    inside = ndimage.map_coordinates(mask * 1.0, at, order=1, mode="nearest") >= 0.5
    region = result.footprint.region
    assert np.array_equal(region.within(result.image.grid.whole), inside)
    np.testing.assert_allclose(result.image.over(region.box), expected[region.box], atol=1e-6)
    np.testing.assert_allclose(whole(result), expected, atol=1e-6)


@pytest.mark.parametrize("thickness", [0.5, 0.625, 5])
@pytest.mark.parametrize("at", range(3, 6))
def test_an_outline_on_one_slice_stays_on_it(thickness, at):
    image = np.arange(9, dtype=np.int16)[:, None, None] * np.full((40, 40), 10, dtype=np.int16)
    mask = np.zeros(image.shape, dtype=bool)
    mask[at, 10:30, 10:30] = True
    values = sonomics.extract(image, mask, spacing=(thickness, 0.5, 0.5), settings="ct")
    assert values["original_firstorder_Mean"] == 10 * at
    assert values["original_shape_VoxelVolume"] == pytest.approx(100 * thickness)


def test_an_image_without_a_pixel_size_is_not_resampled():
    result = prepared(np.eye(8), np.ones((8, 8)), resample={"spacing": 2})
    assert result.image.grid.shape == (8, 8)
    assert result.notes == ["not resampled, since the pixel size is unknown"]


def test_normalising_uses_the_whole_image():
    image = np.random.default_rng(0).normal(1e6, 3, (700, 500))
    mask = np.pad(np.ones((4, 4)), ((0, 696), (0, 496)))
    result = prepared(image, mask, normalise={"scale": 100, "clip_sigma": 2})
    expected = 100 * np.clip((image - image.mean()) / image.std(ddof=1), -2, 2)
    np.testing.assert_allclose(whole(result), expected, atol=1e-6)


def test_resegmenting_leaves_the_shape_alone():
    image = np.arange(100).reshape(10, 10)
    settings = {"resegment": {"range": [10, 49]}}
    values = sonomics.extract(image, np.ones((10, 10)), settings=settings)
    assert values["original_firstorder_Mean"] == 29.5
    assert values["original_shape2D_PixelSurface"] == 100


def test_a_frame_is_the_resized_box():
    image = np.random.default_rng(0).integers(0, 256, (30, 40), dtype=np.uint8)
    mask = np.zeros((30, 40), dtype=bool)
    mask[5:20, 10:30] = np.tri(15, 20, 5)
    result = prepared(image, mask, frame=[12, 50])
    expected = Pillow.fromarray(image[5:20, 10:30]).resize((50, 12), Pillow.Resampling.BICUBIC)
    assert np.array_equal(whole(result), expected)
    assert result.footprint.region.size == 12 * 50


def test_nan_does_not_spread_through_filters_or_resampling():
    image, mask = np.full((20, 20), 5.0), np.pad(np.ones((10, 10)), 5)
    image[9, 9] = image[4, 7] = np.nan
    settings = {"images": ["mean"], "resample": {"spacing": 0.25, "interpolation": "spline"}}
    values = sonomics.extract(image, mask, spacing=0.5, settings=settings)
    assert values["mean3_firstorder_Mean"] == pytest.approx(5)


@pytest.mark.parametrize(
    ("spacing", "settings", "message"),
    [
        (0.1, {"resample": {"spacing": 5}}, "0 pixels after resampling"),
        (0.1, {"resegment": {"range": [900, None]}}, "0 pixels after resegmentation"),
        (100, {"resample": {"spacing": 0.001}}, "the limit is"),
    ],
)
def test_a_step_that_cannot_work_is_named(spacing, settings, message):
    image, mask = np.arange(1600).reshape(40, 40) % 7, np.pad(np.ones((4, 4)), ((2, 34), (2, 34)))
    with pytest.raises(InputError, match=message):
        prepared(image, mask, spacing, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"resample": {"spacing": 1, "interpolation": "spline"}, "images": ["wavelet", "mean"]},
        {
            "setting": {"resampledPixelSpacing": [1, 1, 1], "additionalInfo": False},
            "imageType": {"Wavelet": {}, "LoG": {"sigma": [1]}},
        },
    ],
)
def test_memory_follows_the_region_and_not_the_scan(settings):
    image = np.zeros((300, 512, 512), dtype=np.int16)
    mask = np.zeros(image.shape, dtype=bool)
    image[100:200, 200:300, 200:300] = np.random.default_rng(0).integers(1, 900, (100,) * 3)
    mask[145:155, 245:255, 245:255] = True
    extractor = sonomics.Extractor(settings)
    extractor.warm_up()
    tracemalloc.start()
    extractor.extract(image, mask, spacing=(1.25, 0.703, 0.703))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < image.nbytes / 5
