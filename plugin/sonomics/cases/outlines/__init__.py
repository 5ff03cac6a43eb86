"""Hands a mask or outline file to the reader of its format."""

from pathlib import Path

from sonomics.cases.ddti import read_ddti
from sonomics.cases.formats import DDTI, DICOM, IMAGEJ, JSON, ROI_SET, File
from sonomics.cases.outlines.annotation import Annotation
from sonomics.cases.outlines.sketch import Sketch


def read_outlines(file: File, image: Path) -> Annotation | None:
    """What a file draws on an image; None if it holds a mask of pixels."""
    if file.format is DDTI:
        return Sketch(file.path.name, read_ddti(file.path).outlines_on(image.name), is_upright=True)
    if file.format is JSON:
        from sonomics.cases.outlines.json_files import read_json

        return read_json(file.path, image)
    if file.format in (IMAGEJ, ROI_SET):
        from sonomics.cases.outlines.imagej import read_imagej

        return read_imagej(file.path, is_set=file.format is ROI_SET)
    if file.format is DICOM:
        from sonomics.cases.outlines.dicom_files import read_dicom

        return read_dicom(file.path)
    return None
