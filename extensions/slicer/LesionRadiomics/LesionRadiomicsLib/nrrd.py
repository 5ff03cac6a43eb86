"""Arrays as raw NRRD files, the quickest to write, with their geometry at full precision."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_FLOATS = {"float32": "float", "float64": "double"}


def write_image(path: Path, pixels: Array, to_lps: Array) -> None:
    """`pixels` are in k, j, i and channel order. `to_lps` takes (i, j, k, 1) to a point."""
    with path.open("wb") as file:
        file.write(_header(pixels.shape, pixels.dtype.name, to_lps))
        for plane in pixels:
            file.write(np.ascontiguousarray(plane).data)


def write_mask(
    path: Path, inside: Array, corner: Array, shape: tuple[int, ...], to_lps: Array
) -> None:
    """A mask of this shape, of which `inside` is the box at `corner`. The rest is never written."""
    plane = np.zeros(shape[1:], np.uint8)
    first, row, column = corner
    box = np.s_[row : row + inside.shape[1], column : column + inside.shape[2]]
    with path.open("wb") as file:
        start = file.write(_header(shape, "uint8", to_lps))
        file.truncate(start + shape[0] * plane.size)
        file.seek(start + int(first) * plane.size)
        for plane[box] in inside:
            file.write(plane.data)


def _header(shape: tuple[int, ...], dtype: str, to_lps: Array) -> bytes:
    *axes, origin = ("({!r},{!r},{!r})".format(*column) for column in to_lps[:3].T.tolist())
    has_colour = len(shape) == 4
    fields = {
        "type": _FLOATS.get(dtype, dtype),
        "dimension": len(shape),
        "space": "left-posterior-superior",
        "sizes": " ".join(map(str, shape[3:] + shape[2::-1])),
        "space directions": " ".join(["none"] * has_colour + axes),
        "kinds": " ".join(["vector"] * has_colour + ["domain"] * 3),
        "endian": sys.byteorder,
        "encoding": "raw",
        "space origin": origin,
    }
    lines = ["NRRD0004", *(f"{name}: {value}" for name, value in fields.items()), "\n"]
    return "\n".join(lines).encode()
