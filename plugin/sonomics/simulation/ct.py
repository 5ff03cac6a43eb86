"""A simulated unenhanced CT of the neck, at the level of the thyroid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from sonomics.simulation.plane import Field, Plane, inside, paint

_FIELD_OF_VIEW_MM = 128.0
_SLICE_MM = 2.5
_AIR, _FAT, _BLOOD, _MUSCLE, _MARROW, _CORTEX = -1000, -95, 42, 55, 260, 850
"""In Hounsfield units."""


@dataclass(frozen=True, eq=False)
class CtPhantom:
    """Axial slices as (plane, row, column), from the feet up, with the throat at the top."""

    hounsfield: NDArray[np.int16]
    gland: NDArray[np.bool_]
    """All thyroid tissue, with any nodule."""
    nodule: NDArray[np.bool_]
    spacing_mm: tuple[float, float, float]


def simulate_ct(*, nodule: bool, slices: int = 3, size: int = 256, seed: int = 0) -> CtPhantom:
    """Slices of `size` × `size` pixels, centred on a nodule or on where it would have been."""
    rng = np.random.default_rng(seed)
    pixel_mm = _FIELD_OF_VIEW_MM / size
    plane = Plane.of((size, size), pixel_mm)
    bent = plane.warped(rng, by_mm=0.9, over_mm=16)
    neck = _surroundings(bent) + 3 * plane.noise(rng, 3, 3)
    trachea = bent.ellipse((40, 0), (9.5, 8.5))

    # Iodine makes the gland denser than muscle; a nodule holds less of it.
    gland_hu, mottle_hu = rng.normal(105, 13), rng.uniform(2, 9)
    lobe_mm, noise_hu = rng.uniform(7.5, 9.5), rng.uniform(7, 12)
    side, radius_mm = rng.choice([-1, 1]), rng.uniform(3.5, 6.5)
    nodule_hu = gland_hu - rng.uniform(15, 60)
    lobe_x = 8.5 + lobe_mm
    centre = (42 + rng.uniform(-2, 2), side * lobe_x)
    across_nodule = np.hypot(bent.y - centre[0], bent.x - centre[1])

    images, glands, nodules = [], [], []
    for z_mm in (np.arange(slices) - (slices - 1) / 2) * _SLICE_MM:
        taper = float(max(1 - (z_mm / 24) ** 2, 0.01) ** 0.5)
        radii = (1.35 * lobe_mm * taper, lobe_mm * taper)
        lobes = Plane(bent.y, np.abs(bent.x)).ellipse((42, lobe_x), radii)
        isthmus = bent.ellipse((31, 0), (5.5 * taper, 16))
        gland = np.maximum(-1.5 * np.logaddexp(-lobes / 1.5, -isthmus / 1.5), 1.5 - trachea)
        lesion = np.hypot(across_nodule, z_mm) - radius_mm
        content = gland_hu + mottle_hu * plane.noise(rng, 2, 2)
        if nodule:
            paint(content, inside(lesion, 1.5), content + nodule_hu - gland_hu)

        image = neck.copy()
        paint(image, inside(gland, 0.8), content)
        paint(image, inside(trachea - 1.5, 0.8), 70)
        paint(image, inside(trachea, 0.8), _AIR)
        # Reconstruction correlates the noise of neighbouring pixels.
        grain = ndimage.gaussian_filter(rng.standard_normal(image.shape), 0.35 / pixel_mm)
        images.append(image + noise_hu * grain / grain.std())
        glands.append(gland < -0.5)  # clear of the edge, where fat is averaged in
        nodules.append(glands[-1] & (lesion < 0) & nodule)

    hounsfield = np.rint(np.maximum(images, -1024)).astype(np.int16)
    spacing_mm = (_SLICE_MM, pixel_mm, pixel_mm)
    return CtPhantom(hounsfield, np.array(glands), np.array(nodules), spacing_mm)


def _surroundings(plane: Plane) -> Field:
    """Everything but the gland and the airway. One side is drawn, and mirrored."""
    half = Plane(plane.y, np.abs(plane.x))
    image = np.full_like(plane.y, _AIR)
    for centre, radii, hounsfield in (
        ((66, 0), (52, 57), 30),  # skin
        ((66, 0), (50.5, 55.5), _FAT),
        ((92, 0), (21, 39), _MUSCLE),  # nape
        ((73, 34), (11, 9), _MUSCLE),  # scalenes
        ((38, 38), (10, 7), _MUSCLE),  # sternocleidomastoid
        ((24, 11), (3.5, 10), _MUSCLE),  # strap muscles
        ((61, 12), (4, 6), _MUSCLE),  # longus colli
        ((55, 27), (3.8, 3.8), _BLOOD),  # carotid
        ((54, 38), (5, 6), _BLOOD),  # jugular
        ((55, 0), (3.5, 7), 35),  # oesophagus
        ((98, 0), (10, 2.5), _CORTEX),  # spinous process
        ((83, 0), (10, 15), _CORTEX),  # vertebral arch
        ((76, 17), (3.5, 7), _CORTEX),  # transverse process
        ((83, 0), (7, 11), 25),  # spinal canal
        ((69, 0), (8.5, 12), _CORTEX),  # vertebral body
        ((69, 0), (7, 10.5), _MARROW),
    ):
        paint(image, inside(half.ellipse(centre, radii), 0.8), hounsfield)
    return image
