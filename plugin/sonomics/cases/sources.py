"""What a path stands for: a DICOM series in a folder, or a header with its pixels beside it."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from sonomics.cases import limits
from sonomics.errors import InputError

DICOM_SIGNATURE = rb".{128}DICM|[\x02\x08]\0[\0-\x18]\0(UL|CS|UI|OB|.\0\0\0)"
METAIMAGE_SIGNATURE = rb"(.*\n)?\s*(ObjectType|NDims)\s*="
SLICE_MODALITIES = frozenset(("CT", "MR", "PT", "NM", "RTDOSE"))

_PAIRED = {".hdr": ".img", ".img": ".hdr"}
_NRRD_DATA = re.compile(rb"[\r\n]data ?file: ([^\r\n]*)", re.IGNORECASE)
_METAIMAGE_DATA = re.compile(rb"ElementDataFile\s*[=:][\s=:]*([^\r\n]*)")
_ARCHIVE_DEPTH = 4
_SAMPLED_FILES = 12


def is_series(path: str | os.PathLike[str]) -> bool:
    """Whether a folder holds the CT, MR or PET slices of one study, from a few headers.

    A folder of ultrasound pictures, of several patients' slices, or of subfolders is not a series.
    """
    from sonomics.cases.formats.dicom_file import are_slices_of_one_study

    files = _visible(Path(path), Path.is_file) if Path(path).is_dir() else []
    sample = _sample(files)
    return bool(sample) and are_slices_of_one_study(sample)


def files_of(path: str | os.PathLike[str]) -> list[Path]:
    """Every file whose content decides what is read from a path, in a fixed order."""
    path = Path(path)
    if path.is_dir():
        return list(dicom_files(path))
    if partner := pair_of(path):
        return [path, partner]
    name = data_file_of(path)
    beside = path.parent / name if name else None
    return [path, beside] if beside and os.path.isfile(beside) else [path]  # noqa: PTH113


def dicom_files(folder: Path) -> Iterator[Path]:
    """The DICOM files in a folder, and in the subfolders that archives make per series."""
    return filter(is_dicom, _walk(folder, _ARCHIVE_DEPTH))


def sample_of_dicom(folder: Path) -> list[Path]:
    return _sample(list(_walk(folder, _ARCHIVE_DEPTH)))


def is_dicom(path: Path) -> bool:
    return re.match(DICOM_SIGNATURE, head_of(path, 132), re.DOTALL) is not None


def pair_of(path: Path) -> Path | None:
    """The other half of an Analyze or two-file NIfTI image, either of which may be gzipped."""
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    other = _PAIRED.get(plain.suffix.lower())
    if other is None:
        return None
    endings = (other, f"{other}.gz", other.upper(), f"{other}.gz".upper())
    return next(filter(Path.is_file, (plain.with_name(plain.stem + end) for end in endings)), None)


def data_file_of(path: Path) -> str | None:
    """Where a NRRD or MetaImage header says that its pixels are, unless they follow it."""
    start = head_of(path, 512)
    if start.startswith(b"NRRD"):
        match = _NRRD_DATA.search(nrrd_header(path))
        return os.fsdecode(match[1].lstrip()) if match else None
    if not re.match(METAIMAGE_SIGNATURE, start, re.DOTALL):
        return None
    match = _METAIMAGE_DATA.search(metaimage_header(path))
    name = os.fsdecode(match[1].strip()) if match else ""
    return None if name in ("LOCAL", "Local", "local") else name


def nrrd_header(path: Path) -> bytes:
    """Up to and with the blank line that ends it."""
    return _head_until(path, re.compile(rb"\n\r?\n"))


def metaimage_header(path: Path) -> bytes:
    return _head_until(path, re.compile(rb"ElementDataFile[^\n]*\n"))


def _head_until(path: Path, ending: re.Pattern[bytes]) -> bytes:
    for size in (2**14, limits.HEADER_BYTES.most + 1):
        head = head_of(path, size)
        if end := ending.search(head):
            return head[: end.end()]
    return head


def _sample(files: list[Path]) -> list[Path]:
    return list(filter(is_dicom, files[:: max(1, len(files) // _SAMPLED_FILES)]))


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    yield from _visible(folder, Path.is_file)
    for inner in _visible(folder, Path.is_dir) if depth else ():
        yield from _walk(inner, depth - 1)


def head_of(path: Path, size: int) -> bytes:
    """Nothing for a file that cannot be read: its reader names the cause."""
    try:
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(size)
    except (OSError, ValueError):
        pass
    return b""


def _visible(folder: Path, wanted: Callable[[Path], bool]) -> list[Path]:
    try:
        return sorted(each for each in folder.iterdir() if each.name[0] != "." and wanted(each))
    except OSError as error:
        raise InputError(f"{folder} cannot be opened: {error.strerror}.") from error
