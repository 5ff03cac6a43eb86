"""BLAS on one thread. Its threads spin while they wait for each other, so on a busy machine a
series of small matrix products takes ten times as long with them."""

from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController


class _OneThread:
    """The limit holds for the whole process, so the last thread to leave lifts it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._before: list[tuple[Any, int]] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                libraries = _libraries().lib_controllers
                self._before = [(each, n) for each in libraries if (n := each.num_threads) != 1]
                _set_threads([(library, 1) for library, _ in self._before])
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                _set_threads(self._before)


one_blas_thread = _OneThread()


def _set_threads(wanted: list[tuple[Any, int]]) -> None:
    for library, threads in wanted:
        library.set_num_threads(threads)
    if wanted:  # or else threadpoolctl would ignore every other thread from now on
        OpenBLASController.clear_controlling_thread()


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")
