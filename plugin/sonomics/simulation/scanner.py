"""A linear-array B-mode scanner: tissue in, grey levels out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from sonomics.simulation.plane import Field, Plane

_FREQUENCY_MHZ = 10.0
_COMPENSATED_DB_CM_MHZ = 0.5
"""The attenuation of soft tissue, which time-gain compensation undoes."""
_AXIAL_SIGMA_MM = 0.11
_LATERAL_SIGMA_MM = 0.24
"""The point-spread function's amplitude is Gaussian, and this wide at the focus."""
_FOCUS_MM = 13.0
_FOCAL_ZONE_MM = 13.0
"""This far from the focus, the beam is √2 times as wide."""
_NOISE_DB = -29.0
_NOISE_DB_PER_MM = 0.2
_WHITE_DB = 30.0
"""At zero gain, an echo this much stronger than normal thyroid is white."""


@dataclass(frozen=True, eq=False)
class Tissue:
    """What the beam meets, pixel by pixel."""

    backscatter_db: Field
    """Relative to normal thyroid."""
    attenuation_db_cm_mhz: Field


@dataclass(frozen=True, kw_only=True)
class Scanner:
    """The operator's settings. Gain and dynamic range leave the speckle pattern as it is."""

    shape: tuple[int, int] = (208, 256)
    """Rows and columns."""
    spacing_mm: float = 0.15
    gain_db: float = 0.0
    dynamic_range_db: float = 56.0
    looks: int = 2
    """How many independent speckle patterns are compounded; 1 gives raw Rayleigh speckle."""

    @property
    def plane(self) -> Plane:
        return Plane.of(self.shape, self.spacing_mm)

    def envelope(self, tissue: Tissue, rng: np.random.Generator) -> Field:
        """Echo amplitude after time-gain compensation; its mean square is 1 in normal thyroid."""
        excess = tissue.attenuation_db_cm_mhz - _COMPENSATED_DB_CM_MHZ
        loss_db = 2 * _FREQUENCY_MHZ * np.cumsum(excess, axis=0) * self.spacing_mm / 10
        # A beam has a width, so a shadow has no sharp side.
        loss_db = ndimage.gaussian_filter1d(np.minimum(loss_db, 60), 0.5 / self.spacing_mm, axis=1)
        strength = _amplitude(tissue.backscatter_db - loss_db)
        # Receiver noise passes the same filters, so it acts as a floor of scatterers.
        strength = np.hypot(strength, _amplitude(_NOISE_DB + _NOISE_DB_PER_MM * self.plane.y))

        # A pixel holds many scatterers at random phases, whose sum is a complex Gaussian.
        scatterers = rng.standard_normal((self.looks, 2, *self.shape), dtype=np.float32)
        echoes = self._spread(scatterers * strength)
        envelope: Field = np.sqrt(np.mean(echoes**2, axis=(0, 1)))
        return envelope

    def display(self, envelope: Field) -> NDArray[np.uint8]:
        """Log compression to 8 bits."""
        below_white_db = _WHITE_DB - self.gain_db - 20 * np.log10(envelope)
        grey = 255 * np.clip(1 - below_white_db / self.dynamic_range_db, 0, 1)
        pixels: NDArray[np.uint8] = np.rint(grey).astype(np.uint8)
        return pixels

    def _spread(self, sources: Field) -> Field:
        """Convolve with a point-spread function of unit energy, which widens away from focus."""
        sigma = _AXIAL_SIGMA_MM / self.spacing_mm
        reach = int(4 * sigma) + 1
        pulse = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
        sources = ndimage.convolve1d(sources, pulse / np.linalg.norm(pulse), -2, mode="constant")

        width_mm = _LATERAL_SIGMA_MM * np.hypot(1, (self.plane.y - _FOCUS_MM) / _FOCAL_ZONE_MM)
        columns = self.shape[1]
        padded = fft.next_fast_len(columns + int(4 * width_mm.max() / self.spacing_mm), real=True)
        offsets_mm = (fft.fftfreq(padded) * padded * self.spacing_mm).astype(np.float32)
        beam = np.exp(-0.5 * np.minimum((offsets_mm / width_mm) ** 2, 60))
        beam /= np.linalg.norm(beam, axis=1, keepdims=True)
        echoes: Field = fft.irfft(fft.rfft(sources, padded) * fft.rfft(beam), padded)
        return echoes[..., :columns]


def _amplitude(decibels: Field) -> Field:
    return 10 ** (decibels / 20)
