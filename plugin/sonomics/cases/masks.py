"""The regions that a mask's values mean."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import mask_levels
from sonomics.cases.case import Region
from sonomics.cases.image import Box, corner_of, tight_box
from sonomics.cases.raster import Raster
from sonomics.errors import InputError


@dataclass(frozen=True, slots=True)
class MaskRules:
    """How a mask is taken. The defaults interpret it as people save it."""

    label: int | None = None
    """PyRadiomics' rule: exactly this value, in the files as SimpleITK reads them."""
    channel: int = 0
    """The channel or layer that holds `label`."""
    geometry_tolerance: float | None = None
    """How far two grids may differ and still be one: in pixels, and in direction cosines."""
    correct_mask: bool = True
    """Whether a mask on another grid is resampled, or else refused."""


def find_regions(mask: Raster) -> list[Region]:
    """One region per label or colour, on the mask's own grid."""
    values = _colours_as_values(mask) if mask.has_colour else mask.pixels
    return _regions(values, mask) if isinstance(values, np.ndarray) else values


def find_label(mask: Raster, rules: MaskRules) -> Region:
    """The pixels that equal the label, once fractions are cut off."""
    channels = mask.pixels if mask.has_colour else mask.pixels[..., np.newaxis]
    if not 0 <= rules.channel < channels.shape[-1]:
        raise InputError(
            f"{mask.name} has no label_channel {rules.channel}: "
            f"its channels count from 0 to {channels.shape[-1] - 1}."
        )
    values = channels[..., rules.channel]
    box = _occupied(values, mask)
    values = np.trunc(values[box]) if values.dtype.kind == "f" else values[box]
    region = Region.from_mask(str(rules.label), values == rules.label, corner_of(box))
    if region is None:
        present = [_value_name(value) for value in np.unique(values) if value]
        raise missing_region(mask.name, f"label {rules.label}", present)
    return region


def missing_region(mask_name: str, wanted: str, present: list[str]) -> InputError:
    listed = ", ".join(present[:20]) + (", ..." if len(present) > 20 else "")
    return InputError(f"{mask_name} has no {wanted}; it holds: {listed or 'only fractions'}.")


def _occupied(values: NDArray[Any], mask: Raster) -> Box:
    box = tight_box(values)
    if box is None:
        raise InputError(f"{mask.name}: the mask is empty.")
    return box


def _value_name(value: Any) -> str:
    return str(int(value)) if float(value).is_integer() else f"{value:.4g}"


def _regions(values: NDArray[Any], mask: Raster) -> list[Region]:
    box = _occupied(values, mask)
    crop = np.ascontiguousarray(values[box])
    if crop.dtype.kind == "f" and not np.isfinite(crop).all():
        return _regions(np.where(np.isfinite(values), values, 0), mask)
    top = crop.item(crop.argmax())
    if mask.lossy:
        mask_levels.check_survives_compression(top, mask.name)
    inside = crop == top
    if top > 0 and np.count_nonzero(inside) == np.count_nonzero(crop):
        return [Region(_value_name(top), box, inside)]

    labels = mask_levels.find_labels(crop, mask.name, lossy=mask.lossy)
    if labels is not None:
        return _split(crop, {_value_name(label): label for label in labels}, corner_of(box))
    note = "the mask's soft edge was cut at half its range"
    (region,) = _split(crop > top / 2, {_value_name(top): True}, corner_of(box))
    return [replace(region, notes=(note,))]


def _split(values: NDArray[Any], labels: dict[str, Any], corner: tuple[int, ...]) -> list[Region]:
    regions = (Region.from_mask(name, values == label, corner) for name, label in labels.items())
    return [region for region in regions if region]


def _colours_as_values(mask: Raster) -> NDArray[Any] | list[Region]:
    """The values of a mask in one colour, or the regions of one in several."""
    if mask.indices is not None and _has_label_palette(mask.indices, mask.pixels):
        return mask.indices
    box = _occupied(mask.pixels, mask)[:-1]
    crop = mask.pixels[box]
    colour = np.ascontiguousarray(np.moveaxis(crop[..., :3], -1, 0))
    strength = colour.max(axis=0)
    if crop.shape[-1] == 4:
        alpha = crop[..., 3]
        is_constant = alpha.shape == mask.grid.shape and alpha.min() == alpha.max()
        if alpha.any() and not is_constant:
            colour *= alpha > 0
            strength = _seen_through(alpha, strength) if colour.any() else alpha

    if not (colour[:2] == colour[1:]).all():
        codes = mask_levels.find_colours(colour, strength, mask.name, lossy=mask.lossy)
        if codes is not None:
            names = {f"#{code:06x}": code for code in np.unique(codes).tolist() if code}
            return _split(codes, names, corner_of(box))
    values = np.zeros(mask.grid.shape, strength.dtype)
    values[box] = strength
    return values


def _seen_through(alpha: NDArray[Any], strength: NDArray[Any]) -> NDArray[Any]:
    seen: NDArray[Any] = strength * (alpha / np.float32(alpha.max()))
    return (seen if strength.dtype.kind == "f" else np.rint(seen)).astype(strength.dtype)


def _has_label_palette(indices: NDArray[Any], pixels: NDArray[Any]) -> bool:
    """Whether indices are labels, as annotation tools write them, or only a way to store greys."""
    used, first = np.unique(indices, return_index=True)
    colours = pixels.reshape(indices.size, -1)[first, :3]
    is_grey = (colours == colours[:, :1]).all() and len(np.unique(colours)) == len(used)
    return bool(used[0] == 0 and not colours[0].any() and not is_grey)
