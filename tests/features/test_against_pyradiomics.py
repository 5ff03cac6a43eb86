import csv

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

import sonomics
from sonomics.cases import read_case
from support.oracle import as_sitk, assert_same_features, run_pyradiomics

TEXTURE = ("firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")


def parameters(classes, **setting):
    return {"setting": {"additionalInfo": False, **setting}, "featureClass": dict.fromkeys(classes)}


def test_fifty_thyroid_nodules(radiomics, reference):
    folder = reference / "data" / "ddti"
    with (folder / "index.csv").open(encoding="utf-8") as index:
        usable = [row for row in csv.DictReader(index) if row["usable"] == "yes"]
    rows = [row for row in usable if row["n_outlines"] == "1"][::4][:50]
    assert len(rows) == 50
    for number, row in enumerate(rows):
        image = (folder / "raw" / row["image"]).with_suffix(".jpg")
        outline = folder / "raw" / f"{row['case']}.xml"
        scan, masks = read_case(image, outline).to_sitk()
        bins = [{"binWidth": 8}, {"binWidth": 25}, {"binCount": 32}][number % 3]
        given = parameters(("shape2D", *TEXTURE), **bins)
        ours = sonomics.extract(image, outline, settings=given)
        assert len(ours) == 102
        # PyRadiomics' bin edges overflow on 8-bit pixels, so it gets the same values as floats.
        floats = sitk.Cast(scan, sitk.sitkFloat64)
        assert_same_features(ours, run_pyradiomics(given, floats, *masks.values()))


def random_case(rng):
    ndim = rng.choice([2, 3])
    shape = tuple(rng.integers(4, 30 if ndim == 2 else 12, ndim))
    noise = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 0.7, 2]))
    pixels = noise / noise.std() * rng.choice([10, 60]) + rng.choice([0, 300])
    pixels = pixels.astype(rng.choice([np.int16, np.float32, np.float64]))
    mask = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 1.5]))
    mask = mask > np.quantile(mask, rng.choice([0.05, 0.5, 0.7]))
    spacing = rng.uniform(0.3, 2, ndim)
    return as_sitk(pixels, spacing), as_sitk(mask, spacing)


def random_setting(rng, ndim):
    choices = {
        "binWidth": [5, 25, 7.3],
        "binCount": [None, None, 10, 16],
        "distances": [[1], [1], [2], [1, 3]],
        "symmetricalGLCM": [True, True, False],
        "gldm_a": [0, 0, 2],
        "weightingNorm": [None, None, None, "manhattan", "euclidean", "infinity", "no_weighting"],
        "voxelArrayShift": [0, 1000],
        "force2D": [False, False, True],
        "force2Ddimension": list(range(ndim)),
    }
    return {key: options[rng.integers(len(options))] for key, options in choices.items()}


@pytest.mark.parametrize("seed", range(120))
def test_random_images_masks_and_settings(radiomics, seed):
    rng = np.random.default_rng(seed)
    image, mask = random_case(rng)
    ndim = image.GetDimension()
    given = parameters(("shape2D", *TEXTURE)[ndim - 2 :], **random_setting(rng, ndim))
    ours = sonomics.extract(image, mask, settings=given)
    assert_same_features(ours, run_pyradiomics(given, image, mask))


@pytest.mark.parametrize(
    "setting", [{}, {"symmetricalGLCM": False}, {"weightingNorm": "euclidean"}]
)
def test_more_levels_than_pixels(radiomics, setting):
    pixels = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(14, 15)), 1)
    image, mask = as_sitk(pixels, (0.5, 0.7)), as_sitk(np.tri(14, 15, 6) > 0, (0.5, 0.7))
    given = parameters(("glcm", "glrlm"), binCount=600, **setting)
    ours = sonomics.extract(image, mask, settings=given)
    assert_same_features(ours, run_pyradiomics(given, image, mask))


@pytest.mark.parametrize(
    "mask",
    [np.eye(6), np.eye(6)[::-1], np.indices((6, 6)).sum(axis=0) % 2, np.ones((6, 6))],
    ids=["diagonal", "antidiagonal", "chessboard", "whole"],
)
@pytest.mark.parametrize("flat", [False, True])
def test_thin_regions_and_flat_images(radiomics, mask, flat):
    pixels = np.full((6, 6), 7.0) if flat else np.random.default_rng(1).uniform(0, 200, (6, 6))
    image, mask = as_sitk(pixels, (0.1, 0.3)), as_sitk(mask > 0, (0.1, 0.3))
    given = parameters(("shape2D", *TEXTURE))
    ours = sonomics.extract(image, mask, settings=given)
    assert_same_features(ours, run_pyradiomics(given, image, mask), atol=1e-7)
