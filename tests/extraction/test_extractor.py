import gc
import subprocess
import sys
from importlib import import_module
from math import isnan
from pkgutil import walk_packages

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sonomics
from sonomics import Extractor, InputError

RAMP = (40 + 2 * np.arange(48)[:, None] + np.arange(64)).astype(np.uint8)
BOX = np.zeros((48, 64), dtype=np.uint8)
BOX[10:20, 20:40] = 1
TEXTURE = {"features": ["glcm", "glrlm", "glszm", "gldm", "ngtdm"]}


def measure(image, mask, settings=None):
    extractor = Extractor(settings)
    case = extractor.read(image, mask)
    return extractor.measure(case.scan, case.regions[0])


@pytest.mark.parametrize("ndim", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        "ultrasound",
        "ardakani2018",
        {"extends": "ct", "images": ["original", "wavelet", "atrous", {"log": {"sigma": 1}}]},
        {"features": ["firstorder", "firstorder-ring2px"], "images": ["lbp2d", "lbp3d"]},
    ],
)
def test_a_case_is_freed_at_once(settings, ndim):
    """Whatever waits for the garbage collector holds its scan, and a cohort piles those up."""
    image = np.random.default_rng(0).integers(0, 256, (20,) * ndim).astype(np.uint8)
    mask = np.pad(np.ones((8,) * ndim, np.uint8), 6)
    extractor = Extractor(settings)
    extractor.extract(image, mask, spacing=1.5)
    gc.collect()
    gc.disable()
    try:
        extractor.extract(image, mask, spacing=1.5)
        assert gc.collect() == 0
    finally:
        gc.enable()


def test_values_worked_out_by_hand():
    values = sonomics.extract(RAMP, BOX, spacing=(0.3, 0.1))
    assert values["original_firstorder_Mean"] == 98.5
    assert values["original_firstorder_Range"] == 117 - 80
    assert values["original_shape2D_PixelSurface"] == pytest.approx(6)
    assert values["original_shape2D_MaximumDiameter"] == pytest.approx(np.hypot(3, 1.9))
    assert tuple(values) == Extractor("ultrasound").columns(2)


@pytest.mark.parametrize("axis", range(3))
def test_one_slice_in_a_volume_is_2d(axis):
    volume = sonomics.extract(np.expand_dims(RAMP, axis), np.expand_dims(BOX, axis))
    assert volume == sonomics.extract(RAMP, BOX)


@given(st.integers(0, 2**16), st.sampled_from([33, 65, 97, 200]))
def test_texture_does_not_depend_on_the_units_of_intensity(seed, span):
    """With these spans, many values lie exactly on the edges of the 32 bins."""
    grey = np.random.default_rng(seed).integers(0, span, (48, 64)).astype(np.uint8) + 20
    expected = sonomics.extract(grey, BOX, settings=TEXTURE)
    for other in (
        grey / 255,
        (grey / 255).astype(np.float32),
        grey.astype(np.uint16) * 257,
        (grey - grey.mean()) / grey.std(),
    ):
        assert sonomics.extract(other, BOX, settings=TEXTURE) == expected


@given(st.integers(0, 2**16), st.sampled_from([(9, 14), (4, 6, 7)]))
def test_texture_does_not_depend_on_flips(seed, shape):
    rng = np.random.default_rng(seed)
    image, mask = rng.normal(size=shape), np.pad(rng.random(shape) < 0.8, 1)
    image = np.pad(image, 1)
    flipped = sonomics.extract(image[..., ::-1], mask[..., ::-1], settings=TEXTURE)
    assert flipped == pytest.approx(sonomics.extract(image, mask, settings=TEXTURE))


def test_ct_bins_start_at_air_whatever_the_region_holds():
    hounsfield = np.where(np.arange(64) < 30, 10, 40).astype(np.int16) * np.ones((48, 1), np.int16)
    values = sonomics.extract(hounsfield, BOX, settings="ct")
    assert values["original_gldm_HighGrayLevelEmphasis"] == (41**2 + 42**2) / 2


def test_a_width_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match=r"range 0\.145 with width 25 gives 1 grey level"):
        sonomics.extract(RAMP / 255, BOX, settings={"bins": {"width": 25}})
    with pytest.raises(InputError, match="65536 levels"):
        sonomics.extract((RAMP > 99) * 65535, BOX, settings={"bins": {"width": 1}})


def test_a_parameter_file_keeps_one_level_and_says_so():
    measured = measure(RAMP / 255, BOX, {"setting": {"binWidth": 25}})
    assert measured.values["original_glcm_Contrast"] == 0
    assert any("1 grey level" in note for note in measured.notes)


def test_a_flat_region_has_finite_values():
    measured = measure(np.full((48, 64), 7.1), BOX)
    names = ("Mean", "Variance", "Entropy", "Skewness")
    assert [measured.values[f"original_firstorder_{name}"] for name in names] == [7.1, 0, 0, 0]
    assert np.isfinite(
        [v for name, v in measured.values.items() if name not in measured.undefined]
    ).all()
    assert not measure(np.full((48, 64), 7.1), BOX, "generic").undefined


def test_nan_pixels_are_left_out_and_reported():
    image = RAMP.astype(np.float32)
    image[10, 20] = image[0, 0] = np.nan
    measured = measure(image, BOX)
    assert measured.values["original_firstorder_Mean"] == pytest.approx((98.5 * 200 - 80) / 199)
    assert measured.values["original_smoothness_Mean"] == pytest.approx((98.5 * 200 - 80) / 199)
    assert measured.values["original_shape2D_PixelSurface"] == 200
    assert any("1 of 200 pixels" in note for note in measured.notes)
    assert not measured.undefined


def test_an_undefined_value_is_missing_with_its_reason():
    mask = np.zeros_like(BOX)
    mask[5:8, 5:8] = 1
    measured = measure(RAMP, mask)
    missing = {name for name, value in measured.values.items() if isnan(value)}
    assert missing == set(measured.undefined)
    assert len(missing) == 20
    assert "no whole block" in measured.undefined["original_waveletglrlm_LL2RunPercentage"]


@pytest.mark.parametrize(
    ("place", "message"),
    [(np.s_[5, 5], "region has 1 pixel"), (np.s_[5, 5:25], "region is one pixel thick")],
)
def test_a_region_without_area_is_refused(place, message):
    mask = np.zeros_like(BOX)
    mask[place] = 1
    with pytest.raises(InputError, match=message):
        sonomics.extract(RAMP, mask)


def test_several_regions_need_a_choice():
    mask = BOX.copy()
    mask[30:35, 5:15] = 2
    with pytest.raises(InputError, match=r"2 regions \(1, 2\)"):
        sonomics.extract(RAMP, mask)
    assert sonomics.extract(RAMP, mask, region=2)["original_shape2D_PixelSurface"] == 50


def test_no_input_makes_a_kernel_compile_a_second_time():
    volume, solid = np.stack([RAMP] * 3), np.stack([BOX] * 3)
    for dtype in (np.uint8, np.int16, np.int64, np.float32, ">f8"):
        sonomics.extract(np.asfortranarray(RAMP.astype(dtype)), BOX.astype(bool))
        sonomics.extract(volume.astype(dtype), solid, settings={"texture": {"plane_axis": 2}})
    packages = [import_module(f"sonomics.{name}") for name in ("imaging", "texture", "features")]
    signatures = {
        f"{module.name}.{name}": len(value.signatures)
        for package in packages
        for module in walk_packages(package.__path__, f"{package.__name__}.")
        for name, value in vars(import_module(module.name)).items()
        if hasattr(value, "py_func")
    }
    assert signatures
    assert {name: count for name, count in signatures.items() if count > 1} == {}


def test_extracting_imports_nothing_heavy():
    program = (
        "import sys, numpy, sonomics;"
        "sonomics.extract(numpy.eye(9), numpy.ones((9, 9)));"
        "print(*{'pandas', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert finished.stdout.split() == []


@pytest.mark.parametrize("images", [["original"], ["original", "wavelet", {"log": {"sigma": 1}}]])
def test_values_do_not_depend_on_the_number_of_threads(images):
    rng = np.random.default_rng(0)
    image, mask = rng.normal(size=(30, 42, 44)), np.pad(rng.random((28, 40, 42)) < 0.8, 1)
    settings = {"extends": "generic", "images": images}
    alone, together = (Extractor(settings, threads=n).extract(image, mask) for n in (1, 3))
    assert list(together) == list(alone)
    np.testing.assert_array_equal(list(together.values()), list(alone.values()))
