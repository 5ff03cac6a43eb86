"""What a NRRD header says beyond what ITK passes on."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from isal import igzip
from numpy.typing import NDArray

from sonomics.cases import limits
from sonomics.cases.formats.planes import read_planes, stacked
from sonomics.cases.raster import Segment
from sonomics.cases.sources import nrrd_header
from sonomics.errors import InputError

_MM_PER_UNIT = {"m": 1000.0, "met": 1000.0, "cm": 10.0, "cen": 10.0, "nm": 1e-6, "nan": 1e-6}
_MM_PER_UNIT |= dict.fromkeys(("um", "μm", "mic"), 0.001)
"""By the first three letters, since the format leaves a unit's spelling to the writer."""
_SEGMENT = re.compile(r"Segment([0-9]{1,9})_ID")
_ELSEWHERE = {"datafile", "lineskip", "byteskip"}


@dataclass(frozen=True, slots=True)
class NrrdHeader:
    path: Path
    length: int
    fields: dict[str, str]
    """By name, in lower case and without spaces."""
    pairs: dict[str, str]

    @classmethod
    def of(cls, path: Path) -> "NrrdHeader":
        head = nrrd_header(path)
        fields, pairs = {}, {}
        for line in head.splitlines():
            if match := re.match(r"([^#].*?):([ =])(.*)", line.decode(errors="replace")):
                if match[2] == "=":
                    pairs[match[1]] = match[3].strip()
                else:
                    fields[match[1].lower().replace(" ", "")] = match[3].strip()
        return cls(path, len(head), fields, pairs)

    @property
    def is_loop(self) -> bool:
        return not {"list", "time"}.isdisjoint(self._kinds) and "Segment0_ID" not in self.pairs

    @property
    def mm_per_unit(self) -> float:
        unit = re.match(r'"(\w+)"', self.fields.get("spaceunits") or self.fields.get("units", ""))
        return _MM_PER_UNIT.get(unit[1].casefold()[:3], 1.0) if unit else 1.0

    def is_plain(self, layers: int) -> bool:
        """Whether the voxels follow the header, in the order of the array."""
        is_in_order = layers == 1 or (self._kinds[:1] == ["list"] and not self.is_loop)
        is_simple = self._encoding in ("raw", "gz", "gzip")
        return is_in_order and is_simple and _ELSEWHERE.isdisjoint(self.fields)

    def read(self, shape: tuple[int, ...], layers: int, dtype: np.dtype[Any]) -> NDArray[Any]:
        stored = dtype.newbyteorder(">" if self.fields.get("endian", "").lower() == "big" else "<")
        with self.path.open("rb") as file:
            file.seek(self.length)
            stream = file if self._encoding == "raw" else igzip.IGzipFile(fileobj=file)
            planes = read_planes(stream, (*shape[:-1], shape[-1] * layers), stored)
            pixels = stacked(enumerate(planes), math.prod(shape[:-2]))
        return pixels.reshape(shape if layers == 1 else (*shape, layers))

    @property
    def _kinds(self) -> list[str]:
        return self.fields.get("kinds", "").lower().split()

    @property
    def _encoding(self) -> str:
        return self.fields.get("encoding", "").lower()


def segments_in(pairs: dict[str, str], name: str) -> tuple[Segment, ...]:
    """Those of a Slicer segmentation. Early versions gave each a layer, and no label value."""
    numbers = [int(match[1]) for key in pairs if (match := _SEGMENT.fullmatch(key))]
    limits.REGIONS.check(len(numbers), name)
    segments = []
    for number in sorted(numbers):
        layer = pairs.get(f"Segment{number}_Layer", str(number))
        value = pairs.get(f"Segment{number}_LabelValue")
        if not re.fullmatch(r"[0-9]{1,9} [1-9][0-9]{0,8}", f"{layer} {value or 1}"):
            raise InputError(f"{name} is damaged: a segment has no proper layer and label value.")
        label = pairs.get(f"Segment{number}_Name") or str(number + 1)
        segments.append(Segment(label, int(layer), int(value) if value else None))
    return tuple(segments)
