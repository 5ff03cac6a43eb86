"""The panel's end of the worker process. `sonomics.cli.worker` describes the messages."""

import json
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import qt

from LesionRadiomicsLib.child import Child
from LesionRadiomicsLib.jobs import CancelledError, Data, Job, PanelError

PROTOCOL = 1

# Slicer's launcher puts its own packages before any PYTHONPATH, so the worker sets its own path.
_START = (
    "import sys; sys.path.insert(0, sys.argv[1]); from sonomics.cli.worker import serve; serve()"
)
_BUSY_POLL_MS, _IDLE_POLL_MS = 5, 500
_CANCEL_SECONDS = 1.0
_UPKEEP = ("choices", "warm_up", "open_model")


class _Request(NamedTuple):
    action: str
    arguments: Data
    job: Job


class Worker:
    """Runs requests one after another. It starts on the first, and again after it has died."""

    def __init__(self, packages: Path) -> None:
        self.on_idle_death: Callable[[PanelError], None] = lambda error: None
        self._packages = packages
        self._child: Child | None = None
        self._has_answered = False
        self._waiting: deque[_Request] = deque()
        self._running: _Request | None = None
        self._deadline: float | None = None
        self._timer = qt.QTimer()
        self._timer.connect("timeout()", self._poll)

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def submit(self, job: Job, action: str, **arguments: object) -> Job:
        self._child = self._child or Child("-c", _START, str(self._packages))
        self._waiting.append(_Request(action, arguments, job))
        self._send_next()
        return job

    def cancel(self) -> None:
        """Drop what the user asked for. A worker that does not stop within a second is replaced."""
        for request in [each for each in self._waiting if each.action not in _UPKEEP]:
            self._waiting.remove(request)
            request.job.fail(CancelledError())
        if self._child and self._running and self._running.action not in _UPKEEP:
            self._child.send(json.dumps({"cancel": True}))
            self._deadline = self._deadline or time.monotonic() + _CANCEL_SECONDS

    def stop(self, reason: PanelError | None = None) -> None:
        """End the process, and every request."""
        self._close()
        requests = [*filter(None, [self._take_running()]), *self._waiting]
        self._waiting.clear()
        for request in requests:
            request.job.fail(reason or CancelledError())

    def _send_next(self) -> None:
        if self._child is None:
            return
        if self._running is None and self._waiting:
            action, arguments, _ = self._running = self._waiting.popleft()
            self._child.send(json.dumps({"action": action, "arguments": arguments}))
        self._timer.start(_BUSY_POLL_MS if self._running else _IDLE_POLL_MS)

    def _poll(self) -> None:
        if (child := self._child) is None:
            return
        status = child.status  # before its last words are read
        for line in child.lines():
            if line.startswith('{"') and child is self._child:
                self._hear(child, json.loads(line))
        if child is not self._child:
            return
        if status is not None or (self._deadline and time.monotonic() > self._deadline):
            self._replace(status)

    def _hear(self, child: Child, message: Data) -> None:
        if "protocol" in message:
            child.pid = message["pid"]
            if message["protocol"] != PROTOCOL:
                self.stop(PanelError("The installed Sonomics is not this extension's. Reinstall."))
        elif "progress" in message and self._running:
            self._running.job.report(*message["progress"])
        else:
            self._has_answered = True
            # A result that beat its cancellation counts: its files have been written.
            if request := self._take_running():
                self._send_next()
                if "result" in message:
                    request.job.succeed(message["result"])
                elif "error" in message:
                    request.job.fail(PanelError(message["error"], message["details"]))
                else:
                    request.job.fail(CancelledError())

    def _replace(self, status: int | None) -> None:
        was_cancelled, had_answered = self._deadline is not None, self._has_answered
        details = f"Exit status {status}.\n{self._close()}"
        if not (was_cancelled or had_answered):  # Another would fare no better.
            self.stop(PanelError("Sonomics could not start. Try again, or reinstall it.", details))
            return
        request = self._take_running()
        self.submit(Job(), "warm_up")
        death = PanelError(
            "Sonomics stopped unexpectedly, perhaps for lack of memory, and has been restarted. "
            "Your scene is unharmed.",
            details,
        )
        if request and request.action not in _UPKEEP:
            request.job.fail(CancelledError() if was_cancelled else death)
            return
        if request:
            request.job.fail(CancelledError())
        self.on_idle_death(death)

    def _take_running(self) -> _Request | None:
        request, self._running, self._deadline = self._running, None, None
        return request

    def _close(self) -> str:
        child, self._child, self._has_answered = self._child, None, False
        self._timer.stop()
        return child.close() if child else ""
