"""The dispatcher: a file's content, never its name, decides which reader gets it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

import numpy as np
import SimpleITK as sitk

from sonomics.cases.raster import Header, Raster
from sonomics.errors import InputError

ImageSource = str | os.PathLike[str] | sitk.Image | np.ndarray[Any, Any]

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"),
    *(".nrrd", ".nhdr", ".nii", ".nii.gz", ".mha", ".mhd", ".dcm", ".dicom"),
)
OUTLINE_SUFFIXES = (".xml",)

_HEAD_BYTES = 512


class Reader(Protocol):
    """A module of this package that decodes pixels."""

    def read(self, path: Path, kind: str, frame: int | None) -> Raster: ...
    def peek(self, path: Path, kind: str) -> Header: ...


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    matches: Callable[[bytes], object]
    module: str | None = None
    """The reader of its pixels, imported when a file first needs it."""


def _format(name: str, signature: bytes, module: str | None = None) -> Format:
    return Format(name, re.compile(signature, re.DOTALL).match, module)


DDTI = _format("XML", rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")

# DICOM comes first: its preamble may hold another format's signature.
_FORMATS = (
    _format("DICOM", rb".{128}DICM|[\x02\x08]\0[\0-\x18]\0(UL|CS|UI|OB|.\0\0\0)", "dicom"),
    _format("PNG", rb"\x89PNG", "pictures"),
    _format("JPEG", rb"\xff\xd8\xff", "pictures"),
    _format("BMP", rb"BM", "pictures"),
    _format("TIFF", rb"II[*+]\0|MM\0[*+]", "pictures"),
    _format("NRRD", rb"NRRD", "volumes"),
    _format("NIfTI", rb".{344}n\+1\0|\x1f\x8b|\x5c\x01\0\0.{0,343}\Z", "volumes"),
    _format("MetaImage", rb"(.*\n)?\s*(ObjectType|NDims)\s*=", "volumes"),
    DDTI,
    # Known, so that they are refused by name.
    _format("Analyze or two-file NIfTI", rb"\x5c\x01\0\0|\0\0\x01\x5c"),
    _format("ImageJ ROI", rb"Iout"),
    _format("ZIP (such as an ImageJ ROI set)", rb"PK\x03\x04"),
    _format("JSON (such as LabelMe, COCO or Slicer markups)", rb"(\xef\xbb\xbf)?\s*[\[{]"),
    _format("GIF", rb"GIF8"),
    _format("WebP or AVI", rb"RIFF"),
    _format("MP4 or HEIC", rb".{4}ftyp"),
)
_UNKNOWN = _format("unknown", b"")
_READABLE = "PNG, JPEG, BMP, TIFF, DICOM, NRRD, NIfTI or MetaImage"


@dataclass(frozen=True, slots=True)
class File:
    """A file that exists, and its format."""

    path: Path
    format: Format

    def read(self, frame: int | None = None) -> Raster:
        return self._reader().read(self.path, self.format.name, frame)

    def peek(self) -> Header:
        return self._reader().peek(self.path, self.format.name)

    def _reader(self) -> Reader:
        if self.format.module:
            return cast(Reader, import_module(f"{__name__}.{self.format.module}"))
        if self.format is DDTI:
            problem = "is XML, not an image; are image and mask swapped?"
        elif self.format is _UNKNOWN:
            problem = f"is in no format that Sonomics knows. Save it as {_READABLE}."
        else:
            problem = f"is {self.format.name}, which is not read. Save it as {_READABLE}."
        raise InputError(f"{self.path} {problem}")


def identify(source: str | os.PathLike[str]) -> File:
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Expected a path, an array or a SimpleITK image, but got {type(source).__name__}."
        )
    path = Path(source)
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. A DICOM series is not read: convert it to NRRD or NIfTI."
        )
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be opened: {error}") from error
    if not head:
        raise InputError(f"{path} is an empty file.")
    return File(path, next((each for each in _FORMATS if each.matches(head)), _UNKNOWN))
