"""The rasteriser that all outline formats share."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import limits
from sonomics.cases.case import Region
from sonomics.cases.image import Box, relative
from sonomics.cases.raster import size_text
from sonomics.errors import InputError

Ring = NDArray[np.float64]

# A hand that follows the picture's edge slips over it by a pixel or two.
_OVERSHOOT_PX = 2
_ARC_VERTICES = 180


class Fill(Enum):
    """How the rings of an outline make up its area."""

    UNION = auto()
    """Whatever a ring winds around, so a stroke that crosses itself cuts no hole."""
    NESTED = auto()
    """A ring inside another is a hole, as is a keyhole. Rings that only overlap are united."""
    EVEN_ODD = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """The closed polygons, and any painted patches, of one region."""

    name: str
    rings: tuple[Ring, ...]
    """Vertices as (row, column). The centre of the first pixel is (0, 0)."""
    patches: tuple[Region, ...] = ()
    fill: Fill = Fill.UNION
    frame: int | None = None
    aliases: tuple[str, ...] = ()
    fault: str | None = None
    """Why the file's reader could not make it out."""

    def rasterise(self, shape: tuple[int, ...]) -> Region:
        if self.fault:
            raise InputError(f"outline {self.name} {self.fault}")
        region = self.pixels(shape)
        if region is None:
            raise InputError(f"outline {self.name} is empty: it encloses no pixel")
        return region

    def pixels(self, shape: tuple[int, ...]) -> Region | None:
        """The pixels whose centres are inside.

        A centre on the upper or left edge is inside, so that neighbours share no pixel.
        """
        rings = [ring for ring in self.rings if len(ring) >= 3]
        ends = [[(s.start, s.stop - 1) for s in patch.box] for patch in self.patches]
        if not rings and not ends:
            return None
        self._check_fits(np.vstack([*rings, *map(np.transpose, ends)]), shape)
        crossings = sum(np.abs(np.diff(ring[:, 0])).sum() for ring in rings)
        limits.CROSSINGS.check(int(crossings), f"outline {self.name}")
        parts = [part for ring in rings if (part := self._filled(ring, shape))]
        parts += self.patches
        if not parts:
            return None
        merged = parts[0] if len(parts) == 1 else merge(self.name, parts, self.fill)
        box = tuple(
            slice(max(side.start, 0), min(side.stop, length))
            for side, length in zip(merged.box, shape, strict=True)
        )
        if any(side.start >= side.stop for side in box):
            return None
        return Region.from_mask(self.name, merged.within(box), (box[0].start, box[1].start))

    def _check_fits(self, points: NDArray[Any], shape: tuple[int, ...]) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        margin = 0.5 + _OVERSHOOT_PX
        if not ((low >= -margin).all() and (high <= np.array(shape) - 1 + margin).all()):
            raise InputError(
                f"outline {self.name} runs off the {size_text(shape)} image: it spans columns "
                f"{low[1]:.0f} to {high[1]:.0f} and rows {low[0]:.0f} to {high[0]:.0f}"
            )

    def _filled(self, ring: Ring, shape: tuple[int, ...]) -> Region | None:
        corner = np.ceil(ring.min(axis=0)).clip(0, shape).astype(int)
        height, width = np.ceil(ring.max(axis=0)).clip(0, shape).astype(int) - corner
        winding = _winding(ring - corner, height, width)
        inside = winding if self.fill is Fill.UNION else winding & 1
        return Region.from_mask(self.name, inside, tuple(corner.tolist()))


def merge(name: str, parts: Sequence[Region], fill: Fill = Fill.UNION) -> Region:
    """The parts as one region, in the box around them all."""
    box: Box = tuple(
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*(part.box for part in parts), strict=True)
    )
    inside = np.zeros([side.stop - side.start for side in box], bool)
    if fill is Fill.NESTED:
        # A contour that is stored twice is not its own hole.
        distinct = {(repr(part.box), part.inside.tobytes()): part for part in parts}
        parts = sorted(distinct.values(), key=lambda part: -part.size)
    for part in parts:
        window = inside[relative(part.box, box)]
        if fill is Fill.EVEN_ODD or (fill is Fill.NESTED and window[part.inside].all()):
            window ^= part.inside
        else:
            window |= part.inside
    return Region(name, box, inside)


def lifted(region: Region, axis: int, index: int) -> Region:
    """A 2D region as one slice of a volume."""
    box = (*region.box[:axis], slice(index, index + 1), *region.box[axis:])
    return Region(region.name, box, np.expand_dims(region.inside, axis), region.notes)


def from_corner(points: Any) -> Ring:
    """Vertices given as x, y from the picture's corner, half a pixel before the first centre."""
    return np.array(points, np.float64).reshape(-1, 2)[:, ::-1] - 0.5


def rectangle(
    left: float, top: float, right: float, bottom: float, rounding: tuple[float, float] = (0, 0)
) -> Ring:
    """From its sides, counted from the picture's corner, and the two radii of its corners."""
    dx, dy = rounding
    centres = [(right - dx, bottom - dy), (left + dx, bottom - dy)]
    centres += [(left + dx, top + dy), (right - dx, top + dy)]
    if not (dx or dy):
        return from_corner(centres)
    angles = np.linspace(0, 2 * np.pi, 4 * _ARC_VERTICES)
    arcs = np.column_stack([dx * np.cos(angles), dy * np.sin(angles)])
    return from_corner(np.repeat(centres, _ARC_VERTICES, axis=0) + arcs)


def ellipse(left: float, top: float, right: float, bottom: float) -> Ring:
    return rectangle(left, top, right, bottom, ((right - left) / 2, (bottom - top) / 2))


def _winding(vertices: NDArray[np.float64], height: int, width: int) -> NDArray[np.int32]:
    """Each pixel's winding number: the signed count of edges that cross its row to its left."""
    y0, x0 = vertices.T
    y1, x1 = np.roll(vertices, -1, axis=0).T
    first = np.ceil(np.minimum(y0, y1)).clip(0, height).astype(int)
    counts = np.ceil(np.maximum(y0, y1)).clip(0, height).astype(int) - first
    edge = np.repeat(np.arange(len(vertices)), counts)
    row = np.arange(edge.size) + (first - counts.cumsum() + counts)[edge]
    rise = (y1 - y0)[edge]
    crossing = x0[edge] + (row - y0[edge]) * (x1 - x0)[edge] / rise
    steps = np.zeros((height, width + 1), np.int32)
    column = np.ceil(crossing).clip(0, width).astype(int)
    np.add.at(steps, (row, column), np.sign(rise).astype(np.int32))
    return steps[:, :width].cumsum(axis=1, dtype=np.int32)
