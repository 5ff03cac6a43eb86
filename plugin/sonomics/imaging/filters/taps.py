"""Wavelets, by PyWavelets' names."""

from functools import cache
from typing import Annotated

import numpy as np
import pywt
from pydantic import AfterValidator

from sonomics.errors import suggest
from sonomics.imaging.filters.separable import Floats


def _known(name: str) -> str:
    if name not in (known := pywt.wavelist(kind="discrete")):
        raise ValueError(f"there is no wavelet {name!r}. {suggest(name, known)}")
    return name


WaveletName = Annotated[str, AfterValidator(_known)]


@cache
def wavelet_taps(name: str) -> dict[str, Floats]:
    """The low-pass and the high-pass decomposition filter, by the letters of the bands."""
    wavelet = pywt.Wavelet(name)
    return {"L": np.array(wavelet.dec_lo), "H": np.array(wavelet.dec_hi)}
