"""IBSI 2's filter tests: the configurations, and a row for each comparison with its reference."""

import csv
from typing import NamedTuple

import numpy as np
import SimpleITK as sitk

import sonomics
from sonomics.cases import Image, Region
from sonomics.imaging.filters import make_filter
from sonomics.imaging.filters.chain import filtered
from sonomics.imaging.view import View


class Row(NamedTuple):
    name: str
    error: float
    tolerance: float
    passed: bool


def _test(phantom, name, *later, **parameters):
    return phantom, [{name: parameters}, *later]


def _laws(test, phantom, kernel, boundary):
    variants = [{}, {"rotations": "max"}, {"rotations": "max", "energy": 7}]
    return {
        f"{test}.{number}": _test(phantom, "laws", kernel=kernel, boundary=boundary, **more)
        for number, more in enumerate(variants, 1)
    }


_FINE = {"sigma": 10, "wavelength": 4, "gamma": 0.5, "boundary": "zero"}
_COARSE = {"sigma": 20, "wavelength": 8, "gamma": 2.5}
_DB2 = {"wavelet": "db2", "band": "LHL", "boundary": "zero"}
_COIF1 = {"wavelet": "coif1", "band": "HHL", "boundary": "periodic"}
_HAAR = {"wavelet": "haar", "level": 2, "rotations": "mean"}

PHASE_1 = {
    **{
        f"1.a.{number}": _test("checkerboard", "mean", size=15, boundary=boundary)
        for number, boundary in enumerate(["zero", "nearest", "periodic", "mirror"], 1)
    },
    "1.b.1": _test("impulse", "mean", size=15, boundary="zero", plane_axis=0),
    "2.a": _test("impulse", "laplacian", sigma=3, boundary="zero"),
    "2.b": _test("checkerboard", "laplacian", sigma=5),
    "2.c": _test("checkerboard", "laplacian", sigma=5, plane_axis=0),
    **_laws("3.a", "impulse", "E5L5S5", "zero"),
    **_laws("3.b", "checkerboard", "E3W5R5", "mirror"),
    **_laws("3.c", "checkerboard", "L5S5", "mirror"),
    "4.a.1": _test("impulse", "gabor", **_FINE, angle=60),
    "4.a.2": _test("impulse", "gabor", **_FINE, directions=4, three_planes=True),
    "4.b.1": _test("sphere", "gabor", **_COARSE, angle=225),
    "4.b.2": _test("sphere", "gabor", **_COARSE, directions=8, three_planes=True),
    "5.a.1": _test("impulse", "atrous", **_DB2),
    "5.a.2": _test("impulse", "atrous", **_DB2, rotations="mean"),
    "6.a.1": _test("sphere", "atrous", **_COIF1),
    "6.a.2": _test("sphere", "atrous", **_COIF1, rotations="mean"),
    "7.a.1": _test("checkerboard", "atrous", **_HAAR, band="LLL"),
    "7.a.2": _test("checkerboard", "atrous", **_HAAR, band="HHH"),
    **{f"8.a.{level}": _test("checkerboard", "simoncelli", level=level) for level in (1, 2, 3)},
    "9.a": _test("impulse", "laplacian", {"riesz": {"order": [1, 0, 0]}}, sigma=3, boundary="zero"),
    "9.b.1": _test(
        "sphere", "laplacian", {"riesz": {"order": [0, 2, 0]}}, sigma=3, boundary="zero"
    ),
    "10.b.1": _test("pattern_1", "simoncelli", {"riesz": {"order": [0, 2, 0]}}),
}
"""The phantom and the chain of filters of each test that has a response map."""

_TAGS = {
    "mean": "Mean", "var": "Variance", "skew": "Skewness", "kurt": "ExcessKurtosis",
    "median": "Median", "min": "Minimum", "p10": "10Percentile", "p90": "90Percentile",
    "max": "Maximum", "iqr": "InterquartileRange", "range": "Range",
    "mad": "MeanAbsoluteDeviation", "rmad": "RobustMeanAbsoluteDeviation",
    "medad": "MedianAbsoluteDeviation", "cov": "CoefficientOfVariation",
    "qcod": "QuartileCoefficientOfDispersion", "energy": "Energy", "rms": "RootMeanSquared",
}  # fmt: skip


def phase_2_settings(configuration):
    """Filters 1 to 9, in order: by slice for "A", and in a resampled volume for "B"."""
    by_slice = configuration == "A"
    plane = {"plane_axis": 0} if by_slice else {}
    laws, mixed, high = ("L5E5", "LH", "HH") if by_slice else ("L5E5E5", "LLH", "HHH")
    gabor = {"sigma": 5, "wavelength": 2, "gamma": 1.5, "directions": 8}
    db3 = {"wavelet": "db3", "rotations": "mean"}
    return {
        "resample": None if by_slice else {"spacing": 1, "interpolation": "spline", "round": True},
        "resegment": {"range": [-1000, 400]},
        "features": ["statistics"],
        "images": [
            "original",
            {"mean": {"size": 5, "boundary": "mirror", **plane}},
            {"laplacian": {"sigma": 1.5, **plane}},
            {"laws": {"kernel": laws, "rotations": "max", "energy": 7}},
            {"gabor": {**gabor, "three_planes": not by_slice}},
            {"atrous": {**db3, "band": mixed}},
            {"atrous": {**db3, "band": high, "level": 2}},
            {"simoncelli": {"level": 1, **plane}},
            {"simoncelli": {"level": 2, **plane}},
        ],
    }


def response_map_rows(reference):
    """Phase 1: each map's largest error. The tolerance is 1% of the reference map's range."""
    folder = reference / "data/ibsi"
    rows = []
    for name, (phantom, steps) in PHASE_1.items():
        path = folder / f"ibsi2_digital_phantoms/{phantom}/image/{phantom}.nii.gz"
        image = Image.from_sitk(sitk.ReadImage(path))
        chain = [make_filter(*named) for step in steps for named in step.items()]
        everything = Region("all", image.grid.whole, np.ones(image.grid.shape, bool))
        (response,) = filtered(View.of(image), chain, everything)
        path = f"ibsi2_reference/reference_response_maps/{name.replace('.', '_')}-ValidCRM.nii.gz"
        expected = sitk.GetArrayFromImage(sitk.ReadImage(folder / path))
        error = float(np.abs(response.over(everything.box) - expected).max())
        tolerance = float(np.ptp(expected)) / 100
        rows.append(Row(name, error, tolerance, error <= tolerance))
    return rows


def feature_value_rows(reference):
    """Phase 2: each feature that has a consensus value, named like `3.B stat_mean`."""
    folder = reference / "data/ibsi"
    scan = folder / "ct_phantom/nifti/image/phantom.nii.gz"
    mask = folder / "ct_phantom/nifti/mask/mask.nii.gz"
    measured = {}
    for configuration in "AB":
        values = sonomics.extract(scan, mask, settings=phase_2_settings(configuration))
        images = dict.fromkeys(column.partition("_")[0] for column in values)
        for number, image in enumerate(images, 1):
            for tag, feature in _TAGS.items():
                name = f"{number}.{configuration} stat_{tag}"
                measured[name] = values[f"{image}_statistics_{feature}"]

    table = folder / "ibsi2_reference/reference_feature_values/reference_values.csv"
    rows = []
    for line in csv.DictReader(table.read_text("utf-8-sig").splitlines(), delimiter=";"):
        if line["consensus_value"]:
            name, tolerance = f"{line['filter_id']} {line['feature_tag']}", float(line["tolerance"])
            # The reference values have three significant digits.
            error = abs(float(f"{measured[name]:.3g}") - float(line["consensus_value"]))
            rows.append(Row(name, error, tolerance, error <= tolerance * (1 + 1e-9)))
    return rows
