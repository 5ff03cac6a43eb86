"""Tasks spread over a Dask cluster whose machines see the same files under the same paths."""

from collections.abc import Sequence
from typing import Any

from sonomics.cohort.fingerprints import code_version
from sonomics.cohort.measuring import Task, lost
from sonomics.cohort.pool import Finished, Pool, is_suspect
from sonomics.cohort.progress import Progress
from sonomics.cohort.worker import Outcome
from sonomics.errors import CohortError
from sonomics.settings import Settings

_CONNECT_SECONDS = 30  # a scheduler that a batch job starts along with the run needs a while
_BATCHES, _LARGEST_BATCH = 1000, 16  # a scheduler spends a millisecond or so on each

# Each thread of a Dask worker hands its cases to a process from this pool. So a crash costs the
# cluster no worker, and threads use as many cores as processes would.
_POOL = Pool()


def run_on_cluster(
    tasks: Sequence[Task], settings: Settings, address: str, progress: Progress
) -> Finished:
    with _connect(address) as client:
        from distributed import KilledWorker, as_completed

        if not client.nthreads():
            progress(f"Waiting for workers to join {address}.", 0, 0)

        def submit(indices: range) -> Any:
            batch = [tasks[at] for at in indices]
            future = client.submit(_measure_batch, batch, settings, code_version(), pure=False)
            indices_of[future] = indices
            return future

        indices_of: dict[Any, range] = {}
        size = max(1, min(len(tasks) // _BATCHES, _LARGEST_BATCH))
        batches = [range(len(tasks))[at : at + size] for at in range(0, len(tasks), size)]
        completed = as_completed(map(submit, batches), loop=client.loop)
        retried: set[int] = set()
        for future in completed:
            indices = indices_of.pop(future)
            try:
                yield from zip(indices, _result(future, address), strict=True)
            except KilledWorker:
                # Dask blames every task that a dying worker held, so each gets a try of its own.
                for at in indices:
                    if at in retried:
                        yield at, (None, [lost(tasks[at], "took its Dask worker down")])
                    else:
                        retried.add(at)
                        completed.add(submit(range(at, at + 1)))
        client.run(_close_idle, on_error="ignore")


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CohortError(
            '--scheduler needs Dask. In a clone of Sonomics, run: pip install ".[dask]"'
        ) from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CohortError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from error


def _result(future: Any, address: str) -> list[Outcome]:
    from concurrent.futures import CancelledError

    try:
        outcomes: list[Outcome] = future.result()
    except (CancelledError, OSError) as error:
        raise CohortError(f"The Dask scheduler at {address} has gone.") from error
    return outcomes


def _measure_batch(tasks: list[Task], settings: Settings, version: str) -> list[Outcome]:
    if version != code_version():
        raise CohortError(
            "A Dask worker has another version of Sonomics, whose numbers could differ. "
            "Install this one on every machine, and restart the workers."
        )
    outcomes = (_POOL.measure(task, settings) for task in tasks)
    return [
        _POOL.measure(task, settings) if is_suspect(outcome) else outcome
        for task, outcome in zip(tasks, outcomes, strict=True)
    ]


def _close_idle() -> None:
    _POOL.close_idle()
