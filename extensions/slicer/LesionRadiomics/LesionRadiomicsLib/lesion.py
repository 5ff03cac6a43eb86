"""A volume and its chosen regions, as the files that the worker reads."""

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import slicer

from LesionRadiomicsLib import volumes
from LesionRadiomicsLib.jobs import Data, PanelError
from LesionRadiomicsLib.nrrd import Array, write_image, write_mask
from LesionRadiomicsLib.outlines import Curve, Painted, region_names, region_of, shift
from LesionRadiomicsLib.volumes import Node

_SAME_GRID = 1e-3  # in pixels, over the whole region
_SAMPLED_VALUES = 1 << 20


class Lesion:
    """What is drawn on a volume now. For a cine loop, the volume is the frame on show.

    Args:
        volume: A scalar or RGB volume node.
        outline: A segmentation, label map or closed curve node.
        regions: Segment names or IDs, or label values. By default, all that are not empty.
        pixel_size: In mm. It replaces the volume's own.
    """

    def __init__(
        self,
        volume: Node,
        outline: Node,
        regions: Sequence[str | int] | None = None,
        pixel_size: float | None = None,
    ) -> None:
        if volume is None or volume.GetImageData() is None:
            raise PanelError("Choose an image.")
        if outline is None:
            raise PanelError("Choose an outline, or draw one.")
        if pixel_size is None and volumes.is_distorted(volume):
            raise PanelError(
                "A transform stretches the image, so it is not clear which sizes are true. Harden "
                "the transform to measure the image as shown, or set the pixel size."
            )
        self.volume, self.pixel_size = volume, pixel_size
        drawn = {
            name: region_of(outline, key, volume) for key, name in _chosen(outline, regions).items()
        }
        self.regions = {name: region for name, region in drawn.items() if region}
        self.empty = [name for name, region in drawn.items() if region is None]
        if not self.regions:
            raise PanelError(
                "The outline is empty. Draw the lesion." if drawn else "Tick a region."
            )
        self._to_file = np.eye(4)
        """From the volume's (i, j, k, 1) to the written file's, and back."""
        if volumes.was_reversed(volume):
            self._to_file[2, 2:] = -1, volume.GetImageData().GetDimensions()[2] - 1

    def digest(self) -> int:
        """Tells whether a result still belongs to what is on the screen."""
        pixels = slicer.util.arrayFromVolume(self.volume).ravel()
        step = (pixels.size // _SAMPLED_VALUES) | 1
        digest = zlib.crc32(pixels[::step].tobytes())
        geometry = [volumes.ijk_to_lps(self.volume)[:3, :3]]
        for region in self.regions.values():
            geometry.append(region.points if isinstance(region, Curve) else region.to_ijk)
            if isinstance(region, Painted):
                digest = zlib.crc32(np.packbits(region.inside).tobytes(), digest)
        # Rounded, since a saved scene keeps fewer digits.
        rounded = [(each.round(4) + 0.0).tolist() for each in geometry]
        return zlib.crc32(repr([rounded, list(self.regions), self.pixel_size]).encode(), digest)

    def write(self, folder: Path) -> Data:
        """The files, under names that say nothing of the patient, as the worker takes them."""
        pixels = slicer.util.arrayFromVolume(self.volume)[:: int(self._to_file[2, 2])]
        to_lps = volumes.ijk_to_lps(self.volume)
        write_image(folder / "image.nrrd", pixels, to_lps @ self._to_file)
        files = {}
        for number, (name, region) in enumerate(self.regions.items()):
            if isinstance(region, Curve):
                path = folder / f"outline{number}.mrk.json"
                _write_curve(path, region.points @ to_lps.T)
            else:
                path = folder / f"outline{number}.nrrd"
                moved = Painted(region.inside, self._to_file @ region.to_ijk)
                _write_painted(path, name, moved, pixels.shape[:3], to_lps @ self._to_file)
            files[name] = str(path)
        return {
            "image": str(folder / "image.nrrd"),
            "regions": files,
            "spacing": self.pixel_size,
            "modality": volumes.modality_of(self.volume),
        }

    def box_to_ras(self, corner: list[int]) -> Array:
        """The geometry of a box of the written image, whose corner is at (k, j, i)."""
        return volumes.ijk_to_ras(self.volume) @ self._to_file @ shift(corner[::-1])


def _chosen(outline: Node, regions: Sequence[str | int] | None) -> dict[str, str]:
    names = region_names(outline)
    if regions is None:
        return names
    keys = {name: key for key, name in names.items()} | {key: key for key in names}
    if unknown := [each for each in map(str, regions) if each not in keys]:
        raise PanelError(f"There is no region {unknown[0]!r} among {', '.join(names.values())}.")
    return {keys[each]: names[keys[each]] for each in map(str, regions)}


def _write_curve(path: Path, points: Array) -> None:
    placed = [{"position": point} for point in points[:, :3].tolist()]
    curve = {"type": "ClosedCurve", "coordinateSystem": "LPS", "controlPoints": placed}
    path.write_text(json.dumps({"markups": [curve]}), encoding="ascii")


def _write_painted(
    path: Path, name: str, region: Painted, shape: tuple[int, ...], to_lps: Array
) -> None:
    """On the image's grid, if it shares it. Otherwise on its own, for the package to resample."""
    whole = np.rint(region.to_ijk)
    last = np.array([*region.inside.shape[::-1], 2]) - 1
    turn = whole[2::-1, 2::-1]
    is_exact = (np.abs(region.to_ijk - whole) @ last < _SAME_GRID).all()
    if not (is_exact and np.array_equal(turn @ turn.T, np.eye(3))):
        # With a margin, it cannot be mistaken for a mask that pairs with the image by size alone.
        margin = [int(length > 1) for length in region.inside.shape]
        padded = np.pad(region.inside, np.c_[margin, margin]).view(np.uint8)
        write_image(path, padded, to_lps @ region.to_ijk @ shift(-np.array(margin[::-1])))
        return
    inside = region.inside.transpose(np.abs(turn).argmax(axis=1))
    inside = np.flip(inside, tuple(np.flatnonzero(turn.sum(axis=1) < 0)))
    corner = np.minimum(whole[:, 3], whole @ last)[2::-1].astype(int)
    if (corner < 0).any() or (corner + inside.shape > shape).any():
        raise PanelError(f"{name} reaches outside the image. Was it drawn on another one?")
    write_mask(path, inside, corner, shape, to_lps)
