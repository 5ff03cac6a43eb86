"""PyRadiomics' image types, pixel by pixel against PyRadiomics."""

import sys
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import special
from scipy.spatial.distance import pdist

import sonomics
from sonomics.errors import UndefinedError
from sonomics.imaging.filters.lbp3d import icosphere
from support.filtering import apply_filter
from support.oracle import as_sitk, assert_same_features, run_pyradiomics

GRIDS = [((5, 21, 16), (6.5, 0.78, 0.6)), ((41, 70), (0.3, 0.7))]
KINDS = "Wavelet", "Square", "SquareRoot", "Logarithm", "Exponential", "Gradient", "LBP2D"
DEEP = {"wavelet": "db6", "level": 2, "start_level": 1}
CASES = [
    *((kind, {}, {}) for kind in KINDS),
    ("LoG", {"sigma": [1.0]}, {"sigma": 1.0}),
    ("LoG", {"sigma": [3]}, {"sigma": 3}),
    ("Wavelet", DEEP, DEEP),
    (
        "Wavelet",
        {"wavelet": "bior2.2", "force2D": True, "force2Ddimension": 1},
        {"wavelet": "bior2.2", "plane_axis": 1},
    ),
    ("Gradient", {"gradientUseSpacing": False}, {"use_spacing": False}),
    *(
        (
            "LBP2D",
            {
                "lbp2DMethod": method,
                "lbp2DRadius": 2.5,
                "lbp2DSamples": 9,
                "force2Ddimension": axis,
            },
            {"method": method, "radius": 2.5, "samples": 9, "plane_axis": axis},
        )
        for axis, method in enumerate(["var", "default", "ror"])
    ),
]


def tied_pixels(shape, dtype):
    """Few values, so that many sums and comparisons are decided by rounding."""
    return (np.random.default_rng(1).integers(-3, 4, shape) * 25).astype(dtype)


def their_images(radiomics, kind, settings, pixels, spacing):
    make = getattr(radiomics.imageoperations, f"get{kind}Image")
    image, mask = as_sitk(pixels, spacing), as_sitk(np.ones(pixels.shape, bool), spacing)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {
            name: sitk.GetArrayFromImage(each) for each, name, _ in make(image, mask, **settings)
        }


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8"])
@pytest.mark.parametrize(("shape", "spacing"), GRIDS)
@pytest.mark.parametrize(("kind", "settings", "parameters"), CASES, ids=str)
def test_images_are_the_same_to_the_last_bit(
    radiomics, kind, settings, parameters, shape, spacing, dtype
):
    pixels = tied_pixels(shape, dtype)
    theirs = their_images(radiomics, kind, settings, pixels, spacing)
    ours = apply_filter(kind.lower(), parameters, pixels, spacing)
    assert list(ours) == list(theirs)
    for name, expected in theirs.items():
        np.testing.assert_array_equal(ours[name], expected, strict=True)


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8"])
@pytest.mark.parametrize(("levels", "radius", "subdivision"), [(2, 1, 1), (4, 1.5, 0), (3, 2, 2)])
def test_3d_patterns(radiomics, monkeypatch, levels, radius, subdivision, dtype):
    # PyRadiomics needs trimesh for the sphere, and a function that SciPy has since renamed.
    creation = SimpleNamespace(icosphere=lambda *size: SimpleNamespace(vertices=icosphere(*size)))
    monkeypatch.setitem(sys.modules, "trimesh.creation", creation)
    if hasattr(special, "sph_harm_y"):

        def harmonic(order, degree, azimuth, polar):
            return special.sph_harm_y(degree, order, np.abs(polar), azimuth)

        monkeypatch.setattr(special, "sph_harm", harmonic, raising=False)
    pixels = tied_pixels((7, 9, 12), dtype)
    settings = {
        "lbp3DLevels": levels,
        "lbp3DIcosphereRadius": radius,
        "lbp3DIcosphereSubdivision": subdivision,
    }
    theirs = their_images(radiomics, "LBP3D", settings, pixels, None)
    parameters = {"levels": levels, "radius": radius, "subdivision": subdivision}
    ours = apply_filter("lbp3d", parameters, pixels)
    assert list(ours) == list(theirs)
    for name, expected in theirs.items():
        single = dtype == "f4" and name.endswith("k")
        np.testing.assert_allclose(ours[name], expected, rtol=0, atol=1e-5 if single else 1e-7)


@pytest.mark.parametrize(("subdivision", "count"), [(0, 12), (1, 42), (2, 162), (3, 642)])
def test_the_sphere_has_evenly_spread_vertices(subdivision, count):
    vertices = icosphere(subdivision, 2.0)
    assert len(vertices) == count
    np.testing.assert_allclose(np.linalg.norm(vertices, axis=1), 2)
    edge_angle = np.arctan(2) / 2**subdivision
    assert pdist(vertices).min() == pytest.approx(4 * np.sin(edge_angle / 2))


@pytest.mark.parametrize(
    ("name", "parameters", "pixels"),
    [
        ("log", {"sigma": 1}, np.ones((3, 9, 9))),
        ("log", {"sigma": 8.5}, np.ones((9, 20))),
        ("lbp3d", {}, np.ones((9, 9))),
        ("wavelet", {"plane_axis": 2}, np.ones((9, 9))),
        ("exponential", {}, np.zeros((9, 9))),
    ],
)
def test_a_filter_that_has_no_meaning_is_undefined(name, parameters, pixels):
    with pytest.raises(UndefinedError):
        apply_filter(name, parameters, pixels)


def test_features_of_a_cropped_brain_scan(radiomics, reference):
    folder = reference / "data/pyradiomics_baseline"
    image, mask = (sitk.ReadImage(folder / f"brain1_{each}.nrrd") for each in ("image", "label"))
    parameters = {
        "imageType": {"LoG": {"sigma": [1.0, 3.0]}, **{kind: {} for kind in KINDS}},
        "featureClass": {"firstorder": [], "glrlm": []},
    }
    ours = sonomics.extract(image, mask, settings=parameters)
    assert_same_features(ours, run_pyradiomics(parameters, image, mask))
