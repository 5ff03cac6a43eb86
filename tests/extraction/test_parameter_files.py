"""PyRadiomics' parameter files give its columns, in its order, with its values."""

import ast
import csv

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage
from scipy.spatial.transform import Rotation

import sonomics
from sonomics import featureextractor
from support.oracle import as_sitk, assert_same_features, run_pyradiomics

CLASSES = ("firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "shape")
EXAMPLES = (
    "MR_2D_extraction",
    "Params",
    "exampleCT",
    "exampleMR_3mm",
    "exampleMR_5mm",
    "exampleMR_NoResampling",
    "exampleVoxel",
    "example_allShape",
)

# The baseline's mesh values for this case date from PyRadiomics 2.0.1. These are today's.
STALE = {
    "brain1": {
        "original_shape_MeshVolume": 16147.51180013,
        "original_shape_SurfaceArea": 6438.82160378,
        "original_shape_SurfaceVolumeRatio": 6438.82160378 / 16147.51180013,
        "original_shape_Sphericity": (36 * np.pi * 16147.51180013**2) ** (1 / 3) / 6438.82160378,
    }
}


def case_files(reference, name):
    folder = reference / "data" / "pyradiomics_baseline"
    return [folder / f"{name}_{part}.nrrd" for part in ("image", "label")]


def assert_same_diagnostics(ours, theirs):
    assert list(ours) == list(theirs)
    for name, value in theirs.items():
        if name.startswith(("diagnostics_Image", "diagnostics_Mask")):
            assert ours[name] == (value if isinstance(value, str) else pytest.approx(value)), name


@pytest.mark.parametrize("family", CLASSES)
def test_its_baseline(reference, family):
    path = reference / "data" / "pyradiomics_baseline" / "baseline" / f"baseline_{family}.csv"
    with path.open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    compared = 0
    for at, name in enumerate(header[1:], 1):
        column = {row[0]: row[at] for row in rows}
        image, mask = case_files(reference, column["diagnostics_Configuration_TestCase"])
        if not image.exists():
            continue
        expected = {key: float(column[key]) for key in column if not key.startswith("diagnostics")}
        parameters = {
            "setting": ast.literal_eval(column["diagnostics_Configuration_Settings"]),
            "imageType": ast.literal_eval(column["diagnostics_Configuration_EnabledImageTypes"]),
            "featureClass": {family: [key.split("_")[-1] for key in expected]},
        }
        ours = sonomics.extract(image, mask, settings=parameters)
        if family == "shape":
            expected |= STALE.get(name, {})
        assert {key: ours[key] for key in expected} == pytest.approx(expected, rel=1e-6), name
        compared += 1
    assert compared >= 3


@pytest.mark.parametrize("example", EXAMPLES)
def test_its_example_files(radiomics, reference, example):
    path = reference / "data" / "pyradiomics_baseline" / "exampleSettings" / f"{example}.yaml"
    image, mask = (sitk.ReadImage(file) for file in case_files(reference, "brain2"))
    if example == "MR_2D_extraction":  # PyRadiomics stops at a region in several slices
        labels = sitk.GetArrayFromImage(mask)
        labels[np.arange(len(labels)) != labels.sum(axis=(1, 2)).argmax()] = 0
        mask = sitk.GetImageFromArray(labels)
        mask.CopyInformation(image)
    ours = featureextractor.RadiomicsFeatureExtractor(path).execute(image, mask)
    theirs = run_pyradiomics(str(path), image, mask)
    assert_same_diagnostics(ours, theirs)
    assert_same_features(ours, theirs)


def pick(rng, *options):
    return options[rng.integers(len(options))]


def random_pair(rng):
    ndim = pick(rng, 2, 3)
    shape = tuple(rng.integers(*((40, 90) if ndim == 2 else (12, 22)), ndim))
    noise = ndimage.gaussian_filter(rng.normal(size=shape), 1)
    pixels = (noise / noise.std() * 80 + 200).astype(pick(rng, np.int16, np.float32, np.float64))
    centre = rng.uniform(0.3, 0.7, ndim) * shape
    distance = np.linalg.norm((np.indices(shape).T - centre) / shape, axis=-1).T
    labels = (distance + 0.03 * rng.normal(size=shape) < 0.28) * 2
    labels.flat[0] = 1
    spacing = pick(rng, rng.uniform(0.5, 2, ndim), (3, 1, 1)[-ndim:], (0.5,) * ndim)
    image, mask = as_sitk(pixels, spacing), as_sitk(labels.astype(np.int16), spacing)
    turn = Rotation.from_rotvec(pick(rng, 0, 1) * rng.normal(size=3) * (ndim - 2, ndim - 2, 1))
    image.SetDirection(turn.as_matrix()[:ndim, :ndim].ravel())
    image.SetOrigin(rng.uniform(-100, 100, ndim))
    mask.CopyInformation(image)
    return image, pick(rng, mask, mask, mask[(slice(1, -2),) * ndim])


def random_parameters(rng, ndim):
    mode, limits = pick(
        rng, ("absolute", None), ("absolute", [20]), ("relative", [0.9, 0.1]), ("sigma", [-2, 1.5])
    )
    setting = {
        "label": 2,
        "correctMask": True,
        "normalize": pick(rng, False, True),
        "normalizeScale": 100,
        "removeOutliers": pick(rng, None, 2.5),
        "resampledPixelSpacing": pick(rng, None, [1] * ndim, [1.3, 0.9, 0][:ndim]),
        "interpolator": pick(rng, "sitkBSpline", "sitkBSpline", 1, 2, "sitkCosineWindowedSinc"),
        "padDistance": pick(rng, 2, 5),
        "preCrop": pick(rng, False, True),
        "resegmentRange": limits,
        "resegmentMode": mode,
        "resegmentShape": pick(rng, False, True),
    }
    filters = {
        "LoG": {"sigma": [1, 1.5], "binWidth": 10},
        "Wavelet": {"wavelet": pick(rng, "coif1", "db2"), "binCount": 12},
        **{name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential", "Gradient")},
    }
    name = pick(rng, *filters)
    return {"setting": setting, "imageType": {"Original": {}, name: filters[name]}}


@pytest.mark.parametrize("seed", range(60))
def test_random_geometries_preparations_and_filters(radiomics, seed):
    rng = np.random.default_rng(seed)
    image, mask = random_pair(rng)
    parameters = random_parameters(rng, image.GetDimension())
    ours = sonomics.extract(image, mask, settings=parameters)
    theirs = run_pyradiomics(parameters, image, mask)
    assert_same_diagnostics(ours, theirs)
    assert_same_features(ours, theirs)


def script(module, image, mask):
    extractor = module.RadiomicsFeatureExtractor(binWidth=np.float64(10), label=2, correctMask=True)
    first = extractor.execute(image, mask)
    extractor.disableAllFeatures()
    extractor.enableFeatureClassByName("ngtdm")
    extractor.enableFeaturesByName(firstorder=["Skewness", "Mean"], shape=[])
    extractor.enableImageTypeByName("LoG", customArgs={"sigma": [2.0]})
    extractor.settings["voxelArrayShift"] = 7
    extractor.addProvenance(False)
    second = extractor.execute(image, mask, label=2)
    extractor.disableAllImageTypes()
    return first, second, extractor.execute(image, mask)


def test_a_script_moves_by_changing_one_import(radiomics):
    from radiomics import featureextractor as original

    image, mask = random_pair(np.random.default_rng(0))
    results = script(featureextractor, image, mask), script(original, image, mask)
    for ours, theirs in zip(*results, strict=True):
        assert_same_diagnostics(ours, theirs)
        assert_same_features(ours, theirs)
        assert all(isinstance(ours[name], np.ndarray) for name in ours if name[0] != "d")


def test_a_script_still_catches_a_bad_case_as_a_value_error():
    image, mask = random_pair(np.random.default_rng(0))
    with pytest.raises(ValueError, match="no label 77") as caught:
        featureextractor.RadiomicsFeatureExtractor().execute(image, mask, label=77)
    assert isinstance(caught.value, sonomics.InputError)


def test_a_setting_is_never_ignored():
    with pytest.raises(sonomics.SettingsError, match="Did you mean 'binWidth'"):
        featureextractor.RadiomicsFeatureExtractor(binwidth=5)
    with pytest.raises(sonomics.SettingsError, match="normalize has no effect under imageType LoG"):
        sonomics.Extractor({"imageType": {"LoG": {"sigma": [1], "normalize": True}}})


def test_its_voxel_example(radiomics, reference):
    path = reference / "data" / "pyradiomics_baseline" / "exampleSettings" / "exampleVoxel.yaml"
    files = [str(file) for file in case_files(reference, "brain2")]
    ours = featureextractor.RadiomicsFeatureExtractor(path).execute(*files, voxelBased=True)
    theirs = run_pyradiomics(str(path), *files, voxelBased=True)
    assert_same_diagnostics(ours, theirs)
    maps = [name for name in theirs if not name.startswith("diagnostics")]
    assert maps
    for name in maps:
        assert ours[name].GetOrigin() == pytest.approx(theirs[name].GetOrigin())
        pixels = (sitk.GetArrayFromImage(result[name]) for result in (ours, theirs))
        np.testing.assert_allclose(*pixels, rtol=1e-6, atol=1e-9)
