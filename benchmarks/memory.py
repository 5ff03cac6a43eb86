"""Peak memory for a small lesion in a 512 x 512 x 600 CT, resampled and filtered. Linux only."""

import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from pydicom import Dataset, uid

import sonomics

SHAPE = (600, 512, 512)
SPACING = (0.7, 0.7, 0.6)
SETTINGS = {"extends": "ct", "images": ["original", "wavelet", {"log": {"sigma": 2}}]}
MB = 2**20


def save_volume(path: Path, pixels: np.ndarray) -> Path:
    image = sitk.GetImageFromArray(pixels)
    image.SetSpacing(SPACING)
    sitk.WriteImage(image, path, True, 1)
    return path


def save_series(folder: Path, pixels: np.ndarray) -> Path:
    folder.mkdir()
    for index, plane in enumerate(pixels):
        dataset = Dataset()
        dataset.SOPClassUID, dataset.Modality = uid.CTImageStorage, "CT"
        dataset.ImagePositionPatient = [0, 0, f"{index * SPACING[2]:.2f}"]
        dataset.ImageOrientationPatient, dataset.PixelSpacing = [1, 0, 0, 0, 1, 0], [*SPACING[:2]]
        dataset.RescaleSlope, dataset.RescaleIntercept = 1, -1024
        dataset.set_pixel_data((plane + 1024).astype(np.uint16), "MONOCHROME2", 16)
        dataset.save_as(folder / str(index), enforce_file_format=True)
    return folder


def cases(folder: Path) -> Iterator[tuple[Path, Path]]:
    scan = np.empty(SHAPE, np.int16)
    scan[:] = (
        np.random.default_rng(0).integers(20, 60, (8, 64), np.int16).repeat(64, 0).repeat(8, 1)
    )
    mask = np.zeros(SHAPE, np.uint8)
    mask[300:320, 250:270, 250:270] = 1
    nifti_mask = save_volume(folder / "float_mask.nii.gz", mask.astype(np.float32))
    nrrd_mask = save_volume(folder / "mask.nrrd", mask.astype(np.int16))
    yield save_volume(folder / "scan.nii.gz", scan), nifti_mask
    with save_volume(folder / "rescaled.nii", scan + 1024).open("r+b") as stream:
        stream.seek(112)
        stream.write(struct.pack("<2f", 1, -1024))
    yield folder / "rescaled.nii", nifti_mask
    yield save_volume(folder / "scan.nrrd", scan), nrrd_mask
    yield save_series(folder / "series", scan), nrrd_mask


def status_mb(field: str) -> float:
    match = re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) / 1024


def measure(image: str, mask: str) -> None:
    extractor = sonomics.Extractor(SETTINGS)
    extractor.warm_up()
    idle, start = status_mb("VmRSS"), time.process_time()
    extractor.extract(image, mask)
    extra = status_mb("VmHWM") - idle
    print(
        f"{Path(image).name:14} {Path(mask).name:18} {extra:4.0f} MB beyond idle, "
        f"{extra * MB / (2 * np.prod(SHAPE)):.2f} x the scan, {time.process_time() - start:.1f} s"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*sys.argv[1:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for files in cases(Path(scratch)):
                subprocess.run([sys.executable, __file__, *map(str, files)], check=True)
