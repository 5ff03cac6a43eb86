"""The declarations that all families over a level × size matrix share."""

from collections.abc import Mapping

from sonomics.features.family import Feature
from sonomics.features.formulas.sizes import Size

_FORMULAS = {
    Size.SMALL: "Σ M/j² / Σ M",
    Size.LARGE: "Σ M·j² / Σ M",
    Size.LOW: "Σ M/i² / Σ M",
    Size.HIGH: "Σ M·i² / Σ M",
    Size.SMALL_LOW: "Σ M/(i²j²) / Σ M",
    Size.SMALL_HIGH: "Σ M·i²/j² / Σ M",
    Size.LARGE_LOW: "Σ M·j²/i² / Σ M",
    Size.LARGE_HIGH: "Σ M·i²j² / Σ M",
    Size.LEVEL_NON_UNIFORMITY: "Σᵢ (Σⱼ M)² / Σ M",
    Size.LEVEL_NON_UNIFORMITY_NORMALISED: "Σᵢ (Σⱼ M)² / (Σ M)²",
    Size.SIZE_NON_UNIFORMITY: "Σⱼ (Σᵢ M)² / Σ M",
    Size.SIZE_NON_UNIFORMITY_NORMALISED: "Σⱼ (Σᵢ M)² / (Σ M)²",
    Size.LEVEL_VARIANCE: "variance of i under M/Σ M",
    Size.SIZE_VARIANCE: "variance of j under M/Σ M",
    Size.PERCENTAGE: "Σ M / pixel count",
    Size.ENTROPY: "−Σ p log₂ p, with p = M/Σ M",
    Size.ENERGY: "Σ (M/Σ M)²",
}
_UNITS = {Size.LEVEL_VARIANCE: "level²", Size.ENTROPY: "bit"}


def declare(named: Mapping[str, tuple[Size, str | None]]) -> tuple[Feature, ...]:
    """Features from their names, each with its slot and IBSI identifier."""
    return tuple(
        Feature(name, _FORMULAS[slot], slot, _UNITS.get(slot, ""), ibsi)
        for name, (slot, ibsi) in named.items()
    )
