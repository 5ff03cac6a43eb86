"""What a crop was cut from.

PyRadiomics hands a class the region's box alone. But the grey scale is that of the whole scan, and
some families look beyond the box, so the steps before leave a note on the images that they return.
"""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import SimpleITK as sitk
from radiomics import imageoperations
from radiomics.featureextractor import RadiomicsFeatureExtractor

import sonomics
from sonomics_pyradiomics.hooks import Function, around

Window = tuple[float, float]

_PREPARING = ("normalize", "resampledPixelSpacing", "preCrop")


class Source(NamedTuple):
    image: sitk.Image
    mask: sitk.Image
    window: Window | None
    """The intensities that become grey values 0 and 255, unless `image` itself tells them."""


def source_of(image: Any, mask: sitk.Image, settings: Mapping[str, Any]) -> Source:
    """For the arguments that a class receives. An image that nobody cropped is its own source."""
    whole, whole_mask, cropped_mask = getattr(image, "sonomics_uncropped", (image, mask, mask))
    if cropped_mask is not mask:  # the caller has drawn another outline on the crop
        whole, whole_mask = image, mask
    window = settings.get("greyWindow")
    if settings.get("sonomics_filtered"):
        window = _own_range(image, mask, settings.get("label", 1))
    elif hasattr(whole, "sonomics_window"):
        window = whole.sonomics_window()
    return Source(whole, whole_mask, window)


def remember_sources() -> None:
    @around(RadiomicsFeatureExtractor, "loadImage")
    def load(stock: Function, *args: Any, **settings: Any) -> Any:
        image, mask = stock(*args, **settings)
        if any(settings.get(step) for step in _PREPARING):
            as_read = partial(stock, *args[:2], **settings | dict.fromkeys(_PREPARING))
            window = cache(lambda: _prepared_window(as_read()[0], settings))
            image = sitk.Image(image)  # shares the pixels, and leaves the caller's object alone
            vars(image).update(sonomics_window=window)
        return image, mask

    @around(imageoperations, "cropToTumorMask")
    def crop(stock: Function, imageNode: Any, maskNode: Any, *args: Any, **kwargs: Any) -> Any:
        image, mask = stock(imageNode, maskNode, *args, **kwargs)
        image.sonomics_uncropped = imageNode, maskNode, mask
        return image, mask

    @around(RadiomicsFeatureExtractor, "computeFeatures")
    def compute(
        stock: Function, extractor: Any, image: Any, mask: Any, imageTypeName: str, **settings: Any
    ) -> Any:
        settings["sonomics_filtered"] = imageTypeName != "original"
        return stock(extractor, image, mask, imageTypeName, **settings)


def _own_range(image: sitk.Image, mask: sitk.Image, label: int) -> Window:
    """A filter's response has no scale of its own, so the region's values fill the grey scale."""
    values = sitk.GetArrayViewFromImage(image)[sitk.GetArrayViewFromImage(mask) == label]
    return _widened(float(np.nanmin(values)), float(np.nanmax(values)))


def _prepared_window(scan: sitk.Image, settings: Mapping[str, Any]) -> Window:
    """The scan's window, in the units that normalising gives."""
    pixels = sitk.GetArrayViewFromImage(scan)
    ends = np.array(settings.get("greyWindow") or sonomics.grey_window(pixels), dtype=float)
    if settings.get("normalize"):
        moments = sitk.StatisticsImageFilter()
        moments.Execute(scan)
        limit = settings.get("removeOutliers") or np.inf
        scores = (ends - moments.GetMean()) / moments.GetSigma()
        ends = scores.clip(-limit, limit) * settings.get("normalizeScale", 1)
    return _widened(*ends.tolist())


def _widened(black: float, white: float) -> Window:
    """A single value is black on any scale that starts at it."""
    return black, white if white != black else black + max(abs(black), 1)
