"""PyRadiomics as the oracle for its own features."""

import logging
import warnings

import numpy as np
import SimpleITK as sitk


def as_sitk(array, spacing=None):
    """`spacing` is in array order."""
    image = sitk.GetImageFromArray(
        np.asarray(array, dtype=np.uint8) if array.dtype == bool else array
    )
    if spacing is not None:
        image.SetSpacing([float(each) for each in spacing[::-1]])
    return image


def run_pyradiomics(parameters, image, mask, **options):
    from radiomics import featureextractor

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return featureextractor.RadiomicsFeatureExtractor(parameters).execute(
            image, mask, **options
        )


def assert_same_features(ours, theirs, rtol=1e-6, atol=1e-9):
    """The same columns in the same order, with the same values."""
    theirs = {name: value for name, value in theirs.items() if not name.startswith("diagnostics_")}
    ours = {name: value for name, value in ours.items() if not name.startswith("diagnostics_")}
    assert list(ours) == list(theirs)
    different = {
        name: (value, theirs[name])
        for name, value in ours.items()
        if not np.isclose(value, np.real(theirs[name]), rtol=rtol, atol=atol, equal_nan=True)
    }
    assert not different, different
