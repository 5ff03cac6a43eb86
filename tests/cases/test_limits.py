"""A header that promises too much, or points elsewhere, is refused before anything is decoded."""

import struct
import zlib

import pytest

from sonomics import InputError
from sonomics.cases import MaskRules, read_case, read_scan
from support.exports import CORNERS, roi, save_bytes, save_coco, save_labelme, save_roi_set
from support.scans import GREY, LESION, placed, save_dicom, save_picture, save_volume


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [("9000 9000 1", "pixels in one"), ("2 2 20001", "slices"), ("2048 2048 513", "voxels")],
)
@pytest.mark.parametrize("rules", [MaskRules(), MaskRules(label=1)])
def test_a_volume(tmp_path, sizes, cause, rules):
    header = f"NRRD0004\ntype: uint8\nencoding: gzip\ndimension: 3\nsizes: {sizes}\n\n"
    with pytest.raises(InputError, match=f"{cause}.*the limit is"):
        read_case(save_bytes(tmp_path / "a", header.encode()), placed(LESION), rules=rules)


@pytest.mark.parametrize("side", [9000, 10_000, 60_000])
def test_a_picture(tmp_path, side):
    content = bytearray(save_picture(tmp_path / "a.png", GREY).read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(InputError, match="the limit is 80,000,000"):
        read_scan(save_bytes(tmp_path / "a.png", content))


@pytest.mark.parametrize("tags", [{"Rows": 60000, "Columns": 60000}, {"NumberOfFrames": 10**9}])
def test_a_dicom_file(tmp_path, tags):
    with pytest.raises(InputError, match="the limit is"):
        read_scan(save_dicom(tmp_path / "a", **tags), frame=1)


def test_outlines(tmp_path):
    archive = bytearray(save_roi_set(tmp_path / "set", roi()).read_bytes())
    size_at = archive.index(b"PK\x01\x02") + 24
    archive[size_at : size_at + 4] = struct.pack("<I", 2**31)
    for path, cause in [
        (save_bytes(tmp_path / "set", archive), "bytes of outlines"),
        (save_labelme(tmp_path / "many", *[{"points": CORNERS}] * 1001), "1,001 regions"),
        (save_labelme(tmp_path / "zigzag", {"points": [(1, 0), (9, 48)] * 60000}), "crossings"),
    ]:
        with pytest.raises(InputError, match=f"{cause}.*the limit is"):
            read_case(GREY, path)
    huge = {"size": [10**6, 10**6], "counts": [10**12]}
    with pytest.raises(InputError, match="another size"):
        read_case(save_picture(tmp_path / "a.png", GREY), save_coco(tmp_path / "coco", huge))


@pytest.mark.parametrize("suffix", ["nhdr", "mhd"])
@pytest.mark.parametrize("name", ["-", "LIST", "a%s%n.raw 1 2 1", ".", "| echo", "gone.raw"])
def test_a_header_leads_only_to_a_plain_file(tmp_path, suffix, name):
    path = save_volume(tmp_path / f"a.{suffix}", placed(GREY))
    path.write_bytes(path.read_bytes().replace(b"a.raw", name.encode()))
    with pytest.raises(InputError, match=r"list of files|missing or not a file"):
        read_scan(path)


def test_a_damaged_dicom_value_is_never_quoted(tmp_path):
    content = save_dicom(tmp_path / "a", RescaleSlope="1.000001").read_bytes()
    save_bytes(tmp_path / "a", content.replace(b"1.000001", b"Doe^Jane"))
    with pytest.raises(InputError, match="damaged") as caught:
        read_scan(tmp_path / "a")
    assert "Doe" not in str(caught.value)
    assert caught.value.__suppress_context__
