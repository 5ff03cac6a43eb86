import pytest

from sonomics import CohortError
from sonomics.cohort import CohortOptions
from sonomics.cohort.reading import read_cohort
from support.cohorts import save_pairs, save_text


def join(tmp_path, names, *lines):
    options = CohortOptions(metadata=save_text(tmp_path / "meta.csv", *lines))
    return read_cohort(save_pairs(tmp_path / "scans", *names), options)


def ages(cohort):
    return {entry.id: entry.fields["age"] for entry in cohort.entries}


@pytest.mark.parametrize("form", ["{}", "{}.png", "{}.PNG ", r"D:\export\{}.png", "{}_mask.png"])
def test_rows_join_by_name_in_any_order(tmp_path, form):
    lines = ["age,scan", f"60,{form.format('b')}", f"30,{form.format('a')}"]
    assert ages(join(tmp_path, "ab", *lines)) == {"a": 30, "b": 60}


def test_a_name_joins_whatever_its_spaces(tmp_path):
    lines = ["scan,age", "a\N{NO-BREAK SPACE}left,30", "b  left,60"]
    assert ages(join(tmp_path, ["a left", "b left"], *lines)) == {"a left": 30, "b left": 60}


def test_ids_join_as_text(tmp_path):
    cohort = join(tmp_path, ["007", "7", "NA", "1E5"], "id,age", "1E5,4", "NA,3", "7,2", "007,1")
    assert ages(cohort) == {"007": 1, "7": 2, "NA": 3, "1E5": 4}


@pytest.mark.parametrize(
    ("names", "source"),
    [(["p1 a", "p1 b", "p2 a"], "{patient} *"), (["p1/a", "p1/b", "p2/c"], "folder")],
)
def test_a_row_per_patient_joins_each_of_their_images(tmp_path, names, source):
    sheet = save_text(tmp_path / "meta.csv", "Patient ID,age", "P2,60", "P1,30")
    scans = save_pairs(tmp_path / "scans", *names)
    with pytest.raises(CohortError, match="a row per patient"):
        read_cohort(scans, CohortOptions(metadata=sheet))
    entries = read_cohort(scans, CohortOptions(metadata=sheet, patient_from=source)).entries
    assert [(e.patient, e.fields["age"]) for e in entries] == [("p1", 30), ("p1", 30), ("p2", 60)]


def test_what_does_not_match_is_named(tmp_path):
    cohort = join(tmp_path, "ab", "id,age,Patient,spacing", "z,1,p9,1", "a,30,01,0.2")
    assert ages(cohort) == {"a": 30, "b": None}
    assert [(e.patient, e.spacing_mm) for e in cohort.entries] == [("01", 0.2), (None, None)]
    assert "no row for b. Rows that match no image: 2." in cohort.remarks[0]


def test_file_names_outrank_a_serial_number(tmp_path):
    cohort = join(tmp_path, "12", "id,file,age", "1,2.png,60", "2,1.png,30")
    assert ages(cohort) == {"1": 30, "2": 60}


def test_a_manifest_joins_by_patient(tmp_path):
    save_pairs(tmp_path, "a", "b")
    lines = ["image,mask,patient", "a.png,a_mask.png,p1", "b.png,b_mask.png,p1"]
    options = CohortOptions(metadata=save_text(tmp_path / "meta.csv", "patient,age", "p1,30"))
    assert ages(read_cohort(save_text(tmp_path / "m.csv", *lines), options)) == {"a": 30, "b": 30}
    save_text(tmp_path / "meta.csv", "patient,scan,age", "p1,b,31", "p1,a,30")
    assert ages(read_cohort(tmp_path / "m.csv", options)) == {"a": 30, "b": 31}


@pytest.mark.parametrize(
    ("names", "lines", "message"),
    [
        ("ab", ["outcome,age", "benign,30", "malignant,60"], "No column"),
        ("12", ["grade,age", "1,30", "2,60"], "No column"),
        (["x/1", "y/1"], ["file,age", "1.png,30"], "No column"),
        ("12", ["id,case,age", "1,2,30", "2,1,60"], "both match"),
        ("ab", ["id,age", "a,30", "b,60", "a,31"], "rows 2 and 4 both describe 'a'"),
        (["benign/a"], ["id,class", "a,malignant"], "says 'malignant', but the cohort says"),
    ],
)
def test_a_doubtful_join_is_refused(tmp_path, names, lines, message):
    with pytest.raises(CohortError, match=message):
        join(tmp_path, names, *lines)
