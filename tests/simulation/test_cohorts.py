from pathlib import Path

import numpy as np
import pandas as pd
import pydicom
import pytest
import SimpleITK as sitk
from PIL import Image

from sonomics.cases import read_case
from sonomics.errors import CohortError, SettingsError
from sonomics.simulation import write_ct_cohort, write_sample_cases

COMMITTED = Path(__file__).parents[2] / "sample_cases"


def contents(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def pixels(path):
    return sitk.GetArrayFromImage(sitk.ReadImage(path)).astype(int).squeeze()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_sample_cases(tmp_path_factory.mktemp("sample")).parent


@pytest.fixture(scope="module")
def cohort(folder):
    return pd.read_csv(folder / "cohort.csv")


def test_the_committed_cases_are_what_the_simulator_writes(folder):
    assert contents(COMMITTED) == contents(folder)
    for name in contents(folder):
        committed, fresh = COMMITTED / name, folder / name
        if name.suffix in {".csv", ".md"}:
            assert committed.read_text("utf-8") == fresh.read_text("utf-8")
            continue
        # Another platform may round a few pixels the other way, on an outline too.
        difference = np.abs(pixels(committed) - pixels(fresh))
        assert np.mean(difference > 0) < 0.01, name
        assert np.mean(difference > 1) < 0.001, name
        if name.suffix == ".dcm":
            headers = [
                pydicom.dcmread(path, stop_before_pixels=True) for path in (committed, fresh)
            ]
            assert headers[0] == headers[1]


def test_the_sample_is_small_and_mixed(folder, cohort):
    assert sum((folder / name).stat().st_size for name in contents(folder)) < 3_000_000
    assert cohort.id.nunique() == len(cohort) == 60
    assert cohort.patient.value_counts().value_counts().to_dict() == {1: 36, 2: 12}
    assert (cohort.groupby("patient").diagnosis.nunique() == 1).all()
    kinds = cohort.groupby(["diagnosis", "composition"]).patient.nunique()
    assert len(kinds) == 3
    assert kinds.min() >= 10
    assert cohort[cohort.image.str.endswith(".dcm")].diagnosis.nunique() == 2


def test_every_scan_is_read_in_millimetres(folder, cohort):
    for row in cohort.itertuples():
        spacing = None if np.isnan(row.spacing) else row.spacing
        assert (spacing is None) == row.image.endswith(".dcm")
        case = read_case(folder / row.image, folder / row.mask, spacing=spacing)
        assert len(case.regions) == 1
        assert case.scan.unit == "mm"
        assert case.scan.image.grid.spacing == pytest.approx((0.15, 0.15), abs=0.011)


def test_everything_says_that_it_is_simulated(folder, cohort):
    assert set(cohort.source) == {"simulated"}
    assert "simulated" in (folder / "README.md").read_text("utf-8")
    for path in folder.rglob("*.png"):
        with Image.open(path) as picture:
            assert "Simulated" in picture.info["Description"]
    for path in folder.rglob("*.nrrd"):
        assert "Simulated" in sitk.ReadImage(path).GetMetaData("description")
    for path in folder.rglob("*.dcm"):
        assert "Simulated" in pydicom.dcmread(path).ImageComments

    lettering = np.all([pixels(folder / image) == 220 for image in cohort.image], axis=0)
    assert lettering.sum() > 100
    first_row = np.nonzero(lettering)[0].min()
    assert not any(pixels(folder / mask)[first_row - 20 :].any() for mask in cohort["mask"])


def test_dicom_files_name_no_person_and_no_date(folder):
    for path in folder.rglob("*.dcm"):
        dataset = pydicom.dcmread(path)
        assert path.name.startswith(dataset.PatientID)
        assert not any(item.value for item in dataset.iterall() if item.VR in {"PN", "DA", "TM"})


def test_the_sample_ct_is_a_volume_with_a_nodule(folder):
    case = read_case(folder / "ct/neck.nrrd", folder / "ct/neck_mask.nrrd")
    assert case.scan.image.grid.spacing == pytest.approx((2.5, 0.8, 0.8))
    assert len(case.regions) == 1


def test_a_ct_cohort_has_up_to_three_outlined_slices_a_patient(tmp_path):
    cohort = pd.read_csv(write_ct_cohort(tmp_path, patients=8))
    assert cohort.groupby("diagnosis").patient.nunique().to_dict() == {"nodule": 4, "normal": 4}
    assert cohort.patient.value_counts().between(1, 3).all()
    assert set(cohort.source) == {"simulated"}
    for row in cohort.itertuples():
        image, mask = tmp_path / row.image, tmp_path / row.mask
        assert 60 < pixels(image)[pixels(mask) == 1].mean() < 140
        case = read_case(image, mask)
        assert case.scan.modality == "CT"
        assert case.scan.image.grid.spacing == (0.5, 0.5)
        assert len(case.regions) == 1
    uids = [pydicom.dcmread(path).SOPInstanceUID for path in tmp_path.rglob("*.dcm")]
    assert len(set(uids)) == 2 * len(cohort)


def test_the_same_seed_writes_the_same_bytes(tmp_path):
    def written(name, seed):
        root = write_ct_cohort(tmp_path / name, patients=2, seed=seed).parent
        return [(root / path).read_bytes() for path in contents(root)]

    assert written("first", 1) == written("again", 1) != written("first", 2)


def test_an_empty_ct_cohort_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="at least 1 patient"):
        write_ct_cohort(tmp_path, patients=0)


@pytest.mark.parametrize("write", [write_sample_cases, write_ct_cohort])
@pytest.mark.parametrize("name", ["cohort.csv", "README.md"])
def test_a_folder_of_other_files_is_left_alone(tmp_path, write, name):
    (tmp_path / name).write_bytes(b"my study")
    with pytest.raises(CohortError, match="holds other files"):
        write(tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"my study"]
