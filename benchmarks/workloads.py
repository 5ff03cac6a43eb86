"""What is timed in memory: the cases, and the job that each tool is given."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from tools import PICTOLOGICS_FAMILIES, PYRADIOMICS_FAMILIES, SIGMAS, step

from sonomics import families
from sonomics.cases import read_case

DATA = Path(os.environ.get("SONOMICS_REFERENCE", Path(__file__).parents[2] / "shared")) / "data"
PHANTOM = [DATA / f"ibsi/ct_phantom/nifti/{name}.nii.gz" for name in ("image/phantom", "mask/mask")]
LEVEL_COUNT = "_Idm?n$"
"""These divide by the number of levels, from which pictologics drops the empty lowest ones."""


@dataclass(frozen=True)
class Pairing:
    """A line of the table."""

    features: str
    ours: dict
    peer: str
    theirs: dict
    goal: float | None = None
    tolerance: float = 1e-6
    unlike: str = "^$"
    """The columns that the two define differently, which are not compared."""
    long: bool = False


@dataclass(frozen=True)
class Workload:
    name: str
    case: str
    pairings: list[Pairing]


def _names(family, without=None):
    return [f.name for f in families()[family].features if f.default and f.name != without]


IBSI_FEATURES = {
    **dict.fromkeys(["statistics", "histogram", "glrlm-3Dmerged", "glszm-3D", "ngldm-3D"]),
    "ngtdm-3D": None,
    "glcm-3Dmerged": _names("glcm", without="MCC"),
}
"""What pictologics' families hold."""
_MORPHOLOGY = {"morphology": None, "spatial": ["IntegratedIntensity", "CenterOfMassShift"]}


def _region(name, case, ndim, bin_width, bank):
    classes = ["shape" if ndim == 3 else "shape2D", *PYRADIOMICS_FAMILIES]
    parameters = {
        "setting": {"binWidth": bin_width, "additionalInfo": False},
        "featureClass": dict.fromkeys(classes),
    }
    filters = [{"atrous": {}}, *({"laplacian": {"sigma": sigma}} for sigma in SIGMAS)] * bank
    if bank:
        parameters["imageType"] = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": SIGMAS}}
    settings = {"bins": {"width": bin_width}, "images": ["original", *filters], "features": classes}
    matching = settings | {
        "images": ["original", *(each | {"features": IBSI_FEATURES} for each in filters)],
        "features": IBSI_FEATURES | (_MORPHOLOGY if ndim == 3 else {}),
    }
    theirs = {"bin_width": bin_width, "bank": bank, "morphology": True}
    # Its filters are in single precision, so a few pixels fall into another bin.
    tolerance = 0.02 if bank else 1e-6
    # In 2D, its wavelet bands are √2 times ours, and its LoG has a term across the slice.
    scaled = "^atrous.*_(firstorder|statistics)_|^laplacian" if ndim == 2 else "^$"
    return Workload(
        name + ", filter bank" * bank,
        case,
        [
            Pairing("PyRadiomics'", parameters, "pyradiomics", parameters),
            Pairing(
                "PyRadiomics'",
                settings,
                "pictologics",
                theirs,
                goal=2,
                tolerance=tolerance,
                unlike=f"_glcm_|_glrlm_|_shape2D_|{scaled}",
            ),
            Pairing(
                "IBSI's",
                matching,
                "pictologics",
                theirs | {"morphology": ndim == 3},
                goal=2,
                tolerance=tolerance,
                unlike=scaled,
            ),
        ],
    )


def configuration(letter, *, spatial=False):
    """IBSI's configuration C or D, as settings and as pictologics' steps."""
    features = IBSI_FEATURES | _MORPHOLOGY | {"gldzm-3D": None, "ivh": None}
    wanted = {"families": [*PICTOLOGICS_FAMILIES, "morphology", "gldzm", "ivh"]}
    if spatial:
        features |= {"spatial": None, "localintensity": None}
        wanted |= {"include_spatial_intensity": True, "include_local_intensity": True}
    linear = {"interpolation": "linear", "mask_interpolation": "linear"}
    steps = [step("resample", new_spacing=(2.0, 2.0, 2.0), round_intensities=True, **linear)]
    if letter == "c":
        steps += [
            step("resegment", range_min=-1000, range_max=400, apply_to="intensity"),
            step("discretise", method="FBS", bin_width=25, min_val=-1000),
        ]
        wanted["ivh_discretisation"] = {"method": "FBS", "bin_width": 2.5, "min_val": -1000}
        wanted["ivh_params"] = {"target_range_min": -1000, "target_range_max": 400}
    else:
        steps += [
            step("filter_outliers", sigma=3.0, apply_to="intensity"),
            step("discretise", method="FBN", n_bins=32),
        ]
        wanted["ivh_use_continuous"] = True
    settings = {"extends": f"ibsi-{letter}", "features": features}
    return settings, [*steps, step("extract_features", **wanted)]


def _ibsi(letter):
    pairings = []
    for features, spatial in (("IBSI's", False), ("with Moran, Geary, peaks", True)):
        settings, steps = configuration(letter, spatial=spatial)
        theirs = {"steps": steps}
        pairings.append(Pairing(features, settings, "pictologics", theirs, 2, unlike=LEVEL_COUNT))
    return Workload(f"IBSI {letter.upper()}: CT, resampled", "ct", pairings)


def _maps(case, ndim, bin_width):
    pairings = []
    for features, family, without in (
        ("first order", "firstorder", None),
        ("GLCM", "glcm", None),
        ("GLCM without MCC", "glcm", "MCC"),
    ):
        job = {
            "setting": {"binWidth": bin_width, "additionalInfo": False, "force2D": ndim == 2},
            "featureClass": {family: _names(family, without)},
            "voxelSetting": {"kernelRadius": 2, "voxelBatch": 1000},
        }
        pairings.append(Pairing(features, job, "flash", job, goal=5, unlike="Kurtosis"))
        if without is None:
            long = ndim == 3 and family == "glcm"
            pairings.append(Pairing(features, job, "pyradiomics", job, long=long))
    return Workload(f"C: {ndim}D maps", case, pairings)


WORKLOADS = [
    *(_region("A: 2D region", "thyroid", 2, 8, bank) for bank in (False, True)),
    *(_region("B: brain MR", "brain", 3, 25, bank) for bank in (False, True)),
    *(_region("B: CT", "ct", 3, 25, bank) for bank in (False, True)),
    _ibsi("c"),
    _ibsi("d"),
    _maps("thyroid", 2, 8),
    _maps("ct core", 3, 25),
]


def write_cases(folder: Path) -> None:
    """One .npz file per case: image, mask, and spacing in array order."""
    thyroid = read_case(DATA / "ddti/raw/179_1.jpg", DATA / "ddti/raw/179.xml", region=1)
    scan = thyroid.scan.image
    brain = DATA / "pyradiomics_baseline"
    ct = _volume(*PHANTOM)
    cases = {
        # PyRadiomics' bin edges overflow on 8-bit pixels, so every tool gets them as floats.
        "thyroid": (scan.pixels.astype(float), thyroid.regions[0].within(scan.grid.whole), (1, 1)),
        "brain": _volume(brain / "brain1_image.nrrd", brain / "brain1_label.nrrd"),
        "ct": ct,
        "ct core": (ct[0], _core(ct[1], 20_000), ct[2]),
    }
    for name, (image, mask, spacing) in cases.items():
        spacing = np.array(spacing, dtype=float)
        np.savez(folder / f"{name}.npz", image=image, mask=mask.astype(np.uint8), spacing=spacing)


def _volume(image_path, mask_path):
    image, mask = sitk.ReadImage(image_path), sitk.ReadImage(mask_path)
    return sitk.GetArrayFromImage(image), sitk.GetArrayFromImage(mask) > 0, image.GetSpacing()[::-1]


def _core(mask, count):
    """The voxels nearest to the centroid."""
    index = np.argwhere(mask)
    nearest = np.argsort(((index - index.mean(axis=0)) ** 2).sum(axis=1), kind="stable")[:count]
    core = np.zeros_like(mask)
    core[tuple(index[nearest].T)] = True
    return core
