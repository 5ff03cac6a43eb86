"""Whole simulated cohorts on disk, each with a manifest."""

import os
from importlib import resources
from pathlib import Path

import numpy as np

from sonomics.errors import CohortError, SettingsError
from sonomics.simulation import files
from sonomics.simulation.ct import simulate_ct
from sonomics.simulation.neck import View
from sonomics.simulation.population import Kind, longitudinal_section, random_nodule
from sonomics.simulation.scanner import Scanner
from sonomics.simulation.ultrasound import UltrasoundPhantom, simulate_ultrasound

_PATIENTS = {Kind.CYSTIC: 11, Kind.SOLID_BENIGN: 16, Kind.SUSPICIOUS: 21}
_TWO_VIEWS_EVERY = 4
_DICOM_EVERY = 9


def write_sample_cases(folder: str | os.PathLike[str], *, seed: int = 0) -> Path:
    """Write 60 ultrasound scans of 48 patients, and one small CT. Returns the manifest."""
    root = _prepare(folder, "sample_cases.md", ("images", "masks", "ct"))
    rng = np.random.default_rng(seed)
    kinds = [kind for kind, count in _PATIENTS.items() for _ in range(count)]
    rows = []
    for number, index in enumerate(rng.permutation(len(kinds)), start=1):
        patient, kind = f"sim{number:02}", kinds[index]
        diagnosis, composition = kind.value
        as_dicom = number % _DICOM_EVERY == 0
        scans = _examine(kind, rng, both_views=number % _TWO_VIEWS_EVERY == 0)
        for scan_number, (view, scan) in enumerate(scans.items(), start=1):
            name = f"{patient}_{view}"
            image, mask = f"images/{name}.{'dcm' if as_dicom else 'png'}", f"masks/{name}.png"
            pixels = files.stamped(scan.pixels)
            if as_dicom:
                instance = files.Instance(f"ultrasound {seed}", patient, number=scan_number)
                files.write_ultrasound_dicom(root / image, pixels, scan.spacing_mm, instance)
            else:
                files.write_png(root / image, pixels)
            files.write_png(root / mask, scan.mask * np.uint8(255))
            rows.append(
                {
                    "id": name,
                    "patient": patient,
                    "image": image,
                    "mask": mask,
                    "spacing": "" if as_dicom else scan.spacing_mm,
                    "diagnosis": diagnosis,
                    "composition": composition,
                }
            )

    ct = simulate_ct(nodule=True, slices=10, size=160, seed=seed)
    files.write_nrrd(root / "ct/neck.nrrd", ct.hounsfield, ct.spacing_mm)
    files.write_nrrd(root / "ct/neck_mask.nrrd", ct.nodule, ct.spacing_mm)
    return files.write_manifest(root / "cohort.csv", rows)


def write_ct_cohort(folder: str | os.PathLike[str], *, patients: int = 40, seed: int = 0) -> Path:
    """Write one to three CT slices a patient, with the thyroid outlined. Returns the manifest.

    Half of the patients have a nodule, on each of their slices. Images and masks are DICOM.
    """
    if patients < 1:
        raise SettingsError(f"A cohort needs at least 1 patient, not {patients}.")
    root = _prepare(folder, "ct_cohort.md", ("images", "masks"))
    rng = np.random.default_rng(seed)
    rows = []
    for number, has_nodule in enumerate(rng.permutation(patients) % 2 == 0, start=1):
        patient = f"simct{number:03}"
        slices = int(rng.choice([1, 2, 3], p=[0.1, 0.3, 0.6]))
        ct = simulate_ct(nodule=bool(has_nodule), slices=slices, seed=_next_seed(rng))
        stacks = {"images": ct.hounsfield, "masks": ct.gland.astype(np.int16)}
        for index in range(slices):
            name = f"{patient}_{index + 1}"
            for series, (subfolder, stack) in enumerate(stacks.items(), start=1):
                instance = files.Instance(f"ct {patients} {seed}", patient, series, index + 1)
                path = root / subfolder / f"{name}.dcm"
                files.write_ct_dicom(path, stack[index], ct.spacing_mm, instance)
            rows.append(
                {
                    "id": name,
                    "patient": patient,
                    "image": f"images/{name}.dcm",
                    "mask": f"masks/{name}.dcm",
                    "diagnosis": "nodule" if has_nodule else "normal",
                }
            )
    return files.write_manifest(root / "cohort.csv", rows)


def _examine(
    kind: Kind, rng: np.random.Generator, *, both_views: bool
) -> dict[View, UltrasoundPhantom]:
    """One patient's scans. The scanner's settings say nothing about the diagnosis."""
    scanner = Scanner(spacing_mm=float(rng.choice([0.14, 0.15, 0.16])), gain_db=rng.normal(0, 1.5))
    sections = {View.TRANSVERSE: random_nodule(kind, rng)}
    if both_views:
        sections[View.LONGITUDINAL] = longitudinal_section(sections[View.TRANSVERSE], rng)
    return {
        view: simulate_ultrasound(nodule, scanner=scanner, view=view, seed=_next_seed(rng))
        for view, nodule in sections.items()
    }


def _next_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def _prepare(folder: str | os.PathLike[str], page: str, subfolders: tuple[str, ...]) -> Path:
    """Lay out the folder. Its README's title marks it as one that may be written again."""
    root = Path(folder)
    readme = root / "README.md"
    text = resources.files(__package__).joinpath(page).read_bytes()
    ours = readme.is_file() and readme.read_bytes().splitlines()[:1] == text.splitlines()[:1]
    if not ours and any(root.glob("*")):
        raise CohortError(f"{root} holds other files. Choose a new folder for the simulated scans.")
    root.mkdir(parents=True, exist_ok=True)
    readme.write_bytes(text)
    for name in subfolders:
        (root / name).mkdir(exist_ok=True)
    return root
