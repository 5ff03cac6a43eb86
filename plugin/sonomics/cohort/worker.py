"""A process that measures one case at a time, so that its death is that case's alone.

It never runs the user's script, and it ends when its input closes, however its parent went. This
module is light, so that workers can start early.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sonomics.cohort.serving import serve

if TYPE_CHECKING:
    from sonomics.cohort.measuring import Result, Task
    from sonomics.settings import Settings

Outcome = tuple[bytes | None, list["Result"]]
"""A task's key in the journal, and its results."""

_ONE_THREAD = dict.fromkeys(
    (
        "MKL_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)
_KILLED = -9  # by SIGKILL, as the system does when memory runs out


class WorkerDiedError(Exception):
    """The process ended before it answered."""


def _serve_in_the_copy() -> None:
    """Runs between fork and exec, and never returns. Of the parent's files it keeps none."""
    try:
        os.closerange(3, 1 + max(int(each.name) for each in Path("/proc/self/fd").iterdir()))
        os.environ.update(_ONE_THREAD)
        serve()
    finally:
        os._exit(1)


class Worker:
    """A fresh interpreter; or, if `forked`, a copy of this process, which has nothing to import."""

    def __init__(self, *, forked: bool = False) -> None:
        self._settings: Settings | None = None
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sonomics.cohort.serving"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            # Ctrl-C is for the parent alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            preexec_fn=_serve_in_the_copy if forked else None,
        )

    def prepare(self, settings: "Settings") -> None:
        """Wait until the worker is ready to measure with these settings."""
        if settings != self._settings:
            self._ask(settings)
            self._settings = settings

    def measure(self, task: "Task") -> Outcome:
        """If the worker dies, that is the task's cause of failure."""
        try:
            outcome: Outcome = self._ask(task)
        except WorkerDiedError:
            from sonomics.cohort.measuring import lost

            status = self._process.returncode
            killed = "had its worker killed, most often for lack of memory"
            crashed = f"crashed its worker (exit status {status}), and may be damaged"
            return None, [lost(task, killed if status == _KILLED else crashed)]
        return outcome

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """Safe from any thread."""
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
        self._process.wait()

    def _ask(self, question: object) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        try:
            pickle.dump(question, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._process.kill()
            self._process.wait()
            raise WorkerDiedError from error
