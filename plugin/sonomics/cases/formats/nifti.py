"""NIfTI-1 and Analyze 7.5. ITK interprets the geometry, and the voxels are read here.

ITK would hold them twice, turn a rescaled CT into floats, read NaN as 0, and fill in what a
truncated file lacks.
"""

import math
import struct
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from sonomics.cases.formats.planes import read_planes, rescaled, stacked
from sonomics.cases.sources import pair_of
from sonomics.errors import InputError

_HEADER_BYTES = 348
_SCANNER = 1
_MM_PER_UNIT = {1: 1000.0, 3: 0.001}
_NUMBERS = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4"}
_NUMBERS |= {1024: "i8", 1280: "u8"}


@dataclass(frozen=True, slots=True)
class Layout:
    header: Path
    data: Path
    sizes: tuple[int, ...]
    """Along x, y and z, as far as it has them."""
    offset: int
    dtype: np.dtype[Any] | None
    """None for colour and complex values."""
    bits: int
    slope: float
    intercept: float
    is_analyze: bool
    steps: NDArray[np.float64] | None
    """The sform's steps in mm, a column per array axis, where it gives the voxels' own size."""

    def read(self, shape: tuple[int, ...]) -> NDArray[Any]:
        assert self.dtype is not None
        # Analyze has no rescale: SPM alone keeps one in these fields.
        rescale = (1.0, 0.0) if self.is_analyze else (self.slope, self.intercept)
        with _opened(self.data) as stream:
            stream.seek(self.offset)
            planes = (rescaled(each, *rescale) for each in read_planes(stream, shape, self.dtype))
            return stacked(enumerate(planes), math.prod(shape[:-2])).reshape(shape)

    def check_length(self, voxels: int) -> None:
        expected = self.offset + voxels * self.bits // 8
        with _opened(self.data) as stream:
            length = stream.seek(0, 2)
        if length < expected:
            raise EOFError(f"it has {length} of {expected} bytes")


def layout_of(path: Path) -> Layout:
    name = path.name.lower().removesuffix(".gz")
    header = data = path
    if name.endswith((".hdr", ".img")):
        if (other := pair_of(path)) is None:
            raise InputError(f"{path} is one half of an image; its .hdr and .img go side by side.")
        header, data = (path, other) if name.endswith(".hdr") else (other, path)
    elif not name.endswith(".nii"):
        raise InputError(
            f"{path} is NIfTI, Analyze or gzip data. If it is an image, end its name in .nii, "
            ".nii.gz or .hdr; otherwise unpack it."
        )
    with _opened(header) as stream:
        head = stream.read(_HEADER_BYTES)
    if len(head) < _HEADER_BYTES:
        raise EOFError("its header is incomplete")
    if head[4:7] in (b"n+2", b"ni2"):
        raise InputError(f"{path} is NIfTI-2, which is not read. Save it as NIfTI-1 or NRRD.")
    order = "<" if head[0] else ">"
    ndim, *sizes = struct.unpack_from(f"{order}8h", head, 40)
    code, bits = struct.unpack_from(f"{order}2h", head, 70)
    offset, slope, intercept = struct.unpack_from(f"{order}3f", head, 108)
    if not (1 <= ndim <= 7 and min(sizes[: min(ndim, 2)]) > 0 and 0 <= offset < 2**31):
        raise EOFError("its header gives an impossible size")
    is_analyze = head[344:347] not in (b"n+1", b"ni1")
    if not is_analyze and not np.isfinite(struct.unpack_from(f"{order}18f", head, 256)).all():
        raise EOFError("its position is not a number")
    if not (slope and math.isfinite(slope)):
        slope, intercept = 1, 0
    return Layout(
        header,
        data,
        tuple(sizes[: min(ndim, 3)]),
        max(int(offset), _HEADER_BYTES + 4) if header == data else int(offset),
        np.dtype(order + _NUMBERS[code]) if code in _NUMBERS else None,
        bits,
        slope,
        intercept if math.isfinite(intercept) else 0,
        is_analyze,
        None if is_analyze else _sform_steps(head, order),
    )


def _sform_steps(head: bytes, order: str) -> NDArray[np.float64] | None:
    """Beside a qform, an sform that is not the scanner's maps to an atlas, at another size."""
    qform, sform = struct.unpack_from(f"{order}2h", head, 252)
    if sform <= 0 or (qform > 0 and sform != _SCANNER):
        return None
    affine = np.reshape(struct.unpack_from(f"{order}12f", head, 280), (3, 4))
    return affine[:, 2::-1] * _MM_PER_UNIT.get(head[123] & 7, 1.0)


def _opened(path: Path) -> BufferedIOBase:
    with path.open("rb") as stream:
        is_gzip = stream.read(3) == b"\x1f\x8b\x08" and path.suffix.lower() != ".img"
    return igzip.IGzipFile(path) if is_gzip else path.open("rb")
