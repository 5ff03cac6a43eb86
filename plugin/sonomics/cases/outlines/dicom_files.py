"""Tells DICOM SEG and RTSTRUCT from masks stored as DICOM images."""

from pathlib import Path

from sonomics.cases.formats.dicom_file import guarded, outline_kind, read_header
from sonomics.cases.outlines.annotation import Annotation
from sonomics.cases.outlines.dicom_seg import read_seg
from sonomics.cases.outlines.rtstruct import read_rtstruct


def read_dicom(path: Path) -> Annotation | None:
    with guarded(path):
        dataset = read_header(path)
        kind = outline_kind(dataset)
        if kind is None:
            return None
        return read_seg(dataset, path) if kind == "SEG" else read_rtstruct(dataset, path)
