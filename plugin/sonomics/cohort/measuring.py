"""The work on one entry. It needs only a `Task` and the settings, so it can run anywhere."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonomics.cases import Region, Scan
from sonomics.cohort.cells import Cell
from sonomics.errors import SonomicsError
from sonomics.extraction import Extractor

_CONFIGURATION = "diagnostics_Configuration_Settings"


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """Everything but the settings that decides an entry's results."""

    image: Path
    mask: Path
    region: str | None = None
    frame: int | None = None
    label: int | None = None
    channel: int | None = None
    spacing_mm: float | None = None
    largest: bool = False


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Result:
    """One outline's features, or the cause of there being none."""

    region: str | None = None
    cause: str | None = None
    may_be_bad_luck: bool = False
    """The cause may lie with the machine, not with the case."""
    unit: str | None = None
    notes: tuple[str, ...] = ()
    size: int = 0
    """The pixels in the outline."""
    image_digest: str | None = None
    mask_digest: str | None = None
    diagnostics: dict[str, Cell] = field(default_factory=dict)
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
            channel=task.channel,
        )
    except Exception as error:  # noqa: BLE001
        return [_failure(error, task.region)]

    regions = case.regions
    notes: tuple[str, ...] = ()
    if task.largest and len(regions) > 1:
        notes = (f"the largest of {len(regions)} outlines",)
        regions = (max(regions, key=lambda region: region.size),)
    scans = [case.scan_of(region) for region in regions]
    digests = {scan: _image_digest(scan.image.pixels) for scan in set(scans)}
    return [
        _measure_region(extractor, task, scan, region, notes, digests[scan])
        for scan, region in zip(scans, regions, strict=True)
    ]


def lost(task: Task, how: str) -> Result:
    """The result of a task whose worker did not survive it."""
    return Result(region=task.region, cause=f"{task.image.name} {how}.", may_be_bad_luck=True)


def _measure_region(
    extractor: Extractor,
    task: Task,
    scan: Scan,
    region: Region,
    notes: tuple[str, ...],
    image_digest: str,
) -> Result:
    try:
        measured = extractor.measure(scan, region)
    except Exception as error:  # noqa: BLE001
        return _failure(error, region.name, region.size)
    if task.channel is not None and _CONFIGURATION in measured.diagnostics:
        measured.diagnostics[_CONFIGURATION]["label_channel"] = task.channel
    return Result(
        region=region.name,
        unit=measured.unit,
        notes=notes + measured.notes + _why_blank(measured.undefined),
        size=region.size,
        image_digest=image_digest,
        mask_digest=_digest(np.packbits(region.inside), region.box),
        diagnostics={name: _spelt(value) for name, value in measured.diagnostics.items()},
        names=tuple(measured.values),
        values=np.fromiter(measured.values.values(), dtype=np.float64),
    )


def _spelt(diagnostic: object) -> Cell:
    """Tuples and dicts become text, as PyRadiomics writes them."""
    if isinstance(diagnostic, float):
        return None if isnan(diagnostic) else float(diagnostic)
    return diagnostic if isinstance(diagnostic, int) else str(diagnostic)


def _failure(error: Exception, region: str | None, size: int = 0) -> Result:
    lacks_memory = isinstance(error, MemoryError) or "Failed to allocate memory" in str(error)
    cause = "There was not enough memory for this case." if lacks_memory else cause_of(error)
    return Result(region=region, size=size, cause=cause, may_be_bad_luck=lacks_memory)


def cause_of(error: Exception) -> str:
    if isinstance(error, SonomicsError):
        return str(error)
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
def shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One tuple for all the rows that have these columns."""
    return names


def _image_digest(pixels: NDArray[Any]) -> str:
    return _digest(pixels, (pixels.squeeze().shape, pixels.dtype.str))


def _digest(array: NDArray[Any], layout: object) -> str:
    digest = hashlib.sha256(repr(layout).encode())
    digest.update(np.ascontiguousarray(array).data)
    # The letter keeps a spreadsheet program from reading 1234e567 as a number.
    return "h" + digest.hexdigest()[:20]
