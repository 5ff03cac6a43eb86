"""Tasks spread over this machine's cores: a thread for each, which feeds one `Worker`."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, Lock, active_count
from typing import TYPE_CHECKING, Self

from sonomics.cohort.worker import Outcome, Worker, WorkerDiedError
from sonomics.errors import CohortError

if TYPE_CHECKING:
    from sonomics.cohort.measuring import Task
    from sonomics.settings import Settings

Finished = Generator[tuple[int, Outcome], None, None]
"""Each task's index with its outcome, in the order in which they finish."""

_FEW_TASKS = 50
_PATIENCE_SECONDS = 1.5  # about what a worker takes to start
_START_ATTEMPTS = 4
_WAKE_SECONDS = 0.2  # on Windows, a wait without end would not hear Ctrl-C


class Pool:
    """Owns the workers that it starts, and ends them all on leaving.

    Only a caller that owns the whole process can tell that it is safe to fork.
    """

    def __init__(self, jobs: int | None = None, *, owns_process: bool = False) -> None:
        self._jobs = jobs
        self.forks = owns_process and sys.platform == "linux" and active_count() == 1
        """Whether `start` copies this process, and so takes next to no time."""
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._lock = Lock()
        self._stopped = Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close_idle()

    @property
    def size(self) -> int:
        if self._jobs is None:
            from joblib import cpu_count  # which heeds the limits of containers and batch systems

            self._jobs = int(cpu_count())
        return self._jobs

    def start(self, count: int) -> None:
        """Have this many workers loading, while the caller gets on with other things."""
        while len(self._idle) < min(count, self.size):
            self._idle.insert(0, Worker(forked=self.forks))

    def close_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def run(
        self,
        tasks: Sequence["Task"],
        settings: "Settings",
        here: Callable[["Task"], Outcome] | None = None,
    ) -> Finished:
        """`here` measures in this process, in place of one worker.

        A task that loses its worker, or lacks memory, may have its neighbours or an
        administrator to blame. It gets a second try at the end, with the machine to itself.
        """
        suspects = []
        with closing(self._spread(tasks, settings, here)) as first_tries:
            for at, outcome in first_tries:
                if is_suspect(outcome):
                    suspects.append(at)
                else:
                    yield at, outcome
        for at in suspects:
            yield at, self.measure(tasks[at], settings)
        self.close_idle()

    def measure(self, task: "Task", settings: "Settings") -> Outcome:
        """One task in a worker. Several threads may call this at once."""
        with self._lease(settings) as worker:
            return worker.measure(task)

    def _spread(
        self,
        tasks: Sequence["Task"],
        settings: "Settings",
        here: Callable[["Task"], Outcome] | None,
    ) -> Finished:
        waiting = deque(enumerate(tasks))
        finished: SimpleQueue[tuple[int, Outcome] | Future[None]] = SimpleQueue()

        def drain(measure: Callable[["Task"], Outcome], is_alive: Callable[[], bool]) -> None:
            while is_alive() and (taken := _take(waiting)):
                finished.put((taken[0], measure(taken[1])))

        def feed_workers() -> None:
            if here and len(tasks) < _FEW_TASKS:
                self._stopped.wait(_PATIENCE_SECONDS)
            while waiting:
                with self._lease(settings) as worker:
                    drain(worker.measure, worker.is_alive)

        lanes = [partial(drain, here, lambda: True)] if here else []
        lanes += [partial(feed_workers)] * (min(self.size, len(tasks)) - len(lanes))
        threads = ThreadPoolExecutor(len(lanes) or 1)
        try:
            for lane in lanes:
                threads.submit(lane).add_done_callback(finished.put)
            for _ in tasks:
                yield _next_outcome(finished)
        finally:
            waiting.clear()
            self._kill_busy()
            threads.shutdown()
            self.close_idle()
            self._stopped.clear()

    def _kill_busy(self) -> None:
        with self._lock:
            self._stopped.set()
            for worker in self._busy:
                worker.kill()

    @contextmanager
    def _lease(self, settings: "Settings") -> Iterator[Worker]:
        """A worker that is ready. One that dies before it has a task is replaced."""
        for _ in range(_START_ATTEMPTS):
            with self._lock:
                if self._stopped.is_set():
                    break
                self._busy.add(worker := self._idle.pop() if self._idle else Worker())
            try:
                with suppress(WorkerDiedError):
                    worker.prepare(settings)
                if worker.is_alive():
                    yield worker
                    return
            finally:
                with self._lock:
                    self._busy.remove(worker)
                    if worker.is_alive():
                        self._idle.append(worker)
                    else:
                        worker.close()
        raise CohortError(
            "The worker processes end as soon as they start. If memory is short, try fewer --jobs."
        )


def is_suspect(outcome: Outcome) -> bool:
    return any(result.may_be_bad_luck for result in outcome[1])


def _take(waiting: "deque[tuple[int, Task]]") -> "tuple[int, Task] | None":
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _next_outcome(
    finished: "SimpleQueue[tuple[int, Outcome] | Future[None]]",
) -> tuple[int, Outcome]:
    while True:
        try:
            item = finished.get(timeout=_WAKE_SECONDS)
        except Empty:
            continue
        if not isinstance(item, Future):
            return item
        item.result()  # a thread has ended: raise what ended it, if anything
