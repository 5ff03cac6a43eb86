"""Opens DICOM files. No message quotes a header's text, which may identify the patient."""

import struct
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pydicom
from pydicom import Dataset
from pydicom.errors import BytesLengthException, InvalidDicomError

from sonomics.cases.sources import SLICE_MODALITIES
from sonomics.errors import InputError

_DAMAGE = (
    *(InvalidDicomError, BytesLengthException, struct.error, zlib.error, EOFError, OSError),
    *(ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError),
    *(AssertionError, StopIteration),
)


@contextmanager
def guarded(path: Path) -> Iterator[None]:
    """pydicom parses a value when it is first used, so the guard spans the dataset's use."""
    try:
        # Its warnings and errors quote values, and in a damaged file any value may be the name.
        with warnings.catch_warnings(action="ignore"):
            yield
    except _DAMAGE:
        raise InputError(f"{path} is a truncated or damaged DICOM file. Export it again.") from None


def read_header(path: Path) -> Dataset:
    return pydicom.dcmread(path, force=True, stop_before_pixels=True)


def are_slices_of_one_study(paths: Sequence[Path]) -> bool:
    studies, places = set(), set()
    for path in paths:
        try:
            with guarded(path):
                dataset = read_header(path)
                if dataset.get("Modality") in SLICE_MODALITIES:
                    studies.add((str(dataset.get("PatientID")), dataset.get("StudyInstanceUID")))
                    if position := dataset.get("ImagePositionPatient"):
                        places.add((dataset.get("SeriesInstanceUID"), tuple(position)))
        except InputError:
            continue
    return len(studies) == 1 and len(places) > len({series for series, _ in places})
