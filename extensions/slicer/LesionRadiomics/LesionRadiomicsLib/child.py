"""A process of Slicer's own Python, which is read without waiting and without a thread."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

from LesionRadiomicsLib.jobs import PanelError

_LOG_BYTES = 4000


class Child:
    def __init__(self, *arguments: str) -> None:
        python = shutil.which("PythonSlicer")
        if python is None:
            raise PanelError("Slicer's Python, PythonSlicer, was not found. Reinstall Slicer.")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the process
        self._process = subprocess.Popen(
            [python, "-P", "-u", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._output.fileno(), False)
        self._unread = b""
        self.pid = self._process.pid
        """That of the launcher, until the Python behind it has told its own."""

    @property
    def status(self) -> int | None:
        """The exit status, once it has ended."""
        return self._process.poll()

    def send(self, line: str) -> None:
        with suppress(OSError):  # It has died, which `status` will show.
            self._input.write(line.encode() + b"\n")
            self._input.flush()

    def lines(self) -> list[str]:
        """The whole lines that it has printed since the last call."""
        with suppress(OSError):  # There is nothing more for now.
            while chunk := os.read(self._output.fileno(), 1 << 20):
                self._unread += chunk
        *lines, self._unread = self._unread.split(b"\n")
        return [line.decode(errors="replace").strip() for line in lines]

    def close(self) -> str:
        """End it, with all that it started, and return the last of its standard error."""
        if sys.platform == "win32":
            if self.status is None:
                command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, check=False)
        else:
            for group in {self.pid, self._process.pid}:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGTERM)
        self._process.kill()
        with suppress(OSError), self._process:  # which closes the pipes, and waits
            pass
        with self._log:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
            return self._log.read().decode(errors="replace")
