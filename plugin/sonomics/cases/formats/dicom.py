"""Single DICOM images, and single frames of cine loops."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array

from sonomics.cases.formats.dicom_scale import add_geometry
from sonomics.cases.image import Grid
from sonomics.cases.raster import Header, Raster, frame_index
from sonomics.errors import InputError

_OUTLINE_MODALITIES = {"SEG": "DICOM SEG", "RTSTRUCT": "DICOM RTSTRUCT"}
_SLICE_MODALITIES = {"CT", "MR", "PT", "NM", "RTDOSE"}
_DAMAGE = (
    *(InvalidDicomError, BytesLengthException, struct.error, EOFError, OSError),
    *(AttributeError, LookupError, RuntimeError, TypeError, ValueError),
)


def peek(path: Path, kind: str) -> Header:
    with _opened(path, with_pixels=False) as dataset:
        return Header(3 if _is_volume(dataset) else 2, _modality(dataset), _patient_key(dataset))


def read(path: Path, kind: str, frame: int | None) -> Raster:
    with _opened(path, with_pixels=True) as dataset:
        _check_is_picture(dataset, path)
        index = frame_index(path.name, _frame_count(dataset), frame)
        pixels = _displayed(_decode(dataset, index, path), dataset)
        raster = Raster(
            path.name,
            pixels,
            Grid.plain(pixels.shape[:2]),
            modality=_modality(dataset),
            patient_key=_patient_key(dataset),
        )
        add_geometry(raster, dataset)
    return raster


@contextmanager
def _opened(path: Path, *, with_pixels: bool) -> Iterator[Dataset]:
    """pydicom parses a value when it is first used, so the guard spans the dataset's use."""
    try:
        # Its warnings are about header style, and quote values that may identify the patient.
        with warnings.catch_warnings(action="ignore"):
            yield pydicom.dcmread(path, force=True, stop_before_pixels=not with_pixels)
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is a truncated or damaged DICOM file: {cause}") from error


def _modality(dataset: Dataset) -> str | None:
    return str(dataset.get("Modality") or "") or None


def _patient_key(dataset: Dataset) -> str | None:
    return str(dataset.get("PatientID") or "").strip() or None


def _frame_count(dataset: Dataset) -> int:
    return int(dataset.get("NumberOfFrames") or 1)


def _is_volume(dataset: Dataset) -> bool:
    """Whether frames are slices. An enhanced image keeps its scale per frame, even with one."""
    has_slices = _frame_count(dataset) > 1 and _modality(dataset) in _SLICE_MODALITIES
    return has_slices or "SharedFunctionalGroupsSequence" in dataset


def _check_is_picture(dataset: Dataset, path: Path) -> None:
    if name := _OUTLINE_MODALITIES.get(_modality(dataset) or ""):
        raise InputError(f"{path} is a {name}, which is not read. Export it as a label map.")
    if _is_volume(dataset):
        raise InputError(
            f"{path} is an enhanced or multi-slice DICOM volume, which is not read. "
            "Convert it to NRRD or NIfTI."
        )
    if not any(key in dataset for key in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise InputError(f"{path} is a DICOM file without pixels: a report, or truncated.")


def _decode(dataset: Dataset, index: int, path: Path) -> NDArray[Any]:
    """One frame. pydicom has already turned YBR into RGB."""
    if "TransferSyntaxUID" not in dataset.file_meta:
        is_implicit = dataset.original_encoding[0]
        dataset.file_meta.TransferSyntaxUID = (
            pydicom.uid.ImplicitVRLittleEndian
            if is_implicit
            else pydicom.uid.ExplicitVRLittleEndian
        )
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        decoder = get_decoder(syntax)
    except NotImplementedError:
        raise InputError(
            f"{path} is compressed as {syntax.name}, which is not read. Export it uncompressed."
        ) from None
    if not decoder.is_available:
        package = "pylibjpeg pylibjpeg-openjpeg" if "2000" in syntax.name else "python-gdcm"
        raise InputError(f"{path} needs a decoder for {syntax.name}: pip install {package}")
    pixels = pixel_array(dataset, index=index)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _displayed(stored: NDArray[Any], dataset: Dataset) -> NDArray[Any]:
    """Colours, or grey values in the modality's unit that rise with brightness."""
    photometric = dataset.PhotometricInterpretation
    if photometric == "PALETTE COLOR":
        colours = apply_color_lut(stored, dataset)
        # Some scanners put 8-bit entries in a 16-bit table.
        return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    if stored.ndim == 3:
        return stored
    if photometric == "MONOCHROME1":
        top = -1 if dataset.PixelRepresentation else 2**dataset.BitsStored - 1
        stored = top - stored
    slope, intercept = dataset.get("RescaleSlope") or 1, dataset.get("RescaleIntercept") or 0
    if "ModalityLUTSequence" in dataset:
        return apply_modality_lut(stored, dataset)
    if (slope, intercept) == (1, 0):
        return stored
    values: NDArray[Any] = stored * float(slope) + float(intercept)
    if stored.dtype.kind in "ui" and slope % 1 == 0 and intercept % 1 == 0:
        return values.astype(np.int16 if np.abs(values).max() < 2**15 else np.int64)
    return values
