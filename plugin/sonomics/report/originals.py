"""Finds the images behind a feature table's rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sonomics.cases import Region, Scan
from sonomics.cohort.cells import to_number
from sonomics.cohort.measuring import Task, measure
from sonomics.errors import SonomicsError
from sonomics.extraction import Extractor
from sonomics.settings import load_settings

Lesion = tuple[Scan, Region]

COLUMNS = ("image", "mask", "frame", "image_digest", "mask_digest")
# A table's paths start at its cohort's folder, which is seldom far below the table's own.
_BELOW = ("*/", "*/*/")


class Originals:
    """A file counts only if its pixels are those that were measured: names recur in cohorts."""

    def __init__(self, folders: Sequence[Path], settings: Mapping[str, Any] | None) -> None:
        self._folders = list(dict.fromkeys(folders))
        reading = {key: settings[key] for key in ("mask", "frame") if settings and key in settings}
        self._settings = reading | {"features": {"firstorder": ["Mean"]}, "bins": {"count": 2}}

    def find(self, row: Mapping[str, Any]) -> Lesion | None:
        """`row` has the table's `COLUMNS`."""
        if not all(row.get(name) for name in ("image", "mask", "image_digest", "mask_digest")):
            return None
        tried = set()
        for folder in self._candidates():
            image, mask = folder / str(row["image"]), folder / str(row["mask"])
            if (image, mask) in tried:  # absolute paths are the same in every folder
                continue
            tried.add((image, mask))
            with suppress(OSError, SonomicsError):
                if image.exists() and mask.exists() and (found := self._read(image, mask, row)):
                    self._folders = list(dict.fromkeys([folder, *self._folders]))
                    return found
        return None

    def _candidates(self) -> Iterator[Path]:
        yield from self._folders
        for pattern in _BELOW:
            for folder in self._folders:
                with suppress(OSError):
                    yield from folder.glob(pattern)

    def _read(self, image: Path, mask: Path, row: Mapping[str, Any]) -> Lesion | None:
        extractor = Extractor(load_settings(self._settings))
        number = to_number(str(row.get("frame")))
        frame = None if number is None else int(number)
        for at, result in enumerate(measure(extractor, Task(image=image, mask=mask, frame=frame))):
            if (result.image_digest, result.mask_digest) == (
                row["image_digest"],
                row["mask_digest"],
            ):
                case = extractor.read(image, mask, frame=frame)
                return case.scan_of(case.regions[at]), case.regions[at]
        return None
