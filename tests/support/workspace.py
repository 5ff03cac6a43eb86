"""A folder with every file that the docs' examples name."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk

import sonomics
from support import exports
from support.manual import REPOSITORY

_PATIENTS_PER_CLASS = 10  # enough to train on, and quick


def fill(folder):
    samples = shutil.copytree(REPOSITORY / "sample_cases", folder / "sample_cases")
    _lesions(folder, samples)
    _volumes(folder, samples / "ct")
    _cohorts(folder, samples)
    sonomics.extract_cohort(folder / "cohort.csv", output=folder / "features.csv", progress=False)


def _lesions(folder, samples):
    for name, sample in (("nodule", "sim01_transverse.png"), ("new", "sim02_transverse.png")):
        shutil.copy(samples / "images" / sample, folder / f"{name}.png")
        shutil.copy(samples / "masks" / sample, folder / f"{name}_mask.png")
    shutil.copy(samples / "images" / "sim09_transverse.dcm", folder / "nodule.dcm")
    exports.save_roi_set(folder / "RoiSet.zip", exports.roi([(110, 90), (150, 90), (130, 120)]))


def _volumes(folder, ct):
    image, mask = (sitk.ReadImage(ct / name) for name in ("neck.nrrd", "neck_mask.nrrd"))
    for name in ("image.nrrd", "ct.nii.gz", "scan.nii.gz"):
        sitk.WriteImage(image, folder / name)
    for name in ("mask.nii.gz", "tumour.nii.gz"):
        sitk.WriteImage(mask, folder / name)
    sitk.WriteImage(mask * 2, folder / "mask.nrrd")
    exports.save_series(folder / "ct_folder")
    exports.save_rtstruct(folder / "rtstruct.dcm", {"nodule": [exports.in_space()]})
    pd.DataFrame({"Image": ["ct.nii.gz"], "Mask": ["mask.nii.gz"]}).to_csv(
        folder / "batch.csv", index=False
    )
    (folder / "params.yaml").write_text("setting: {binWidth: 25}\n", encoding="utf-8")


def _cohorts(folder, samples):
    cases = pd.read_csv(samples / "cohort.csv").dropna().drop_duplicates("patient")
    cases = cases.groupby("diagnosis").head(_PATIENTS_PER_CLASS)
    cases["tirads"] = np.random.default_rng(0).choice(["3", "4a", "4b", "5"], len(cases))
    cases["hospital"] = np.where(cases.groupby("diagnosis").cumcount() % 2, "north", "south")

    (folder / "scans").mkdir()
    for case in cases.itertuples():
        shutil.copy(samples / case.image, folder / "scans" / f"{case.id}.png")
        shutil.copy(samples / case.mask, folder / "scans" / f"{case.id}_mask.png")
    clinical = {
        "File": [Path(image).name for image in cases["image"]],
        "Patient": cases["patient"],
        "Pixel size": cases["spacing"] / 10,
        "Diagnosis": cases["diagnosis"],
    }
    pd.DataFrame(clinical).to_excel(folder / "clinical.xlsx", index=False)

    cases[["image", "mask"]] = "sample_cases/" + cases[["image", "mask"]]
    for name in ("cohort.csv", "second_reader.csv"):
        cases.to_csv(folder / name, index=False)
    cases.to_excel(folder / "cohort.xlsx", index=False)
    cases.head(2).to_csv(folder / "new_cohort.csv", index=False)
