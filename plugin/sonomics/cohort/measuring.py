"""The work on one entry. It needs only a `Task` and the settings, so it can run anywhere."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region, Scan
from sonomics.errors import SonomicsError
from sonomics.extraction import Extractor


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """Everything but the settings that decides an entry's results."""

    image: Path
    mask: Path
    region: str | None = None
    frame: int | None = None
    label: int | None = None
    spacing_mm: float | None = None
    largest: bool = False


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Result:
    """One outline's features, or the cause of there being none."""

    region: str | None = None
    cause: str | None = None
    unit: str | None = None
    notes: tuple[str, ...] = ()
    size: int = 0
    """The pixels in the outline."""
    image_digest: str | None = None
    mask_digest: str | None = None
    names: tuple[str, ...] = ()
    values: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))


def measure(extractor: Extractor, task: Task) -> list[Result]:
    """A result per outline. Whatever goes wrong costs only this entry, or one outline of it."""
    try:
        case = extractor.read(
            task.image,
            task.mask,
            region=task.region,
            frame=task.frame,
            spacing=task.spacing_mm,
            label=task.label,
        )
    except Exception as error:  # noqa: BLE001
        return [Result(region=task.region, cause=_cause(error))]

    regions = case.regions
    notes: tuple[str, ...] = ()
    if task.largest and len(regions) > 1:
        notes = (f"the largest of {len(regions)} outlines",)
        regions = (max(regions, key=lambda region: region.size),)
    scans = [case.scan_of(region) for region in regions]
    digests = {scan: _image_digest(scan.image.pixels) for scan in set(scans)}
    return [
        _measure_region(extractor, scan, region, notes, digests[scan])
        for scan, region in zip(scans, regions, strict=True)
    ]


def _measure_region(
    extractor: Extractor, scan: Scan, region: Region, notes: tuple[str, ...], image_digest: str
) -> Result:
    try:
        measured = extractor.measure(scan, region)
    except Exception as error:  # noqa: BLE001
        return Result(region=region.name, size=region.size, cause=_cause(error))
    return Result(
        region=region.name,
        unit=measured.unit,
        notes=notes + measured.notes + _why_blank(measured.undefined),
        size=region.size,
        image_digest=image_digest,
        mask_digest=_digest(np.packbits(region.inside), region.box),
        names=_shared(tuple(measured.values)),
        values=np.fromiter(measured.values.values(), dtype=np.float64),
    )


def _cause(error: Exception) -> str:
    if isinstance(error, SonomicsError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory. Try fewer --jobs."
    return f"A fault in Sonomics; please report it. {type(error).__name__}: {error}"


def _why_blank(undefined: dict[str, str]) -> tuple[str, ...]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in undefined.items():
        by_reason.setdefault(reason, []).append(name)
    return tuple(
        f"{names[0]}{f' and {len(names) - 1} more' if names[1:] else ''} undefined: {reason}"
        for reason, names in by_reason.items()
    )


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One tuple for all the rows that have these columns, in memory and between processes."""
    return names


def _image_digest(pixels: NDArray[Any]) -> str:
    return _digest(pixels, (pixels.squeeze().shape, pixels.dtype.str))


def _digest(array: NDArray[Any], layout: object) -> str:
    digest = hashlib.sha256(repr(layout).encode())
    digest.update(np.ascontiguousarray(array).data)
    # The letter keeps a spreadsheet program from reading 1234e567 as a number.
    return "h" + digest.hexdigest()[:20]
