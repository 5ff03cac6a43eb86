"""A scan's scale, where it comes from the user or from the panel that holds the region."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sonomics.cases.case import Region, Scan
from sonomics.cases.raster import Panel, long_sides
from sonomics.errors import InputError

Spacing = float | Sequence[float]

_PRINT_SPACINGS = {round(25.4 / dpi, 6) for dpi in (72, 96, 120, 144, 150, 300, 600)}
_SAME_SCALE = 1e-3


def is_print_spacing(spacing: tuple[float, ...]) -> bool:
    """Converters turn a picture's dots per inch into a spacing, which then travels on."""
    rows, columns = spacing
    return rows == columns and round(rows, 6) in _PRINT_SPACINGS


def is_same_scale(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    """Apart from how a header rounds it."""
    return all(math.isclose(a, b, rel_tol=_SAME_SCALE) for a, b in zip(one, other, strict=True))


def with_spacing(scan: Scan, spacing: Spacing) -> Scan:
    """The scan with a spacing in mm: one number, or one per axis in array order."""
    grid = scan.image.grid
    try:
        steps = np.ravel(spacing).astype(float).tolist()
    except (TypeError, ValueError):
        steps = [math.nan]
    if not all(0 < step < math.inf for step in steps):
        raise InputError(f"{scan.name}: the spacing must be a positive number, not {spacing!r}.")
    is_slice = len(long_sides(grid.shape)) < grid.ndim
    if len(steps) == 1:
        # A pixel size says nothing about how far apart a calibrated volume's slices are.
        keeps_depth = grid.ndim == 3 and not is_slice and scan.unit == "mm"
        steps = [grid.spacing[0], *steps * 2] if keeps_depth else steps * grid.ndim
    elif len(steps) == 2 and grid.ndim == 3 and is_slice:
        flat_axis = grid.shape.index(1)
        steps.insert(flat_axis, grid.spacing[flat_axis])
    if len(steps) != grid.ndim:
        raise InputError(f"{scan.name} has {grid.ndim} axes, but the spacing has {len(steps)}.")
    image = replace(scan.image, grid=replace(grid, spacing=tuple(steps)))
    return replace(scan, image=image, unit="mm", is_rescaled=True)


def panel_spacing(panels: Sequence[Panel], region: Region, scan_name: str) -> tuple[float, ...]:
    """The one scale of the panels that the region lies in."""
    scales = sorted({panel.spacing_mm for panel in panels if _touches(region, panel)})
    if not scales:
        raise InputError(
            f"{scan_name}: the mask lies outside the calibrated parts of the screen. "
            "Check the mask, or give `spacing`."
        )
    if not all(is_same_scale(scales[0], scale) for scale in scales):
        listed = " and ".join(f"{columns:g} x {rows:g} mm" for rows, columns in scales)
        raise InputError(
            f"{scan_name}: the mask lies across parts of the screen with pixels of {listed}. "
            "Keep each region within one."
        )
    return scales[0]


def _touches(region: Region, panel: Panel) -> bool:
    overlap = tuple(
        slice(max(side.start - own.start, 0), max(side.stop - own.start, 0))
        for side, own in zip(panel.box, region.box, strict=True)
    )
    return bool(region.inside[overlap].any())
