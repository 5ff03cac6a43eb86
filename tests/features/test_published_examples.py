"""The four added families, on a 4×4 image whose values were worked out by hand."""

import numpy as np
import pytest

import sonomics
from sonomics.features.waveletglrlm import quantise
from sonomics.imaging.haar import haar_step

X = np.array(
    [[10, 10, 12, 40], [10, 12, 12, 40], [20, 20, 12, 90], [20, 20, 20, 10]], dtype=np.uint8
)
FIVE = (
    "ShortRunEmphasis",
    "LongRunEmphasis",
    "RunPercentage",
    "GrayLevelNonUniformity",
    "RunLengthNonUniformity",
)
ADDED = ["smoothness", "clausi", "dasarathy", "waveletglrlm"]


def measure(image, mask=None, families=ADDED, **settings):
    mask = np.ones(image.shape, dtype=bool) if mask is None else mask
    values = sonomics.extract(image, mask, settings={"features": families, **settings})
    return {name.removeprefix("original_"): value for name, value in values.items()}


def lesion(seed, shape=(40, 53)):
    image = np.random.default_rng(seed).integers(30, 60, shape).astype(np.uint8)
    rows, columns = np.indices(shape)
    return image, (rows - 19) ** 2 / 200 + (columns - 25) ** 2 / 400 < 1


@pytest.mark.parametrize(
    ("column", "expected"),
    {
        "smoothness_Mean": 22.375,
        "smoothness_Mode": 20,
        "smoothness_Variance": 391.609,
        "smoothness_StandardDeviation": 19.7891,
        "smoothness_Skewness": 2.48476,
        "smoothness_Kurtosis": 5.65904,
        "smoothness_Entropy": 2.14940,
        "smoothness_Energy": 0.242188,
        "smoothness_Smoothness": 0.997453,
        "glcm-fixed256_Correlation": -0.0374929,
        "glcm-fixed256_MCC": 0.823498,
        "glcm-fixed256_Autocorrelation": 498.569,
        "clausi_Idn": 0.953834,
        "clausi_Idmn": 0.989584,
        "glrlm-fixed256_HighGrayLevelRunEmphasis": 1147.04,
        "dasarathy_ShortRunLowGrayLevelEmphasis": 0.00325753,
    }.items(),
)
def test_nugroho(column, expected):
    values = measure(X, families=[*ADDED, "glcm-fixed256", "glrlm-fixed256"])
    assert values[column] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("band", "expected"),
    {
        "": (0.744901, 2.23252, 0.734375, 2.71364, 6.58322),
        **dict.fromkeys(("LL1", "HL1"), (1, 1, 1, 1, 4)),
        **dict.fromkeys(("LH1", "HH1"), (0.9375, 1.25, 0.9375, 1.375, 3.41667)),
        **dict.fromkeys(("LL2", "LH2", "HL2", "HH2"), (1, 1, 1, 1, 1)),
    }.items(),
)
def test_haji(band, expected):
    values = measure(X)
    found = [values[f"waveletglrlm_{band}{name}"] for name in FIVE]
    assert found == pytest.approx(expected, rel=1e-5)


def test_haji_bands():
    bands = haar_step(X)
    assert bands[:2].tolist() == [[[10.5, 26], [20, 33]], [[-0.5, 0], [0, 18]]]
    assert quantise(bands.reshape(4, 4)).tolist() == [
        [168, 228, 205, 255],
        [124, 128, 128, 255],
        [124, 22, 128, 0],
        [130, 128, 128, 0],
    ]
    assert haar_step(bands[0]).ravel().tolist() == [22.375, -4.125, -7.125, -0.625]


def test_the_families_have_9_3_4_and_45_features():
    counts = [len(measure(X, families=[family])) for family in ADDED]
    assert counts == [9, 3, 4, 45]


def test_on_a_region_with_black_and_white_they_equal_the_stock_formulas_at_width_one():
    image, mask = lesion(0)
    image[19, 25:27] = 0, 255
    values = measure(image, mask, [*ADDED, "glcm", "glrlm"], bins={"width": 1})
    stock = {"clausi": "glcm", "dasarathy": "glrlm"}
    for column, value in values.items():
        family, feature = column.split("_")
        if family in stock:
            assert value == pytest.approx(values[f"{stock[family]}_{feature}"])


def test_pixels_outside_the_region_and_its_place_change_nothing():
    image, mask = lesion(1)
    moved = np.pad(np.where(mask, image, 200).astype(np.uint8), ((3, 0), (1, 0)))
    assert measure(moved, np.pad(mask, ((3, 0), (1, 0)))) == measure(image, mask)


def test_wavelet_features_of_a_volume_are_the_mean_of_its_slices():
    (first, mask), (second, _) = lesion(2), lesion(3)
    smaller = mask & np.roll(mask, 5, axis=1)
    volume = measure(np.stack([first, second]), np.stack([mask, smaller]), ["waveletglrlm"])
    slices = measure(first, mask), measure(second, smaller)
    assert volume == pytest.approx(
        {name: (slices[0][name] + slices[1][name]) / 2 for name in volume}
    )


@pytest.mark.parametrize(
    "stored",
    [
        lambda grey: grey.astype(np.float32),
        lambda grey: grey / 255,
        lambda grey: grey.astype(np.uint16) * 257,
        lambda grey: (grey - grey.mean()) / grey.std(),
    ],
)
def test_a_scan_from_black_to_white_has_one_grey_scale_however_it_is_stored(stored):
    image, mask = lesion(4)
    image[0, :2] = 0, 255
    assert measure(stored(image), mask) == measure(image, mask)


def test_a_window_sets_the_grey_scale():
    hounsfield = np.array([[-1000, -160], [40, 3000]], dtype=np.int16)
    values = measure(hounsfield, families=["smoothness"], grey_window=[-160, 240])
    assert values["smoothness_Mean"] == (0 + 0 + 128 + 255) / 4
