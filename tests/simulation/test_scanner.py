"""The scanner against textbook acoustics, on uniform tissue."""

import math

import numpy as np
import pytest
from scipy import stats

from sonomics.simulation import Scanner
from sonomics.simulation.scanner import Tissue


def envelope(*, attenuation=0.5, backscatter_db=0.0, looks=1):
    scanner = Scanner(shape=(200, 2000), spacing_mm=0.1, looks=looks)
    tissue = Tissue(np.full(scanner.shape, backscatter_db), np.full(scanner.shape, attenuation))
    return scanner.envelope(tissue, np.random.default_rng(1))[:, 20:-20]


def decibels(amplitudes):
    return 10 * np.log10(np.mean(amplitudes**2))


def test_speckle_is_rayleigh_with_a_signal_to_noise_ratio_of_1_91():
    speckle = envelope()[5:-5]
    assert speckle.mean() / speckle.std() == pytest.approx(1.913, abs=0.02)
    independent = speckle[::6, ::20].ravel()
    assert stats.kstest(independent, stats.rayleigh(scale=0.5**0.5).cdf).pvalue > 0.01


def test_log_compressed_speckle_deviates_by_5_57_db():
    assert np.std(20 * np.log10(envelope()[5:-5])) == pytest.approx(5.57, abs=0.08)


@pytest.mark.parametrize("looks", [2, 4])
def test_compounding_raises_the_intensity_snr_by_the_root_of_the_looks(looks):
    intensity = envelope(looks=looks)[5:-5] ** 2
    assert intensity.mean() / intensity.std() == pytest.approx(math.sqrt(looks), rel=0.02)


def test_speckle_size_follows_the_point_spread_function():
    # For a Gaussian amplitude of width σ, intensity correlates as exp(−d² / 2σ²).
    def correlation(first, second):
        return np.corrcoef(first.ravel() ** 2, second.ravel() ** 2)[0, 1]

    speckle = envelope()
    focus, near = speckle[115:145], speckle[5:25]
    lateral = correlation(focus[:, :-3], focus[:, 3:])
    assert lateral == pytest.approx(math.exp(-0.5 * (0.3 / 0.24) ** 2), abs=0.03)
    axial = correlation(focus[:-1], focus[1:])
    assert axial == pytest.approx(math.exp(-0.5 * (0.1 / 0.11) ** 2), abs=0.03)
    assert correlation(near[:, :-3], near[:, 3:]) > lateral + 0.1


def test_attenuation_is_paid_on_the_way_in_and_out():
    # 0.3 dB/cm/MHz beyond what is compensated × 10 MHz × 1 cm × 2 ways.
    echoes = envelope(attenuation=0.8)
    assert decibels(echoes[20:50]) - decibels(echoes[120:150]) == pytest.approx(6, abs=0.3)


def test_echo_power_follows_backscatter():
    assert decibels(envelope(backscatter_db=-7.0)[5:-5]) == pytest.approx(-7, abs=0.15)


def test_display_spreads_the_dynamic_range_over_8_bits():
    levels_db = np.array([40, 30, 10, -20, -30])
    grey = Scanner(dynamic_range_db=50).display(10 ** (levels_db / 20))
    assert grey.tolist() == [255, 255, 153, 0, 0]
