"""Headers written by hand from the formats' own definitions."""

import struct

import numpy as np
import pytest

from sonomics import InputError
from sonomics.cases import read_scan
from support.exports import item
from support.scans import GREY, save_dicom

VOXELS = np.stack([GREY] * 5).tobytes()
AFFINE = np.array([[0.8, 0, 0, 10], [0, 0.5, 0, -20], [0, 0, 2.5, 30]])
METRES, MM, MICRONS, SECONDS = 1, 2, 3, 8


def save_nifti(path, affine, *, codes=(1, 1), units=MM, pixdim=None):
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 3, 64, 48, 5, 1, 1, 1, 1)
    struct.pack_into("<2h", header, 70, 2, 8)
    struct.pack_into("<9f", header, 76, 1, *(pixdim or affine.diagonal()), 1, 1, 1, 1, 352)
    struct.pack_into("<2h18f", header, 252, *codes, 0, 0, 0, *affine[:, 3], *affine.ravel())
    header[123], header[344:347] = units, b"n+1"
    path.write_bytes(header + VOXELS)
    return path


def save_nrrd(path, affine, unit):
    *steps, origin = (f"({x:g},{y:g},{z:g})" for x, y, z in affine.T)
    header = ["NRRD0004", "type: uchar", "dimension: 3", "sizes: 64 48 5", "encoding: raw"]
    header += ["space: RAS", f"space directions: {' '.join(steps)}", f"space origin: {origin}"]
    header += [f'space units: "{unit}" "{unit}" "{unit}"']
    path.write_bytes("\n".join(header).encode() + b"\n\n" + VOXELS)
    return path


def assert_is_in_lps_and_mm(path):
    grid = read_scan(path).image.grid
    assert grid.spacing == pytest.approx((2.5, 0.5, 0.8))
    assert grid.point((1, 2, 5)) == pytest.approx((-14, 19, 32.5))


@pytest.mark.parametrize("codes", [(1, 0), (0, 2), (1, 1)])
@pytest.mark.parametrize(("units", "mm"), [(MM, 1), (METRES | SECONDS, 1000), (MICRONS, 0.001)])
def test_nifti_units_and_forms(tmp_path, codes, units, mm):
    assert_is_in_lps_and_mm(save_nifti(tmp_path / "a.nii", AFFINE / mm, codes=codes, units=units))


@pytest.mark.parametrize("codes", [(0, 2), (1, 1)])
def test_the_sform_outranks_a_stale_pixdim(tmp_path, codes):
    assert_is_in_lps_and_mm(save_nifti(tmp_path / "a.nii", AFFINE, codes=codes, pixdim=(1, 1, 1)))


def test_an_sform_to_an_atlas_does_not_resize_the_patient(tmp_path):
    path = save_nifti(tmp_path / "a.nii", AFFINE * 1.2, codes=(1, 4), pixdim=(0.8, 0.5, 2.5))
    assert read_scan(path).image.grid.spacing == pytest.approx((2.5, 0.5, 0.8))


@pytest.mark.parametrize(("unit", "mm"), [("mm", 1), ("meters", 1000), ("µm", 0.001), ("cm", 10)])
def test_nrrd_units(tmp_path, unit, mm):
    assert_is_in_lps_and_mm(save_nrrd(tmp_path / "a.nrrd", AFFINE / mm, unit))


def test_a_tilted_gantry_is_refused_in_converted_files_too(tmp_path):
    tilted = AFFINE.copy()
    tilted[1, 2] = 0.9
    for path in (
        save_nifti(tmp_path / "a.nii", tilted),
        save_nifti(tmp_path / "without_qform.nii", tilted, codes=(0, 2)),
        save_nrrd(tmp_path / "a.nrrd", tilted, "mm"),
    ):
        with pytest.raises(InputError, match=r"sheared.*Resample"):
            read_scan(path)


def test_the_modality_table_comes_before_inversion(tmp_path):
    table = item(LUTDescriptor=[256, 0, 16])
    table.add_new("LUTData", "US", [value**2 for value in range(256)])
    path = save_dicom(tmp_path / "a", GREY, "MONOCHROME1", ModalityLUTSequence=[table])
    assert read_scan(path).image.pixels[0, 0] == 65535 - 40**2


@pytest.mark.parametrize(("unit", "modality"), [("HU", "CT"), ("US", "CT"), ("MGML", None)])
def test_an_iodine_map_is_not_in_hounsfield_units(tmp_path, unit, modality):
    assert (
        read_scan(save_dicom(tmp_path / "a", Modality="CT", RescaleType=unit)).modality == modality
    )
