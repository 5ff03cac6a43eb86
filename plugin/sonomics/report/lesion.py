"""A small picture of a lesion in its surroundings.

It never shows the screen around a scan, where a patient's name can be burnt in.
"""

from base64 import b64encode
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow

from sonomics.cases import Grid, Image, Region, Scan
from sonomics.imaging.grey_scale import grey_values, grey_window
from sonomics.imaging.screen import Screen, Shown

_OUTLINE = (80, 255, 120)
_COLOURS = {Shown.OVERLAY: (255, 0, 255), Shown.MARK: (255, 60, 0), Shown.OUTSIDE: (16, 48, 96)}
_SOFT_TISSUE_HU = (-160.0, 240.0)
_LEAST_MARGIN = 16
_BANNER = 0.1
"""A banner can look like tissue, so the margin stays out of this share of each side."""


class Surroundings(NamedTuple):
    grey: NDArray[np.uint8]
    """Black wherever it is not tissue."""
    inside: NDArray[np.bool_]
    shown: NDArray[np.uint8]
    spacing: tuple[float, ...]


def surroundings(scan: Scan, region: Region) -> Surroundings:
    """The region and a third of its size around it. Of a volume, the slice where it is largest."""
    image, region = _plane_of(scan.image, region)
    margin = max(max(region.inside.shape) // 3, _LEAST_MARGIN)
    box = tuple(
        slice(
            min(own.start, max(own.start - margin, round(_BANNER * length))),
            max(own.stop, min(own.stop + margin, round((1 - _BANNER) * length))),
        )
        for own, length in zip(region.box, image.grid.shape, strict=True)
    )
    pixels = image.pixels[box]
    is_flat = sum(length > 1 for length in scan.image.grid.shape) == 2
    if is_flat and scan.modality not in ("CT", "MR", "PT"):
        shown = Screen(image, region, scan.raster).over(box)
    else:
        shown = np.zeros(pixels.shape, dtype=np.uint8)
    window = _SOFT_TISSUE_HU if scan.modality == "CT" else grey_window(pixels)
    grey = np.where(shown == Shown.TISSUE, grey_values(pixels, window), np.uint8(0))
    return Surroundings(grey, region.within(box), shown, image.grid.spacing)


def lesion_picture(scan: Scan, region: Region, *, size: int = 240, coloured: bool = False) -> str:
    """A JPEG as a data URI, `size` pixels along its longer side, with the outline drawn.

    What is not tissue is black, or with `coloured` has a colour for each kind.
    """
    grey, inside, shown, spacing = surroundings(scan, region)
    extent = np.multiply(grey.shape, spacing)
    height, width = np.maximum(np.rint(extent / extent.max() * size), 1).astype(int).tolist()

    def enlarged(mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
        picture = Pillow.fromarray(mask.astype(np.uint8) * 255)
        return np.asarray(picture.resize((width, height), Pillow.Resampling.BILINEAR))

    tissue = Pillow.fromarray(grey)
    colour = np.array(tissue.resize((width, height), Pillow.Resampling.BILINEAR).convert("RGB"))
    for kind, paint in _COLOURS.items() if coloured else ():
        if (mask := shown == kind).any():
            colour[enlarged(mask) > 32] = paint
    filled = np.pad(enlarged(inside) > 127, 1)
    core = filled[:-2, 1:-1] & filled[2:, 1:-1] & filled[1:-1, :-2] & filled[1:-1, 2:]
    colour[filled[1:-1, 1:-1] & ~core] = _OUTLINE
    file = BytesIO()
    Pillow.fromarray(colour).save(file, "JPEG", quality=85, subsampling=0)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"


def _plane_of(image: Image, region: Region) -> tuple[Image, Region]:
    if image.grid.ndim == 2:
        return image, region
    shape = region.inside.shape
    axis = shape.index(1) if 1 in shape else 0
    kept = tuple(other for other in range(3) if other != axis)
    largest = int(region.inside.sum(axis=kept).argmax())
    pixels = np.moveaxis(image.pixels, axis, 0)[region.box[axis].start + largest]
    grid = Grid.plain(pixels.shape, tuple(image.grid.spacing[other] for other in kept))
    corner = tuple(region.box[other].start for other in kept)
    flat = Region.from_mask(region.name, np.moveaxis(region.inside, axis, 0)[largest], corner)
    assert flat is not None
    return Image(pixels, grid), flat
