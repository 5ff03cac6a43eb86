"""The rasteriser that all outline formats share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomics.cases.case import Region
from sonomics.cases.raster import size_text
from sonomics.errors import InputError

# A hand that follows the picture's edge slips over it by a pixel or two.
_OVERSHOOT_PX = 2


@dataclass(frozen=True, slots=True, eq=False)
class Outline:
    """A closed polygon."""

    name: str
    vertices: NDArray[np.float64]
    """(row, column) pairs. The centre of the first pixel is (0, 0)."""

    def rasterise(self, shape: tuple[int, ...]) -> Region:
        """The pixels whose centres it winds around, so a stroke that crosses itself cuts no hole.

        A centre on the upper or left edge is inside, so that neighbours share no pixel.
        """
        empty = InputError(f"outline {self.name} is empty: it encloses no pixel")
        if len(self.vertices) < 3:
            raise empty
        low, high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        margin = 0.5 + _OVERSHOOT_PX
        if not ((low >= -margin).all() and (high <= np.array(shape) - 1 + margin).all()):
            raise InputError(
                f"outline {self.name} runs off the {size_text(shape)} image: it spans columns "
                f"{low[1]:.0f} to {high[1]:.0f} and rows {low[0]:.0f} to {high[0]:.0f}"
            )
        corner = np.ceil(low).clip(0, shape).astype(int)
        height, width = np.ceil(high).clip(0, shape).astype(int) - corner
        winding = _winding(self.vertices - corner, height, width)
        region = Region.from_mask(self.name, winding, tuple(corner.tolist()))
        if region is None:
            raise empty
        return region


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
