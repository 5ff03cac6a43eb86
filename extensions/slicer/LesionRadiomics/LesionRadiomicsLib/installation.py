"""The private folder that holds the package and its libraries, apart from Slicer's own."""

import hashlib
import sys
from enum import Enum, auto
from functools import cache
from pathlib import Path

import qt

from LesionRadiomicsLib.child import Child
from LesionRadiomicsLib.jobs import CancelledError, Job, PanelError

_MODULE = Path(__file__).resolve().parent.parent
_POLL_MS = 100


class Status(Enum):
    MISSING = auto()
    STALE = auto()
    """Another version of the extension installed it."""
    READY = auto()


def own_copy() -> Path | None:
    """The package's source: bundled in a built extension, or else the clone that this is in."""
    places = (_MODULE / "Resources" / "Sonomics", *_MODULE.parents[2:3])
    return next((each for each in places if (each / "plugin" / "sonomics").is_dir()), None)


@cache
def extension_stamp() -> str:
    """Changes with any file of the package that this extension came with, or of its own client."""
    files = [Path(__file__).with_name("logic.py"), Path(__file__).with_name("worker.py")]
    if root := own_copy():
        files += [root / "pyproject.toml", *sorted(root.glob("plugin/sonomics/**/*.*"))]
    digest = hashlib.sha256()
    for file in files:
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()


class Installation:
    def __init__(self) -> None:
        data = qt.QStandardPaths.writableLocation(qt.QStandardPaths.GenericDataLocation)
        self.home = Path(data, "Sonomics", f"slicer-{sys.implementation.cache_tag}")
        self.packages = self.home / "packages"
        self._running: tuple[Child, Job] | None = None
        self._timer = qt.QTimer()
        self._timer.connect("timeout()", self._poll)

    @property
    def status(self) -> Status:
        stamp = self.packages / "stamp"
        if not stamp.is_file():
            return Status.MISSING
        return Status.READY if stamp.read_bytes() == extension_stamp().encode() else Status.STALE

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def install(self, source: str | Path | None = None) -> Job:
        """From a wheel, a source archive or a clone; by default, from the extension's own copy."""
        if self._running:
            return self._running[1]
        source = source or own_copy()
        if source is None or not Path(source).exists():
            raise PanelError(
                f"There is no copy of Sonomics {f'at {source}' if source else 'in the extension'}. "
                "Choose its wheel file or its folder."
            )
        script = Path(__file__).with_name("install_script.py")
        arguments = script, Path(source).resolve(), self.packages, extension_stamp()
        self._running = Child(*map(str, arguments)), Job()
        self._timer.start(_POLL_MS)
        return self._running[1]

    def cancel(self) -> None:
        if self._running:
            self._end()[0].fail(CancelledError())

    def _poll(self) -> None:
        if self._running is None:
            return
        child, job = self._running
        status = child.status
        for words in map(str.split, child.lines()):
            if words[:1] == ["Collecting"]:
                job.report(f"Fetching {words[1]}")
            elif words[:2] == ["Installing", "collected"]:
                job.report("Unpacking")
        if status == 0:
            self._end()[0].succeed(self.packages)
        elif status is not None:
            message = (
                "Sonomics could not be installed, and nothing was changed. It needs the internet "
                "and 2 GB of free disk space, and its source must be a copy of Sonomics."
            )
            job.fail(PanelError(message, self._end()[1]))

    def _end(self) -> tuple[Job, str]:
        assert self._running
        (child, job), self._running = self._running, None
        self._timer.stop()
        return job, child.close()
