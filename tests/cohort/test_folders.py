import json
from collections import Counter

import pytest
from pydicom import Dataset
from pydicom.uid import RTStructureSetStorage

from sonomics import CohortError
from sonomics.cohort import CohortOptions
from sonomics.cohort.reading import read_cohort
from support.cohorts import BOX, RAMP, save, save_dicom, save_pairs, save_series, save_text


def read(folder, *names, **options):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('{"shapes": []}' if name.endswith(".json") else "")
    return read_cohort(folder, CohortOptions(**options))


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("x.png", "x_mask.png"),
        ("x.JPG", "x_Tumor.png"),
        ("benign (1).png", "benign (1)_mask_1.png"),
        ("big_tumor.png", "big_tumor_mask.png"),
        ("lesion_1.png", "lesion_1_mask.png"),
        ("x.nii.gz", "x-seg.nii.gz"),
        ("x.nrrd", "x.seg.nrrd"),
        ("x.png", "x.json"),
        ("x.png", "x.roi"),
        ("x.png", "x.mrk.json"),
        ("x.tif", "x_RoiSet.zip"),
        ("p1/left lobe.tif", "p1/RoiSet.zip"),
        ("p1/neck.nrrd", "p1/Segmentation.seg.nrrd"),
        ("brain1_image.nrrd", "brain1_label.nrrd"),
        ("p1/image.nrrd", "p1/mask.nrrd"),
        ("image_01.png", "mask_01.png"),
        ("images/x.jpg", "masks/x.png"),
        ("Images/x.jpg", "Masks/x_mask.png"),
        ("images/benign/x.png", "masks/benign/x.png"),
        ("benign/images/x.png", "benign/masks/x.png"),
        ("imagesTr/x_0000.nii.gz", "labelsTr/x.nii.gz"),
        ("trainval-image/0000.jpg", "trainval-mask/0000.jpg"),
        ("images_test/x.jpg", "masks_test/x.png"),
        ("original/000001.png", "GT/000001.png"),
        ("Images/bus_0001-l.png", "Masks/mask_0001-l.png"),
        ("volume-0.nii", "segmentation-0.nii"),
        ("JPEGImages/x.jpg", "SegmentationClass/x.png"),
        ("with_masks/x.png", "with_masks/x_mask.png"),
        ("Dataset_BUSI_with_GT/x.png", "Dataset_BUSI_with_GT/x_mask.png"),
        ("甲状腺/1.2.840.dcm", "甲状腺/1.2.840_mask.png"),
    ],
)
def test_usual_layouts_pair(tmp_path, image, mask):
    (entry,) = read(tmp_path, image, mask, "._x.png", "Thumbs.db").entries
    assert (entry.image, entry.mask, entry.problem, entry.patient) == (image, mask, None, None)


def pairs(cohort):
    return [(entry.image, entry.mask) for entry in cohort.entries]


@pytest.mark.parametrize(
    ("series", "mask"),
    [
        ("{}", "{}_mask.nrrd"),
        ("{}", "{}.seg.nrrd"),
        ("{}", "{}/gtv_mask.nii.gz"),
        ("images/{}", "masks/{}.nii.gz"),
        ("{}/CT", "{}/mask.nrrd"),
        ("{}/2019/3.000 neck", "{}/masks/{}.nrrd"),
    ],
)
def test_a_series_is_one_image(tmp_path, series, mask):
    expected = [(series.format(each), mask.format(each, each)) for each in ("p1", "p2")]
    for folder, _ in expected:
        save_series(tmp_path / folder, folder)
    assert pairs(read(tmp_path, *(mask for _, mask in expected))) == expected


def test_structure_sets_find_the_series_that_they_refer_to(tmp_path):
    for number, place in enumerate(["p1/plain/RS", "p1/other/1-1.dcm"]):
        referred = Dataset()
        referred.SeriesInstanceUID = save_series(tmp_path / "p1" / ("plain", "late")[number], "1")
        more = {"SOPClassUID": RTStructureSetStorage, "ReferencedSeriesSequence": [referred]}
        save_dicom(tmp_path / place, RAMP, "1", "RTSTRUCT", **more)
    assert pairs(read(tmp_path)) == [("p1/late", "p1/other/1-1.dcm"), ("p1/plain", "p1/plain/RS")]


def test_slices_outlined_one_by_one_stay_images(tmp_path):
    save_series(tmp_path / "p1", "1")
    assert ("p1/IM1", "p1/IM1_mask.png") in pairs(read(tmp_path, "p1/IM1_mask.png"))


def test_a_mask_named_after_a_missing_image_takes_no_other(tmp_path):
    cohort = read(tmp_path, "a/1.png", "a/1_mask.png", "b/2.png", "b/3_mask.png")
    assert pairs(cohort)[1:] == [("b/2.png", ""), ("", "b/3_mask.png")]


def test_a_mask_saved_in_two_formats_is_not_its_own_image(tmp_path):
    cohort = read(tmp_path, "x.nrrd", "x_label.nrrd", "x_label.seg.nrrd")
    assert {image for image, _ in pairs(cohort)} == {"x.nrrd"}


def test_one_coco_file_serves_its_images_and_other_json_is_not_read(tmp_path):
    images = [
        {"id": at, "file_name": f"{name}.jpg"} for at, name in enumerate(["a", "b", "c\u0327"])
    ]
    outlines = [{"image_id": at} for at in (0, 0, 2)]
    save_text(tmp_path / "all.json", json.dumps({"images": images, "annotations": outlines}))
    save_text(tmp_path / "b.json", '{"EchoTime": 0.03}')
    cohort = read(tmp_path, *(f"images/{name}.jpg" for name in "abç"))
    assert [mask for _, mask in pairs(cohort)] == ["all.json", "", "all.json"]
    assert "b.json" in cohort.remarks[-1]


def test_a_folder_per_class(tmp_path):
    names = [f"{kind}/1{end}.png" for kind in ("benign", "malignant") for end in ("", "_mask")]
    assert [(e.id, e.mask, e.fields) for e in read(tmp_path, *names).entries] == [
        ("benign/1", "benign/1_mask.png", {"class": "benign"}),
        ("malignant/1", "malignant/1_mask.png", {"class": "malignant"}),
    ]


def test_a_split_is_no_class(tmp_path):
    folders = ("test/benign", "train/malignant")
    names = [f"{folder}/1{end}.png" for folder in folders for end in ("", "_mask")]
    assert [entry.fields for entry in read(tmp_path, *names).entries] == [
        {"split": "test", "class": "benign"},
        {"split": "train", "class": "malignant"},
    ]


def test_busi_as_published(tmp_path):
    save_pairs(tmp_path, "benign/benign (1)", "normal/normal (1)", "normal/normal (2)")
    save(tmp_path / "benign/benign (1)_mask_1.png", BOX)
    save(tmp_path / "normal/normal (1)_mask.png", 0 * BOX)
    cohort = read(tmp_path)
    assert [entry.fields["class"] for entry in cohort.entries] == ["benign", "benign", "normal"]
    assert list(cohort.left_out) == ["normal/normal (1).png"]


def test_a_broken_coco_file_shows_its_syntax_error(tmp_path):
    save_text(tmp_path / "all.json", '{"images": [{"file_name": "a.png"}],', '"annotations": [,]}')
    with pytest.raises(CohortError, match=r"all\.json.*line 2 column 17"):
        read(tmp_path, "a.png")
    assert "line 2 column 17" in read(tmp_path, "b.png", "b_mask.png").entries[1].problem


def test_no_file_is_dropped_silently(tmp_path):
    names = "a.png a_mask.png b.png c_mask.png d.png d.jpg d_mask.png notes.txt"
    cohort = read(tmp_path, *names.split())
    problems = {entry.image or entry.mask: entry.problem for entry in cohort.entries}
    assert problems["a.png"] is None
    assert "has no mask" in problems["b.png"]
    assert "without an image" in problems["c_mask.png"]
    assert "d.jpg or d.png" in problems["d.jpg"] == problems["d.png"]
    assert len({entry.id for entry in cohort.entries}) == 5
    assert "notes.txt" in cohort.remarks[-1]


def test_a_folder_without_pairs_is_refused(tmp_path):
    with pytest.raises(CohortError, match="no image with a mask"):
        read(tmp_path, "a.png")


@pytest.mark.parametrize(
    ("source", "patients"),
    [
        ("folder", ["anna", "anna", "ben"]),
        ("{patient}_*", ["p1", "p1", "p2"]),
        ("{patient}/images/*", ["anna", "anna", "ben"]),
        ("image", ["anna/images/p1_a.png", "anna/images/p1_b_2.png", "ben/images/p2_a.png"]),
    ],
)
def test_patients_from_names(tmp_path, source, patients):
    files = ("anna/{}/p1_a.png", "anna/{}/p1_b_2.png", "ben/{}/p2_a.png")
    names = [file.format(kind) for file in files for kind in ("images", "masks")]
    assert [e.patient for e in read(tmp_path, *names, patient_from=source).entries] == patients


def test_ddti_as_published(reference):
    entries = read(reference / "data/ddti/raw").entries
    assert (len(entries), len({entry.patient for entry in entries})) == (480, 390)
    entry = next(entry for entry in entries if entry.id == "100_1")
    assert (entry.mask, entry.patient) == ("100.xml", "100")
    assert (entry.fields["tirads"], entry.fields["age"]) == ("4a", 39)
    assert sum(entry.fields["tirads"] is None for entry in entries) == 131


@pytest.mark.parametrize("spelt_out", [False, True])
def test_breast_as_published(reference, spelt_out):
    folder = reference / "data/breast_usg"
    options = {"metadata": next(folder.glob("*.xlsx")), "spacing": "Pixel_size"}
    cohort = read(folder, **(options | {"spacing_unit": "cm"} if spelt_out else {}))
    classes = Counter(entry.fields["Classification"] for entry in cohort.entries)
    assert classes == {"benign": 154, "malignant": 98, None: 14}
    assert list(cohort.left_out) == [f"case{n:03}.png" for n in (45, 61, 209, 213)]
    assert len({entry.patient for entry in cohort.entries}) == 252
    assert all(0.0433 < entry.spacing_mm < 0.139 and not entry.problem for entry in cohort.entries)
    assert (cohort.entries[0].id, cohort.entries[0].fields["Age"]) == ("case001", 57)
