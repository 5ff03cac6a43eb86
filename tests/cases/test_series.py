import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from sonomics import InputError
from sonomics.cases import Header, files_of, is_series, peek, read_case, read_scan
from support.exports import (
    CT_LESION,
    CT_ORIGIN,
    CT_SPACING,
    in_space,
    save_enhanced,
    save_rtstruct,
    save_seg,
    save_series,
    slices_of,
)
from support.scans import GREY, placed, save_dicom, save_volume, values


def test_a_folder_as_the_archive_writes_it(tmp_path):
    folder = save_series(tmp_path / "größe 甲状腺")
    save_series(folder, [50], series="1.2.3.2", ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    save_dicom(folder / "dose report", Modality="CT", SeriesInstanceUID="1.2.3.3")
    (folder / "README").write_text("stray", encoding="utf-8")
    for path in (folder, tmp_path):
        scan = read_scan(path)
        assert (scan.image.grid.spacing, scan.image.grid.origin) == ((2.5, 0.5, 0.8), CT_ORIGIN)
        assert (scan.unit, scan.modality, scan.image.pixels.dtype) == ("mm", "CT", np.int16)
        assert (scan.image.pixels == GREY).all()
        assert peek(path) == Header(3, "CT", "H-4711")


def test_an_oblique_series_lies_where_simpleitk_puts_it(tmp_path):
    folder = save_series(tmp_path / "mr", pixels=np.stack([GREY + n for n in range(5)]))
    for index, path in enumerate(sorted(folder.iterdir())):
        dataset = pydicom.dcmread(path)
        dataset.ImageOrientationPatient = [0.6, 0.8, 0, 0, 0, -1]
        dataset.ImagePositionPatient = [4 * index, -3 * index, 7]
        dataset.RescaleSlope = 0.25
        dataset.save_as(path)
    expected = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    image = read_scan(folder).image
    np.testing.assert_array_equal(image.pixels, sitk.GetArrayViewFromImage(expected))
    assert image.grid.origin == pytest.approx(expected.GetOrigin())
    assert image.grid.direction == pytest.approx(expected.GetDirection())
    assert image.grid.spacing == pytest.approx(expected.GetSpacing()[::-1])


def test_of_two_series_the_mask_chooses(tmp_path):
    folder = save_series(tmp_path / "ct")
    seg = save_seg(tmp_path / "seg", slices_of(folder), CT_LESION)
    save_series(folder, series="1.2.3.2", pixels=np.full((5, 48, 64), 1064, np.uint16))
    other = save_rtstruct(tmp_path / "rs", {"a": [in_space()]}, series="1.2.3.2")
    assert values(read_case(folder, seg)).mean() == 98.5
    assert values(read_case(folder, other)).mean() == 40
    with pytest.raises(InputError, match=r"CT series 1 \(5 files\), CT series 2 \(5 files\)"):
        read_case(folder, CT_LESION)


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"depths": (0, 2.5, 7.5, 10)}, r"gap .* 0, 2\.5, 7\.5, 10 mm"),
        ({"depths": (0, 2.5, 2.5, 5)}, r"repeats .* 0, 2\.5, 2\.5, 5 mm"),
        ({"shear": 0.5}, r"tilted.*\(-10, 20, 0\) to \(-10, 22, 10\)"),
    ],
)
def test_slices_are_never_closed_up(tmp_path, layout, cause):
    with pytest.raises(InputError, match=cause):
        read_scan(save_series(tmp_path, **layout))


def test_rounded_positions_are_no_gap(tmp_path):
    scan = read_scan(save_series(tmp_path, (0, 0.6, 1.3, 1.9, 2.5)))
    assert scan.image.grid.spacing[0] == 0.625


@pytest.mark.parametrize("length", [140, 400, 700, 3000])
def test_a_truncated_last_slice_is_not_passed_over(tmp_path, length):
    last = save_series(tmp_path) / "61"
    last.write_bytes(last.read_bytes()[:length])
    with pytest.raises(InputError, match=r"61 .*truncated"):
        read_scan(tmp_path)


def test_an_enhanced_file_is_sorted_and_rescaled_per_frame(tmp_path):
    path = save_enhanced(tmp_path / "a")
    case = read_case(path, placed(CT_LESION, CT_SPACING, CT_ORIGIN))
    assert case.scan.image.pixels[:, 0, 0].tolist() == [38, 39, 40, 41, 42]
    assert (case.scan.image.grid.spacing, values(case).mean()) == ((2.5, 0.5, 0.8), 98.5)
    assert peek(path) == Header(3, "CT", "H-4711")


def test_a_series_is_told_from_a_folder_of_cases(tmp_path):
    series = save_series(tmp_path / "ct")
    patients = save_series(save_series(tmp_path / "two"), series="1.2.3.2", PatientID="other")
    (pictures := tmp_path / "us").mkdir()
    for name in "abc":
        save_dicom(pictures / name)
    folders = (series, patients, pictures, tmp_path, pictures / "a", tmp_path / "none")
    assert [is_series(each) for each in folders] == [True, False, False, False, False, False]


@pytest.mark.parametrize(
    "names", [("a.hdr", "a.img"), ("a.mhd", "a.raw"), ("a.nhdr", "a.raw"), ("a.nrrd",), ("a.mha",)]
)
def test_the_files_of_a_volume(tmp_path, names):
    path = save_volume(tmp_path / names[0], placed(CT_LESION))
    assert files_of(path) == [tmp_path / name for name in names]


def test_the_files_of_a_series_are_enough_to_read_it(tmp_path):
    (save_series(tmp_path / "ct") / "notes.txt").write_text("stray", encoding="utf-8")
    (copy := tmp_path / "copy").mkdir()
    for path in files_of(tmp_path / "ct"):
        shutil.copy(path, copy)
    assert len(list(copy.iterdir())) == read_scan(copy).image.grid.shape[0] == 5
