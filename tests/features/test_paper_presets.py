"""The papers' presets, on a 4×4 image whose values were worked out by hand, and against SciPy."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats

import sonomics
from sonomics.features import parse_column

X = np.array(
    [[10, 10, 12, 40], [10, 12, 12, 40], [20, 20, 12, 90], [20, 20, 20, 10]], dtype=np.uint8
)
SIX = ("Entropy", "Uniformity", "Mean", "StandardDeviation", "Kurtosis", "Skewness")
COUNTS = {
    "nugroho2016": 42,
    "haji2019": 45,
    "gayana2015": 85,
    "peng2017": 24 + 13,
    "ardakani2018": 3 * 279,
    "mazda": 279,
}


def measure(settings, image, mask=None):
    mask = np.ones(image.shape, dtype=bool) if mask is None else mask
    return sonomics.Extractor(settings).extract(image, mask)


def lesion(seed=0, shape=(90, 110)):
    rows, columns = np.indices(shape)[-2:]
    image = np.random.default_rng(seed).integers(20, 200, shape).astype(np.uint8)
    return image, (rows - 45) ** 2 / 900 + (columns - 60) ** 2 / 1600 < 1


@pytest.mark.parametrize(("preset", "count"), COUNTS.items())
def test_each_preset_has_its_papers_features(preset, count):
    values = measure(preset, *lesion())
    assert len(values) == count
    assert np.isfinite(list(values.values())).all()
    assert all(map(parse_column, values))


@pytest.mark.parametrize("preset", COUNTS)
def test_each_preset_can_be_compiled_before_workers_start(preset):
    extractor = sonomics.Extractor(preset)
    extractor.warm_up()
    assert len(extractor.columns(2)) == COUNTS[preset]


@pytest.mark.parametrize("preset", ["gayana2015", "peng2017", "ardakani2018"])
def test_one_outlined_slice_of_a_volume_is_measured_as_that_slice(preset):
    volume, mask = lesion(shape=(3, 90, 110))
    mask[[0, 2]] = False
    assert measure(preset, volume, mask) == pytest.approx(measure(preset, volume[1], mask[1]))


def test_nugroho_measures_the_median_filtered_image():
    image, mask = lesion()
    filtered = ndimage.median_filter(image, 3, mode="nearest")
    expected = measure({"extends": "nugroho2016", "images": ["original"]}, filtered, mask)
    assert list(measure("nugroho2016", image, mask).values()) == list(expected.values())


def test_haji_resizes_the_regions_box_before_filtering():
    image, mask = lesion()
    (box,) = ndimage.find_objects(mask.astype(int))
    frame = np.asarray(Image.fromarray(image[box]).resize((720, 576), Image.Resampling.BICUBIC))
    assert measure("haji2019", image, mask) == measure(
        {"extends": "haji2019", "frame": None}, frame
    )


@pytest.mark.parametrize(
    ("image", "expected"),
    {
        "s0-o0": (5.41002, 31.5000),
        "s0-o2": (1.62691, 3.59045),
        "s0-o4": (3.36778, 12.3351),
        "s0-o6": (1.79706, 3.98226),
        "s4-o0": (0.0229558, 0.000580653),
    }.items(),
)
def test_gayana_by_hand(image, expected):
    values = measure("gayana2015", X)
    found = [values[f"gaborbank-{image}_response_{name}"] for name in ("Mean", "Energy")]
    assert found == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("image", "expected"),
    {
        "original": (2.14940, 0.242188, 22.375, 20.4381, 8.42338, 2.74955),
        "mean3-xy": (4, 0.0625, 22.375, 9.19786, -0.356722, 0.573227),
        "median3-xy": (1.84960, 0.304688, 18.625, 9.40124, 1.92656, 1.50951),
        "wiener3-xy": (3.57782, 0.09375, 22.6804, 15.2489, 7.87127, 2.64680),
    }.items(),
)
def test_peng_by_hand(image, expected):
    values = measure("peng2017", X)
    found = [values[f"{image}_samplestats_{name}"] for name in SIX]
    assert found == pytest.approx(expected, rel=1e-5)


def test_sample_statistics_equal_scipy():
    x = np.random.default_rng(1).gamma(2, 9, (12, 15)) - 20
    shares = np.unique(np.floor(x + 0.5), return_counts=True)[1] / x.size
    expected = [
        stats.entropy(shares, base=2),
        shares @ shares,
        x.mean(),
        x.std(ddof=1),
        stats.kurtosis(x, axis=None, bias=False),
        stats.skew(x, axis=None, bias=False),
    ]
    assert list(measure({"features": ["samplestats"]}, x).values()) == pytest.approx(expected)


def test_sample_statistics_can_use_the_runs_bins():
    values = measure({"features": ["samplestats-binned"], "bins": {"count": 2}}, X)
    assert values["original_samplestats-binned_Uniformity"] == (15**2 + 1) / 16**2


def test_sample_statistics_of_three_pixels_and_of_a_flat_region():
    three = measure({"features": ["samplestats"]}, X[1:3, 2:], np.array([[1, 1], [0, 1]]))
    assert [name for name, value in three.items() if np.isnan(value)] == [
        "original_samplestats_Kurtosis"
    ]
    flat = measure({"features": ["samplestats"]}, np.full((3, 5), 9))
    assert list(flat.values()) == [0, 1, 9, 0, 0, 0]


def test_pengs_pairs_have_64_levels_over_the_regions_range():
    from skimage.feature import graycomatrix, graycoprops

    levels = np.minimum(64 * (X.astype(int) - 10) // 80, 63)
    matrices = graycomatrix(levels, [1], np.arange(4) * np.pi / 4, 64, symmetric=True, normed=True)
    values = measure("peng2017", X)
    for ours, theirs in {
        "AngularSecondMoment": "ASM",
        "Contrast": "contrast",
        "Inertia": "contrast",
        "Correlation": "correlation",
        "DifferenceAverage": "dissimilarity",
        "InverseDifferenceMoment": "homogeneity",
    }.items():
        expected = graycoprops(matrices, theirs).mean()
        assert values[f"original_haralick_{ours}"] == pytest.approx(expected)
