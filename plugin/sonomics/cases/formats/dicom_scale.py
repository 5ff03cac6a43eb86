"""The scale and position of a DICOM image."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pydicom import Dataset

from sonomics.cases.formats.dicom_file import functional_group
from sonomics.cases.formats.dicom_planes import plane_of
from sonomics.cases.image import Grid
from sonomics.cases.raster import Panel, Raster
from sonomics.cases.scale import is_print_spacing, is_same_scale
from sonomics.cases.sources import SLICE_MODALITIES

_CENTIMETRES = 3
_MM_PER_CM = 10


def add_geometry(raster: Raster, dataset: Dataset, index: int) -> None:
    """An ultrasound screen's own calibration comes first, then the pixel spacing."""
    shape = raster.grid.shape
    panels = tuple(_panels(dataset))
    spacing = _pair(functional_group(dataset, index, "PixelMeasuresSequence"), "PixelSpacing")
    is_placeholder = spacing and (spacing == (1, 1) or is_print_spacing(spacing))
    if is_placeholder and dataset.get("Modality") not in SLICE_MODALITIES:
        spacing = None

    if any(_was_resized(panel, shape) for panel in panels):
        raster.notes += ("the calibration is for a larger picture, so the scale is unknown",)
        spacing = None
    elif panels:
        raster.panels = panels
        if spacing and not any(is_same_scale(spacing, each.spacing_mm) for each in panels):
            raster.notes += (
                "PixelSpacing disagrees with the ultrasound calibration, which is used",
            )
        # Among several scales, only the region can choose.
        is_uniform = len({panel.spacing_mm for panel in panels}) == 1
        spacing = panels[0].spacing_mm if is_uniform else None
    elif not spacing and (spacing := _pair(dataset, "ImagerPixelSpacing")):
        raster.notes += ("the scale is that of the detector, without magnification",)

    if spacing:
        raster.grid, raster.calibrated = Grid.plain(shape, spacing), True
        if plane := plane_of(dataset, index):
            raster.space = replace(plane, spacing=spacing).grid(1, plane.thickness)
    elif (aspect := _pair(dataset, "PixelAspectRatio")) and aspect[0] != aspect[1]:
        raster.grid = Grid.plain(shape, (aspect[0] / aspect[1], 1.0))
        raster.notes += ("pixels are not square; lengths are in pixel widths",)


def _pair(dataset: Dataset, keyword: str) -> tuple[float, ...] | None:
    """Two positive numbers, for rows and for columns."""
    if keyword not in dataset or dataset[keyword].VM != 2:
        return None
    pair = tuple(float(value or 0) for value in dataset[keyword].value)
    return pair if all(0 < value < math.inf for value in pair) else None


def _panels(dataset: Dataset) -> Iterator[Panel]:
    """The regions whose two axes are lengths, unlike spectra, traces and grey bars."""
    for region in dataset.get("SequenceOfUltrasoundRegions") or ():
        if any(region.get(f"PhysicalUnits{axis}Direction") != _CENTIMETRES for axis in "YX"):
            continue
        deltas = [abs(region.get(f"PhysicalDelta{axis}") or 0) for axis in "YX"]
        if all(0 < delta < math.inf for delta in deltas):
            box = (
                slice(region.RegionLocationMinY0, region.RegionLocationMaxY1 + 1),
                slice(region.RegionLocationMinX0, region.RegionLocationMaxX1 + 1),
            )
            yield Panel(box, tuple(round(delta * _MM_PER_CM, 9) for delta in deltas))


def _was_resized(panel: Panel, shape: tuple[int, ...]) -> bool:
    """A panel that overshoots the picture shows that, unless its other side still fits exactly."""
    excess = [side.stop - length for side, length in zip(panel.box, shape, strict=True)]
    # Scanners disagree on whether the last pixel is inclusive.
    return max(excess) > 1 and min(excess) not in (0, 1)
