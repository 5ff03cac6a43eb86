"""PNG, JPEG, BMP and TIFF. Their print resolution is not anatomy, so they have no scale."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageFile
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases import limits
from sonomics.cases.formats.planes import stacked
from sonomics.cases.formats.volumes import decode
from sonomics.cases.image import Grid
from sonomics.cases.raster import ALL_FRAMES, Frame, Header, Raster, frame_index, turn_upright
from sonomics.errors import InputError

_EXIF_ORIENTATION = 0x0112
_DAMAGE = (
    *(OSError, EOFError, struct.error),
    *(ArithmeticError, LookupError, SyntaxError, TypeError, ValueError),
)
_PLAIN_MODES = {"L", "I", "F", "I;16", "I;16B", "I;16L", "RGB", "RGBA"}


def peek(path: Path, kind: str) -> Header:
    return Header(2)


def read(path: Path, kind: str, frame: Frame) -> Raster:
    with opened(path, kind, path) as picture:
        # A JPEG's further frames are previews.
        count = 1 if kind == "JPEG" else getattr(picture, "n_frames", 1)
        limits.FRAMES.check(count, path)
        if frame is ALL_FRAMES and count > 1:
            return _all_pages(picture, count, path)
        index = frame_index(path.name, count, frame)
        picture.seek(index)
        limits.PIXELS.check(picture.width * picture.height, path)
        is_deep_colour = picture.mode in ("RGB", "RGBA") and ";16" in str(picture.tile[:1])
        orientation = picture.getexif().get(_EXIF_ORIENTATION, 1)
        if is_deep_colour and kind != "BMP" and count == 1:
            # Pillow would keep only the upper 8 of the 16 bits.
            pixels = sitk.GetArrayFromImage(decode(path, kind))
        else:
            pixels = _pixels(picture)
        indices = np.asarray(picture) if picture.mode == "P" else None
        lossy = kind == "JPEG" or "jpeg" in str(picture.info.get("compression"))
        viewer_spacings = _print_spacing(picture)

    if orientation not in range(2, 9):
        orientation = 1
    elif kind != "TIFF":  # Pillow turns a TIFF as it decodes it.
        pixels, indices = turn_upright(pixels, orientation), None
    notes = (f"turned upright by EXIF orientation {orientation}",) if orientation != 1 else ()
    raster = Raster(
        path.name,
        pixels,
        Grid.plain(pixels.shape[:2]),
        orientation=orientation,
        lossy=lossy,
        indices=indices,
        notes=notes,
        viewer_spacings=viewer_spacings,
    )
    raster.set_frame(index, count)
    return raster


@contextmanager
def opened(source: Path | BytesIO, kind: str, name: object) -> Iterator[PIL.ImageFile.ImageFile]:
    try:
        # Pillow warns of damaged metadata, and of sizes that the limit refuses anyway.
        with (
            warnings.catch_warnings(action="ignore"),
            # Given a path, Pillow before 13.1 maps a TIFF with its sides swapped if it is turned.
            source.open("rb") if isinstance(source, Path) else source as stream,
            PIL.Image.open(stream, formats=[kind]) as picture,
        ):
            limits.PIXELS.check(picture.width * picture.height, name)
            yield picture
    except PIL.Image.DecompressionBombError as error:
        limit = f"the limit is {limits.PIXELS.most:,}"
        raise InputError(f"{name} has too many pixels in one picture; {limit}.") from error
    except _DAMAGE as error:
        raise InputError(f"{name} is a truncated or damaged {kind} file: {error}") from error


def _all_pages(picture: PIL.Image.Image, count: int, path: Path) -> Raster:
    shape = (count, picture.height, picture.width)
    limits.check_size(shape, path)

    def page(index: int) -> tuple[int, NDArray[Any]]:
        picture.seek(index)
        if (picture.height, picture.width) != shape[1:]:
            raise InputError(f"{path} has pages of different sizes.")
        return index, _pixels(picture)

    return Raster(path.name, stacked(map(page, range(count)), count), Grid.plain(shape))


def _print_spacing(picture: PIL.Image.Image) -> tuple[tuple[float, ...], ...]:
    """The spacing that ITK, and so 3D Slicer, makes of the dots per inch."""
    is_read = picture.format == "TIFF" or picture.info.get("jfif_unit")
    dpi = [float(each) for each in picture.info.get("dpi", ())] if is_read else []
    return ((25.4 / dpi[1], 25.4 / dpi[0]),) if dpi and all(1 < d < 1e6 for d in dpi) else ()


def _pixels(picture: PIL.Image.Image) -> NDArray[Any]:
    if picture.mode == "1":
        return np.asarray(picture.convert("L"))
    if picture.mode not in _PLAIN_MODES:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    pixels = np.asarray(picture)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
