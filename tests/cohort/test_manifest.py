from unicodedata import normalize

import openpyxl
import pytest

from sonomics import CohortError
from sonomics.cohort import CohortOptions
from sonomics.cohort.reading import read_cohort
from support.cohorts import save_pairs, save_text

ROWS = [
    [" image", "MASK", "site"],
    ["größe.png", "größe_mask.png", "Besançon"],
    ["b.png", "b_mask.png", "São Paulo"],
]


@pytest.fixture
def folder(tmp_path):
    return save_pairs(tmp_path, "a", "b", "größe", "img/a")


def entries(folder, *lines, **options):
    return read_cohort(save_text(folder / "m.csv", *lines), CohortOptions(**options)).entries


def assert_is_rows(path):
    found = read_cohort(path, CohortOptions()).entries
    assert [(e.id, e.image, e.mask, e.fields, e.problem) for e in found] == [
        ("größe", "größe.png", "größe_mask.png", {"site": "Besançon"}, None),
        ("b", "b.png", "b_mask.png", {"site": "São Paulo"}, None),
    ]


@pytest.mark.parametrize(
    ("encoding", "delimiter", "top"),
    [
        ("utf-8", ",", []),
        ("utf-8-sig", ",", []),
        ("cp1252", ";", []),
        ("utf-16", "\t", []),
        ("utf-8", ";", ["sep=;"]),
        ("utf-8", ";", ["Thyroid study, second export", ""]),
        ("utf-8", ",", ["Thyroid study,,", ",,"]),
    ],
)
def test_every_dialect_gives_the_same_cohort(folder, encoding, delimiter, top):
    lines = [*top, *map(delimiter.join, ROWS), delimiter * 2, ""]
    assert_is_rows(save_text(folder / "m.csv", *lines, encoding=encoding))


def test_a_workbook_gives_the_same_cohort(folder):
    workbook = openpyxl.Workbook()
    for row in [*ROWS, [None, "", None]]:
        workbook.active.append(row)
    workbook.create_sheet("notes", 0).append(["Exported in March"])
    workbook.save(folder / "m.xlsx")
    assert_is_rows(folder / "m.xlsx")


@pytest.mark.parametrize("text", ["傲绑赤拱傲绑", "−0.25 µm", "Нега"])
def test_utf8_is_never_taken_for_another_encoding(folder, text):
    (entry,) = entries(folder, "image,mask,note", f"größe.png,größe_mask.png,{text}")
    assert (entry.fields["note"], entry.problem) == (text, None)


def test_accents_stored_apart_are_the_same_text(folder):
    line = normalize("NFD", "größe.png,größe_mask.png,Zoë")
    (entry,) = entries(folder, "image,mask,patient", line)
    assert (entry.patient, entry.problem) == ("Zoë", None)


def test_an_id_is_what_excel_shows(folder):
    workbook = openpyxl.Workbook()
    workbook.active.append(["id", "image", "mask"])
    for _ in range(2):
        workbook.active.append([7, "a.png", "a_mask.png"])
    workbook.active["A2"].number_format = "000"
    workbook.save(folder / "m.xlsx")
    assert [e.id for e in read_cohort(folder / "m.xlsx", CohortOptions()).entries] == ["007", "7"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            ["image,outline", "a.png,a_mask.png"],
            "no 'mask' column. Its headers are: image, outline",
        ),
        (["image,mask"], "no rows"),
        ([""], "is empty"),
        (["image,mask,Mask", "a.png,a_mask.png,b_mask.png"], "two columns named 'Mask'"),
        (["image,mask,spacing", "a.png,a_mask.png,0,1"], "row 2 has 4 cells"),
        (["image,mask,note", 'a.png,a_mask.png,"open', "b.png,b_mask.png,x"], "line 2: a quot"),
        (["image,mask,spacing", "a.png,a_mask.png,0"], "row 2, column 'spacing'.*impossible"),
        (["image,mask,spacing", "a.png,a_mask.png,fine"], "row 2, column 'spacing': 'fine'"),
        (["image,mask,frame", "a.png,a_mask.png,1.5"], "row 2, column 'frame'"),
        (["image,mask", "a.png,a_mask.png", "a.png,a_mask.png"], "rows 2 and 3"),
    ],
)
def test_a_bad_manifest_names_its_cause(folder, lines, message):
    with pytest.raises(CohortError, match=message):
        entries(folder, *lines)


def test_decimal_commas_and_missing_values(folder):
    lines = ["image;mask;spacing;age", "a.png;a_mask.png;0,1;54", "b.png;b_mask.png;;n/a"]
    assert [(e.spacing_mm, e.fields["age"]) for e in entries(folder, *lines)] == [
        (0.1, 54),
        (None, None),
    ]
    with pytest.raises(CohortError, match="row 4, column 'spacing': '>80'"):
        entries(folder, *lines, "img/a.png;img/a_mask.png;>80;54")


def test_a_bound_passes_through_as_typed_until_it_is_used_as_a_number(folder):
    lines = ["image,mask,age", "a.png,a_mask.png,54", "b.png,b_mask.png,>80"]
    assert [entry.fields["age"] for entry in entries(folder, *lines)] == ["54", ">80"]


@pytest.mark.parametrize("cells", [["3", "4a"], ["007", "7"], ["1E5", "2"], ["<14", ">14"]])
def test_categories_and_codes_stay_text(folder, cells):
    lines = [f"{at},a.png,a_mask.png,{cell}" for at, cell in enumerate(cells)]
    assert [e.fields["x"] for e in entries(folder, "id,image,mask,x", *lines)] == cells


def test_a_repeated_id_names_both_rows(folder):
    lines = [f"{id_},a.png,a_mask.png" for id_ in ("007", "7", "NA", "1E5", "7")]
    with pytest.raises(CohortError, match="rows 3 and 6 both have the id '7'"):
        entries(folder, "id,image,mask", *lines)


def test_paths_are_cleaned_and_relative_to_the_manifest(folder, monkeypatch):
    monkeypatch.chdir(folder / "img")
    (entry,) = entries(folder, "image,mask", r'"img\a.png" ,"""img\a_mask.png"" "')
    assert (entry.image, entry.mask, entry.problem) == ("img/a.png", "img/a_mask.png", None)


def test_a_manifest_with_no_file_present_is_refused(folder):
    with pytest.raises(CohortError, match=r"(?s)relative to.*x\.png.*y\.png"):
        entries(folder, "image,mask", "x.png,a_mask.png", "y.png,a_mask.png")


def test_any_column_is_the_pixel_size_in_its_unit(folder):
    lines = ["image,mask,Pixel size (cm)", "a.png,a_mask.png,0.025"]
    (entry,) = entries(folder, *lines, spacing="pixel size (cm)", spacing_unit="cm")
    assert entry.spacing_mm == 0.25
    with pytest.raises(CohortError, match="--spacing-unit cm"):
        entries(folder, *lines, spacing="Pixel size (cm)")
    with pytest.raises(CohortError, match="Did you mean 'Pixel size"):
        entries(folder, *lines, spacing="pixel size")


def test_a_folder_with_a_manifest_uses_it(folder):
    save_text(folder / "cohort.csv", *map(",".join, ROWS))
    assert_is_rows(folder)
