"""NRRD, NIfTI and MetaImage, through SimpleITK."""

import gzip
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from sonomics.cases.formats.memory import from_sitk
from sonomics.cases.raster import Header, Raster, long_sides
from sonomics.errors import InputError

_IMAGE_IO = {
    "BMP": "BMPImageIO",
    "DICOM": "GDCMImageIO",
    "JPEG": "JPEGImageIO",
    "MetaImage": "MetaImageIO",
    "NIfTI": "NiftiImageIO",
    "NRRD": "NrrdImageIO",
    "PNG": "PNGImageIO",
    "TIFF": "TIFFImageIO",
}
_MM_PER_UNIT = {"m": 1000.0, "cm": 10.0, "um": 0.001, "micron": 0.001, "microns": 0.001}
_NRRD_HEAD_BYTES = 8192
_NIFTI_FLOATS = {"16": "f4", "64": "f8"}
_GZIP = b"\x1f\x8b"


def peek(path: Path, kind: str) -> Header:
    with _reader(path, kind) as reader:
        reader.ReadImageInformation()
    return Header(max(2, len(long_sides(reader.GetSize()))))


def read(path: Path, kind: str, frame: int | None) -> Raster:
    image = decode(path, kind)
    is_loop = False
    if kind == "NIfTI":
        image = _with_missing_values(image, path)
    if kind == "NRRD":
        with path.open("rb") as stream:
            header = stream.read(_NRRD_HEAD_BYTES).partition(b"\n\n")[0].decode("latin-1")
        is_loop = bool(re.search(r"^kinds:.*\b(list|time)\b", header, re.MULTILINE))
        unit = re.search(r'^(?:space )?units: *"(\w+)"', header, re.MULTILINE)
        if unit and (factor := _MM_PER_UNIT.get(unit[1])):
            image.SetSpacing([step * factor for step in image.GetSpacing()])
            image.SetOrigin([at * factor for at in image.GetOrigin()])
    return from_sitk(image, path.name, frame, is_loop=is_loop)


def decode(path: Path, kind: str) -> sitk.Image:
    """The image that `sitk.ReadImage` gives, unless the file is cut short."""
    with _reader(path, kind) as reader:
        if kind == "NIfTI":
            reader.ReadImageInformation()
            _check_nifti_length(path, reader)
        image: sitk.Image = reader.Execute()
    return image


@contextmanager
def _reader(path: Path, kind: str) -> Iterator[sitk.ImageFileReader]:
    if kind == "NIfTI" and not path.name.lower().endswith((".nii", ".nii.gz")):
        raise InputError(
            f"{path} is NIfTI or gzip data. If it is NIfTI, end its name in .nii or .nii.gz; "
            "otherwise unpack it."
        )
    reader = sitk.ImageFileReader()
    reader.SetImageIO(_IMAGE_IO.get(kind, ""))
    reader.SetFileName(str(path))
    try:
        yield reader
    except (RuntimeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        cause = re.sub(r"^.*\(0x\w+\): ", "", str(error).strip().splitlines()[-1])
        raise InputError(f"{path} is a truncated or damaged {kind} file: {cause}") from error


def _with_missing_values(image: sitk.Image, path: Path) -> sitk.Image:
    """ITK reads a NIfTI file's NaN as 0, which would pass for a measurement."""
    stored_type = _NIFTI_FLOATS.get(image.GetMetaData("datatype"))
    if stored_type is None or image.GetNumberOfComponentsPerPixel() > 1:
        return image
    content = path.read_bytes()
    if content.startswith(_GZIP):
        content = gzip.decompress(content)
    byte_order = "<" if content[0] else ">"
    offset = int(float(image.GetMetaData("vox_offset")))
    stored = np.frombuffer(content, byte_order + stored_type, image.GetNumberOfPixels(), offset)
    is_finite = np.isfinite(stored)
    if is_finite.all():
        return image
    pixels = sitk.GetArrayFromImage(image)
    pixels[~is_finite.reshape(pixels.shape)] = np.nan
    restored: sitk.Image = sitk.GetImageFromArray(pixels, isVector=False)
    restored.CopyInformation(image)
    return restored


def _check_nifti_length(path: Path, reader: sitk.ImageFileReader) -> None:
    """ITK fills in what a NIfTI file lacks, without a word."""
    bits = math.prod(reader.GetSize()) * int(reader.GetMetaData("bitpix"))
    expected = int(float(reader.GetMetaData("vox_offset"))) + bits // 8
    with path.open("rb") as stream:
        is_gzip = stream.read(2) == _GZIP
        length = stream.seek(-4, 2) + 4
        if is_gzip:
            length = int.from_bytes(stream.read(4), "little")
    if is_gzip and length != expected:  # The trailer counts only the last block, modulo 2**32.
        with gzip.open(path) as unpacked:
            length = unpacked.seek(0, 2)
    if length < expected:
        raise EOFError(f"it has {length} of {expected} bytes")
