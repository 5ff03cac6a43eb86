"""A cohort on disk that grows by a lesion at a time."""

import csv
import filecmp
import io
from itertools import count
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import SimpleITK as sitk

from sonomics.api.viewing import with_colour
from sonomics.cases import Image, ImageSource, read_case
from sonomics.cases.itk_paths import itk_path
from sonomics.cohort.sheets import Sheet, find_column, read_sheet
from sonomics.cohort.writers import check_writable, defuse, write_lines
from sonomics.errors import CohortError, InputError

_MANIFEST = "cohort.csv"
_ROLES = ("image", "mask")


def add_to_cohort(
    folder: str | PathLike[str],
    image: ImageSource,
    mask: ImageSource,
    *,
    patient: str,
    diagnosis: str,
    region: str | int | None = None,
    frame: int | None = None,
    spacing: float | None = None,
) -> str:
    """Copy one lesion into a folder, and give it a row in that folder's cohort.csv.

    The copies hold pixels and geometry, and no header field. They are named after a running
    number, such as "case001", which is returned. `patient` stands in the manifest alone.
    """
    root, patient, diagnosis = Path(folder), patient.strip(), diagnosis.strip()
    if not patient:
        raise CohortError("Give the patient a code, so that their images can be kept together.")
    case = read_case(image, mask, region=region, frame=frame, spacing=spacing)
    if len(case.regions) > 1:
        raise InputError("The mask has several regions. Add one at a time, with `region`.")
    scan, grid = case.scan, case.scan.image.grid
    sheet = _read_manifest(root)
    name = _unused_name(root, sheet)
    row = {
        "id": name,
        "patient": defuse(patient),
        **{role: f"{role}s/{name}.nrrd" for role in _ROLES},
        # A file cannot tell a true 1 mm, or a size that looks like a print resolution, from none.
        "spacing": "" if spacing is None else repr(float(spacing)),
        "diagnosis": defuse(diagnosis),
    }
    images = with_colour(scan), Image(case.regions[0].within(grid.whole), grid).to_sitk()

    check_writable(root / _MANIFEST)
    try:
        with TemporaryDirectory(dir=root, prefix=".draft") as drafts:
            for role, pixels in zip(_ROLES, images, strict=True):
                sitk.WriteImage(pixels, itk_path(Path(drafts, f"{role}.nrrd")), True, 1)
            _refuse_repeat(Path(drafts), root, sheet)
            for role in _ROLES:
                (root / row[role]).parent.mkdir(exist_ok=True)
                Path(drafts, f"{role}.nrrd").replace(root / row[role])
    except (OSError, RuntimeError) as error:  # ITK raises the latter
        raise CohortError(f"Cannot write to {root}. Is the disk full?") from error
    write_lines([_with_row(sheet, row)], root / _MANIFEST)
    return name


def _read_manifest(root: Path) -> Sheet:
    path = root / _MANIFEST
    if not path.exists():
        if any(not each.name.startswith(".") for each in root.glob("*")):
            raise CohortError(
                f"{root} holds other files and no {_MANIFEST}. Choose an empty folder to start "
                "a cohort in."
            )
        return Sheet(_MANIFEST, {}, [])
    sheet = read_sheet(path)
    if not all(map(sheet.find, _ROLES)) or sheet.row_numbers[:1] > [2]:
        raise CohortError(
            f"{path} must start with a header row that has 'image' and 'mask', directly above "
            "its cases. Put that right, or choose an empty folder."
        )
    return sheet


def _unused_name(root: Path, sheet: Sheet) -> str:
    taken = {cell.strip() for cell in sheet.columns.get(sheet.find("id") or "", ())}
    taken |= {path.stem for role in _ROLES for path in root.glob(f"{role}s/*")}
    names = (f"case{number:03}" for number in count(len(sheet.row_numbers) + 1))
    return next(name for name in names if name not in taken)


def _refuse_repeat(drafts: Path, root: Path, sheet: Sheet) -> None:
    for at, number in enumerate(sheet.row_numbers):
        earlier = {role: root / sheet.columns[sheet.find(role) or role][at] for role in _ROLES}
        if all(
            path.is_file() and filecmp.cmp(path, drafts / f"{role}.nrrd", shallow=False)
            for role, path in earlier.items()
        ):
            raise CohortError(f"This lesion is in the cohort already: row {number} of {_MANIFEST}.")


def _with_row(sheet: Sheet, row: dict[str, str]) -> str:
    """The manifest's new text. Cells and columns that the user has added stay as they are."""
    if sheet.decimal_comma:
        row = row | {"spacing": row["spacing"].replace(".", ",")}
    row = {find_column(name, sheet.columns) or name: cell for name, cell in row.items()}
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(sheet.columns | row), delimiter=";" if sheet.decimal_comma else ","
    )
    writer.writeheader()
    for cells in zip(*sheet.columns.values(), strict=True):
        writer.writerow(dict(zip(sheet.columns, cells, strict=True)))
    writer.writerow(row)
    return "\N{ZERO WIDTH NO-BREAK SPACE}" + text.getvalue()  # by which Excel knows UTF-8
