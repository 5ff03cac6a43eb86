"""One small lopsided picture and its region, saved in the ways that people save them."""

import numpy as np
import PIL.Image
import SimpleITK as sitk
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

GREY = (40 + 2 * np.arange(48)[:, None] + np.arange(64)).astype(np.uint8)
LESION = np.zeros_like(GREY)
LESION[10:20, 20:40] = 1
GREY.flags.writeable = LESION.flags.writeable = False


def values(case, index=0):
    region = case.regions[index]
    return case.scan.image.pixels[region.box][region.inside]


def assert_is_the_lesion(case):
    (region,) = case.regions
    np.testing.assert_array_equal(case.scan.image.pixels.squeeze(), GREY)
    np.testing.assert_array_equal(region.within(case.scan.image.grid.whole).squeeze(), LESION)
    assert region.inside.flags.c_contiguous


def rgb(*channels):
    return np.rint(np.stack(channels, axis=-1)).astype(np.uint8)


def save_picture(path, pixels, *, palette=None, orientation=None, **options):
    picture = PIL.Image.fromarray(pixels)
    if palette is not None:
        picture.putpalette(np.array(palette, np.uint8).tobytes())
    if orientation:
        options["exif"] = PIL.Image.Exif()
        options["exif"][0x0112] = orientation
    picture.save(path, **options)
    return path


def placed(pixels, spacing=None, origin=None, direction=None):
    """A SimpleITK image; the geometry is in its x, y, z order."""
    image = sitk.GetImageFromArray(pixels, isVector=False)
    image.SetSpacing(spacing or image.GetSpacing())
    image.SetOrigin(origin or image.GetOrigin())
    image.SetDirection(direction or image.GetDirection())
    return image


def save_volume(path, image):
    sitk.WriteImage(image, path)
    return path


def panel(first_column, last_column, delta_x, delta_y, *, units=(3, 3), last_row=47):
    region = Dataset()
    region.RegionLocationMinX0, region.RegionLocationMaxX1 = first_column, last_column
    region.RegionLocationMinY0, region.RegionLocationMaxY1 = 0, last_row
    region.PhysicalUnitsXDirection, region.PhysicalUnitsYDirection = units
    region.PhysicalDeltaX, region.PhysicalDeltaY = delta_x, delta_y
    return region


def save_dicom(path, pixels=GREY, photometric="MONOCHROME2", *, panels=None, **tags):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SOPClassUID = uid.UltrasoundImageStorage
    dataset.Modality = "US"
    dataset.set_pixel_data(pixels, photometric, pixels.itemsize * 8)
    if panels:
        dataset.SequenceOfUltrasoundRegions = panels
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return path
