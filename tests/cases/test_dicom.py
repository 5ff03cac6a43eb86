import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from sonomics import InputError
from sonomics.cases import Header, peek, read_case, read_scan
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
    values,
)

NEUTRAL = np.full_like(GREY, 128)


@pytest.mark.parametrize(
    ("pixels", "photometric"),
    [
        (GREY, "MONOCHROME2"),
        (255 - GREY, "MONOCHROME1"),
        (rgb(GREY, GREY, GREY), "RGB"),
        (rgb(GREY, NEUTRAL, NEUTRAL), "YBR_FULL"),
        (rgb(GREY, NEUTRAL, NEUTRAL), "YBR_FULL_422"),
    ],
)
def test_every_photometric_form_gives_the_same_grey(tmp_path, pixels, photometric):
    assert_is_the_lesion(read_case(save_dicom(tmp_path / "a", pixels, photometric), LESION))


@pytest.mark.parametrize("scale", [1, 256, 257])
def test_the_palette_is_applied(tmp_path, scale):
    table = (np.arange(255, -1, -1) * scale).astype("<u2").tobytes()
    tags = {}
    for colour in ("Red", "Green", "Blue"):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        tags[f"{colour}PaletteColorLookupTableData"] = table
    path = save_dicom(tmp_path / "a", 255 - GREY, "PALETTE COLOR", **tags)
    assert_is_the_lesion(read_case(path, LESION))


def test_a_missing_decoder_is_named_with_its_install_command(tmp_path, monkeypatch):
    dataset = pydicom.dcmread(save_dicom(tmp_path / "a"))
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEGLosslessSV1
    dataset.PixelData = pydicom.encaps.encapsulate([b"\xff\xd8"])
    dataset.save_as(tmp_path / "a")
    monkeypatch.setattr(pydicom.pixels.get_decoder(pydicom.uid.JPEGLosslessSV1), "_available", {})
    with pytest.raises(InputError, match=r"JPEG Lossless.*pip install python-gdcm"):
        read_scan(tmp_path / "a")


def test_a_file_without_preamble_is_read(tmp_path):
    dataset = pydicom.Dataset(pydicom.dcmread(save_dicom(tmp_path / "a")))
    pydicom.dcmwrite(tmp_path / "bare", dataset, implicit_vr=True, little_endian=True)
    assert_is_the_lesion(read_case(tmp_path / "bare", LESION))


@pytest.mark.parametrize("load", [str, sitk.ReadImage])
def test_time_is_never_depth(tmp_path, load):
    loop = load(save_dicom(tmp_path / "a.dcm", np.stack([GREY, GREY + 10, GREY + 20])))
    case = read_case(loop, LESION, frame=2)
    assert (case.scan.image.grid.shape, values(case).mean()) == ((48, 64), 108.5)
    assert peek(loop).ndim == 2
    with pytest.raises(InputError, match="3 frames; say which"):
        read_case(loop, LESION)
    for frame in (0, 4):
        with pytest.raises(InputError, match="count from 1 to 3"):
            read_scan(loop, frame=frame)


@pytest.mark.parametrize("mask_name", ["m.png", "m.nrrd", "m.nii"])
def test_a_mask_without_geometry_takes_the_calibration_of_the_screen(tmp_path, mask_name):
    image = save_dicom(tmp_path / "a", panels=[panel(0, 63, 0.01, 0.03)])
    pixels = LESION if mask_name == "m.png" else LESION[None]
    case = read_case(image, save_volume(tmp_path / mask_name, placed(pixels)))
    assert_is_the_lesion(case)
    assert (case.scan.unit, case.scan.image.grid.spacing) == ("mm", (0.3, 0.1))


@pytest.mark.parametrize("mask", [LESION.T, LESION[:, :60], LESION.repeat(2, 0).repeat(2, 1)])
def test_a_mask_of_another_size_is_neither_stretched_nor_transposed(tmp_path, mask):
    image = save_dicom(tmp_path / "a", panels=[panel(0, 63, 0.01, 0.03)])
    with pytest.raises(InputError, match=f"{mask.shape[1]}x{mask.shape[0]} but a is 64x48"):
        read_case(image, save_picture(tmp_path / "m.png", mask))


def test_the_panel_that_holds_the_mask_sets_the_scale(tmp_path):
    strip = panel(0, 63, 0.5, 0.7, units=(4, 3))
    panels = [strip, panel(0, 41, 0.01, 0.01), panel(42, 63, 0.02, 0.02)]
    scan = read_scan(save_dicom(tmp_path / "a", panels=panels))
    assert scan.unit == "px"
    assert read_case(scan, LESION).scan.image.grid.spacing == (0.1, 0.1)
    assert read_case(scan, np.roll(LESION, 22, 1)).scan.image.grid.spacing == (0.2, 0.2)
    both = read_case(scan, LESION + 2 * np.roll(LESION, 22, 1))
    assert [both.scan_of(each).image.grid.spacing[0] for each in both.regions] == [0.1, 0.2]
    across = np.roll(LESION, 10, 1)
    with pytest.raises(InputError, match=r"0\.1 x 0\.1 mm and 0\.2 x 0\.2 mm"):
        read_case(scan, across)
    assert read_case(scan, across, spacing=0.5).scan.image.grid.spacing == (0.5, 0.5)


def test_a_mask_beside_the_calibrated_panel_is_refused(tmp_path):
    with pytest.raises(InputError, match="outside the calibrated"):
        read_case(save_dicom(tmp_path / "a", panels=[panel(45, 63, 0.01, 0.01)]), LESION)


def test_a_ct_slice_is_in_hounsfield_units_and_meets_its_mask_in_space(tmp_path):
    path = save_dicom(
        tmp_path / "a",
        GREY.astype(np.uint16) + 1024,
        Modality="CT",
        PatientID="007",
        RescaleSlope=1,
        RescaleIntercept=-1024,
        PixelSpacing=[0.5, 0.8],
        ImagePositionPatient=[-10, 20, 30],
        ImageOrientationPatient=[1, 0, 0, 0, 1, 0],
    )
    assert peek(path) == Header(2, "CT", "007")
    cropped = LESION[None, 10:, 20:]
    case = read_case(path, placed(cropped, (0.8, 0.5, 1), (6, 25, 30)))
    assert_is_the_lesion(case)
    assert case.scan.image.grid.spacing == (0.5, 0.8)
    assert "007" not in repr(case)
    with pytest.raises(InputError, match="outside the image"):
        read_case(path, placed(cropped, (0.8, 0.5, 1), (6, 25, 35)))


@pytest.mark.parametrize(
    "syntax",
    [
        "JPEGLosslessProcess14_1",
        "JPEGLSLossless",
        "JPEG2000Lossless",
        "RLELossless",
        "DeflatedExplicitVRLittleEndian",
        "ExplicitVRBigEndian",
        "ImplicitVRLittleEndian",
    ],
)
@pytest.mark.parametrize("kind", ["grey", "colour", "signed"])
def test_every_lossless_encoding_gives_the_same_pixels(tmp_path, syntax, kind):
    import gdcm

    pixels = {"grey": GREY, "colour": rgb(GREY, GREY // 2, GREY // 3)}.get(kind)
    pixels = GREY.astype(np.int16) * 9 - 1000 if pixels is None else pixels
    path = save_dicom(tmp_path / "a", pixels, "RGB" if kind == "colour" else "MONOCHROME2")
    reader, change = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax()
    reader.SetFileName(str(path))
    assert reader.Read()
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
    change.SetInput(reader.GetImage())
    assert change.Change()
    writer = gdcm.ImageWriter()
    writer.SetFileName(str(tmp_path / "b"))
    writer.SetFile(reader.GetFile())
    writer.SetImage(change.GetOutput())
    assert writer.Write()
    np.testing.assert_array_equal(read_scan(tmp_path / "b").raster.pixels, pixels)
