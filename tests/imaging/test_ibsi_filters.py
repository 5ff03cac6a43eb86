"""IBSI's filters, against its reference values and against plain SciPy."""

import numpy as np
import pytest
import pywt
from scipy import ndimage

from support.filtering import apply_filter
from support.ibsi2 import feature_value_rows, response_map_rows

MODES = {"zero": "constant", "nearest": "nearest", "periodic": "wrap", "mirror": "reflect"}
PIXELS = np.random.default_rng(0).normal(0, 100, (9, 14, 19))
SPACING = (2.0, 0.7, 1.1)


def test_every_response_map_is_within_tolerance(reference):
    rows = response_map_rows(reference)
    assert len(rows) == 33
    assert [row for row in rows if not row.passed] == []


def test_every_feature_value_is_within_tolerance(reference):
    rows = feature_value_rows(reference)
    assert len(rows) == 323
    assert [row for row in rows if not row.passed] == []


@pytest.mark.parametrize("boundary", MODES)
def test_the_laplacian_scales_sigma_by_each_axis(boundary):
    (ours,) = apply_filter(
        "laplacian", {"sigma": 2, "boundary": boundary}, PIXELS, SPACING
    ).values()
    sigmas = [2 / step for step in SPACING]
    expected = ndimage.gaussian_laplace(PIXELS, sigmas, mode=MODES[boundary])
    np.testing.assert_allclose(ours, expected, atol=1e-10)


@pytest.mark.parametrize("boundary", MODES)
def test_each_wavelet_level_pads_its_own_input(boundary):
    wavelet = pywt.Wavelet("db2")
    low, high = (np.array(taps) for taps in (wavelet.dec_lo, wavelet.dec_hi))
    expected = PIXELS
    for axis, last in enumerate([high, low, low]):
        for taps in low, np.kron(low, [1, 0]), np.kron(last, [1, 0, 0, 0]):
            expected = ndimage.convolve1d(expected, [*taps, 0], axis, mode=MODES[boundary])
    ours = apply_filter("atrous", {"wavelet": "db2", "level": 3, "boundary": boundary}, PIXELS)
    name = "atrous3-db2-LLH" + f"-{boundary}" * (boundary != "mirror")
    np.testing.assert_allclose(ours[name], expected, atol=1e-9)


def test_gabor_answers_to_a_wave_in_millimetres():
    y, x = np.indices((90, 60)) * np.array([0.4, 0.7])[:, None, None]
    wave = np.cos(2 * np.pi * (x * np.cos(np.pi / 6) + y * np.sin(np.pi / 6)) / 4)

    def response(angle):
        parameters = {"sigma": 3, "wavelength": 4, "angle": angle}
        (image,) = apply_filter("gabor", parameters, wave, (0.4, 0.7)).values()
        return image[45, 30]

    half_of_the_envelope = np.pi * 3**2 / (0.4 * 0.7)
    assert response(30) == pytest.approx(half_of_the_envelope, rel=1e-4)
    assert response(-30) < half_of_the_envelope / 1000


def test_riesz_turns_a_cosine_into_a_sine():
    phase = 2 * np.pi * np.indices((6, 15))[1] * 2 / 15
    ours = apply_filter("riesz", {"order": [1, 0]}, np.cos(phase))
    np.testing.assert_allclose(ours["riesz10"], np.sin(phase), atol=1e-12)
