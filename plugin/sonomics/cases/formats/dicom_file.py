"""Opens DICOM files. No message quotes a header's text, which may identify the patient."""

import re
import struct
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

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


def outline_kind(dataset: Dataset) -> str | None:
    """SEG or RTSTRUCT. Masks stored as plain images call themselves SEG too."""
    if "SegmentSequence" in dataset:
        return "SEG"
    return "RTSTRUCT" if dataset.get("Modality") == "RTSTRUCT" else None


def modality(dataset: Dataset) -> str | None:
    """None also for a CT that is not in HU, such as a perfusion or iodine map."""
    code = str(dataset.get("Modality") or "")
    if code == "CT":
        rescale = functional_group(dataset, 0, "PixelValueTransformationSequence")
        unit = str(rescale.get("RescaleType") or "HU").upper()
        # Scanners also call the HU of an ordinary slice "unspecified".
        if not (unit.startswith(("HU", "HOUNS")) or (unit == "US" and rescale is dataset)):
            return None
    return code if re.fullmatch(r"[A-Z]{2,8}", code) else None


def patient_key(dataset: Dataset) -> str | None:
    return str(dataset.get("PatientID") or "").strip() or None


def uids(dataset: Dataset) -> frozenset[str]:
    keywords = ("SOPInstanceUID", "SeriesInstanceUID", "FrameOfReferenceUID")
    return frozenset(str(uid) for keyword in keywords if (uid := dataset.get(keyword)))


def frame_count(dataset: Dataset) -> int:
    return max(int(dataset.get("NumberOfFrames") or 1), 1)


def functional_group(dataset: Dataset, index: int, keyword: str) -> Dataset:
    """Where a frame's attributes are: its own group, the shared one, or the file's top level."""
    for sequence, item in (("PerFrame", index), ("Shared", 0)):
        groups = dataset.get(f"{sequence}FunctionalGroupsSequence")
        if groups and (group := groups[item].get(keyword)):
            return cast(Dataset, group[0])
    return dataset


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
