"""DICOM segmentations (PS3.3, A.51), decoded a frame at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from sonomics.cases import limits
from sonomics.cases.alignment import align
from sonomics.cases.case import Region
from sonomics.cases.formats.dicom_file import frame_count, functional_group
from sonomics.cases.formats.dicom_pixels import decode_frames
from sonomics.cases.formats.dicom_planes import Plane, plane_of
from sonomics.cases.image import Grid
from sonomics.cases.masks import MaskRules
from sonomics.cases.outlines.annotation import Annotation, Wanted, distinctly_named, pick
from sonomics.cases.outlines.dicom_names import region_name
from sonomics.cases.outlines.sketch import Sketch
from sonomics.cases.polygons import Outline, lifted, merge
from sonomics.cases.raster import Raster
from sonomics.errors import InputError

# In slices.
_ON_SLICE = 0.1


@dataclass(frozen=True, slots=True)
class Segmentation:
    """Frames that say where they lie. Only those that hold something need be stored."""

    name: str
    outlines: list[Outline]
    """Each segment's patches, which are named by the index of their frame."""
    planes: list[Plane]
    stated_step: float
    references: frozenset[str]
    notes: tuple[str, ...]
    has_frames: bool = False

    def place(self, image: Raster, wanted: Wanted) -> list[Region]:
        first = self.planes[0]
        depths = np.array([plane.position for plane in self.planes]) @ first.normal
        step = self._step(depths, first.normal, image)
        slices = np.rint((depths - depths.min()) / step).astype(int).tolist()
        limits.check_size((max(slices) + 1, *first.shape), self.name)
        grid = self.planes[int(depths.argmin())].grid(max(slices) + 1, step)
        for plane, index in zip(self.planes, slices, strict=True):
            drift = np.subtract(plane.position, grid.point((index, 0, 0)))
            if not plane.is_like(first) or np.linalg.norm(drift) > max(step, *plane.spacing) / 4:
                raise InputError(f"{self.name} has frames that do not stack into one volume.")
        regions = []
        for outline in pick(self.outlines, wanted, self.name):
            parts = [lifted(patch, 0, slices[int(patch.name)]) for patch in outline.patches]
            regions.append(replace(merge(outline.name, parts), notes=self.notes))
        mask = Raster(self.name, np.broadcast_to(False, grid.shape), grid, space=grid)
        return align(regions, mask, image, MaskRules())

    def _step(self, depths: NDArray[Any], normal: NDArray[Any], image: Raster) -> float:
        """Frames may be missing and the stated distance wrong, so the first that fits them all."""
        gaps = np.diff(np.unique(depths.round(3)))
        candidates = [self.stated_step, _step_along(normal, image.space), *np.sort(gaps)[:1], 1.0]
        for step in candidates:
            if 1e-3 < step < 1e3:
                slices = (depths - depths.min()) / step
                if np.abs(slices - np.rint(slices)).max() < _ON_SLICE:
                    return float(step)
        raise InputError(f"{self.name} has frames at uneven distances, unlike {image.name}.")


def read_seg(dataset: Dataset, path: Path) -> Annotation:
    count = frame_count(dataset)
    limits.SEGMENT_FRAMES.check(count, path)
    limits.REGIONS.check(len(dataset.SegmentSequence), path)
    if len(dataset.PerFrameFunctionalGroupsSequence) != count:
        raise ValueError("frames without a description")
    patches: dict[int, list[Region]] = {}
    for index, stored in enumerate(decode_frames(dataset, path)):
        for number, inside in _segments_in(stored, dataset, index):
            if patch := Region.from_mask(str(index), inside):
                patches.setdefault(number, []).append(patch)
    if not patches:
        raise InputError(f"{path.name}: the mask is empty.")

    outlines, empty = [], []
    for segment in dataset.SegmentSequence:
        number, label = int(segment.SegmentNumber), str(segment.get("SegmentLabel") or "").strip()
        name = region_name(label, number, dataset)
        if number in patches:
            outlines.append(
                Outline(name, (), tuple(patches.pop(number)), aliases=(label, str(number)))
            )
        elif number:  # A label map describes its background as segment 0.
            empty.append(name)
    if patches:
        raise ValueError("pixels of a segment that is not described")
    outlines = distinctly_named(outlines, path.name)

    planes = [plane for index in range(count) if (plane := plane_of(dataset, index))]
    if len(planes) < count:
        return _on_pictures(outlines, dataset, path.name)
    notes = [f"left out as empty: {', '.join(empty)}"] if empty else []
    if dataset.SegmentationType == "FRACTIONAL":
        notes.append("the fractional segmentation was cut at one half")
    measures = functional_group(dataset, 0, "PixelMeasuresSequence")
    step = abs(float(measures.get("SpacingBetweenSlices") or 0))
    uids = [each.get("SeriesInstanceUID") for each in dataset.get("ReferencedSeriesSequence") or ()]
    references = frozenset(str(uid) for uid in (*uids, dataset.get("FrameOfReferenceUID")) if uid)
    return Segmentation(path.name, outlines, planes, step, references, tuple(notes))


def _segments_in(
    stored: NDArray[Any], dataset: Dataset, index: int
) -> Iterator[tuple[int, NDArray[Any]]]:
    if dataset.SegmentationType == "LABELMAP":
        yield from ((value, stored == value) for value in np.unique(stored).tolist() if value)
        return
    identity = functional_group(dataset, index, "SegmentIdentificationSequence")
    if dataset.SegmentationType == "FRACTIONAL":
        stored = stored >= int(dataset.MaximumFractionalValue) / 2
    yield int(identity.ReferencedSegmentNumber), stored


def _on_pictures(outlines: list[Outline], dataset: Dataset, name: str) -> Sketch:
    """Ultrasound has no position, so each frame names the picture and frame that it is on."""
    by_frame, uids = [], set()
    for outline in outlines:
        for patch in outline.patches:
            derivation = functional_group(dataset, int(patch.name), "DerivationImageSequence")
            source = (derivation.get("SourceImageSequence") or [Dataset()])[0]
            uids.add(str(source.get("ReferencedSOPInstanceUID") or ""))
            frame = int(source.get("ReferencedFrameNumber") or 0) or None
            if frame is None and len(outline.patches) > 1:
                raise InputError(
                    f"{name} has frames that give neither a position nor a frame of one loop. "
                    "Export one segmentation per picture."
                )
            by_frame.append(replace(outline, patches=(patch,), frame=frame))
    if len(uids) > 1:
        raise InputError(f"{name} is drawn on {len(uids)} pictures. Export one file per picture.")
    return Sketch(
        name, by_frame, (dataset.Rows, dataset.Columns), references=frozenset(uids - {""})
    )


def _step_along(normal: NDArray[Any], grid: Grid | None) -> float:
    if grid is None or grid.ndim != 3:
        return 0
    return grid.spacing[int(np.argmax(np.abs(normal @ grid.steps) / grid.spacing))]
