"""Gayana's two statistics of a filter's response."""

from sonomics.features.family import Family, Feature, Request
from sonomics.features.sample import Sample


def _compute(sample: Sample, request: Request) -> tuple[float, float]:
    values = sample.values
    return float(values.mean()), float(values @ values) / values.size


RESPONSE = Family(
    "response",
    "The strength of a filter's response x. Neither feature grows with the region's size.",
    source="Gayana and Nanda, International Research Journal of Engineering and Technology, 2015",
    compute=_compute,
    features=(
        Feature("Mean", "mean x", unit="intensity"),
        Feature("Energy", "mean x²", unit="intensity²"),
    ),
)
