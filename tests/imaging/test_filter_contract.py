"""What holds for every registered filter: a crop has the values of the uncropped result."""

import numpy as np
import pytest

from sonomics.errors import InputError, SettingsError, UndefinedError
from sonomics.imaging.filters import _HOMES, make_filter
from support.filtering import apply_filter

GABOR = {"sigma": 1.0, "wavelength": 2.0}
BOUNDARIES = [{"boundary": each} for each in ("zero", "nearest", "periodic", "mirror")]
EXAMPLES = {
    "mean": [{"size": 5, **each} for each in BOUNDARIES] + [{"plane_axis": 0}, {"plane_axis": 2}],
    "log": [{"sigma": 0.5}, {"sigma": 2}],
    "wavelet": [{}, {"wavelet": "db4", "level": 2, "start_level": 1, "plane_axis": 1}],
    "lbp2d": [{}, {"radius": 2.5, "method": "ror", "plane_axis": 2}],
    "laplacian": [{"sigma": 1}, {"sigma": 1, "cutoff": 3}, {"sigma": 1.5, "plane_axis": 1}],
    "laws": [
        {"kernel": "E3W5R5", "rotations": "max"},
        *({"kernel": "L5E3", "energy": 2, **each} for each in BOUNDARIES),
    ],
    "gabor": [GABOR, {**GABOR, "angle": -30, "directions": 2, "three_planes": True}],
    "atrous": [
        {"band": "LH", "rotations": "mean", "plane_axis": 1},
        *({"wavelet": "db2", "level": 3, **each} for each in BOUNDARIES),
    ],
    "simoncelli": [{}, {"level": 2, "plane_axis": 1}],
    "riesz": [{"order": [1, 0]}, {"order": [0, 2, 1]}],
}
EVERY = [(name, each) for name in _HOMES for each in EXAMPLES.get(name, [{}])]
GRIDS = {2: ((45, 58), (0.4, 0.9)), 3: ((7, 26, 21), (2.5, 0.6, 1.1))}
DTYPES = ["?", "u1", "i1", "u2", "i2", "i4", "u4", "i8", "f2", "f4", "f8", ">i2", ">f4"]


def boxes(shape):
    yield tuple(slice(length // 2, length // 2 + 3) for length in shape)
    yield tuple(slice(0, 2) for _ in shape)
    yield tuple(slice(length - 1, length) for length in shape)
    yield slice(0, shape[0]), *(slice(3, length - 1) for length in shape[1:])


def assert_crops_agree(name, parameters, pixels, spacing):
    pixels.flags.writeable = False
    try:
        whole = apply_filter(name, parameters, pixels, spacing)
    except UndefinedError:
        assert pixels.ndim == 2  # the example is for volumes
        return
    for box in boxes(pixels.shape):
        for image, crop in apply_filter(name, parameters, pixels, spacing, box).items():
            assert "_" not in image
            assert crop.shape == pixels[box].shape
            assert np.isfinite(crop).all()
            rounding = (2e-7 if name == "log" else 1e-12) * np.abs(whole[image]).max().item()
            np.testing.assert_allclose(crop, whole[image][box], rtol=0, atol=rounding)


@pytest.mark.parametrize("ndim", GRIDS)
@pytest.mark.parametrize(("name", "parameters"), EVERY, ids=str)
def test_a_crop_equals_the_uncropped_result(name, parameters, ndim):
    shape, spacing = GRIDS[ndim]
    pixels = np.random.default_rng(ndim).normal(40, 100, shape)
    assert_crops_agree(name, parameters, pixels, spacing)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", _HOMES)
def test_every_type_and_layout_of_pixels_is_taken(name, dtype):
    for shape, spacing in GRIDS.values():
        values = np.random.default_rng(0).integers(0, 4, shape) * 42
        pixels = np.asfortranarray(values.astype(dtype))[::-1]
        assert_crops_agree(name, EXAMPLES.get(name, [{}])[0], pixels, spacing)


def test_names_tell_the_examples_apart():
    named_by_pyradiomics = {"wavelet", "lbp2d"}
    names = [
        image
        for name, parameters in EVERY
        if name not in named_by_pyradiomics
        for image in make_filter(name, parameters).names(3)
    ]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("mean", {"size": 4}, "should be odd"),
        ("mean", {"size": 1_000_001}, "less than or equal to 255"),
        ("log", {"sigma": 0}, "greater than 0"),
        ("log", {}, "'sigma' is missing"),
        ("wavelet", {"wavelet": "coiff1"}, "Did you mean 'coif1'"),
        ("lbp2d", {"samples": 40, "method": "ror"}, "at most 31 samples"),
        ("lbp3d", {"subdivision": 12}, "less than or equal to 3"),
        ("laws", {"kernel": "L5X5"}, "should join 2 or 3 of"),
        ("laws", {"kernel": "L5E5S5", "plane_axis": 0}, "two parts, not three"),
        ("atrous", {"band": "LX"}, "each L or H"),
        ("atrous", {"level": 30}, "less than or equal to 8"),
        ("gabor", {**GABOR, "three_planes": True, "plane_axis": 0}, "either"),
        ("riesz", {"order": [0, 0]}, "above 0"),
    ],
)
def test_wrong_parameters_are_refused_by_name(name, parameters, message):
    with pytest.raises(SettingsError, match=f"filter {name}.*{message}"):
        make_filter(name, parameters)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("laplacian", {"sigma": 5000}),
        ("laplacian", {"sigma": 100}),
        ("gabor", {"sigma": 5000, "wavelength": 2}),
        ("atrous", {"wavelet": "dmey", "level": 8}),
    ],
)
def test_an_absurd_kernel_is_refused_before_it_is_made(name, parameters):
    with pytest.raises(InputError, match="too far"):
        apply_filter(name, parameters, np.zeros((8, 8, 8)))
