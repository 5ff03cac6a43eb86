"""Carries out a plan on one region: prepare, filter, and compute each family."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import Any

from sonomics.cases import LengthUnit, Region, Scan
from sonomics.errors import InputError, UndefinedError
from sonomics.extraction.diagnostics import diagnostics
from sonomics.extraction.plan import Branch, Task
from sonomics.extraction.prepare import Prepared, prepare
from sonomics.extraction.rings import ring_footprint
from sonomics.features import Footprint, Sample
from sonomics.features.ring import Ring
from sonomics.imaging.filters.chain import filtered
from sonomics.settings import Settings


@dataclass(frozen=True, slots=True)
class Measurement:
    """The features of one region."""

    values: dict[str, float]
    undefined: dict[str, str]
    """The reason for each value that is NaN."""
    notes: tuple[str, ...]
    unit: LengthUnit
    diagnostics: dict[str, Any]
    """The `diagnostics_` columns, under a PyRadiomics parameter file."""


def measure(
    scan: Scan, region: Region, settings: Settings, plans: Mapping[int, tuple[Branch, ...]]
) -> Measurement:
    prepared = prepare(scan, region, settings)
    ndim = prepared.image.grid.ndim
    if not plans[ndim]:
        raise InputError(f"no family in {settings.name} applies to a {ndim}D image.")
    row = _Row(settings, [*scan.notes, *region.notes, *prepared.notes])
    for branch in plans[ndim]:
        row.add_branch(branch, prepared, scan.unit)
    described = diagnostics(scan, region, prepared, settings) if settings.diagnostics else {}
    notes = tuple(dict.fromkeys(row.notes))
    return Measurement(row.values, row.undefined, notes, scan.unit, described)


@dataclass(slots=True)
class _Row:
    settings: Settings
    notes: list[str]
    values: dict[str, float] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)
    rings: dict[Ring, Footprint] = field(default_factory=dict)

    def add_branch(self, branch: Branch, prepared: Prepared, unit: LengthUnit) -> None:
        try:
            if (ring := branch.ring) and ring not in self.rings:
                self.rings[ring] = ring_footprint(prepared, ring, unit, self.settings)
            footprint = self.rings[ring] if ring else prepared.footprint
            images = filtered(prepared.image, branch.chain, footprint.region)
            for (name, tasks), image in zip(branch.tasks.items(), images, strict=True):
                sample = Sample(image, footprint, branch.settings)
                for task in tasks:
                    self._add_task(task, sample)
                self._check_bins(name, sample, branch)
        except UndefinedError as reason:
            self._leave_out((task for tasks in branch.tasks.values() for task in tasks), reason)

    def _add_task(self, task: Task, sample: Sample) -> None:
        try:
            computed = task.run(sample)
        except UndefinedError as reason:
            self._leave_out([task], reason)
            return
        self.values.update(zip(task.columns, computed, strict=True))
        if not isfinite(sum(computed)):
            for column in task.columns:
                if not isfinite(self.values[column]):
                    self.values[column], self.undefined[column] = nan, task.family.undefined

    def _leave_out(self, tasks: Iterable[Task], reason: UndefinedError) -> None:
        if self.settings.as_pyradiomics:  # which gives no such columns
            self.notes.append(str(reason))
            return
        for column in (column for task in tasks for column in task.columns):
            self.values[column], self.undefined[column] = nan, str(reason)

    def _check_bins(self, name: str, sample: Sample, branch: Branch) -> None:
        if (width := branch.settings.bins.width) and (lost := sample.lost_range()):
            problem = f"range {lost:.3g} with width {width:g} gives 1 grey level"
            if not branch.chain and not self.settings.as_pyradiomics:
                raise InputError(f"{problem}. Use narrower bins, or a bin count.")
            self.notes.append(f"{name}: {problem}")
