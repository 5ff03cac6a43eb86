"""What saved work is known by: the files' content, the settings, and the code that ran."""

import hashlib
import inspect
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import sonomics
from sonomics.cases import files_of
from sonomics.cohort.measuring import Task, measure
from sonomics.cohort.worker import Outcome
from sonomics.errors import InputError
from sonomics.extraction import Extractor
from sonomics.features.catalogue import resolve_family
from sonomics.settings import Settings

_PACKAGE = Path(sonomics.__file__).parent
_LARGE_BYTES = 2**20
_LIBRARIES = (
    *("highdicom", "numba", "numpy", "pillow", "pydicom", "python-gdcm", "pywavelets"),
    *("roifile", "scikit-image", "scipy", "simpleitk"),
)


def keyed_measure(extractor: Extractor, task: Task) -> Outcome:
    return task_key(task), measure(extractor, task)


def task_key(task: Task) -> bytes | None:
    """None if a file cannot be read. Names count, since outlines and notes refer to them."""
    digest = hashlib.sha256(
        repr(replace(task, image=Path(task.image.name), mask=Path(task.mask.name))).encode()
    )
    try:
        for source in (task.image, task.mask):
            for path in files_of(source):
                digest.update(_content_digest(path))
            digest.update(b"|")
    except (OSError, InputError):
        return None
    return digest.digest()


def _content_digest(path: Path) -> bytes:
    """A large file that many cases share, as COCO's is, is read once while it is unchanged."""
    status = path.stat()
    if status.st_size < _LARGE_BYTES:
        return hashlib.sha256(path.read_bytes()).digest()
    return _large_digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _large_digest(path: Path, _state: tuple[int, ...]) -> bytes:
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").digest()


def engine_key(settings: Settings) -> str:
    """Changes with the settings, a library, or any line of Sonomics or of an added family."""
    from importlib.metadata import distributions

    facts = [
        settings.to_dict(),
        code_version(),
        _digest(added_code(settings)),
        [found.version for name in _LIBRARIES for found in distributions(name=name)],
    ]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def added_code(settings: Settings) -> list[Path]:
    """The source of the families that the settings take from other packages."""
    spelt = {*settings.features, *(n for image in settings.images for n in image.features or ())}
    computes = (resolve_family(name)[0].compute for name in sorted(spelt))
    modules = (inspect.getmodule(getattr(compute, "func", compute)) for compute in computes)
    files = [Path(file) for each in modules if (file := getattr(each, "__file__", None))]
    return [file for file in files if _PACKAGE not in file.parents and file.is_file()]


@cache
def code_version() -> str:
    """Unlike the release's number, this differs between two checkouts that differ."""
    return _digest(sorted(_PACKAGE.rglob("*.py"), key=Path.as_posix))


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
