"""What every reader returns: decoded pixels, before they are taken for a scan or for a mask."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Final, NamedTuple

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases.image import Box, Grid
from sonomics.errors import InputError


class _Frames(Enum):
    ALL = "all"


ALL_FRAMES: Final = _Frames.ALL
"""How a mask is read: its frames, if it has several, as one stack."""
Frame = int | _Frames | None


class SeveralFramesError(InputError):
    """A loop was read without saying which frame."""


class Segment(NamedTuple):
    """Where a Slicer segmentation keeps one of its segments."""

    name: str
    layer: int
    value: int | None


@dataclass(frozen=True, slots=True)
class Header:
    """What a file says about itself, without its pixels."""

    ndim: int
    """2 for a single slice, however it is stored, and for a cine loop."""
    modality: str | None = None
    patient_key: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Panel:
    """A part of an ultrasound screen that has a scale of its own."""

    box: Box
    spacing_mm: tuple[float, ...]


@dataclass(slots=True, eq=False)
class Raster:
    """Grey or colour pixels, with all that their source says about them."""

    name: str
    pixels: NDArray[Any]
    """Shaped like the grid. Colour adds a last axis: RGB or RGBA."""
    grid: Grid
    calibrated: bool = False
    """Whether the grid's spacing is in mm."""
    space: Grid | None = None
    """Where the pixels lie, if the source says. A DICOM slice has a 3D one."""
    owner: sitk.Image | None = field(default=None, repr=False)
    modality: str | None = None
    patient_key: str | None = field(default=None, repr=False)
    panels: tuple[Panel, ...] = ()
    orientation: int = 1
    """The EXIF tag by which the pixels have been turned upright."""
    lossy: bool = False
    indices: NDArray[Any] | None = None
    """The stored values of a palette picture."""
    notes: tuple[str, ...] = ()
    frames: int = 1
    frame: int | None = None
    """Which of a loop's frames this is, counted from 1."""
    stack_space: Grid | None = None
    """Where all the frames lie, if they are the slices of a volume."""
    segments: tuple[Segment, ...] = ()
    uids: frozenset[str] = field(default=frozenset(), repr=False)
    """Those by which a DICOM mask may reference it."""
    stored_zero: float = 0
    """What DICOM's rescale has made of a stored 0."""
    viewer_spacings: tuple[tuple[float, ...], ...] = ()
    """Scales that a viewer may have shown it at, such as that of its print resolution."""

    @property
    def has_colour(self) -> bool:
        return self.pixels.ndim > len(self.grid.shape)

    def without_pixels(self) -> "Raster":
        return replace(
            self, pixels=np.broadcast_to(False, self.grid.shape), owner=None, indices=None
        )

    def set_frame(self, index: int, count: int) -> None:
        if count > 1:
            self.frame, self.frames = index + 1, count
            self.notes += (f"frame {index + 1} of {count}",)

    def take_frame(self, frame: Frame) -> "Raster":
        """One frame of a loop that is stored as a volume."""
        grid = self.grid
        index = frame_index(self.name, grid.shape[0] if grid.ndim == 3 else 1, frame)
        if grid.ndim == 2:
            return self
        flat = Grid.plain(grid.shape[1:], grid.spacing[1:])
        taken = replace(
            self, pixels=self.pixels[index], grid=flat, space=None, stack_space=self.space
        )
        taken.set_frame(index, grid.shape[0])
        return taken


def frame_index(name: str, count: int, frame: Frame) -> int:
    """The array index of a frame. Users count from 1, as DICOM and its viewers do."""
    if frame is None or frame is ALL_FRAMES:
        if count > 1:
            raise SeveralFramesError(
                f"{name} has {count} frames; say which, as `frame` (1 to {count})."
            )
        return 0
    if not 1 <= frame <= count:
        raise InputError(f"{name} has no frame {frame}: its frames count from 1 to {count}.")
    return frame - 1


def turn_upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Stored pixels, as an EXIF orientation shows them."""
    if orientation >= 5:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return np.ascontiguousarray(pixels)


def long_sides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for length in shape if length > 1)


def size_text(shape: tuple[int, ...]) -> str:
    """A size as people write it: columns first."""
    return "x".join(map(str, shape[::-1]))
