"""The pixels of DICOM files, as stored and as meant."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import iter_pixels

from sonomics.cases import limits
from sonomics.cases.formats.dicom_file import functional_group
from sonomics.cases.formats.planes import rescaled
from sonomics.errors import InputError

_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEG2000, uid.JPEGLSNearLossless)


def decode_frames(header: Dataset, path: Path, index: int | None = None) -> Iterator[NDArray[Any]]:
    """One frame or all, read from the file as they are needed. pydicom turns YBR into RGB."""
    if "Rows" not in header:
        raise InputError(f"{path} is a DICOM file without pixels: a report, or truncated.")
    limits.PIXELS.check(header.Rows * header.Columns, path)
    syntax = header.file_meta.get("TransferSyntaxUID")
    source: Dataset | Path = path
    if not syntax or not header.preamble or syntax == uid.DeflatedExplicitVRLittleEndian:
        source = pydicom.dcmread(path, force=True)
        is_implicit = source.original_encoding[0]
        plain = uid.ImplicitVRLittleEndian if is_implicit else uid.ExplicitVRLittleEndian
        syntax = source.file_meta.TransferSyntaxUID = syntax or plain
    plugin = _plugin(syntax, header, path)
    indices = None if index is None else [index]
    for pixels in iter_pixels(source, indices=indices, decoding_plugin=plugin):
        yield pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def is_lossy(dataset: Dataset) -> bool:
    return dataset.file_meta.get("TransferSyntaxUID") in _LOSSY


def rescale_of(dataset: Dataset, index: int) -> tuple[float, float]:
    rescale = functional_group(dataset, index, "PixelValueTransformationSequence")
    slope, intercept = rescale.get("RescaleSlope") or 1, rescale.get("RescaleIntercept") or 0
    if not (abs(slope) < 1e30 and abs(intercept) < 1e30):
        raise ValueError("impossible rescale")
    return float(slope), float(intercept)


def displayed(stored: NDArray[Any], dataset: Dataset, index: int) -> NDArray[Any]:
    """Colours, or grey values in the modality's unit."""
    photometric = dataset.PhotometricInterpretation
    if photometric == "PALETTE COLOR":
        colours = apply_color_lut(stored, dataset)
        # Some scanners put 8-bit entries in a 16-bit table.
        return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
    if stored.ndim == 3:
        return stored
    # MONOCHROME1 is about display, so it comes after the table and leaves physical units alone.
    is_inverted = photometric == "MONOCHROME1" and dataset.get("Modality") not in ("CT", "PT")
    if tables := dataset.get("ModalityLUTSequence"):
        values = apply_modality_lut(stored, dataset)
        return 2 ** tables[0].LUTDescriptor[2] - 1 - values if is_inverted else values
    if is_inverted:
        top = -1 if dataset.PixelRepresentation else 2**dataset.BitsStored - 1
        stored = top - stored
    return rescaled(stored, *rescale_of(dataset, index))


def _plugin(syntax: uid.UID, header: Dataset, path: Path) -> str:
    try:
        decoder = get_decoder(syntax)
    except NotImplementedError:
        method = f"as {syntax.name}" if syntax.keyword else "in an unknown way"
        raise InputError(
            f"{path} is compressed {method}, which is not read. Export it uncompressed."
        ) from None
    if not decoder.is_available:
        package = "pylibjpeg pylibjpeg-openjpeg" if "2000" in syntax.name else "python-gdcm"
        raise InputError(f"{path} needs a decoder for {syntax.name}: pip install {package}")
    # GDCM ends the process on some damaged streams, so it gets only what the others cannot decode.
    if "pyjpegls" in decoder.available_plugins:
        return "pyjpegls"
    is_deep = header.BitsStored > 8 and (header.SamplesPerPixel > 1 or "2000" not in syntax.name)
    return "pillow" if "pillow" in decoder.available_plugins and not is_deep else ""
