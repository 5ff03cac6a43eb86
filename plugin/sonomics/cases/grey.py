"""Colour pixels as grey ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases.case import LengthUnit, Scan
from sonomics.cases.image import Image
from sonomics.cases.raster import Raster
from sonomics.errors import InputError

_LUMA = np.array([0.299, 0.587, 0.114])

# Below this share of the brightest channel, a difference between channels is compression noise.
_TINT_SHARE = 0.03
_NOISE_SHARE = 1 / 16
_SAMPLE_STEP = 5


def as_scan(raster: Raster) -> Scan:
    pixels, notes = raster.pixels, raster.notes
    if raster.has_colour:
        if raster.segments:
            raise InputError(f"{raster.name} is a segmentation; are image and mask swapped?")
        pixels, notes = to_grey(pixels), notes + colour_notes(pixels)
    image = Image(pixels, raster.grid, raster.owner)
    unit: LengthUnit = "mm" if raster.calibrated else "px"
    return Scan(image, raster.name, unit, raster.modality, raster.patient_key, notes, raster)


def to_grey(colour: NDArray[Any]) -> NDArray[Any]:
    """BT.601 luma, in the same dtype. Equal channels keep their value exactly; alpha is ignored."""
    if colour.dtype == np.uint8:
        import PIL.Image

        rows = colour.reshape(-1, *colour.shape[-2:])
        return np.asarray(PIL.Image.fromarray(rows).convert("L")).reshape(colour.shape[:-1])
    green = colour[..., 1:2].astype(np.float64)
    luma: NDArray[Any] = green[..., 0] + (colour[..., :3] - green) @ _LUMA
    return (luma if colour.dtype.kind == "f" else np.rint(luma)).astype(colour.dtype)


def colour_notes(colour: NDArray[Any]) -> tuple[str, ...]:
    """What the conversion to grey loses, judged from a sample of the pixels."""
    sample = colour[..., ::_SAMPLE_STEP, ::_SAMPLE_STEP, :3]
    channels = np.moveaxis(sample, -1, 0).astype(np.float32, order="C").reshape(3, -1)
    means = channels.mean(axis=1)
    if np.ptp(means) > _TINT_SHARE * means.max() > 0:
        ratio = ":".join(f"{mean / means.max():.2f}" for mean in means)
        return (f"tint or colour (R:G:B {ratio}) converted to grey by BT.601 luma",)
    if np.ptp(channels, axis=0).max() > _NOISE_SHARE * channels.max():
        return ("colour converted to grey by BT.601 luma",)
    return ()
