"""Running tasks: here while that is quicker, and otherwise on a process per core."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from time import perf_counter

from sonomics.cohort.measuring import Result, Task, measure
from sonomics.errors import CohortError
from sonomics.extraction import Extractor

STARTUP_SECONDS = 1.5
"""What a worker spends on imports and on loading the kernels."""
_BATCH_SECONDS = 0.1  # long enough to hide the cost of a message, short enough to share work evenly
_IMPORT_SECONDS = 0.1  # spent once, by the first cases, on importing their readers
_BYTES_PER_SECOND = 20e6  # a guess at the pace, until cases have been timed
_ONE_THREAD = dict.fromkeys(
    (
        "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)

Finished = Iterator[tuple[int, list[Result]]]
"""Each task's index with its results, in the order in which they finish."""


def run_tasks(tasks: Sequence[Task], extractor: Extractor, jobs: int | None) -> Finished:
    cores = 1
    if len(tasks) > 1:
        from loky import cpu_count

        cores = jobs or cpu_count()
        extractor.warm_up()  # once, so that workers find the kernels compiled

    spent = 0.0
    for done, task in enumerate(tasks):
        left = len(tasks) - done
        workers = min(cores, left)
        if workers > 1 and (done == 0 or spent > _IMPORT_SECONDS):
            each = (spent - _IMPORT_SECONDS) / done if done else _guess_seconds(task)
            if each * left * (1 - 1 / workers) > STARTUP_SECONDS:
                batch = max(1, min(int(_BATCH_SECONDS / each), left // (4 * workers)))
                yield from _run_in_pool(tasks, done, extractor, workers, batch)
                return
        start = perf_counter()
        results = measure(extractor, task)
        spent += perf_counter() - start
        yield done, results


def _guess_seconds(task: Task) -> float:
    return task.image.stat().st_size / _BYTES_PER_SECOND if task.image.is_file() else 0.0


def _run_in_pool(
    tasks: Sequence[Task], first: int, extractor: Extractor, workers: int, batch: int
) -> Finished:
    # loky starts fresh interpreters that do not import the user's script, so that needs no guard.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, env=_ONE_THREAD)
    try:
        starts = {
            pool.submit(_measure_batch, tasks[start : start + batch], extractor): start
            for start in range(first, len(tasks), batch)
        }
        for future in as_completed(starts):
            yield from enumerate(future.result(), starts[future])
    except BrokenExecutor as error:
        raise CohortError(
            "A worker process ended abruptly, most often for lack of memory. Try fewer --jobs."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _measure_batch(tasks: Sequence[Task], extractor: Extractor) -> list[list[Result]]:
    return [measure(extractor, task) for task in tasks]
