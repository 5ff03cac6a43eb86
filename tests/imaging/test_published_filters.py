"""The median, Wiener, CLAHE and Gabor bank, against hand-worked values, SciPy and scikit-image."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.filters import gabor

from sonomics import SettingsError
from sonomics.cases import Grid, Image
from sonomics.imaging.filters import make_filter, wiener
from sonomics.imaging.view import View

X = np.array(
    [[10, 10, 12, 40], [10, 12, 12, 40], [20, 20, 12, 90], [20, 20, 20, 10]], dtype=np.uint8
)


def responses(name, pixels, box=None, **parameters):
    grid = Grid.plain(pixels.shape)
    return list(
        make_filter(name, parameters).apply(View.of(Image(pixels, grid)), box or grid.whole)
    )


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape).astype(np.uint8)


def test_median_by_hand():
    expected = [[10, 10, 12, 40], [10, 12, 12, 40], [20, 20, 20, 20], [20, 20, 20, 12]]
    assert responses("median", X)[0].tolist() == expected


@given(st.lists(st.integers(2, 9), min_size=2, max_size=3), st.sampled_from([1, 3, 5]))
def test_median_equals_scipy(shape, size):
    pixels = noise(shape)
    expected = ndimage.median_filter(pixels, size, mode="nearest")
    assert np.array_equal(responses("median", pixels, size=size)[0], expected)


def test_wiener_estimates_the_hand_worked_noise():
    assert responses("wiener", X)[0] == pytest.approx(responses("wiener", X, noise=312.296)[0])


@pytest.mark.parametrize("shape", [(23, 31), (7, 9, 11)])
def test_wiener_follows_its_definition_slab_by_slab(shape, monkeypatch):
    monkeypatch.setattr(wiener, "_SLAB", 200)
    x = noise(shape).astype(float)
    mean = ndimage.uniform_filter(x, 3, mode="nearest")
    variance = ndimage.generic_filter(x, np.var, 3, mode="nearest")
    level = variance.mean()
    expected = mean + (x - mean) * np.maximum(variance - level, 0) / np.maximum(variance, level)
    assert responses("wiener", x)[0] == pytest.approx(expected)


def test_wiener_leaves_a_flat_image():
    assert (responses("wiener", np.full((5, 6), 7))[0] == 7).all()


def test_clahe_by_hand():
    expected = [[69, 53, 86, 148], [54, 98, 89, 159], [94, 111, 95, 234], [79, 107, 163, 64]]
    assert responses("clahe", X, tiles=2)[0].tolist() == expected


def test_clahe_with_one_tile_and_no_limit_is_plain_equalisation():
    pixels = noise((13, 17)) // 4
    shares = (pixels.ravel() <= pixels[..., None]).mean(axis=-1)
    assert np.array_equal(
        responses("clahe", pixels, tiles=1, clip=1)[0], np.floor(255 * shares + 0.5)
    )


def test_clahe_mirrors_an_image_that_the_tiles_do_not_divide():
    pixels = noise((21, 30))
    (expected,) = responses("clahe", np.pad(pixels, ((0, 3), (0, 2)), "symmetric"))
    assert np.array_equal(responses("clahe", pixels)[0], expected[:21, :30])


@pytest.mark.parametrize(
    "parameters",
    [{}, {"orientations": 3, "scales": 2, "frequency": 0.2, "step": 1, "bandwidth": 1.5}],
)
def test_gabor_bank_equals_scikit_image(parameters):
    bank, pixels = make_filter("gaborbank", parameters), noise((30, 33)).astype(float)
    found = responses("gaborbank", pixels, **parameters)
    assert len(found) == len(bank.names(2)) == bank.scales * bank.orientations
    for index, magnitude in enumerate(found):
        scale, orientation = divmod(index, bank.orientations)
        frequency = bank.frequency / 2 ** (scale * bank.step)
        parts = gabor(pixels, frequency, np.pi * orientation / bank.orientations, bank.bandwidth)
        np.testing.assert_allclose(magnitude, np.hypot(*parts), atol=1e-10)


@pytest.mark.parametrize("name", ["median", "wiener", "clahe", "gaborbank"])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_box_of_a_volume_has_the_values_of_its_whole_slices(name, axis):
    volume, box = noise((9, 18, 21)), (slice(2, 5), slice(0, 7), slice(15, 20))
    by_slice = [responses(name, plane)[-1] for plane in np.moveaxis(volume, axis, 0)]
    found = responses(name, volume, box, plane_axis=axis)[-1]
    np.testing.assert_allclose(found, np.stack(by_slice, axis)[box])


@pytest.mark.parametrize(
    ("name", "parameters", "image"),
    [
        ("median", {}, "median3"),
        ("wiener", {"size": 5, "noise": 2.5}, "wiener5-noise2p5"),
        ("clahe", {"clip": 0.02}, "clahe-clip0p02"),
        ("gaborbank", {"scales": 2}, "gaborbank-s0-o0"),
        ("gaborbank", {"orientations": 4}, "gaborbank-s0-o0-orientations4"),
    ],
)
def test_whatever_changes_an_image_is_in_its_name(name, parameters, image):
    assert make_filter(name, parameters).names(2)[0] == image


@pytest.mark.parametrize(("size", "complaint"), [(4, "odd"), (101, "15")])
def test_a_median_needs_a_centre_and_a_modest_size(size, complaint):
    with pytest.raises(SettingsError, match=complaint):
        make_filter("median", {"size": size})
