import numpy as np
import pytest

import sonomics

PIXELS = np.random.default_rng(0).integers(20, 200, (30, 40), dtype=np.uint8)


def add(folder, width, **given):
    mask = np.zeros(PIXELS.shape, bool)
    mask[5:15, 5 : 5 + width] = True
    given = {"patient": "P1", "diagnosis": "benign", "spacing": 0.5} | given
    return sonomics.add_to_cohort(folder, PIXELS, mask, **given)


def extracted(folder):
    settings = {"features": {"shape2D": ["PixelSurface"]}}
    return sonomics.extract_cohort(folder, settings=settings, progress=False, jobs=1)


def test_added_lesions_are_a_cohort(tmp_path):
    names = [
        add(tmp_path / "new", 10),
        add(tmp_path / "new", 20, patient="Å, 007", diagnosis="malignant", spacing=1),
    ]
    table = extracted(tmp_path / "new")
    assert names == list(table["id"]) == ["case001", "case002"]
    assert list(table["patient"]) == ["P1", "Å, 007"]
    assert list(table["diagnosis"]) == ["benign", "malignant"]
    assert list(table["original_shape2D_PixelSurface"]) == [25, 200]


def test_a_manifest_that_excel_saved_keeps_its_cells(tmp_path):
    add(tmp_path, 10)
    (tmp_path / "cohort.csv").write_text(
        "ID;Patient;Image;Mask;Spacing;Diagnosis;Größe\r\n"
        "case002;007;images/case001.nrrd;masks/case001.nrrd;0,25;bénin;1,5\r\n",
        encoding="windows-1252",
    )
    assert add(tmp_path, 20) == "case003"
    table = extracted(tmp_path)
    assert list(table["patient"]) == ["007", "P1"]
    assert list(table["Diagnosis"]) == ["bénin", "benign"]
    assert table["Größe"][0] == 1.5
    assert list(table["original_shape2D_PixelSurface"]) == [6.25, 50]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cohort.xlsx", "", "holds other files"),
        ("cohort.csv", "name,age\nA,3\n", "must start with a header row"),
        ("cohort.csv", "My study\nid,image,mask\n1,a.png,b.png\n", "must start with a header row"),
    ],
)
def test_a_folder_that_would_lose_something_is_left_alone(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(sonomics.CohortError, match=cause):
        add(tmp_path, 10)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, content)]


def test_a_lesion_is_added_once_and_with_its_patient(tmp_path):
    add(tmp_path, 10)
    with pytest.raises(sonomics.CohortError, match="already: row 2"):
        add(tmp_path, 10, diagnosis="malignant")
    with pytest.raises(sonomics.CohortError, match="Give the patient a code"):
        add(tmp_path, 12, patient=" ")
    assert len(list(tmp_path.rglob("*.nrrd"))) == 2
