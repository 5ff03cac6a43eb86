"""Carries out a plan on one region: prepare, filter, and compute each family."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from math import isfinite, nan
from typing import Any

from sonomics.cases import LengthUnit, Region, Scan
from sonomics.compiled.blas import one_blas_thread
from sonomics.errors import InputError, UndefinedError
from sonomics.extraction.diagnostics import diagnostics
from sonomics.extraction.plan import Branch, Task
from sonomics.extraction.prepare import Prepared, prepare
from sonomics.extraction.rings import ring_footprint
from sonomics.features import Footprint, Sample
from sonomics.features.ring import Ring
from sonomics.imaging.filters.chain import filtered
from sonomics.settings import Settings

_WORTH_THREADS = 30_000
"""In a smaller region, most time goes to Python, which only one thread can run at a time."""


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


@dataclass(slots=True)
class _Job:
    """The tasks of one image, and what became of each. Text says why something is undefined: an
    exception would keep the whole scan in memory, through its traceback."""

    name: str
    branch: Branch
    sample: Sample | str
    outcomes: dict[Task, list[float] | str] = field(default_factory=dict)

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.branch.tasks[self.name]

    def run(self, tasks: Sequence[Task]) -> None:
        for task in sorted(tasks, key=lambda each: not each.family.leads):
            try:
                sample = self.sample
                self.outcomes[task] = sample if isinstance(sample, str) else task.run(sample)
            except UndefinedError as reason:
                self.outcomes[task] = str(reason)


def measure(
    scan: Scan,
    region: Region,
    settings: Settings,
    plans: Mapping[int, tuple[Branch, ...]],
    threads: int = 1,
) -> Measurement:
    with one_blas_thread:
        prepared = prepare(scan, region, settings)
        ndim = prepared.image.grid.ndim
        if not plans[ndim]:
            raise InputError(f"no family in {settings.name} applies to a {ndim}D image.")
        jobs = _jobs(plans[ndim], prepared, scan.unit, settings)
        if threads > 1 and prepared.footprint.region.size >= _WORTH_THREADS:
            images = sum(len(branch.tasks) for branch in plans[ndim])
            finished = _run_in_threads(jobs, threads, by_lane=images <= 2 * threads)
        else:
            finished = _run(jobs)
        row = _Row(settings, [*scan.notes, *region.notes, *prepared.notes])
        for job in finished:
            row.add(job)
    described = diagnostics(scan, region, prepared, settings) if settings.diagnostics else {}
    notes = tuple(dict.fromkeys(row.notes))
    return Measurement(row.values, row.undefined, notes, scan.unit, described)


def _jobs(
    branches: Iterable[Branch], prepared: Prepared, unit: LengthUnit, settings: Settings
) -> Iterator[_Job]:
    """Each image is filtered only when its job is asked for, so that few exist at a time."""
    rings: dict[Ring, Footprint] = {}
    for branch in branches:
        waiting = list(branch.tasks)
        try:
            if (ring := branch.ring) and ring not in rings:
                rings[ring] = ring_footprint(prepared, ring, unit, settings)
            footprint = rings[ring] if ring else prepared.footprint
            for image in filtered(prepared.image, branch.chain, footprint.region):
                yield _Job(waiting.pop(0), branch, Sample(image, footprint, branch.settings))
        except UndefinedError as reason:
            yield from (_Job(name, branch, str(reason)) for name in waiting)


def _run(jobs: Iterable[_Job]) -> Iterator[_Job]:
    for job in jobs:
        job.run(job.tasks)
        yield job


def _run_in_threads(jobs: Iterable[_Job], threads: int, *, by_lane: bool) -> Iterator[_Job]:
    """In their order. With few images, each one's lanes of families also run side by side."""
    running: deque[tuple[_Job, list[Future[None]]]] = deque()

    def oldest() -> _Job:
        job, futures = running.popleft()
        for future in futures:
            future.result()
        return job

    with ThreadPoolExecutor(threads) as pool:
        for job in jobs:
            lanes: dict[str, list[Task]] = {}
            for task in job.tasks:
                lanes.setdefault(task.family.lane if by_lane else "", []).append(task)
            running.append((job, [pool.submit(job.run, tasks) for tasks in lanes.values()]))
            if len(running) > threads + 1:
                yield oldest()
        while running:
            yield oldest()


@dataclass(slots=True)
class _Row:
    settings: Settings
    notes: list[str]
    values: dict[str, float] = field(default_factory=dict)
    undefined: dict[str, str] = field(default_factory=dict)

    def add(self, job: _Job) -> None:
        for task in job.tasks:
            if not isinstance(outcome := job.outcomes[task], str):
                self.values.update(zip(task.columns, outcome, strict=True))
                if not isfinite(sum(outcome)):
                    missing = [name for name in task.columns if not isfinite(self.values[name])]
                    self._leave_out(missing, task.family.undefined)
            elif self.settings.as_pyradiomics:  # which gives no such columns
                self.notes.append(outcome)
            else:
                self._leave_out(task.columns, outcome)
        width = job.branch.settings.bins.width
        if width and isinstance(job.sample, Sample) and (lost := job.sample.lost_range()):
            problem = f"range {lost:.3g} with width {width:g} gives 1 grey level"
            if not job.branch.chain and not self.settings.as_pyradiomics:
                raise InputError(f"{problem}. Use narrower bins, or a bin count.")
            self.notes.append(f"{job.name}: {problem}")

    def _leave_out(self, columns: Iterable[str], reason: str) -> None:
        for column in columns:
            self.values[column], self.undefined[column] = nan, reason
