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
def wavelet_taps(name: str, *, single: bool) -> dict[str, Floats]:
    """The low-pass and the high-pass decomposition filter, by the letters of the bands."""
    # Read off an impulse, since PyWavelets' float32 taps are not all its float64 ones rounded.
    length = pywt.Wavelet(name).dec_len
    impulse = np.zeros(2 * length, np.float32 if single else np.float64)
    impulse[length // 2] = 1
    ((low, high),) = pywt.swt(impulse, name, level=1)
    return {"L": low[:length], "H": high[:length]}
