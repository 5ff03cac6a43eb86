"""PyRadiomics' `diagnostics_` columns, which describe a case. Tuples are in x, y, z order."""

import hashlib
import platform
from functools import cache
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics import __version__
from sonomics.cases import Grid, Image, Region, Scan
from sonomics.extraction.prepare import Prepared
from sonomics.imaging.view import View
from sonomics.settings import Settings


def diagnostics(
    scan: Scan, region: Region, prepared: Prepared, settings: Settings
) -> dict[str, Any]:
    image, pixels = prepared.image, scan.image.pixels
    mask, drawn = region.drawn or (
        Image(region.within(scan.image.grid.whole), scan.image.grid),
        region,
    )
    assert settings.diagnostics is not None
    label = int(region.name) if region.drawn else settings.mask.label
    groups = {
        "Versions": _versions(),
        "Configuration": {
            "Settings": settings.diagnostics.setting | {"label": label},
            "EnabledImageTypes": settings.diagnostics.image_types,
        },
        "Image-original": {
            "Hash": _hash(pixels, pixels.dtype),
            "Dimensionality": f"{pixels.ndim}D",
            **_geometry(scan.image.grid),
            **_intensities(pixels),
        },
        "Mask-original": {"Hash": _hash(mask.pixels, np.uint32), **_extent(mask.grid, drawn)},
    }
    if settings.resample:
        whole = image.over(image.grid.whole)
        groups["Image-interpolated"] = _geometry(image.grid) | _intensities(whole)
        groups["Mask-interpolated"] = _stage(image, prepared.outline)
    elif drawn.inside is not region.inside and settings.crop_margin is None:
        groups["Mask-corrected"] = _stage(image, prepared.outline)
    if settings.resegment:
        groups["Mask-resegmented"] = _stage(image, prepared.footprint.region)
    return {
        f"diagnostics_{group}_{name}": value
        for group, values in groups.items()
        for name, value in values.items()
    }


@cache
def _versions() -> dict[str, Any]:
    from importlib.metadata import version

    return {
        "PyRadiomics": f"Sonomics {__version__}",
        "Numpy": np.__version__,
        "SimpleITK": sitk.Version.VersionString(),
        "PyWavelet": version("PyWavelets"),
        "Python": platform.python_version(),
    }


def _hash(pixels: NDArray[Any], stored_as: Any) -> str:
    digest = hashlib.sha1(usedforsecurity=False)
    for plane in pixels.reshape(-1, *pixels.shape[-2:]):
        digest.update(np.ascontiguousarray(plane, dtype=stored_as).data)
    return digest.hexdigest()


def _geometry(grid: Grid) -> dict[str, Any]:
    return {"Spacing": grid.spacing[::-1], "Size": grid.shape[::-1]}


def _intensities(values: NDArray[Any]) -> dict[str, Any]:
    mean = float(values.mean(dtype=np.float64))
    return {"Mean": mean, "Minimum": float(values.min()), "Maximum": float(values.max())}


def _extent(grid: Grid, region: Region) -> dict[str, Any]:
    corner = [side.start for side in region.box]
    centre = tuple(
        start + float(along.mean())
        for start, along in zip(corner, region.inside.nonzero(), strict=True)
    )
    return {
        **_geometry(grid),
        "BoundingBox": (*corner[::-1], *region.inside.shape[::-1]),
        "VoxelNum": region.size,
        "VolumeNum": region.count_parts(),
        "CenterOfMassIndex": centre[::-1],
        "CenterOfMass": grid.point(centre),
    }


def _stage(image: View, region: Region) -> dict[str, Any]:
    return _extent(image.grid, region) | _intensities(image.over(region.box)[region.inside])
