"""The scanned field around a region: its panel, less the screen's background."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Box, Region
from sonomics.imaging.view import contains, grow

_BLOCKS = 80
"""The field is found on a coarse grid, about this many blocks along the picture's short side."""
_DARKEST_SCREEN = 48
_WHITE = 255
_JPEG_NOISE = 4
_FADED = 12
_SEAM_RATIO = 2
_SEAM_STEP = 3
_SPILL = 0.1
"""An outline that crosses a seam by more than this share is meant to."""


class Field:
    def __init__(
        self, grey: NDArray[np.uint8], region: Region, panels: Sequence[Box], *, lossy: bool
    ) -> None:
        self._grey = grey
        self._panel = _panel_of(grey, region, panels)
        self._block = max(min(grey.shape) // _BLOCKS, 1)
        self._noise = _JPEG_NOISE if lossy else 0
        background = _background(grey, self._noise)
        self._background = background or 0
        self._depth = None if background is None else self._find_depth(region)

    def over(self, box: Box) -> NDArray[np.bool_]:
        rows, columns = (np.arange(side.start, side.stop) for side in box)
        top, left = (side.start for side in self._panel)
        bottom, right = (side.stop for side in self._panel)
        inside = np.outer((top <= rows) & (rows < bottom), (left <= columns) & (columns < right))
        if self._depth is not None:
            depth = self._depth[rows // self._block][:, columns // self._block]
            inside &= depth + self._lit(self._grey[box]) >= 2
        return inside

    def _lit(self, grey: NDArray[np.uint8]) -> NDArray[np.bool_]:
        return (grey > self._background + self._noise) | (grey < self._background - self._noise)

    def _find_depth(self, region: Region) -> NDArray[np.uint8] | None:
        """By block: 2 in the field, 0 outside, and 1 at its edge, where each pixel decides."""
        from scipy import ndimage

        block = self._block
        lit = np.zeros([-(-length // block) * block for length in self._grey.shape], dtype=np.uint8)
        lit[self._panel] = self._lit(self._grey[self._panel])
        by_row = lit.reshape(-1, block, lit.shape[1]).sum(axis=1, dtype=np.uint16)
        counts = np.add.reduceat(by_row, np.arange(0, lit.shape[1], block), axis=1)
        # Text, ticks and thin bars are lit too, but never over several whole blocks.
        solid = ndimage.binary_opening(counts > 0.8 * block * block, np.ones((3, 3)))
        labels, _ = ndimage.label(solid)
        near = tuple(slice(side.start // block, side.stop // block + 1) for side in region.box)
        if not labels.any():
            return None
        sizes = np.bincount(labels.ravel())
        sizes[0] = 0
        # Black tissue can cut a scan into pieces, so take those at the region and all large ones.
        keep = sizes >= sizes.max() / 4
        keep[labels[grow(near, (2, 2), labels.shape)]] = True
        keep[0] = False
        tissue = keep[labels]
        # Cysts and shadows lie below and between tissue. The gap over a curved probe does not.
        below = np.logical_or.accumulate(tissue, axis=0)
        field = _between(tissue, 0) | (_between(tissue, 1) & below)
        # The screen starts abruptly. Where echoes only fade to black, the scan goes on downwards.
        depth_reached = field.shape[0] - field[::-1].argmax(axis=0)
        sampled = self._grey[::block, ::block].astype(np.int16) - self._background
        last = np.take_along_axis(sampled, (depth_reached - [[1], [2], [3]]).clip(0), axis=0)
        fading = (last.mean(axis=0) < _FADED) & (self._background < _WHITE)
        bottom = depth_reached[field.any(axis=0)].max()
        field[:bottom] |= below[:bottom] & fading
        edge = ndimage.binary_dilation(field, np.ones((3, 3)))
        core = ndimage.binary_erosion(field, np.ones((3, 3)), border_value=1)
        depth: NDArray[np.uint8] = edge.astype(np.uint8) + core
        return depth


def _between(marked: NDArray[np.bool_], axis: int) -> NDArray[np.bool_]:
    after = np.logical_or.accumulate(marked, axis)
    return after & np.flip(np.logical_or.accumulate(np.flip(marked, axis), axis), axis)


def _background(grey: NDArray[np.uint8], noise: int) -> int | None:
    """The dark value of a screen, or the white of a page, that fills much of the border."""
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    counts = np.bincount(border, minlength=256)
    # A scan's own values spread over many grey levels; a background does not.
    # Skin can be white all along the top, so a page has to fill more than one side.
    for value, share in ((int(counts[:_DARKEST_SCREEN].argmax()), 0.15), (_WHITE, 0.4)):
        if counts[max(value - noise, 0) : value + noise + 1].sum() > share * border.size:
            return value
    return None


def _panel_of(grey: NDArray[np.uint8], region: Region, panels: Sequence[Box]) -> Box:
    """The panel that the file declares, or else the columns between the nearest seams."""
    whole = tuple(slice(0, length) for length in grey.shape)
    if around := [panel for panel in panels if contains(panel, region.box)]:
        # A Doppler box is declared as a panel within the scan's.
        return grow(max(around, key=lambda panel: grey[panel].size), (0, 0), grey.shape)

    steps = np.abs(np.subtract(grey[::2, 1:], grey[::2, :-1], dtype=np.int16))
    if min(steps.shape) < 16:
        return whole
    # Between two views, one step is as large as any in the neighbourhood: nothing carries over.
    # A shadow's edge is gradual, and a line that was displaced in capture makes two steps.
    mean = steps.mean(axis=0)
    padded = np.pad(mean, 2)
    beside = np.maximum.reduce([padded[:-4], padded[1:-3], padded[3:-1], padded[4:]])
    seams = np.flatnonzero((mean > _SEAM_RATIO * beside) & (mean > _SEAM_STEP))
    far = grey[::2].take([seams - 8, seams + 9], axis=1, mode="clip").astype(np.int16)
    seams = seams[mean[seams] > 0.75 * np.abs(far[:, 0] - far[:, 1]).mean(axis=0)] + 1
    if seams.size == 0:
        return whole
    per_column = np.zeros(grey.shape[1] + 1)
    per_column[1:][region.box[1]] = region.inside.sum(axis=0)
    left_of = per_column.cumsum()[seams] / region.size
    left = seams[left_of <= _SPILL].max(initial=0)
    right = seams[left_of >= 1 - _SPILL].min(initial=grey.shape[1])
    # A seam is only inferred, so it never takes pixels from the region itself.
    own = region.box[1]
    return whole[0], slice(min(int(left), own.start), max(int(right), own.stop))
