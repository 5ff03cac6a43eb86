"""The wavelet family counts runs without a matrix, so it is held to the family that has one."""

import numpy as np
import pytest

from sonomics import Extractor

FIVE = [
    "ShortRunEmphasis",
    "LongRunEmphasis",
    "RunPercentage",
    "GrayLevelNonUniformity",
    "RunLengthNonUniformity",
]


@pytest.mark.parametrize("shape", [(5, 23), (23, 5), (4, 9, 7)])
@pytest.mark.parametrize("greys", [(255,), (0, 255), (0, 1, 2, 254)])
@pytest.mark.parametrize("filled", [0.6, 1])
def test_the_images_own_runs_equal_those_of_glrlm(shape, greys, filled):
    rng = np.random.default_rng(0)
    image, mask = rng.choice(greys, shape).astype(np.uint8), rng.random(shape) < filled
    families = {"waveletglrlm": FIVE, "glrlm-2Daveraged-fixed256": FIVE}
    values = Extractor({"features": families}).extract(np.pad(image, 1), np.pad(mask, 1))
    own, by_matrix = ([values[f"original_{f}_{name}"] for name in FIVE] for f in families)
    assert own == pytest.approx(by_matrix, rel=1e-12)
