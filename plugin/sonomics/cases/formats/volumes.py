"""NRRD, NIfTI, Analyze and MetaImage, whose geometry SimpleITK interprets."""

import gzip
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from isal.igzip_lib import IsalError

from sonomics.cases import limits
from sonomics.cases.formats import memory, nifti
from sonomics.cases.formats.nrrd import NrrdHeader, segments_in
from sonomics.cases.image import Grid
from sonomics.cases.itk_paths import itk_path
from sonomics.cases.raster import ALL_FRAMES, Frame, Header, Raster, long_sides
from sonomics.cases.sources import data_file_of, metaimage_header, nrrd_header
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
_METAIMAGE_VALUES = {
    b"NDims": rb"[1-9]",
    b"DimSize": rb"[1-9]\d{0,8}(\s+[1-9]\d{0,8})*",
    b"ElementNumberOfChannels": rb"[1-9]\d{0,3}",
    b"CompressedDataSize": rb"\d{1,10}",
    **dict.fromkeys((b"ObjectType", b"ObjectSubType", b"Comment", b"Name"), rb".{0,200}"),
}
_LARGE_MASK = 2**24
_SMALLEST_MM, _LARGEST_MM = 1e-9, 1e9


def peek(path: Path, kind: str) -> Header:
    if kind == "NIfTI":  # ITK would unpack it several times, and a cohort waits for all headers
        with _explaining(path, kind):
            return Header(max(2, len(long_sides(nifti.layout_of(path).sizes))))
    with _reader(path, kind) as reader:
        is_loop = kind == "NRRD" and NrrdHeader.of(path).is_loop
        return Header(2 if is_loop else max(2, len(long_sides(reader.GetSize()))))


def read(path: Path, kind: str, frame: Frame) -> Raster:
    with _reader(path, kind) as reader:
        memory.check_dimensions(path.name, reader.GetSize()[::-1])
        if kind == "NIfTI":
            return memory.believed(_nifti(path, reader), frame)
        if kind == "NRRD":
            header = NrrdHeader.of(path)
            raster = _nrrd(header, reader, is_mask=frame is ALL_FRAMES)
            return memory.believed(raster, frame, is_loop=header.is_loop)
        return memory.from_sitk(reader.Execute(), path.name, frame)


def decode(path: Path, kind: str) -> sitk.Image:
    """The image that `sitk.ReadImage` gives, unless the file is cut short."""
    with _reader(path, kind) as reader:
        if kind == "NIfTI":
            nifti.layout_of(path).check_length(math.prod(reader.GetSize()))
        with _quietly():
            image: sitk.Image = reader.Execute()
    return image


@contextmanager
def _reader(path: Path, kind: str) -> Iterator[sitk.ImageFileReader]:
    """With its header read, and found to be within the limits."""
    reader = sitk.ImageFileReader()
    reader.SetImageIO(_IMAGE_IO.get(kind, ""))
    with _explaining(path, kind):
        if kind == "NRRD":
            limits.HEADER_BYTES.check(len(nrrd_header(path)), path)
        if kind == "MetaImage":
            _check_metaimage(path)
        _check_data_file(path)
        reader.SetFileName(itk_path(nifti.layout_of(path).header if kind == "NIfTI" else path))
        with _quietly():
            reader.ReadImageInformation()
        limits.check_size(reader.GetSize()[::-1], path, reader.GetNumberOfComponents())
        _check_geometry(reader)
        yield reader


@contextmanager
def _explaining(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, EOFError, gzip.BadGzipFile, IsalError) as error:  # type: ignore[misc]
        cause = re.sub(r"^.*\(0x\w+\): ", "", str(error).strip().splitlines()[-1])
        if "orthonormal" in cause:
            raise InputError(
                f"{path} has a sheared affine, as after a gantry tilt or an affine registration. "
                "Resample it, and its mask, onto axes at right angles."
            ) from error
        raise InputError(f"{path} is a truncated or damaged {kind} file: {cause}") from error


@contextmanager
def _quietly() -> Iterator[None]:
    """ITK prints a warning for every Analyze file, and has only a global switch."""
    was_on = sitk.ProcessObject.GetGlobalWarningDisplay()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    try:
        yield
    finally:
        sitk.ProcessObject.SetGlobalWarningDisplay(was_on)


def _check_metaimage(path: Path) -> None:
    """Its library overruns its buffers on long lines, and on counts that it does not check."""
    for line in metaimage_header(path).splitlines():
        key, *value = re.split(rb"\s*[=:]\s*", line.strip(), maxsplit=1)
        pattern = _METAIMAGE_VALUES.get(key, rb".{0,4000}")
        if key and not (len(key) < 200 and value and re.fullmatch(pattern, value[0])):
            raise EOFError("its header has a line that makes no sense")


def _check_data_file(path: Path) -> None:
    """ITK would follow a header to a pipe or device, and expand a name as a printf format."""
    name = data_file_of(path)
    if name is None:
        return
    if not name:
        raise EOFError("its header does not say where its pixels are")
    if "%" in name or name.upper().startswith("LIST") or name == "-":
        raise InputError(f"{path} spreads its pixels over a list of files. Save it as one file.")
    if not os.path.isfile(path.parent / name):  # noqa: PTH113 (Path raises on impossible names)
        raise InputError(f"{path} keeps its pixels in {name!r}, which is missing or not a file.")


def _check_geometry(reader: sitk.ImageFileReader) -> None:
    steps = np.abs(reader.GetSpacing())
    direction = np.reshape(reader.GetDirection(), (len(steps), -1))
    numbers = np.abs([*steps, *reader.GetOrigin(), *direction.ravel()])
    is_finite = (numbers < _LARGEST_MM).all() and (steps > _SMALLEST_MM).all()
    if not is_finite or abs(np.linalg.det(direction)) < 1e-3:
        raise EOFError("its spacing, origin or direction is impossible")


def _grid(reader: sitk.ImageFileReader, mm_per_unit: float = 1) -> Grid:
    """A negative spacing reverses its axis, as in the image that ITK would make."""
    steps = np.array(reader.GetSpacing())
    direction = np.reshape(reader.GetDirection(), (len(steps), -1)) * np.sign(steps)
    return Grid(
        reader.GetSize()[::-1],
        tuple((np.abs(steps[::-1]) * mm_per_unit).tolist()),
        tuple(at * mm_per_unit for at in reader.GetOrigin()),
        tuple(direction.ravel().tolist()),
    )


def _nifti(path: Path, reader: sitk.ImageFileReader) -> Raster:
    layout, grid = nifti.layout_of(path), _grid(reader)
    if layout.dtype is None or reader.GetNumberOfComponents() > 1:
        return memory.as_stored(decode(path, "NIfTI"), path.name)
    if not layout.is_analyze:
        stated = _by_sform(grid, layout, path)
        raster = memory.on_grid(path.name, layout.read(grid.shape), stated)
        raster.notes = ("pixdim disagrees with the sform, which is used",) * (stated is not grid)
        return raster
    raster = memory.on_grid(path.name, layout.read(grid.shape), grid)
    notes = (f"SPM's scale factor {layout.slope:g} is not applied",) * (layout.slope != 1)
    # Analyze has no origin, and programs disagree on its orientation.
    calibrated = set(grid.spacing) != {1}
    return replace(raster, space=None, calibrated=calibrated, notes=notes)


def _by_sform(grid: Grid, layout: nifti.Layout, path: Path) -> Grid:
    """ITK takes the spacing from pixdim whatever the sform says, and passes over a shear."""
    if layout.steps is None:
        return grid
    steps = layout.steps[:, -grid.ndim :]
    lengths = np.linalg.norm(steps, axis=0)
    is_long = np.array(grid.shape) > 1
    if not lengths.all():
        return grid
    memory.check_right_angles(path.name, steps[:, is_long])
    if np.allclose(lengths[is_long], np.array(grid.spacing)[is_long], rtol=1e-3, atol=0):
        return grid
    return replace(grid, spacing=tuple(lengths.tolist()))


def _nrrd(header: NrrdHeader, reader: sitk.ImageFileReader, *, is_mask: bool) -> Raster:
    """ITK is faster. But a large mask is mostly blank, and a slice at a time it stays small."""
    name, grid = header.path.name, _grid(reader, header.mm_per_unit)
    layers = reader.GetNumberOfComponents()
    if is_mask and math.prod(grid.shape) * layers > _LARGE_MASK and header.is_plain(layers):
        dtype = sitk.GetArrayFromImage(sitk.Image([1, 1], reader.GetPixelID())).dtype
        raster = memory.on_grid(name, header.read(grid.shape, layers, dtype), grid)
    else:
        image = reader.Execute()
        raster = memory.on_grid(name, sitk.GetArrayViewFromImage(image), grid, image)
    raster.segments = segments_in(header.pairs, name)
    return raster
