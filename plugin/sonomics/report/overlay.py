"""A feature map drawn over its scan."""

from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from sonomics.cases import Grid
from sonomics.extraction.maps import FeatureMaps
from sonomics.features import parse_column
from sonomics.imaging.view import grow, relative

_MARGIN = 0.06
"""Of the scan's size. The view stays near the lesion, as an edge can bear the patient's name."""
_SHOWN_PERCENTILES = (1, 99)
_PICTURE_INCHES = 5.5


class Overlay:
    """One picture of the lesion and its surroundings, on which each map is drawn in turn.

    Of a volume, it shows the slice in which the region is largest.
    """

    def __init__(self, maps: FeatureMaps) -> None:
        self._maps = maps
        region, grid = maps.region, maps.scan.image.grid
        margin = tuple(max(round(_MARGIN * length), 2) for length in grid.shape)
        view = grow(region.box, margin, grid.shape)
        self._plane: tuple[int | slice, ...] = (slice(None),) * grid.ndim
        in_plane, self._place = list(range(grid.ndim)), ""
        if grid.ndim == 3:
            axis = _slice_axis(maps)
            in_plane.remove(axis)
            largest = int(region.inside.sum(axis=tuple(in_plane)).argmax())
            at = region.box[axis].start + largest
            self._plane = tuple(largest if k == axis else slice(None) for k in range(3))
            view = tuple(slice(at, at + 1) if k == axis else view[k] for k in range(3))
            self._place = f", slice {at + 1} of {grid.shape[axis]}" * (grid.shape[axis] > 1)
        self._box = tuple(relative(region.box, view)[k] for k in in_plane)
        scan = maps.scan.image.pixels[view].astype(np.float64)
        scan = scan.reshape([scan.shape[k] for k in in_plane])
        self._shape = scan.shape

        size = np.multiply(scan.shape, [grid.spacing[k] for k in in_plane])
        height, width = np.maximum(size / size.max() * _PICTURE_INCHES, 3)
        self._figure = Figure(figsize=(width + 1.7, height + 1), dpi=110)
        FigureCanvasAgg(self._figure)
        across, up = self._figure.get_size_inches()
        axes = self._figure.add_axes((0.2 / across, 0.25 / up, width / across, height / up))
        axes.set_axis_off()
        extent = (0, size[1], size[0], 0)
        dark, bright = maps.settings.grey_window or np.nanpercentile(scan, (0.5, 99.5))
        axes.imshow(scan, "gray", vmin=dark, vmax=bright, extent=extent, interpolation="nearest")
        self._layer = axes.imshow(
            scan, "viridis", alpha=0.85, extent=extent, interpolation="nearest"
        )
        rows_reversed, columns_reversed = (_runs_backwards(grid, k) for k in in_plane)
        axes.yaxis.set_inverted(not rows_reversed)
        axes.xaxis.set_inverted(columns_reversed)
        bar = axes.inset_axes((1.04, 0, 0.04, 1))
        self._bar = self._figure.colorbar(self._layer, cax=bar, extend="both", extendfrac=0.03)
        self._title = self._figure.text(0.2 / across, 1 - 0.35 / up, "", size=11, weight="bold")
        window = f"Window of {2 * maps.settings.maps.radius + 1} pixels{self._place}"
        self._figure.text(0.2 / across, 1 - 0.6 / up, window, size=9)

    def save(self, name: str, path: Path) -> None:
        values = self._maps.over_region(name)[self._plane]
        layer = np.full(self._shape, np.nan)
        layer[self._box] = values
        known = values[np.isfinite(values)]
        low, high = np.percentile(known, _SHOWN_PERCENTILES) if known.size else (0, 1)
        room = 0 if high > low else max(abs(low) * 0.01, 1e-3)
        self._layer.set_data(layer)
        with self._layer.norm.callbacks.blocked():
            self._layer.set_clim(low - room, high + room)
        self._layer.changed()
        column = parse_column(name)
        self._bar.set_label(column.unit.replace("length", self._maps.scan.unit) if column else "")
        self._title.set_text(name)
        self._title.set_fontsize(min(11, 105 * self._figure.get_figwidth() / len(name)))
        self._figure.savefig(path, pil_kwargs={"compress_level": 3})


def _slice_axis(maps: FeatureMaps) -> int:
    """The axis along which the region is one slice, or else that of the settings' slices."""
    shape = maps.region.inside.shape
    return shape.index(1) if 1 in shape else maps.settings.texture.plane_axis or 0


def _runs_backwards(grid: Grid, axis: int) -> bool:
    """Radiologists show the patient's left on the right, the back below, and the head above."""
    heading = np.reshape(grid.direction, (grid.ndim, grid.ndim))[:, grid.ndim - 1 - axis]
    along = int(np.abs(heading).argmax())
    return bool(heading[along] > 0 if along == 2 else heading[along] < 0)
