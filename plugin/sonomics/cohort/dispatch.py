"""Every task's results: from the journal where it has them, and otherwise measured and kept."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from sonomics.cases.formats import DDTI, File, identify
from sonomics.cohort.fingerprints import added_code, engine_key, keyed_measure, task_key
from sonomics.cohort.journal import Journal
from sonomics.cohort.measuring import Result, Task, shared
from sonomics.cohort.pool import Finished, Pool
from sonomics.cohort.progress import Progress
from sonomics.compiled.blas import one_blas_thread
from sonomics.errors import InputError
from sonomics.extraction import Extractor
from sonomics.settings import Settings

_SHORT_RUN = 1000  # tasks; in a longer one, what a worker takes to start no longer counts
_PLAIN_PICTURES = ("PNG", "JPEG", "BMP")
_SMALL_PIXELS, _SMALL_BYTES = 4_000_000, 1_000_000


@dataclass(frozen=True, slots=True)
class Dispatcher:
    pool: Pool
    journal: Journal
    scheduler: str | None
    progress: Progress

    def expect(self, count: int) -> None:
        """Start the workers that so many tasks are sure to need."""
        if (self.pool.forks or count > _SHORT_RUN) and self.scheduler is None:
            with one_blas_thread:  # which forked workers keep
                self.pool.start(count)

    def results(self, tasks: Sequence[Task], settings: Settings) -> list[list[Result]]:
        if why_not := self.journal.open(engine_key(settings)):
            self.progress(why_not, 0, 0)
        found = self._saved(tasks)
        left = [at for at, results in enumerate(found) if not results]
        if len(left) < len(tasks):
            self.progress(f"Resuming: {len(tasks) - len(left)} of {len(tasks)} are done.", 0, 0)
        if not left:
            return found

        with closing(self._measure([tasks[at] for at in left], settings)) as finished:
            for done, (at, (key, results)) in enumerate(finished, len(tasks) - len(left) + 1):
                self.journal.add(key, results)
                found[left[at]] = [replace(each, names=shared(each.names)) for each in results]
                self.progress("Extracting", done, len(tasks))
        return found

    def _saved(self, tasks: Sequence[Task]) -> list[list[Result]]:
        found: list[list[Result]] = []
        if not self.journal.is_resumed:
            return [[] for _ in tasks]
        threads = ThreadPoolExecutor(self.pool.size)
        try:
            for key in threads.map(task_key, tasks):
                found.append(self.journal.find(key))
                self.progress("Looking for saved work", len(found), len(tasks))
        finally:
            threads.shutdown(cancel_futures=True)
        return found

    def _measure(self, tasks: Sequence[Task], settings: Settings) -> Finished:
        if self.scheduler is not None:
            from sonomics.cohort.cluster import run_on_cluster

            return run_on_cluster(tasks, settings, self.scheduler, self.progress)
        # One of these tasks may be what ended the last run, and others' code may do anything.
        # Resampling can make a small picture large.
        is_proven = not (self.journal.is_resumed or added_code(settings) or settings.resample)
        would_wait = not self.pool.forks and len(tasks) <= _SHORT_RUN
        if not (would_wait and is_proven and all(map(_is_harmless, tasks))):
            return self.pool.run(tasks, settings)
        return self.pool.run(
            tasks, settings, here=partial(keyed_measure, Extractor(settings, threads=1))
        )


def _is_harmless(task: Task) -> bool:
    """Small pictures need little memory, and their decoder raises where DICOM's can abort."""
    try:
        return _is_small(identify(task.image)) and _is_small(identify(task.mask))
    except (InputError, OSError):
        return False


def _is_small(file: File) -> bool:
    if file.format is DDTI:
        return file.path.stat().st_size < _SMALL_BYTES
    if file.format.name not in _PLAIN_PICTURES:
        return False
    from sonomics.cases.formats.pictures import opened

    with opened(file.path, file.format.name, file.path) as picture:
        return picture.width * picture.height * getattr(picture, "n_frames", 1) < _SMALL_PIXELS
