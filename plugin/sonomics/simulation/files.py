"""Simulated scans as files, each marked as simulated. Nothing in them depends on the clock."""

import csv
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from PIL import Image as Picture
from PIL import ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo
from pydicom import Dataset, uid

from sonomics.cases.image import Grid, Image
from sonomics.cases.itk_paths import itk_path

NOTICE = "Simulated by Sonomics; not a patient"


@dataclass(frozen=True)
class Instance:
    """A DICOM image's place in a cohort, from which its UIDs follow."""

    cohort: str
    patient: str
    series: int = 1
    number: int = 1

    def uid(self, *parts: object) -> str:
        name = "/".join(map(str, ("sonomics", self.cohort, self.patient, *parts)))
        return f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, name).int}"


def stamped(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A copy with SIMULATED burnt into the bottom left corner."""
    picture = Picture.fromarray(pixels)
    # The bitmap font draws the same pixels everywhere; a scalable one would not.
    font = ImageFont.load_default_imagefont()
    ImageDraw.Draw(picture).text((3, picture.height - 12), "SIMULATED", fill=220, font=font)
    return np.asarray(picture)


def write_png(path: Path, pixels: NDArray[np.uint8]) -> None:
    text = PngInfo()
    text.add_text("Description", NOTICE)
    Picture.fromarray(pixels).save(path, pnginfo=text)


def write_nrrd(path: Path, pixels: NDArray[Any], spacing_mm: tuple[float, ...]) -> None:
    image = Image(pixels, Grid.plain(pixels.shape, spacing_mm)).to_sitk()
    image.SetMetaData("description", NOTICE)
    sitk.WriteImage(image, itk_path(path), useCompression=True)


def write_manifest(path: Path, rows: Sequence[Mapping[str, object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0], "source"], lineterminator="\n")
        writer.writeheader()
        writer.writerows({**row, "source": "simulated"} for row in rows)
    return path


def write_ultrasound_dicom(
    path: Path, pixels: NDArray[np.uint8], spacing_mm: float, instance: Instance
) -> None:
    """As scanners do, give the scale in an ultrasound region and not in PixelSpacing."""
    region = Dataset()
    region.RegionSpatialFormat = 1  # 2D
    region.RegionDataType = 1  # tissue
    region.RegionFlags = 0
    region.RegionLocationMinX0 = region.RegionLocationMinY0 = 0
    region.RegionLocationMaxY1, region.RegionLocationMaxX1 = (size - 1 for size in pixels.shape)
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = 3  # cm
    region.PhysicalDeltaX = region.PhysicalDeltaY = spacing_mm / 10

    dataset = _dataset(uid.UltrasoundImageStorage, "US", pixels, instance)
    dataset.PatientOrientation = ""
    dataset.SequenceOfUltrasoundRegions = [region]
    dataset.save_as(path, enforce_file_format=True)


def write_ct_dicom(
    path: Path,
    pixels: NDArray[np.int16],
    spacing_mm: tuple[float, float, float],
    instance: Instance,
) -> None:
    """One axial slice, whose stored values are its real ones."""
    dataset = _dataset(uid.CTImageStorage, "CT", pixels, instance)
    dataset.ImageType.append("AXIAL")
    dataset.FrameOfReferenceUID = instance.uid("frame of reference")
    dataset.PositionReferenceIndicator = ""
    dataset.PatientPosition = "HFS"
    dataset.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    dataset.ImagePositionPatient = [0, 0, (instance.number - 1) * spacing_mm[0]]
    dataset.SliceThickness = spacing_mm[0]
    dataset.PixelSpacing = list(spacing_mm[1:])
    dataset.RescaleIntercept, dataset.RescaleSlope = 0, 1
    dataset.KVP = 120
    dataset.AcquisitionNumber = 1
    dataset.save_as(path, enforce_file_format=True)


def _dataset(sop_class: str, modality: str, pixels: NDArray[Any], instance: Instance) -> Dataset:
    dataset = Dataset()
    dataset.SOPClassUID = sop_class
    dataset.Modality = modality
    dataset.ImageType = ["DERIVED", "SECONDARY"]
    dataset.Manufacturer = "Sonomics simulator"
    dataset.StudyDescription = dataset.SeriesDescription = dataset.ImageComments = NOTICE
    dataset.BodyPartExamined = "THYROID"
    dataset.PatientID = instance.patient
    dataset.StudyInstanceUID = instance.uid()
    dataset.SeriesInstanceUID = instance.uid(instance.series)
    dataset.SOPInstanceUID = instance.uid(instance.series, instance.number)
    dataset.SeriesNumber, dataset.InstanceNumber = instance.series, instance.number
    # The standard requires these, and lets them be empty.
    dataset.PatientName = dataset.PatientBirthDate = dataset.PatientSex = ""
    dataset.StudyDate = dataset.StudyTime = dataset.StudyID = ""
    dataset.AccessionNumber = dataset.ReferringPhysicianName = ""
    dataset.set_pixel_data(pixels, "MONOCHROME2", 8 * pixels.itemsize, generate_instance_uid=False)
    return dataset
