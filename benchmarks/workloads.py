"""The cases that every tool is timed on, written once as plain arrays."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from sonomics.cases import read_case

DATA = Path(os.environ.get("SONOMICS_REFERENCE", Path(__file__).parents[2] / "shared")) / "data"


@dataclass(frozen=True)
class Workload:
    name: str
    case: str
    kind: str
    """What each tool is asked for: region, bank, or a map of one family."""
    peers: tuple[str, ...]
    bin_width: int = 25


_REGION_PEERS = ("pyradiomics", "pictologics")
_MAP_PEERS = ("pyradiomics", "flash")

WORKLOADS = (
    Workload("A: 2D region", "thyroid", "region", _REGION_PEERS, 8),
    Workload("A: 2D region, filter bank", "thyroid", "bank", _REGION_PEERS, 8),
    Workload("B: brain MR", "brain", "region", _REGION_PEERS),
    Workload("B: brain MR, filter bank", "brain", "bank", _REGION_PEERS),
    Workload("B: CT", "ct", "region", _REGION_PEERS),
    Workload("B: CT, filter bank", "ct", "bank", _REGION_PEERS),
    Workload("C: 2D first-order maps", "thyroid", "map firstorder", _MAP_PEERS, 8),
    Workload("C: 2D GLCM maps", "thyroid", "map glcm", _MAP_PEERS, 8),
    Workload("C: 3D first-order maps", "ct core", "map firstorder", _MAP_PEERS),
    Workload("C: 3D GLCM maps", "ct core", "map glcm", _MAP_PEERS),
)


def write_cases(folder: Path) -> None:
    """One .npz file per case: image, mask, and spacing in array order."""
    thyroid = read_case(DATA / "ddti/raw/179_1.jpg", DATA / "ddti/raw/179.xml", region=1)
    scan = thyroid.scan.image
    brain = DATA / "pyradiomics_baseline"
    phantom = DATA / "ibsi/ct_phantom/nifti"
    ct = _volume(phantom / "image/phantom.nii.gz", phantom / "mask/mask.nii.gz")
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
