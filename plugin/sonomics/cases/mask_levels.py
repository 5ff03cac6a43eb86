"""Tells labels, soft edges and images apart, in a mask that holds more than one value."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import limits
from sonomics.errors import InputError

# Whole numbers below this count labels; from here on they may be shades of grey.
_FIRST_SHADE = 32
_FULL_SCALES = (1, 255, 65535)
_FEW_VALUES = 8
# Anti-aliasing, and enlarging a mask several times, blend this far on either side of the edge.
_EDGE_PX = 3
# JPEG's ripples, as shares of the range: their peaks, and their height where they are flat.
_RIPPLE_PEAK, _RIPPLE_FLAT = 1 / 3, 1 / 8
_HUE_TOLERANCE = 0.25


def find_labels(values: NDArray[Any], name: str, *, lossy: bool) -> NDArray[Any] | None:
    """The labels, or None for a single region with a soft or noisy edge."""
    present = np.unique(values[values != 0])
    top = present[-1]
    if len(present) > limits.REGIONS.most and top > 1:
        raise _not_a_mask(name, len(present))
    is_whole = values.dtype.kind != "f" or not (present % 1).any()
    is_numbered = is_whole and top < _FIRST_SHADE
    if is_numbered and present[0] > 0 and len(present) <= _FEW_VALUES:
        return present

    solid = _solid_values(values)
    thin_count = len(present) - len(solid)
    is_noisy = lossy or thin_count > max(len(solid), _FEW_VALUES)
    if thin_count and not is_numbered and _is_one_soft_region(values, solid, is_noisy, lossy):
        return None
    if len(present) > _FEW_VALUES and _is_textured(values, lossy):
        raise _not_a_mask(name, len(present))
    if present[0] < 0:
        raise InputError(f"{name} holds negative values. Save the background as 0.")
    if thin_count and (is_noisy or not is_whole or top in _FULL_SCALES):
        raise _blurred(name, f"{len(present)} values")
    return present


def find_colours(
    colour: NDArray[Any], strength: NDArray[Any], name: str, *, lossy: bool
) -> NDArray[np.int32] | None:
    """Each pixel's colour as 0xRRGGBB, or None if all are shades of one. Channels come first."""
    if colour.dtype != np.uint8:
        colour = np.rint(colour * (255 / colour.max()))
    red, green, blue = colour.astype(np.int32)
    codes: NDArray[np.int32] = red << 16 | green << 8 | blue
    present = np.unique(codes[codes != 0])
    if len(present) > 1 and not lossy and len(_solid_values(codes)) == len(present):
        return codes

    brightest = colour.max(axis=0)
    is_lit = brightest > _RIPPLE_PEAK * brightest.max()
    hues = colour[:, is_lit] / brightest[is_lit]
    is_other = np.zeros_like(is_lit)
    is_other[is_lit] = abs(hues - np.median(hues, axis=1)[:, None]).max(axis=0) > _HUE_TOLERANCE
    # JPEG keeps colour at half the resolution, so the hue strays along every edge.
    if _solid_values(is_other).size if lossy else is_other.any():
        if _is_textured(strength, lossy):
            raise _not_a_mask(name, len(present))
        raise _blurred(name, "several colours")
    return None


def check_survives_compression(top: Any, name: str) -> None:
    if top < _FIRST_SHADE:
        raise InputError(
            f"{name} is a JPEG mask whose values end at {top}, so compression has destroyed its "
            "outline. Save it as PNG."
        )


def _is_one_soft_region(
    values: NDArray[Any], solid: NDArray[Any], is_noisy: bool, lossy: bool
) -> bool:
    """Whether in-between values only line the edge of one plateau."""
    from scipy import ndimage

    top = float(values.max())
    is_high = values > top / 2
    flat, peak = (_RIPPLE_FLAT * top, _RIPPLE_PEAK * top) if is_noisy else (0, 0)
    if ((solid > flat) & (solid < top - flat)).any():
        return False
    if lossy or top in _FULL_SCALES:
        has_plateau = np.median(values[is_high]) >= top * (1 - _RIPPLE_FLAT) or top in solid
    else:
        has_plateau = top in solid or np.median(values[is_high]) >= top * 0.99
    width = 2 * _EDGE_PX + 1
    nearby_peak = ndimage.maximum_filter(values.astype(np.float32), width, mode="constant")
    on_edge = (nearby_peak > top / 2) & ~ndimage.minimum_filter(is_high, width, mode="constant")
    is_between = np.abs(values - is_high * top) > peak
    # Far from the plateau, they are a second label, unless they are a noisy mask's thin spur.
    is_apart = is_between & (nearby_peak < top - peak)
    has_second_label = _solid_values(is_apart).size if is_noisy else is_apart.any()
    return bool(top > 0 and has_plateau and not has_second_label and on_edge[is_between].all())


def _solid_values(values: NDArray[Any]) -> NDArray[Any]:
    """The non-zero values that fill a 3 x 3 patch of some slice."""
    values = np.atleast_2d(values.squeeze())
    middle = values[..., 1:-1]
    in_row = (values[..., :-2] == middle) & (middle == values[..., 2:])
    rows = np.where(in_row, middle, 0)
    centre = rows[..., 1:-1, :]
    is_solid = (centre != 0) & (rows[..., :-2, :] == centre) & (centre == rows[..., 2:, :])
    return np.unique(centre[is_solid])


def _is_textured(values: NDArray[Any], lossy: bool) -> bool:
    """Whether neighbours differ as often as in tissue, which they do not in any drawing."""
    if lossy:  # Ripples make them differ everywhere, but stay near the few levels drawn.
        counts = np.sort(np.histogram(values, bins=16)[0])
        return bool(counts[-3:].sum() < 0.9 * values.size)
    pixels = values[values != 0]
    return bool(np.count_nonzero(pixels[1:] != pixels[:-1]) > pixels.size / 4)


def _not_a_mask(name: str, count: int) -> InputError:
    return InputError(
        f"{name}: the mask has {count} values and looks like an image; are the two swapped?"
    )


def _blurred(name: str, content: str) -> InputError:
    return InputError(
        f"{name} has {content}, which are neither clean labels nor one region with a soft edge. "
        "Save it as PNG or NRRD, with one value per region and without smoothing."
    )
