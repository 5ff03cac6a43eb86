"""NumPy arrays and SimpleITK images, which are viewed and not copied."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases.formats.nrrd import segments_in
from sonomics.cases.image import Grid
from sonomics.cases.raster import ALL_FRAMES, Frame, Header, Raster, long_sides
from sonomics.cases.scale import is_print_spacing
from sonomics.errors import InputError

_MODALITY, _PATIENT_ID, _FRAME_COUNT = "0008|0060", "0010|0020", "0028|0008"

_ALONG_AXIS = frozenset((1.0, -1.0))
_SKEW = 0.02  # a cosine; about one degree

# Below this, an array that ends in 3 or 4 is more likely a tiny volume than a colour picture.
_SMALLEST_PICTURE = 8


def peek(source: sitk.Image | NDArray[Any]) -> Header:
    raster = (
        from_array(source, "image")
        if isinstance(source, np.ndarray)
        else as_stored(source, "image")
    )
    ndim = 2 if _is_cine(raster) else max(2, len(long_sides(raster.grid.shape)))
    return Header(ndim, raster.modality, raster.patient_key)


def from_array(
    pixels: NDArray[Any], name: str, frame: Frame = None, *, may_be_colour: bool = True
) -> Raster:
    if pixels.dtype.kind not in "buif":
        raise InputError(f"{name} holds {pixels.dtype} values, not real numbers.")
    if isinstance(pixels, np.ma.MaskedArray) and pixels.mask.any():
        pixels = np.where(pixels.mask, np.nan, pixels.data)
    if not pixels.dtype.isnative:
        pixels = pixels.astype(pixels.dtype.newbyteorder("="))
    shape = pixels.shape
    if may_be_colour and _is_colour(pixels, name):
        shape = shape[:-1]
    check_dimensions(name, shape)
    raster = Raster(name, np.asarray(pixels), Grid.plain(shape))
    return raster if frame is None or frame is ALL_FRAMES else raster.take_frame(frame)


def from_sitk(image: sitk.Image, name: str, frame: Frame = None) -> Raster:
    raster = as_stored(image, name)
    if image.HasMetaDataKey("Segment0_ID"):
        keys = image.GetMetaDataKeys()
        raster.segments = segments_in({key: image.GetMetaData(key) for key in keys}, name)
    return believed(raster, frame)


def believed(raster: Raster, frame: Frame, *, is_loop: bool = False) -> Raster:
    """The image with the scale and position that can be believed."""
    name = raster.name
    if raster.has_colour and not raster.segments:
        count = raster.pixels.shape[-1]
        if is_loop or count not in (3, 4):
            raise InputError(
                f"{name} has {count} values per pixel, as a sequence or vector image has, "
                "and is not read. Save the frame or channel to be measured."
            )
    is_oblique = raster.grid.direction.count(0.0) < 6
    if is_oblique and raster.space and len(long_sides(raster.grid.shape)) == 3:
        check_right_angles(name, raster.grid.steps)
    if raster.calibrated and _has_print_spacing(raster.grid):
        notes = ("the spacing is a print resolution, so the scale is unknown",)
        grid = Grid.plain(raster.grid.shape)
        raster = replace(raster, grid=grid, calibrated=False, notes=notes)
    if frame is ALL_FRAMES:
        return raster
    if is_loop or _is_cine(raster):
        return replace(raster, space=None).take_frame(frame)
    return raster if frame is None else raster.take_frame(frame)


def as_stored(image: sitk.Image, name: str) -> Raster:
    """The image exactly as SimpleITK holds it."""
    raster = on_grid(name, sitk.GetArrayViewFromImage(image), Grid.of(image), image)
    if image.HasMetaDataKey(_MODALITY):
        raster.modality = image.GetMetaData(_MODALITY).strip() or None
        if image.HasMetaDataKey(_PATIENT_ID):
            raster.patient_key = image.GetMetaData(_PATIENT_ID).strip() or None
    return raster


def on_grid(name: str, pixels: NDArray[Any], grid: Grid, owner: sitk.Image | None = None) -> Raster:
    check_dimensions(name, grid.shape)
    if pixels.dtype.kind == "c":
        raise InputError(f"{name} holds complex values. Save their magnitude.")
    raster = Raster(name, pixels, grid, owner=owner)
    if not _is_placeholder(grid):
        raster.space = grid
        # A volume that lies somewhere may well have 1 mm voxels; a cropped picture has none.
        raster.calibrated = len(long_sides(grid.shape)) == 3 or not _has_unit_spacing(grid)
    return raster


def _is_cine(raster: Raster) -> bool:
    """SimpleITK reads a cine loop as a volume, and leaves the DICOM tags that show it."""
    image = raster.owner
    return raster.modality == "US" and image is not None and image.HasMetaDataKey(_FRAME_COUNT)


def _is_colour(pixels: NDArray[Any], name: str) -> bool:
    shape = pixels.shape
    if len(shape) < 3 or shape[-1] not in (3, 4) or min(shape[-3:-1]) < _SMALLEST_PICTURE:
        return False
    is_fraction = pixels.dtype.kind == "f" and pixels.min() >= 0 and pixels.max() <= 1
    if pixels.dtype == np.uint8 or is_fraction or (pixels[..., :3] == pixels[..., :1]).all():
        return True
    raise InputError(
        f"{name} is a {pixels.dtype} array of shape {shape}, which may be colour or "
        f"{shape[-1]} slices. Pass colour as uint8, and a volume as (slices, rows, columns)."
    )


def check_dimensions(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) not in (2, 3) or 0 in shape:
        raise InputError(
            f"{name} has the shape {shape}, but only 2D images and 3D volumes are read. "
            "From a time series, save the one to be measured."
        )


def check_right_angles(name: str, steps: NDArray[Any]) -> None:
    """Lengths, volumes and neighbours all take the axes, a column each, to be at right angles."""
    products = (steps.T @ steps).tolist()
    pairs = combinations(range(len(products)), 2)
    if any(products[a][b] ** 2 > _SKEW**2 * products[a][a] * products[b][b] for a, b in pairs):
        raise InputError(
            f"{name} is sheared, as by a gantry tilt. Resample it onto axes at right angles."
        )


def _has_unit_spacing(grid: Grid) -> bool:
    if grid.spacing.count(1.0) == len(grid.shape):
        return True
    return all(step == 1 or size == 1 for step, size in zip(grid.spacing, grid.shape, strict=True))


def _is_placeholder(grid: Grid) -> bool:
    """Whether the geometry is only what a writer puts down when it knows none."""
    if any(grid.origin) or not _has_unit_spacing(grid):
        return False
    # Signs do not count: an identity matrix in NIfTI's axes has two of them reversed in ITK's.
    return _ALONG_AXIS.issuperset(grid.direction[:: len(grid.shape) + 1])


def _has_print_spacing(grid: Grid) -> bool:
    is_picture = (grid.ndim == 2 or grid.shape[0] == 1) and not any(grid.origin)
    return is_picture and is_print_spacing(grid.spacing[-2:])
