import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from sonomics import InputError
from sonomics.cases import MaskRules, read_case, read_scan
from support.scans import (
    GREY,
    LESION,
    assert_is_the_lesion,
    panel,
    placed,
    rgb,
    save_dicom,
    save_picture,
    save_volume,
)

SPACING = (0.1, 0.3)
IMAGE = placed(GREY, SPACING, (5, 7))
FLIPPED = placed(LESION[::-1], SPACING, (5, 7 + 47 * 0.3), (1, 0, 0, -1))


@pytest.mark.parametrize(
    "mask",
    [
        FLIPPED,
        placed(LESION[8:25, 15:], SPACING, (6.5, 9.4)),
        placed(LESION, SPACING, (5 + 1e-5, 7)),
        placed(LESION.T, SPACING[::-1], (5, 7), (0, 1, 1, 0)),
        placed(LESION[None, 8:25, 15:], (*SPACING, 1), (6.5, 9.4, 0)),
    ],
)
def test_the_same_place_on_another_grid(tmp_path, mask):
    image = save_volume(tmp_path / "a.nrrd", IMAGE)
    case = read_case(image, save_volume(tmp_path / "m.nrrd", mask))
    assert_is_the_lesion(case)
    assert case.regions[0].notes == ()


@pytest.mark.parametrize(
    "mask",
    [
        placed(LESION[::-1], origin=(0, 47), direction=(1, 0, 0, -1)),
        placed(LESION[None, 8:25, 15:], origin=(15, 8, 0)),
        placed(LESION, SPACING, (5, 7)),
        placed(LESION[None], direction=(-1, 0, 0, 0, -1, 0, 0, 0, 1)),
    ],
)
def test_a_mask_with_geometry_on_an_image_without(mask):
    assert_is_the_lesion(read_case(GREY, mask))


def test_a_given_spacing_does_not_move_the_mask():
    assert_is_the_lesion(read_case(read_scan(IMAGE, spacing=2), FLIPPED))


def test_another_spacing_is_resampled_and_recorded():
    case = read_case(IMAGE, placed(LESION[::2, ::2], (0.2, 0.6), (5.05, 7.15)))
    assert_is_the_lesion(case)
    assert "nearest neighbour" in case.regions[0].notes[0]


@pytest.mark.parametrize("x", [8, 100])
def test_a_region_outside_the_image_names_both_extents(x):
    with pytest.raises(
        InputError, match=rf"x {x + 1.95} to .* outside the image \(x 4.95 to 11.35"
    ):
        read_case(IMAGE, placed(LESION, SPACING, (x, 7)))


def test_a_region_that_resampling_empties_names_the_step():
    with pytest.raises(InputError, match="empty after resampling"):
        read_case(IMAGE, placed(LESION, (0.001, 0.001), (6.01, 9.3)))


@pytest.mark.parametrize("axis", range(3))
def test_one_slice_pairs_with_a_2d_mask_and_keeps_its_dimensions(axis):
    case = read_case(np.expand_dims(GREY, axis), LESION)
    assert_is_the_lesion(case)
    assert case.scan.image.grid.ndim == 3


# ITK cannot invert a rotation by an angle such as 1e-304.
@given(st.floats(-3, 3).map(lambda angle: round(angle, 9)), st.floats(0.4, 1.3))
def test_resampling_a_crop_equals_resampling_the_whole(angle, step):
    image = placed(np.zeros((30, 40, 50), np.uint8), (0.7, 0.9, 1.1), (-17.03, -18.01, -16.07))
    blob = np.zeros((8, 9, 10), np.uint8)
    blob[1:7, 2:6, 3:9] = np.random.default_rng(0).random((6, 4, 6)) < 0.7
    turn = sitk.Euler3DTransform((0, 0, 0), angle, 0.3, -angle / 2).GetMatrix()
    mask = placed(blob, (step, 0.8, 1.2), (0.313, -0.771, 0.137), turn)
    expected = sitk.Resample(mask, image, interpolator=sitk.sitkNearestNeighbor)
    (found,) = read_case(image, mask).to_sitk()[1].values()
    np.testing.assert_array_equal(sitk.GetArrayFromImage(found), sitk.GetArrayFromImage(expected))


class TestUnderPyRadiomicsRules:
    def test_the_label_is_not_interpreted(self):
        with pytest.raises(InputError, match="no label 1; it holds: 255"):
            read_case(GREY, 255 * LESION, rules=MaskRules(label=1))

    def test_another_grid_is_refused_unless_corrected_or_tolerated(self):
        shifted = placed(LESION, SPACING, (5.01, 7))
        with pytest.raises(InputError, match="correctMask"):
            read_case(IMAGE, shifted, rules=MaskRules(1, correct_mask=False))
        assert_is_the_lesion(read_case(IMAGE, shifted, rules=MaskRules(1, 0, 0.2, False)))

    def test_a_pair_that_pyradiomics_cannot_take_is_read_as_usual(self, tmp_path):
        image = save_dicom(tmp_path / "a.dcm", panels=[panel(0, 63, 0.01, 0.03)])
        case = read_case(image, save_picture(tmp_path / "m.png", LESION), rules=MaskRules(1))
        assert_is_the_lesion(case)
        assert case.scan.image.grid.spacing == (0.3, 0.1)

    @pytest.mark.parametrize("pair", ["jpeg", "channel", "fraction", "ties", "dicom", "palette"])
    def test_pixels_and_spacing_are_those_of_pyradiomics(self, tmp_path, radiomics, pair):
        from radiomics.imageoperations import checkMask, getMask

        rules = MaskRules(label=1)
        image = save_picture(tmp_path / "a.png", GREY)
        if pair == "jpeg":
            image = save_picture(tmp_path / "a.jpg", GREY, dpi=(96, 96), orientation=3)
            mask = save_picture(tmp_path / "m.jpg", 255 * LESION, dpi=(96, 96))
        elif pair == "channel":
            mask = save_picture(tmp_path / "m.png", rgb(GREY, 2 * LESION, GREY))
            rules = MaskRules(label=2, channel=1)
        elif pair == "fraction":
            mask = save_volume(tmp_path / "m.nrrd", placed(GREY / 100))
        elif pair == "ties":
            image = save_volume(tmp_path / "a.nii.gz", IMAGE)
            mask = save_volume(tmp_path / "m.mha", placed(LESION[::2, ::2], (0.2, 0.6), (5, 7)))
        elif pair == "dicom":
            image = save_dicom(tmp_path / "a.dcm", panels=[panel(0, 63, 0.01, 0.03)])
            mask = save_volume(tmp_path / "m.nrrd", placed(LESION[None]))
        else:
            mask = save_picture(tmp_path / "m.png", LESION, palette=[[0, 0, 0], [128, 0, 0]])
            rules = MaskRules(label=128)

        options = {"label": rules.label, "label_channel": rules.channel, "correctMask": True}
        their_image, their_mask = sitk.ReadImage(image), getMask(sitk.ReadImage(mask), **options)
        their_mask = checkMask(their_image, their_mask, **options)[1] or their_mask
        our_image, our_masks = read_case(image, mask, rules=rules).to_sitk()
        as_array = sitk.GetArrayFromImage
        assert our_image.GetSpacing() == their_image.GetSpacing()
        np.testing.assert_array_equal(as_array(our_image), as_array(their_image))
        np.testing.assert_array_equal(
            as_array(our_masks[str(rules.label)]), as_array(their_mask) == rules.label
        )
