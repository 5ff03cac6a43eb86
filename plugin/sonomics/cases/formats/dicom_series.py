"""A folder of DICOM slices, as an archive writes it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from sonomics.cases import limits
from sonomics.cases.formats import dicom, dicom_file
from sonomics.cases.formats.dicom_file import guarded, read_header
from sonomics.cases.formats.dicom_pixels import decode_frames, displayed
from sonomics.cases.formats.dicom_planes import Plane, plane_of, stack
from sonomics.cases.formats.planes import stacked
from sonomics.cases.raster import ALL_FRAMES, Frame, Header, Raster
from sonomics.cases.sources import dicom_files, sample_of_dicom
from sonomics.errors import InputError

_LISTED = 20


@dataclass(frozen=True, slots=True)
class Member:
    """What is kept of a file's header while the others are read."""

    path: Path
    series: str
    storage: str
    """The SOP class."""
    uids: frozenset[str] = frozenset()
    label: str = ""
    """How messages refer to its series: never by its description, which people type."""
    header: Header | None = None
    plane: Plane | None = None
    frames: int = 1
    is_scout: bool = False


def peek(path: Path, kind: str) -> Header:
    """From a few of the files."""
    members = [each for each in map(_member, sample_of_dicom(path)) if _is_slice(each)]
    headers = [each.header for each in members or _slices(path) if each.header]
    modalities = {each.modality for each in headers}
    modality = headers[0].modality if len(modalities) == 1 else None
    return Header(3, modality, headers[0].patient_key)


def read(path: Path, kind: str, frame: Frame, references: frozenset[str] = frozenset()) -> Raster:
    """The folder's one series, or the one among several that a mask references."""
    slices = _chosen(_slices(path), references, path)
    if len(slices) == 1:
        return dicom.read(slices[0].path, kind, frame)
    if any(each.frames > 1 for each in slices):
        raise InputError(f"{path} holds {len(slices)} multi-frame files. Give one of them.")
    grid, order = stack([each.plane for each in slices if each.plane], path)
    limits.check_size(grid.shape, path)
    pixels = stacked(enumerate(_pixels([slices[n].path for n in order])), len(slices))
    raster = Raster(path.absolute().name, pixels, grid, calibrated=True, space=grid)
    with guarded(slices[0].path):
        dicom.describe(raster, read_header(slices[0].path))
    return raster if frame in (None, ALL_FRAMES) else raster.take_frame(frame)


def _pixels(paths: list[Path]) -> Iterator[NDArray[Any]]:
    for path in paths:
        with guarded(path):
            dataset = read_header(path)
            pixels = displayed(next(decode_frames(dataset, path, 0)), dataset, 0)
            if dataset.SamplesPerPixel != 1 or pixels.ndim != 2:
                raise InputError(f"{path} is a slice in colour. Give the scanner's grey series.")
        yield pixels


def _member(path: Path) -> Member:
    with guarded(path):
        dataset = read_header(path)
        series = str(dataset.get("SeriesInstanceUID") or "")
        storage = str(dataset.file_meta.get("MediaStorageSOPClassUID") or "")
        if "Rows" not in dataset or dicom_file.outline_kind(dataset):
            return Member(path, series, storage)
        header = Header(3, dicom_file.modality(dataset), dicom_file.patient_key(dataset))
        number = str(dataset.get("SeriesNumber") or "")
        label = f"{header.modality or 'a'} series {number if number.isdecimal() else ''}"
        return Member(
            path,
            series,
            storage,
            dicom_file.uids(dataset),
            label.strip(),
            header,
            plane_of(dataset) if dataset.get("Modality") != "RTDOSE" else None,
            dicom_file.frame_count(dataset),
            "LOCALIZER" in (dataset.get("ImageType") or ()),
        )


def _is_slice(member: Member) -> bool:
    return member.plane is not None and not member.is_scout


def _slices(folder: Path) -> list[Member]:
    """Scouts, reports, outlines and stray files are left out."""
    paths = list(dicom_files(folder))
    limits.FRAMES.check(len(paths), folder)
    members = [_member(path) for path in paths]
    slices = [each for each in members if _is_slice(each)]
    if not slices:
        content = f"{len(paths)} DICOM files that are not slices" if paths else "no DICOM files"
        raise InputError(f"{folder} is a folder with {content}. Give a series, or a single file.")
    kinds = {(each.storage, series) for each in slices for series in (each.series, "")}
    kinds |= {("", "")}
    for each in members:
        # Passed over, a first or last slice would go missing unnoticed.
        if each.plane is None and not each.is_scout and (each.storage, each.series) in kinds:
            raise InputError(f"{each.path} is a truncated or damaged slice. Export it again.")
    return slices


def _chosen(slices: list[Member], references: frozenset[str], folder: Path) -> list[Member]:
    counts = Counter(each.series for each in slices)
    if len(counts) == 1:
        return slices
    in_space = {each.series for each in slices if each.uids & references}
    named = references & counts.keys() or in_space
    if len(named) == 1:
        return [each for each in slices if each.series in named]
    labels = {each.series: each.label for each in slices}
    largest = counts.most_common(_LISTED)
    listed = ", ".join(f"{labels[series]} ({count} files)" for series, count in largest)
    raise InputError(
        f"{folder} holds {len(counts)} series, and no mask says which is meant: {listed}. "
        "Put the one to be measured in a folder of its own."
    )
