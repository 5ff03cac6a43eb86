"""Work that goes on in another process, while Slicer stays responsive."""

import time
import traceback
from collections.abc import Callable
from typing import Any

import slicer

Data = dict[str, Any]


class PanelError(Exception):
    """A failure, in words for the user. `details` are for whoever helps them."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class CancelledError(PanelError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Job:
    """Ends with a `result` or an `error`. `finish` turns the process's answer into the result."""

    def __init__(self, finish: Callable[[Any], Any] = lambda answer: answer) -> None:
        self.done = False
        self.result: Any = None
        self.error: PanelError | None = None
        self.progress: tuple[str, int, int] = ("", 0, 0)
        """The stage, the steps done, and their total, which is 0 where it is not known."""
        self.on_progress: list[Callable[[], None]] = []
        self.on_done: list[Callable[[], None]] = []
        self._finish = finish

    def wait(self) -> Any:
        """The result, or else the error is raised. Slicer goes on handling events meanwhile."""
        while not self.done:
            slicer.app.processEvents()
            time.sleep(0.002)
        if self.error:
            raise self.error
        return self.result

    def adding(self, **entries: object) -> "Job":
        """The same job, whose result gets these entries too."""
        finish = self._finish
        self._finish = lambda answer: finish(answer) | entries
        return self

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.progress = stage, done, total
        for listener in self.on_progress:
            listener()

    def succeed(self, answer: Any) -> None:
        try:
            self.result = self._finish(answer)
        except Exception as error:  # noqa: BLE001 - whoever waits must hear of it
            self.error = as_panel_error(error)
        self._end()

    def fail(self, error: PanelError) -> None:
        self.error = error
        self._end()

    def _end(self) -> None:
        self.done = True
        for listener in self.on_done:
            listener()


def as_panel_error(error: Exception) -> PanelError:
    if isinstance(error, PanelError):
        return error
    details = "".join(traceback.format_exception(error))
    if isinstance(error, OSError):
        return PanelError(f"{error.filename or 'A file'}: {error.strerror}.", details)
    return PanelError(f"A fault in the Sonomics panel; please report it. {error!r}", details)
