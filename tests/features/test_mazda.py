"""MaZda's features, against two of its reports and against hand calculations."""

import csv

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

import sonomics
from sonomics.features.mazda.plane import Plane

X = np.array(
    [[10, 10, 12, 40], [10, 12, 12, 40], [20, 20, 12, 90], [20, 20, 20, 10]], dtype=np.uint8
)


def measure(image, mask=None, family="mazda"):
    mask = np.ones(image.shape, dtype=bool) if mask is None else mask
    values = sonomics.Extractor({"features": [family]}).extract(image, mask)
    return {name.removeprefix(f"original_{family}_"): value for name, value in values.items()}


def noise(shape=(70, 83), seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape).astype(np.uint8)


@pytest.mark.parametrize("report", ["whole_8bit", "round_15bit"])
def test_all_279_features_match_the_programs_report(reference, report):
    folder = reference / "mazda" / report
    with (folder / "expected.csv").open(encoding="utf-8", newline="") as table:
        expected = {
            f"original_mazda_{row['feature']}": float(row["value"])
            for row in csv.DictReader(table)
            if not row["feature"].startswith("_Area")
        }
    values = sonomics.Extractor("mazda").extract(folder / "image.png", folder / "mask.png")
    assert len(expected) == 279
    assert list(values) == list(expected)
    np.testing.assert_allclose(list(values.values()), list(expected.values()), rtol=1e-7)


@pytest.mark.parametrize(
    ("normalisation", "window", "levels"),
    [
        (None, (1, 256), [3, 4, 6, 11, 23]),
        ("3sigma", (-36, 83), [26, 27, 31, 42, 64]),
        ("1to99", (11, 91), [1, 2, 8, 24, 64]),
    ],
)
def test_windows_and_levels_by_hand(normalisation, window, levels):
    plane = Plane(X + 1.0, np.ones(X.shape, dtype=bool), 8)
    assert plane.window(normalisation) == window
    assert np.unique(plane.grey(window) // 4 + 1).tolist() == levels
    # Each horizontal pair counts its two levels, so the inner columns count twice.
    each = np.array(levels)[np.unique(X, return_inverse=True)[1].reshape(X.shape)]
    family = "-".join(filter(None, ["mazda", normalisation]))
    assert measure(X, family=family)["S(1,0)SumAverg"] == pytest.approx(
        (each * [1, 2, 2, 1]).sum() / 12
    )


def test_the_histogram_and_the_model_ignore_the_window():
    plain, windowed = measure(noise() // 3), measure(noise() // 3, family="mazda-3sigma")
    same = [name for name in plain if plain[name] == windowed[name]]
    assert same == [*list(plain)[:9], "Teta1", "Teta2", "Teta3", "Teta4", "Sigma"]


def test_trimming_leaves_out_what_lies_beyond_the_window():
    assert measure(X, family="mazda-3sigma-trimmed")["Mean"] == pytest.approx(X[X < 90].mean() + 1)


def test_another_depth():
    assert measure(X, family="mazda-8bit")["S(1,0)Contrast"] == pytest.approx(
        np.mean(np.diff(X.astype(int)) ** 2)
    )


@given(st.integers(0, 60), st.integers(0, 70), st.integers(4, 70), st.integers(4, 70))
def test_wavelet_energies_are_those_of_the_whole_image(top, left, height, width):
    smooth, mask = noise(), np.zeros((70, 83), dtype=bool)
    mask[top : top + height, left : left + width] = True
    values = measure(smooth, mask)
    for scale in range(1, 6):
        even = tuple(slice(length // 2 * 2) for length in mask.shape)
        mask = pywt.dwt2(mask[even].astype(float), "haar")[0] > 0
        smooth, (vertical, *_) = pywt.dwt2(smooth[even] / 2, "haar")
        expected = np.mean(vertical[mask] ** 2) if mask.sum() >= 4 else np.nan
        assert values[f"WavEnLH_s-{scale}"] == pytest.approx(expected, nan_ok=True)


def test_what_a_small_region_cannot_give_is_missing():
    missing = {name for name, value in measure(X[:2, :3]).items() if np.isnan(value)}
    assert {"S(3,0)Contrast", "S(0,2)Entropy", "GrMean", "Teta1", "WavEnLL_s-1"} <= missing
    assert not {"Mean", "S(2,0)Contrast", "S(1,-1)Entropy", "Vertl_Fraction"} & missing


def test_a_flat_region_has_no_model():
    values = measure(np.full((64, 64), 50, dtype=np.uint8), family="mazda-3sigma")
    missing = [name for name, value in values.items() if np.isnan(value)]
    assert missing == ["Teta1", "Teta2", "Teta3", "Teta4", "Sigma"]


@pytest.mark.parametrize(
    "stored",
    [lambda x: x.astype(np.uint16), lambda x: x + 0.3, lambda x: x.astype(np.int16) - 1000],
    ids=["wider", "rounded", "shifted"],
)
def test_storage_changes_nothing(stored):
    dark = noise() // 4
    assert measure(stored(dark)) == measure(dark)


def test_fractions_of_one_are_not_rounded_away():
    extractor = sonomics.Extractor("mazda")
    case = extractor.read(noise() / 255, np.ones((70, 83)))
    reasons = extractor.measure(case.scan, case.regions[0]).undefined
    assert len(reasons) == 279
    assert "need whole numbers" in reasons["original_mazda_Mean"]


def test_a_volume_gives_the_mean_of_its_slices():
    volume = noise((2, 70, 83))
    first, second = map(measure, volume)
    assert measure(volume) == pytest.approx({k: (first[k] + second[k]) / 2 for k in first})
