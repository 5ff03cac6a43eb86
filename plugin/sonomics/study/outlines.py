"""An outline as another reader might have drawn it."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from sonomics.cases import Region, Scan

# As shares of the lesion's radius: how far the whole margin moves in or out, how far each stretch
# of it does, and how long a stretch is.
BIAS, WOBBLE, STRETCH = 0.05, 0.08, 0.3


def perturb(scan: Scan, region: Region, generator: np.random.Generator) -> Region:
    """Moves the margin along its normal by a smooth random distance."""
    grid = scan.image.grid
    spacing, extends = np.array(grid.spacing), np.array(grid.shape) > 1
    radius = (region.size * spacing[extends].prod()) ** (1 / extends.sum()) * 0.6
    reach = np.ceil(3 * (BIAS + WOBBLE) * radius / spacing).astype(int) + 1
    box = tuple(
        slice(max(side.start - margin, 0), min(side.stop + margin, length))
        for side, margin, length in zip(region.box, reach.tolist(), grid.shape, strict=True)
    )
    inside = region.within(box)
    depth = distance_transform_edt(inside, spacing) - distance_transform_edt(~inside, spacing)
    depth -= np.sign(depth) * spacing[extends].min() / 2  # the margin lies between two pixels
    wobble = gaussian_filter(generator.normal(size=inside.shape), STRETCH * radius / spacing)
    wobble = (wobble - wobble.mean()) / wobble.std()
    moved = depth > radius * (BIAS * generator.normal() + WOBBLE * wobble)
    return Region.from_mask(region.name, moved, tuple(side.start for side in box)) or region
