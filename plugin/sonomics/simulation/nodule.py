"""A thyroid nodule, described by the signs that a sonographer reports."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomics.errors import SettingsError
from sonomics.simulation.plane import Field, Plane, inside, line, paint

_FLUID_DB = -23.0
"""Fluid is never quite black: side lobes carry echoes into it."""
_HALO_DB = -10.0
_FOCUS_DB = 24.0
_FOCUS_WIDTH_MM = 0.5
_SPICULES = 11
_HILUM_DB = 2.0
_RIND_DB = 5.0
_MICROCYST_MM = 0.9
_STRANDS = 17


@dataclass(frozen=True, kw_only=True)
class Nodule:
    """Each field is one sign. Under one seed, changing it leaves the others and the speckle."""

    diameter_mm: float = 11.0
    """Of the circle with the same area, which no other sign changes."""
    height_to_width: float = 0.75
    """Before any tilt. Above 1 the nodule is taller than wide."""
    tilt_degrees: float = 0.0
    """Anticlockwise on the screen."""
    lobulation: float = 0.0
    """The root-mean-square height of rounded lobes, as a share of the radius; 0.1 is marked."""
    spiculation: float = 0.0
    """The length of the longest spikes, as a share of the radius; 0.4 is marked."""
    margin_blur_mm: float = 0.2
    """The width over which the nodule fades into the gland, from 90% to 10%."""
    echogenicity_db: float = -6.0
    """Of the solid part, against the gland. Strap muscle is at about −11."""
    heterogeneity_db: float = 0.0
    """The standard deviation of blotches in the solid part."""
    cystic_share: float = 0.0
    """The share of the area that is fluid."""
    posterior_db: float = 0.0
    """Behind the thickest part: negative is a shadow, positive is enhancement."""
    halo_mm: float = 0.0
    """The thickness of a dark rim, outside the outline."""
    foci: int = 0
    """The number of punctate echogenic foci."""
    microcysts: int = 0
    """The number of tiny fluid spaces."""
    hilum_share: float = 0.0
    """The share of the area that is a bright centre, as in a normal lymph node."""
    fading_db: float = 0.0
    """How much darker the nodule is at its bottom than at its top."""
    capsule_db: float = 0.0
    """The brightness of a thin line along the outline, above what is there."""
    rind_mm: float = 0.0
    """The thickness of a bright, featureless band outside the outline."""
    layers_db: float = 0.0
    """The standard deviation of level layers in the surrounding tissue."""
    strands_db: float = 0.0
    """The amplitude of strands that radiate into the surrounding tissue."""

    def __post_init__(self) -> None:
        for name in ("diameter_mm", "height_to_width", "margin_blur_mm"):
            if not getattr(self, name) > 0:
                raise SettingsError(f"A nodule's {name} must be above 0: {getattr(self, name)}.")
        sizes = ("lobulation", "spiculation", "heterogeneity_db", "halo_mm", "rind_mm")
        for name in (*sizes, "foci", "microcysts"):
            if not getattr(self, name) >= 0:
                raise SettingsError(f"A nodule's {name} must be 0 or more: {getattr(self, name)}.")
        for name in ("cystic_share", "hilum_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise SettingsError(f"A nodule's {name} must be 0 to 1: {getattr(self, name)}.")


def draw_nodule(
    backscatter_db: Field, nodule: Nodule, plane: Plane, depth_mm: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Paint the nodule on the midline, in place, and return its true outline.

    Every random number is drawn whether or not its sign is present, so that no sign moves another.
    """
    # Coordinates in which the nodule is the unit disc, apart from its lobes and spikes.
    offset = plane.x + 1j * (depth_mm - plane.y)
    upright = offset * complex(np.exp(-1j * np.radians(nodule.tilt_degrees)))
    stretch = nodule.height_to_width**0.5
    disc = (upright.real * stretch + 1j * upright.imag / stretch) / (nodule.diameter_mm / 2)
    radius = np.abs(disc) + 1e-6
    mm_per_radius = (np.abs(offset) + 1e-6 * nodule.diameter_mm) / radius

    angles, edge = _edge(nodule, rng)
    distance = (radius - np.interp(np.angle(disc), angles, edge)) * mm_per_radius
    mask: NDArray[np.bool_] = distance < 0
    if not mask.any():
        raise SettingsError("The nodule covers no pixel. Enlarge it, or the scanner's shape.")

    layers_rng, microcysts_rng = rng.spawn(2)
    if nodule.layers_db:
        backscatter_db += nodule.layers_db * plane.noise(layers_rng, 0.4, 6.0)
    if nodule.strands_db:
        strands = nodule.strands_db * np.cos(_STRANDS * np.angle(offset))
        backscatter_db += strands * inside(distance - nodule.diameter_mm / 2, 2.0)
    if nodule.rind_mm:
        paint(backscatter_db, inside(distance - nodule.rind_mm, 1.5), _RIND_DB)

    halo_db = _HALO_DB + 3 * plane.noise(rng, 2.0, 2.0)
    if nodule.halo_mm:
        rim = np.abs(distance - nodule.halo_mm / 2) - nodule.halo_mm / 2
        paint(backscatter_db, inside(rim, 0.4), halo_db)

    content = nodule.echogenicity_db + nodule.heterogeneity_db * _standardised(
        plane.noise(rng, 1.1, 1.4), mask
    )
    content += nodule.fading_db * disc.imag / 2
    if nodule.hilum_share:
        paint(content, inside(radius - nodule.hilum_share**0.5, 0.15), _HILUM_DB)
    # Fluid gathers in pockets, and sooner in the middle than at the wall.
    dryness = plane.noise(rng, 3.0, 3.0) + distance * (8 / nodule.diameter_mm)
    if nodule.cystic_share:
        level = np.quantile(dryness[mask], nodule.cystic_share)
        paint(content, inside(dryness - level, 0.45), _FLUID_DB)
    paint(backscatter_db, inside(distance, nodule.margin_blur_mm), content)
    backscatter_db += nodule.capsule_db * line(distance, 0.4)

    thickness = np.cumsum(mask, axis=0)
    behind = (thickness == thickness[-1]) & ~mask
    backscatter_db += nodule.posterior_db * behind * thickness / thickness.max()

    def distances_from_spots(shares: NDArray[np.float64]) -> Iterator[Field]:
        for turn, reach in shares:
            spot = 0.75 * edge.min() * np.sqrt(reach) * np.exp(2j * np.pi * turn)
            yield np.abs(offset - offset.flat[np.abs(disc - complex(spot)).argmin()])

    for away in distances_from_spots(microcysts_rng.random((nodule.microcysts, 2))):
        paint(backscatter_db, inside(away - _MICROCYST_MM / 2, 0.2), _FLUID_DB)
    for away in distances_from_spots(rng.random((nodule.foci, 2))):
        paint(backscatter_db, line(away, _FOCUS_WIDTH_MM), _FOCUS_DB)
    return mask


def _edge(nodule: Nodule, rng: np.random.Generator) -> tuple[Field, Field]:
    """The outline's radius by angle, enclosing the area of the unit disc."""
    angles = np.linspace(-np.pi, np.pi, 721)
    orders = np.arange(3, 8)[:, None]
    waves = rng.uniform(0.3, 1, orders.shape) * np.cos(
        orders * angles + rng.uniform(0, 2 * np.pi, orders.shape)
    )
    lobes = waves.sum(axis=0)

    tips = (np.arange(_SPICULES) + rng.uniform(0, 0.6, _SPICULES)) * 2 * np.pi / _SPICULES
    from_tip = np.abs((angles - tips[:, None] + np.pi) % (2 * np.pi) - np.pi)
    spikes = rng.uniform(0.4, 1, (_SPICULES, 1)) * np.maximum(1 - from_tip / 0.16, 0)

    edge = np.exp(nodule.lobulation * lobes / lobes.std()) + nodule.spiculation * spikes.max(axis=0)
    return angles, edge / np.sqrt(np.mean(edge**2))


def _standardised(field: Field, mask: NDArray[np.bool_]) -> Field:
    """The field with mean 0 and deviation 1 in the mask, so that it leaves echogenicity alone."""
    scaled: Field = (field - field[mask].mean()) / (field[mask].std() or 1)
    return scaled
