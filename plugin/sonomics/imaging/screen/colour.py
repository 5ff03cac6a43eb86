"""Colour overlays. A tint is not one: its colours all lie on one ramp from black."""

import numpy as np
from numpy.typing import NDArray

Chroma = tuple[float, float]

_SAMPLES = 2000
_DARK = 24
_SURE = 28
"""No compression noise strays this far from the ramp, in steps of red or blue minus green."""
_LIKELY = 14
"""Pixels this far from it are the faint rim of an overlay, if they are near a sure one."""
_RIM = 2
_STRONGEST_TINT = 0.75
"""A picture more saturated than this is an overlay throughout."""


def tint_of(colour: NDArray[np.uint8]) -> Chroma:
    """The picture's typical red and blue minus green, per unit of its brightest channel."""
    step = max(int((colour[..., 0].size / _SAMPLES) ** 0.5), 1)
    channels = colour[::step, ::step, :3].reshape(-1, 3).T.astype(np.float32, order="C")
    brightest = channels.max(axis=0)
    lit = brightest > _DARK
    if not lit.any():
        return 0.0, 0.0
    red, green, blue = channels[:, lit] / brightest[lit]
    tint = float(np.median(red - green)), float(np.median(blue - green))
    return tint if np.ptp([*tint, 0]) < _STRONGEST_TINT else (0.0, 0.0)


def coloured(colour: NDArray[np.uint8], tint: Chroma) -> NDArray[np.bool_] | None:
    """The pixels that are neither grey nor of the tint's hue; None if there are none."""
    red, green, blue = (colour[..., channel].astype(np.int16) for channel in range(3))
    red_gap, blue_gap = red - green, blue - green
    if max(np.abs(red_gap).max(), np.abs(blue_gap).max()) <= _SURE:
        return None

    # Real tints bend: they fade to white at the top, and are stronger than typical in between.
    length = np.float32(np.hypot(*tint))
    hue = np.array(tint, dtype=np.float32) / max(length, np.float32(1e-6))
    strongest = 2 * length * np.maximum(np.maximum(red, green), blue)
    along = np.clip(red_gap * hue[0] + blue_gap * hue[1], 0, strongest)
    distance = np.maximum(np.abs(red_gap - along * hue[0]), np.abs(blue_gap - along * hue[1]))
    if distance.max() <= _SURE:
        return None

    from scipy.ndimage import binary_dilation

    found: NDArray[np.bool_] = binary_dilation(
        distance > _SURE, np.ones((3, 3)), iterations=_RIM, mask=distance > _LIKELY
    )
    return found
