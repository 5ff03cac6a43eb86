import numpy as np
import PIL.Image
import pydicom
import pytest
import SimpleITK as sitk

from sonomics import InputError, extract_cohort
from sonomics.cases import read_case, read_scan
from support.exports import item, roi, save_roi_set
from support.scans import GREY, LESION, panel, placed, save_dicom, save_volume

FRAMES = np.stack([GREY, GREY + 10, GREY + 20])
LAST_TWO = np.stack([LESION * 0, LESION, LESION])


def means(case):
    return {
        each.name: case.scan_of(each).image.pixels[each.box][each.inside].mean()
        for each in case.regions
    }


def save_pages(path, frames):
    first, *rest = map(PIL.Image.fromarray, frames)
    first.save(path, "TIFF", save_all=True, append_images=rest)
    return path


def seg_on(loop, path):
    instance = pydicom.dcmread(loop).SOPInstanceUID
    sources = [item(ReferencedSOPInstanceUID=instance, ReferencedFrameNumber=n) for n in (2, 3)]
    frames = [item(DerivationImageSequence=[item(SourceImageSequence=[each])]) for each in sources]
    shared = item(SegmentIdentificationSequence=[item(ReferencedSegmentNumber=1)])
    return save_dicom(
        path,
        LAST_TWO[1:] * 255,
        Modality="SEG",
        SegmentationType="FRACTIONAL",
        MaximumFractionalValue=255,
        SegmentSequence=[item(SegmentNumber=1, SegmentLabel="nodule")],
        PerFrameFunctionalGroupsSequence=frames,
        SharedFunctionalGroupsSequence=[shared],
    )


@pytest.fixture
def loop(tmp_path):
    return save_dicom(tmp_path / "a.dcm", FRAMES, panels=[panel(0, 63, 0.01, 0.03)])


@pytest.mark.parametrize(
    "save",
    [
        lambda loop, path: LAST_TWO,
        lambda loop, path: save_volume(path.with_suffix(".nii"), placed(LAST_TWO, (0.1, 0.3, 33))),
        lambda loop, path: save_dicom(path, LAST_TWO),
        lambda loop, path: save_pages(path, LAST_TWO),
        lambda loop, path: save_roi_set(path, roi(name="1", position=2), roi(name="1", position=3)),
        seg_on,
    ],
)
def test_each_drawn_frame_is_a_region_on_that_frame(loop, tmp_path, save):
    mask = save(loop, tmp_path / "mask")
    case = read_case(loop, mask)
    assert list(means(case).values()) == [108.5, 118.5]
    assert [each.image.grid.spacing for each in case.scans] == [(0.3, 0.1)] * 2
    assert [each.notes for each in case.scans] == [("frame 2 of 3",), ("frame 3 of 3",)]
    name = case.regions[1].name
    assert name.endswith(" frame 3")
    assert list(means(read_case(loop, mask, region=name)).values()) == [118.5]
    assert means(read_case(loop, mask, frame=3)) == {name: 118.5}
    assert means(read_case(read_scan(loop, frame=3), mask)) == {name: 118.5}
    with pytest.raises(InputError, match="empty on frame 1; it is drawn on: 2, 3"):
        read_case(loop, mask, frame=1)


def test_one_drawn_frame_needs_no_number(loop, tmp_path):
    middle = LAST_TWO * np.array([0, 1, 0], np.uint8)[:, None, None]
    for image in (loop, sitk.ReadImage(loop), save_pages(tmp_path / "a.tif", FRAMES)):
        case = read_case(image, middle)
        assert (means(case), case.scan.image.grid.shape) == ({"1": 108.5}, (48, 64))


def test_a_mask_with_another_number_of_frames_is_refused(loop):
    with pytest.raises(InputError, match=r"64x48x2 but a\.dcm is 64x48x3"):
        read_case(loop, LAST_TWO[1:])


def test_a_cohort_has_a_row_per_drawn_frame(loop, tmp_path):
    save_volume(tmp_path / "m.nrrd", placed(LAST_TWO))
    (tmp_path / "cohort.csv").write_text("image,mask\na.dcm,m.nrrd\n", encoding="utf-8")
    table = extract_cohort(tmp_path / "cohort.csv", jobs=1)
    assert table["original_firstorder_Mean"].tolist() == [108.5, 118.5]


def test_a_slice_of_a_volume_still_meets_its_mask_in_space():
    flipped = placed(LAST_TWO[::-1], (1, 1, 2), (0, 0, 4), (1, 0, 0, 0, 1, 0, 0, 0, -1))
    assert means(read_case(placed(FRAMES, (1, 1, 2)), flipped, frame=3)) == {"1 frame 3": 118.5}
