"""Which maps are made, and where they lie."""

import numpy as np
import pytest
import SimpleITK as sitk

import sonomics
from sonomics.cases import Grid
from support.oracle import as_sitk

MEAN = "original_firstorder_Mean"


def ramp_case(shape):
    """A slanted grid, and a ramp, so that a window's mean is the value at its centre."""
    pixels = np.tensordot([3.0, 5.0, 7.0], np.indices(shape), 1)
    mask = np.zeros(shape, dtype=bool)
    mask[tuple(slice(length // 4, length - length // 5) for length in shape)] = True
    images = [as_sitk(array, (1.5, 0.7, 0.4)) for array in (pixels, mask)]
    for image in images:
        image.SetOrigin((10, -20, 30))
        image.SetDirection(sitk.VersorTransform((0.6, 0, 0.8), 0.5).GetMatrix())
    return pixels, mask, images


@pytest.mark.parametrize("shape", [(16, 24, 30), (1, 24, 30), (16, 1, 30), (16, 24, 1)])
@pytest.mark.parametrize(
    "steps", [{}, {"crop_margin": 3}, {"resample": {"spacing": 0.3}}], ids=lambda s: "".join(s)
)
def test_maps_lie_on_the_scan(shape, steps):
    pixels, mask, (image, outline) = ramp_case(shape)
    settings = {"maps": {"radius": 1, "masked": False}, **steps}
    maps = sonomics.feature_maps(image, outline, settings=settings, features=MEAN)
    assert Grid.of(maps[MEAN]) == Grid.of(image)
    found = sitk.GetArrayFromImage(maps[MEAN])
    assert np.isnan(found[~mask]).all()
    # The nearest resampled pixel is at most 0.15 mm away along each axis.
    assert found[mask] == pytest.approx(pixels[mask], abs=4.1 if "resample" in steps else 1e-9)

    cropped = maps.cropped(MEAN)
    middle = [length // 2 for length in cropped.GetSize()]
    x, y, z = image.TransformPhysicalPointToContinuousIndex(
        cropped.TransformIndexToPhysicalPoint(middle)
    )
    assert cropped[middle] == pytest.approx(3 * z + 5 * y + 7 * x)


def test_resegmented_pixels_get_the_outside_value():
    pixels, mask, images = ramp_case((1, 24, 30))
    settings = {"resegment": {"range": [None, 170]}, "maps": {"outside": -1}}
    found = sonomics.feature_maps(*images, settings=settings, features=MEAN).array(MEAN)
    assert ((found != -1) == (mask & (pixels <= 170))).all()


def test_features_are_chosen_by_family_feature_or_column():
    *_, images = ramp_case((1, 24, 30))
    names = ["ngtdm", "glcm_Id", "mean3_firstorder_Mean"]
    maps = sonomics.feature_maps(*images, settings={"images": ["original", "mean"]}, features=names)
    assert len(maps) == 2 * (5 + 1) + 1
    assert {"original_glcm_Id", "mean3_ngtdm_Strength", "mean3_firstorder_Mean"} < set(maps)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "shape2D"}, "shape2D has no maps"),
        ({"features": "glcm_Contrst"}, "Did you mean 'Contrast'"),
        ({"features": "glcm_Dissimilarity"}, "has no map"),
        ({"features": "mean3_glcm_Id"}, "has no image 'mean3'"),
        ({"settings": {"features": ["shape2D"]}}, "no feature that has a map"),
        ({"settings": {"bins": {"width": 5000}}, "features": MEAN}, "1 grey level"),
        ({"radius": 0}, "radius"),
        ({"threads": 0}, "threads"),
    ],
)
def test_refusals(options, message):
    *_, images = ramp_case((1, 24, 30))
    with pytest.raises(sonomics.SonomicsError, match=message):
        sonomics.feature_maps(*images, **options)
