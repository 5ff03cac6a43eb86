"""What holds for every format: content decides, damage is named, nothing else is misread."""

import re

import numpy as np
import pytest
import SimpleITK as sitk

from sonomics import InputError
from sonomics.cases import MaskRules, peek, read_case, read_scan
from sonomics.cases.formats import volumes
from support.exports import CT_LESION, save_segmentation
from support.scans import (
    GREY,
    LESION,
    assert_is_the_lesion,
    placed,
    save_dicom,
    save_picture,
    save_volume,
)

VOLUMES = ["nrrd", "nhdr", "nii", "nii.gz", "mha", "mhd"]
SINGLE_FILES = ["png", "jpg", "bmp", "tif", "dcm", "nrrd", "nii", "nii.gz", "mha"]
VOLUME = np.arange(5 * 6 * 7, dtype=np.int16).reshape(5, 6, 7)


def save(path, pixels=GREY):
    if path.suffix == ".dcm":
        return save_dicom(path, pixels)
    if path.name.endswith(tuple(VOLUMES)):
        return save_volume(path, placed(pixels))
    return save_picture(path, pixels)


@pytest.mark.parametrize("suffix", VOLUMES)
def test_a_volume_keeps_its_values_and_geometry(tmp_path, suffix):
    path = save_volume(tmp_path / f"a.{suffix}", placed(VOLUME, (0.5, 0.75, 3), (1, 2, 3)))
    scan = read_scan(path)
    np.testing.assert_array_equal(scan.image.pixels, VOLUME, strict=True)
    assert (scan.image.grid.spacing, scan.image.grid.origin) == ((3, 0.75, 0.5), (1, 2, 3))
    assert (scan.unit, peek(path).ndim) == ("mm", 3)


@pytest.mark.parametrize(
    ("image", "unit"),
    [
        (VOLUME, "px"),
        (placed(VOLUME), "px"),
        (placed(VOLUME, origin=(-90, 12, 4)), "mm"),
        (placed(GREY, origin=(20, 10)), "px"),
        (placed(GREY[None], (1, 1, 5)), "px"),
        (placed(GREY, (0.1, 0.3)), "mm"),
    ],
)
def test_a_placeholder_spacing_is_no_scale(image, unit):
    assert read_scan(image).unit == unit


@pytest.mark.parametrize("suffix", VOLUMES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_missing_value_does_not_become_zero(tmp_path, suffix, dtype):
    pixels = np.where(VOLUME == 17, np.nan, VOLUME).astype(dtype)
    scan = read_scan(save_volume(tmp_path / f"a.{suffix}", placed(pixels, (0.5, 0.75, 3))))
    np.testing.assert_array_equal(scan.image.pixels, pixels, strict=True)
    assert scan.image.grid.spacing == (3, 0.75, 0.5)


def test_a_pixel_size_leaves_the_slice_distance_alone():
    scan = read_scan(placed(VOLUME, (0.5, 0.75, 3)), spacing=0.2)
    assert scan.image.grid.spacing == (3, 0.2, 0.2)


@pytest.mark.parametrize("spacing", [0, -1, float("nan"), (1, 2, 3), "wide"])
def test_a_wrong_spacing_is_refused(spacing):
    with pytest.raises(InputError, match="spacing"):
        read_scan(GREY, spacing=spacing)


def test_images_in_memory_are_not_copied():
    image = placed(GREY)
    assert np.shares_memory(read_scan(GREY).image.pixels, GREY)
    assert np.shares_memory(read_scan(image).image.pixels, sitk.GetArrayViewFromImage(image))


@pytest.mark.parametrize("suffix", ["png", "bmp", "tif", "dcm", "nrrd", "mha"])
@pytest.mark.parametrize("name", ["a.dcm", "a.png", "a"])
def test_content_decides_the_format(tmp_path, suffix, name):
    folder = tmp_path / "größe 甲状腺"
    folder.mkdir()
    assert_is_the_lesion(read_case(save(tmp_path / f"a.{suffix}").rename(folder / name), LESION))


@pytest.mark.parametrize("rules", [MaskRules(), MaskRules(label=1)])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("suffix", SINGLE_FILES)
def test_a_truncated_file_is_named(tmp_path, suffix, share, rules):
    path = save(tmp_path / f"a.{suffix}", np.random.default_rng(0).permuted(GREY))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{re.escape(str(path))} .*truncated"):
        read_case(path, placed(LESION[None] if suffix == "dcm" else LESION), rules=rules)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (b"", "empty file"), (b"notes", "no format"), (b"GIF89a", "GIF")],
)
def test_each_cause_has_its_own_message(tmp_path, content, cause):
    path = tmp_path / "a.png"
    if content is not None:
        path.write_bytes(content)
    for read in (peek, read_scan):
        with pytest.raises(InputError, match=f"{re.escape(str(path))} .*{cause}"):
            read(path)


def write_nrrd(path, sizes, *fields):
    header = ["NRRD0004", "type: uint8", "encoding: raw", f"dimension: {len(sizes)}"]
    header += [f"sizes: {' '.join(map(str, sizes))}", *fields]
    path.write_bytes("\n".join(header).encode() + b"\n\n" + bytes(int(np.prod(sizes))))
    return path


@pytest.mark.parametrize(
    ("sizes", "kinds", "cause"),
    [
        ((3, 9, 9, 1), "list domain domain domain", "sequence"),
        ((9, 9, 1, 3), "domain domain domain list", "sequence"),
        ((9, 9, 3), "domain domain time", "3 frames; say which"),
        ((9, 9, 2, 3), "domain domain domain domain", "only 2D images and 3D volumes"),
    ],
)
def test_a_sequence_is_neither_colour_nor_depth(tmp_path, sizes, kinds, cause):
    with pytest.raises(InputError, match=cause):
        read_scan(write_nrrd(tmp_path / "a.nrrd", sizes, f"kinds: {kinds}"))


def test_centimetres_in_a_nrrd_header_become_millimetres(tmp_path):
    fields = ["space dimension: 2", "space directions: (0.5,0) (0,2)", 'space units: "cm" "cm"']
    assert read_scan(write_nrrd(tmp_path / "a.nrrd", (9, 8), *fields)).image.grid.spacing == (20, 5)


@pytest.mark.parametrize(
    "image", [None, np.zeros(5), np.zeros((0, 5)), np.zeros((2,) * 4), np.zeros((5, 5), complex)]
)
def test_what_is_no_image_is_refused(image):
    with pytest.raises(InputError):
        read_scan(image)


@pytest.mark.parametrize(
    ("slope", "intercept", "dtype"),
    [(1, -1024, np.int16), (-300, 7, np.int32), (0.25, 0.5, np.float32), (0, 9, np.uint16)],
)
def test_a_rescaled_nifti_stays_as_small_as_its_values_allow(tmp_path, slope, intercept, dtype):
    stored = np.stack([GREY * 0, GREY]).astype(np.uint16)
    path = save_volume(tmp_path / "a.nii", placed(stored))
    content = bytearray(path.read_bytes())
    content[112:120] = np.array([slope, intercept], "<f4").tobytes()
    path.write_bytes(content)
    pixels = read_scan(path).image.pixels
    # A slope of 0 means that there is no rescale.
    expected = stored.astype(float) * slope + intercept if slope else stored
    np.testing.assert_array_equal(pixels, expected)
    assert pixels.dtype == dtype


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("layers", [1, 2])
def test_a_mask_read_a_slice_at_a_time_is_the_same(tmp_path, monkeypatch, compressed, layers):
    monkeypatch.setattr(volumes, "_LARGE_MASK", 0)
    path = tmp_path / "a.nrrd"
    if layers == 1:
        sitk.WriteImage(placed(CT_LESION.astype(np.int16) * 300), path, compressed)
    else:
        save_segmentation(path, [1 - CT_LESION, CT_LESION], [("nodule", 1, 1)])
    case = read_case(np.zeros(CT_LESION.shape), path)
    np.testing.assert_array_equal(case.regions[0].within(case.scan.image.grid.whole), CT_LESION)
