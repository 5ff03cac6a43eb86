"""Single DICOM files: pictures, cine loops and enhanced multi-frame volumes."""

from pathlib import Path

from pydicom import Dataset

from sonomics.cases import limits
from sonomics.cases.formats import dicom_file
from sonomics.cases.formats.dicom_file import frame_count, guarded, read_header
from sonomics.cases.formats.dicom_pixels import decode_frames, displayed, is_lossy, rescale_of
from sonomics.cases.formats.dicom_planes import plane_of, stack
from sonomics.cases.formats.dicom_scale import add_geometry
from sonomics.cases.formats.planes import stacked
from sonomics.cases.image import Grid
from sonomics.cases.raster import ALL_FRAMES, Frame, Header, Raster, frame_index
from sonomics.cases.sources import SLICE_MODALITIES
from sonomics.errors import InputError


def peek(path: Path, kind: str) -> Header:
    with guarded(path):
        dataset = read_header(path)
        ndim = 3 if _is_volume(dataset) else 2
        return Header(ndim, dicom_file.modality(dataset), dicom_file.patient_key(dataset))


def read(path: Path, kind: str, frame: Frame) -> Raster:
    with guarded(path):
        dataset = read_header(path)
        if outlines := dicom_file.outline_kind(dataset):
            raise InputError(
                f"{path} is a DICOM {outlines}, not an image; are image and mask swapped?"
            )
        count = frame_count(dataset)
        limits.FRAMES.check(count, path)
        is_volume = _is_volume(dataset)
        if is_volume or (frame is ALL_FRAMES and count > 1):
            raster = _all_frames(dataset, path, is_volume=is_volume)
            return raster if frame in (None, ALL_FRAMES) else raster.take_frame(frame)
        index = frame_index(path.name, count, frame)
        pixels = displayed(next(decode_frames(dataset, path, index)), dataset, index)
        raster = Raster(path.name, pixels, Grid.plain(pixels.shape[:2]))
        raster.set_frame(index, count)
        describe(raster, dataset)
        add_geometry(raster, dataset, index)
    return raster


def describe(raster: Raster, dataset: Dataset) -> None:
    raster.modality = dicom_file.modality(dataset)
    raster.patient_key = dicom_file.patient_key(dataset)
    raster.uids = dicom_file.uids(dataset)
    raster.lossy = is_lossy(dataset)
    raster.stored_zero = rescale_of(dataset, 0)[1]
    if dataset.get("Modality") == "CT" and raster.modality is None:
        raster.notes += ("the CT's values are not Hounsfield units",)


def _is_volume(dataset: Dataset) -> bool:
    """Whether frames are slices, and not moments."""
    if frame_count(dataset) == 1:
        return False
    is_placed = "PerFrameFunctionalGroupsSequence" in dataset and dataset.get("Modality") != "US"
    return dataset.get("Modality") in SLICE_MODALITIES or (is_placed and bool(plane_of(dataset)))


def _all_frames(dataset: Dataset, path: Path, *, is_volume: bool) -> Raster:
    count = frame_count(dataset)
    shape = (count, dataset.Rows, dataset.Columns)
    limits.check_size(shape, path)
    grid, order = Grid.plain(shape), list(range(count))
    if is_volume:
        has_groups = "PerFrameFunctionalGroupsSequence" in dataset
        planes = [plane for n in order if has_groups and (plane := plane_of(dataset, n))]
        if len(planes) < count:
            raise InputError(
                f"{path} is a DICOM volume that does not say where each slice lies. "
                "Convert it to NRRD or NIfTI."
            )
        grid, order = stack(planes, path)
    places = sorted(range(count), key=order.__getitem__)
    frames = (displayed(each, dataset, n) for n, each in enumerate(decode_frames(dataset, path)))
    pixels = stacked(zip(places, frames, strict=True), count)
    raster = Raster(path.name, pixels, grid, is_volume, grid if is_volume else None)
    describe(raster, dataset)
    return raster
