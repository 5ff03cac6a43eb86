"""Maps beside PyRadiomics' voxel mode, and beside the region features of their windows."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

import sonomics
from sonomics.cases import Grid
from sonomics.features.formulas.small_correlations import LANES, maximal_correlations
from support.oracle import as_sitk, run_pyradiomics

STOCK = ("firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")


def pick(rng, **choices):
    return {key: options[rng.integers(len(options))] for key, options in choices.items()}


def textured(rng, shape):
    """Whole or fractional values with a flat patch, and a ragged mask that reaches the edges."""
    noise = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 0.8]))
    pixels = noise / noise.std() * 30 + 120
    pixels[..., :4, :4] = 100
    mask = ndimage.gaussian_filter(rng.normal(size=shape), 1)
    mask = mask > np.quantile(mask, rng.choice([0.05, 0.4]))
    return (pixels.round() if rng.random() < 0.5 else pixels).clip(1, 254), mask


@pytest.mark.parametrize("seed", range(30))
def test_maps_equal_pyradiomics(radiomics, seed):
    rng = np.random.default_rng(seed)
    shape = [(1, 12, 14), (5, 7, 8), (6, 7, 6), (11, 13)][seed % 4]
    pixels, mask = textured(rng, shape)
    mask[..., -2:] = False
    spacing = rng.uniform(0.4, 1.2, len(shape))
    image, outline = as_sitk(pixels, spacing), as_sitk(mask, spacing)
    window = pick(rng, kernelRadius=[1, 2], maskedKernel=[True, True, False], initValue=[0, -7.5])
    setting = pick(
        rng,
        binWidth=[25, 17.5],
        binCount=[None, None, 6],
        distances=[[1], [1], [1, 2]],
        symmetricalGLCM=[True, True, False],
        gldm_a=[0, 1],
        weightingNorm=[None, None, None, None, "manhattan", "euclidean", "no_weighting"],
        voxelArrayShift=[0, 100],
        force2D=[False, len(shape) == 3],
        force2Ddimension=[0] if shape[0] == 1 else [0, 1, 2],
    )
    classes = STOCK[len(shape) == 2 :]  # its first-order maps of a true 2D image raise an error
    given = {
        "setting": {"additionalInfo": False, **setting},
        "featureClass": dict.fromkeys(classes),
        "voxelSetting": window,
    }
    ours = sonomics.feature_maps(image, outline, settings=given)
    theirs = run_pyradiomics(given, image, outline, voxelBased=True)
    assert list(ours) == list(theirs)
    # A direction without pairs in one window spoils these two, unless windows go one by one.
    alone = given | {"featureClass": {"glcm": ["JointAverage", "MCC"]}}
    alone["voxelSetting"] = window | {"voxelBatch": 1}
    theirs |= run_pyradiomics(alone, image, outline, voxelBased=True)
    by_rounding = has_independent_levels(radiomics, image, outline, setting | window)

    different = {}
    for name, expected in theirs.items():
        found = ours.cropped(name)
        assert Grid.of(found).shape == Grid.of(expected).shape
        assert found.GetOrigin() == pytest.approx(expected.GetOrigin())
        found, expected = sitk.GetArrayFromImage(found), sitk.GetArrayFromImage(expected)
        wrong = ~np.isclose(found, expected, rtol=1e-6, atol=2e-7, equal_nan=True)
        if name.endswith(("_Correlation", "_Imc1", "_Imc2")):
            wrong &= ~by_rounding
        if name.endswith("_MCC"):  # it leaves `initValue` in a window without any pair
            wrong &= ~np.isnan(sitk.GetArrayFromImage(theirs["original_glcm_Id"]))
        if name.endswith("_Busyness"):  # a denominator of 0 that it rounds to 1e-16
            wrong &= expected < 1e12
        if wrong.any():
            different[name] = wrong.sum(), found[wrong][0], expected[wrong][0]
    assert not different, different


def has_independent_levels(radiomics, image, outline, setting):
    """Where a matrix is the product of its marginals. PyRadiomics' rounding errors decide there."""
    box, _ = radiomics.imageoperations.checkMask(image, outline)
    image, outline = radiomics.imageoperations.cropToTumorMask(
        image, outline, box, padDistance=setting["kernelRadius"]
    )
    glcm = radiomics.glcm.RadiomicsGLCM(image, outline, voxelBased=True, **setting)
    p = glcm._calculateMatrix(glcm.labelledVoxelCoordinates)
    product = p.sum(axis=1, keepdims=True) * p.sum(axis=2, keepdims=True)
    found = np.zeros(image.GetSize()[::-1], dtype=bool)
    found[tuple(glcm.labelledVoxelCoordinates)] = (abs(p - product) < 1e-12).all((1, 2)).any(1)
    return found


VARIANTS = (
    *("glcm-2Daveraged", "glcm-2Dmerged", "glcm-2.5Daveraged", "glcm-3Dmerged", "glcm-fixed256"),
    *("glrlm-2Daveraged", "glrlm-2.5Dmerged", "glszm-2D", "glszm-2.5D", "ngldm-2D", "ngtdm-3D"),
)


@pytest.mark.parametrize("seed", range(8))
def test_a_map_holds_the_region_feature_of_its_window(seed):
    rng = np.random.default_rng(seed)
    shape = [(17, 19), (6, 8, 9)][seed % 2]
    pixels, mask = textured(rng, shape)
    radius, plane_axis = int(rng.integers(1, 4)), [None, None, 1][seed % 3]
    settings = {
        # Bins that do not follow the region are the same in every window.
        "bins": {"width": [4, 20][seed // 2 % 2], "start": 0},
        "grey_window": [0, 255],
        "mask": {"minimum_pixels": 1, "minimum_dimensions": 1},
        "texture": {"plane_axis": plane_axis, "symmetric": seed != 2},
        "features": [*STOCK, "smoothness", "clausi", "dasarathy", *VARIANTS],
        "images": ["original", {"mean": {"size": 3}, "features": ["firstorder", "clausi"]}],
    }
    maps = sonomics.feature_maps(pixels, mask, settings=settings, radius=radius)
    arrays = {name: maps.array(name) for name in maps}
    extractor, compared = sonomics.Extractor(settings), 0
    for centre in rng.permutation(np.argwhere(mask))[:25]:
        away = np.abs(np.moveaxis(np.indices(shape), 0, -1) - centre)
        window = mask & (away.max(axis=-1) <= radius)
        if plane_axis and len(shape) == 3:
            window &= away[..., plane_axis] == 0
        levels = pixels[window] // settings["bins"]["width"]
        if window.sum() == 1 or (np.ptp(levels) == 0 and np.ptp(pixels[window]) > 0):
            continue  # too little for a region
        expected = extractor.extract(pixels, window)
        assert list(expected) == list(maps)
        # These two scale by the highest level, which is the whole region's in a map.
        by_top = {name for name in maps if name.endswith(("Idn", "Idmn")) and "glcm" in name}
        found = {name: arrays[name][tuple(centre)] for name in arrays.keys() - by_top}
        expected = {name: expected[name] for name in found}
        assert found == pytest.approx(expected, rel=1e-9, abs=2e-7, nan_ok=True)
        compared += 1
    assert compared > 10


def test_values_do_not_depend_on_the_number_of_threads():
    pixels, mask = textured(np.random.default_rng(0), (90, 100))
    one, three = (sonomics.feature_maps(pixels, mask, threads=n) for n in (1, 3))
    for name in one:
        assert np.array_equal(one.array(name), three.array(name), equal_nan=True), name


def test_order_statistics_of_many_distinct_values():
    pixels = np.random.default_rng(0).normal(size=(120, 130))
    maps = sonomics.feature_maps(pixels, np.ones(pixels.shape, bool), features="firstorder_Median")
    found = maps.array("original_firstorder_Median")
    assert (found == ndimage.median_filter(pixels, 5))[2:-2, 2:-2].all()


@pytest.mark.parametrize("size", [2, 3, 7, 24])
def test_small_maximal_correlations_are_second_singular_values(size):
    rng = np.random.default_rng(size)
    stack = rng.poisson(rng.choice([0.2, 1, 9], LANES), (size, size, LANES)).astype(float)
    stack[0, 1] += 1
    expected = []
    for matrix in np.moveaxis(stack, 2, 0):
        used = matrix[matrix.any(axis=1)][:, matrix.any(axis=0)]
        scaled = used / np.sqrt(np.outer(used.sum(axis=1), used.sum(axis=0)))
        expected.append([*np.linalg.svd(scaled, compute_uv=False), 0][1])
    assert maximal_correlations(stack, LANES) == pytest.approx(expected, abs=1e-7)
