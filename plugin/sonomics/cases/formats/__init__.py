"""The dispatcher: a file's content, never its name, decides which reader gets it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
import SimpleITK as sitk

from sonomics.cases import sources
from sonomics.cases.formats import memory
from sonomics.cases.raster import Frame, Header, Raster
from sonomics.errors import InputError

ImageSource = str | os.PathLike[str] | sitk.Image | np.ndarray[Any, Any]

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"),
    *(".nrrd", ".nhdr", ".nii", ".nii.gz", ".mha", ".mhd", ".dcm", ".dicom"),
    *(".hdr", ".hdr.gz"),
)
OUTLINE_SUFFIXES = (".xml", ".mrk.json", ".json", ".roi", ".zip")

_HEAD_BYTES = 512


class Reader(Protocol):
    """A module of this package that decodes pixels."""

    def read(self, path: Path, kind: str, frame: Frame) -> Raster: ...
    def peek(self, path: Path, kind: str) -> Header: ...


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    matches: Callable[[bytes], object]
    module: str | None = None
    """The reader of its pixels, imported when a file first needs it."""


def _format(name: str, signature: bytes, module: str | None = None) -> Format:
    return Format(name, re.compile(signature, re.DOTALL).match, module)


_TEXT = rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*"

DICOM = _format("DICOM", sources.DICOM_SIGNATURE, "dicom")
SERIES = _format("DICOM series", b"", "dicom_series")
DDTI = _format("XML", _TEXT + b"<")
JSON = _format("JSON", _TEXT + rb"[\[{]")
IMAGEJ = _format("an ImageJ ROI", rb"Iout")
ROI_SET = _format("a ZIP file", rb"PK(\x03\x04|\x05\x06)")
_NIFTI = _format("NIfTI", rb"[\x5c\x1c][\x01\x02]\0\0|\0\0[\x01\x02][\x5c\x1c]|\x1f\x8b", "volumes")

# DICOM comes first: its preamble may hold another format's signature.
_FORMATS = (
    DICOM,
    _format("PNG", rb"\x89PNG", "pictures"),
    _format("JPEG", rb"\xff\xd8\xff", "pictures"),
    _format("BMP", rb"BM", "pictures"),
    _format("TIFF", rb"II[*+]\0|MM\0[*+]", "pictures"),
    _format("NRRD", rb"NRRD", "volumes"),
    _NIFTI,
    *(DDTI, JSON, IMAGEJ, ROI_SET),
    _format("MetaImage", sources.METAIMAGE_SIGNATURE, "volumes"),
    # Known, so that they are refused by name.
    _format("GIF", rb"GIF8"),
    _format("WebP or AVI", rb"RIFF"),
    _format("MP4 or HEIC", rb".{4}ftyp"),
)
_UNKNOWN = _format("unknown", b"")
_READABLE = "PNG, JPEG, BMP, TIFF, DICOM, NRRD, NIfTI, Analyze or MetaImage"


@dataclass(frozen=True, slots=True)
class File:
    """A file or series folder that exists, and its format."""

    path: Path
    format: Format

    def read(self, frame: Frame = None, references: frozenset[str] = frozenset()) -> Raster:
        if self.format is SERIES:
            from sonomics.cases.formats import dicom_series

            return dicom_series.read(self.path, self.format.name, frame, references)
        return self._reader().read(self.path, self.format.name, frame)

    def peek(self) -> Header:
        return self._reader().peek(self.path, self.format.name)

    def _reader(self) -> Reader:
        if self.format.module:
            return cast(Reader, import_module(f"{__name__}.{self.format.module}"))
        if self.format in (DDTI, JSON, IMAGEJ, ROI_SET):
            problem = f"is {self.format.name}, not an image; are image and mask swapped?"
        elif self.format is _UNKNOWN:
            problem = (
                f"is in no format that Sonomics knows. Save an image or mask as {_READABLE}, "
                "and give outlines as their tool saved them."
            )
        else:
            problem = f"is {self.format.name}, which is not read. Save it as {_READABLE}."
        raise InputError(f"{self.path} {problem}")


Located = File | sitk.Image | np.ndarray[Any, Any]


def locate(source: ImageSource) -> Located:
    return source if isinstance(source, sitk.Image | np.ndarray) else identify(source)


def decode(
    source: Located,
    role: str,
    frame: Frame,
    *,
    may_be_colour: bool = True,
    references: frozenset[str] = frozenset(),
) -> Raster:
    """`role` names what has no file. `references` choose among the series in a folder."""
    if isinstance(source, File):
        return source.read(frame, references)
    if isinstance(source, np.ndarray):
        return memory.from_array(source, role, frame, may_be_colour=may_be_colour)
    return memory.from_sitk(source, role, frame)


def identify(source: str | os.PathLike[str]) -> File:
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Expected a path, an array or a SimpleITK image, but got {type(source).__name__}."
        )
    path = Path(source)
    try:
        if path.is_dir():
            # Archives give a segmentation or a loop a folder to itself.
            files = list(islice(sources.dicom_files(path), 2))
            return File(files[0], DICOM) if len(files) == 1 else File(path, SERIES)
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a pipe or device, not a file.")
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be opened: {error}") from error
    if not head:
        raise InputError(f"{path} is an empty file.")
    if path.suffix.lower() == ".img" and sources.pair_of(path):
        return File(path, _NIFTI)  # Bare voxels have no signature.
    return File(path, next((each for each in _FORMATS if each.matches(head)), _UNKNOWN))
