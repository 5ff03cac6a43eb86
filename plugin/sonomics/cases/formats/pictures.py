"""PNG, JPEG, BMP and TIFF. Their print resolution is not anatomy, so they have no scale."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageFile
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases.formats.volumes import decode
from sonomics.cases.image import Grid
from sonomics.cases.raster import Header, Raster, frame_index, turn_upright
from sonomics.errors import InputError

_EXIF_ORIENTATION = 0x0112
_PLAIN_MODES = {"L", "I", "F", "I;16", "I;16B", "I;16L", "RGB", "RGBA"}


def peek(path: Path, kind: str) -> Header:
    return Header(2)


def read(path: Path, kind: str, frame: int | None) -> Raster:
    with _opened(path, kind) as picture:
        # A JPEG's further frames are previews.
        count = 1 if kind == "JPEG" else getattr(picture, "n_frames", 1)
        picture.seek(frame_index(path.name, count, frame))
        is_deep_colour = picture.mode in ("RGB", "RGBA") and ";16" in str(picture.tile[:1])
        orientation = picture.getexif().get(_EXIF_ORIENTATION, 1)
        if is_deep_colour and kind != "BMP" and count == 1:
            # Pillow would keep only the upper 8 of the 16 bits.
            pixels = sitk.GetArrayFromImage(decode(path, kind))
        else:
            pixels = _pixels(picture)
        indices = np.asarray(picture) if picture.mode == "P" else None
        lossy = kind == "JPEG" or "jpeg" in str(picture.info.get("compression"))

    if orientation not in range(2, 9):
        orientation = 1
    elif kind != "TIFF":  # Pillow turns a TIFF as it decodes it.
        pixels, indices = turn_upright(pixels, orientation), None
    notes = (f"turned upright by EXIF orientation {orientation}",) if orientation != 1 else ()
    return Raster(
        path.name,
        pixels,
        Grid.plain(pixels.shape[:2]),
        orientation=orientation,
        lossy=lossy,
        indices=indices,
        notes=notes,
    )


@contextmanager
def _opened(path: Path, kind: str) -> Iterator[PIL.ImageFile.ImageFile]:
    try:
        with path.open("rb") as stream, PIL.Image.open(stream, formats=[kind]) as picture:
            yield picture
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{path} has too many pixels: {error}") from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, struct.error) as error:
        raise InputError(f"{path} is a truncated or damaged {kind} file: {error}") from error


def _pixels(picture: PIL.Image.Image) -> NDArray[Any]:
    if picture.mode == "1":
        return np.asarray(picture.convert("L"))
    if picture.mode not in _PLAIN_MODES:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    pixels = np.asarray(picture)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
