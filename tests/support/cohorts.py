"""Tiny cohorts on disk. The ramp inside the box has 200 pixels with a mean of 98.5."""

import numpy as np
from PIL import Image
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, UltrasoundImageStorage, generate_uid

MEAN = "original_firstorder_Mean"
AREA = "original_shape2D_PixelSurface"

RAMP = (40 + 2 * np.arange(48)[:, None] + np.arange(64)).astype(np.uint8)
BOX = np.zeros_like(RAMP)
BOX[10:20, 20:40] = 255
SMALL_BOX = np.zeros_like(RAMP)
SMALL_BOX[30:35, 5:15] = 255
TWO_LABELS = BOX // 255 + 2 * (SMALL_BOX // 255)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def save_pairs(folder, *names):
    """Each name's image is the ramp plus its position, so that a row's mean tells its file."""
    for offset, name in enumerate(names):
        save(folder / f"{name}.png", RAMP + offset)
        save(folder / f"{name}_mask.png", BOX)
    return folder


def save_text(path, *lines, encoding="utf-8"):
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode(encoding))
    return path


def save_dicom(path, pixels, patient_id, modality="US", **more):
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.SOPClassUID, data.SOPInstanceUID = UltrasoundImageStorage, generate_uid()
    data.Modality, data.PatientID, data.PatientName = modality, patient_id, "Hidden^Name"
    data.StudyDate, data.PatientBirthDate = "20190317", "19540622"
    data.update(more)
    path.parent.mkdir(parents=True, exist_ok=True)
    data.set_pixel_data(pixels, "MONOCHROME2", 8)
    data.save_as(path, enforce_file_format=True)
    return path


def save_series(folder, patient_id):
    """Three CT slices of the ramp, in files without an extension. Returns the series' UID."""
    study, series = generate_uid(), generate_uid()
    for at in range(3):
        place = {"ImagePositionPatient": [0, 0, at], "ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}
        ids = {"StudyInstanceUID": study, "SeriesInstanceUID": series}
        save_dicom(folder / f"IM{at}", RAMP, patient_id, "CT", PixelSpacing=[1, 1], **place, **ids)
    return series
