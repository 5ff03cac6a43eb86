"""Resampling as PyRadiomics does it: by ITK, on the mask's grid, with the first corner kept.

Its masks take the nearest neighbour, and its whole-number images lose their fractions. So where a
position or a value lies on a tie, ITK's rounding errors decide it, and those depend on where the
image starts. A crop is resampled first, and the whole image only if the crop shows such a tie.
"""

from itertools import product
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases import Grid, Image, Region
from sonomics.errors import InputError
from sonomics.imaging.resample import SPLINE_REACH, check_size
from sonomics.imaging.view import View, cropped, grow
from sonomics.settings.model import Interpolation, Resample

_ITK: dict[Interpolation, int] = {
    "nearest": sitk.sitkNearestNeighbor,
    "linear": sitk.sitkLinear,
    "spline": sitk.sitkBSpline,
    "gaussian": sitk.sitkGaussian,
    "label_gaussian": sitk.sitkLabelGaussian,
    "hamming": sitk.sitkHammingWindowedSinc,
    "cosine": sitk.sitkCosineWindowedSinc,
    "welch": sitk.sitkWelchWindowedSinc,
    "lanczos": sitk.sitkLanczosWindowedSinc,
    "blackman": sitk.sitkBlackmanWindowedSinc,
}
_TIE = 1e-8


def resampled(
    image: View, region: Region, how: Resample, margin: int
) -> tuple[View, Region | None]:
    """The region and `margin` new pixels around it."""
    grid, drawn = (
        (region.drawn.mask.grid, region.drawn.region) if region.drawn else (image.grid, region)
    )
    if len(how.spacing) != grid.ndim:
        raise InputError(
            f"the image is {grid.ndim}D, but resampledPixelSpacing has {len(how.spacing)} values."
        )
    old = np.array(grid.spacing)
    spacing = np.where(np.equal(how.spacing, 0) | np.equal(drawn.inside.shape, 1), old, how.spacing)
    if np.allclose(image.grid.spacing, spacing):
        return cropped(image, region, margin)

    ratio = old / spacing
    start, stop = np.array([(side.start, side.stop) for side in drawn.box]).T
    first = np.maximum(np.floor((start - 0.5) * ratio - margin), 0)
    last = np.minimum(np.ceil((stop - 0.5) * ratio + margin), np.ceil(grid.shape * ratio) - 1)
    shape = (last - first + 1).astype(int).tolist()
    check_size(shape)
    origin = _itk_point(grid, 0.5 * (spacing - old) / old + first / ratio)
    target = Grid(tuple(shape), tuple(spacing.tolist()), origin, grid.direction)

    mask = _resample(View(grid, drawn.within, lambda: (0.0, 1.0)), target, "nearest")
    pixels = _resample(image, target, how.interpolation)
    result = View(target, lambda box: pixels[box], lambda: image.window)
    return result, Region.from_mask(region.name, mask)


def _resample(source: View, target: Grid, method: Interpolation) -> NDArray[Any]:
    corners = list(product(*((0, length - 1) for length in target.shape)))
    reach = source.grid.indices_of(np.array(corners), target)
    ends = zip(np.floor(reach.min(axis=0)), np.ceil(reach.max(axis=0)), strict=True)
    margin = 1 if method in ("nearest", "linear") else SPLINE_REACH
    box = tuple(slice(int(low), int(high) + 1) for low, high in ends)
    box = grow(box, (margin,) * target.ndim, source.grid.shape)
    # The Gaussian interpolators reach some mm, which can be any number of pixels.
    if "gaussian" not in method and not (method == "nearest" and _on_ties(source.grid, target)):
        crop = Image(source.over(box), source.grid.crop(box))
        if method == "nearest" or crop.pixels.dtype.kind == "f":
            return _by_itk(crop, target, method)
        values = _by_itk(crop, target, method, sitk.sitkFloat64)
        if not (np.abs(values - np.rint(values))[values != 0] < _TIE).any():
            limits = np.iinfo(crop.pixels.dtype)
            return values.clip(limits.min, limits.max).astype(crop.pixels.dtype)
    return _by_itk(Image(source.over(source.grid.whole), source.grid), target, method)


def _on_ties(source: Grid, target: Grid) -> bool:
    """Whether a pixel on the target's first edges lies halfway between two of the source."""
    edges = [
        np.outer(np.arange(n), axis)
        for n, axis in zip(target.shape, np.eye(target.ndim), strict=True)
    ]
    return bool((np.abs(source.indices_of(np.vstack(edges), target) % 1 - 0.5) < _TIE).any())


def _by_itk(
    image: Image, target: Grid, method: Interpolation, pixel_type: int = sitk.sitkUnknown
) -> NDArray[Any]:
    resampler = sitk.ResampleImageFilter()
    resampler.SetSize(target.shape[::-1])
    resampler.SetOutputSpacing(target.spacing[::-1])
    resampler.SetOutputOrigin(target.origin)
    resampler.SetOutputDirection(target.direction)
    resampler.SetInterpolator(_ITK[method])
    resampler.SetOutputPixelType(pixel_type)
    return sitk.GetArrayFromImage(resampler.Execute(image.to_sitk()))


def _itk_point(grid: Grid, index: NDArray[np.float64]) -> tuple[float, ...]:
    """`Grid.point`, with ITK's rounding."""
    corner = grid.crop((slice(0, 1),) * grid.ndim)
    image = Image(np.zeros(corner.shape, dtype=np.uint8), corner).to_sitk()
    return tuple(image.TransformContinuousIndexToPhysicalPoint(index[::-1].tolist()))
