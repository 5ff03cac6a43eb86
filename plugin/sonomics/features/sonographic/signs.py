"""What the sonographic families have in common."""

from collections.abc import Callable

import numpy as np

from sonomics.features.family import Family, Feature, Request
from sonomics.features.sample import Sample

CONTRAST_UNIT = "Brightness is in standard deviations of the tissue around the lesion."


def sign_family(
    name: str,
    description: str,
    measure: Callable[[Sample], dict[str, float]],
    definitions: dict[str, str],
    *,
    source: str = "ACR TI-RADS; ACR BI-RADS",
    shape_only: bool = False,
) -> Family:
    def compute(sample: Sample, request: Request) -> list[float]:
        # An empty zone or a flat picture gives 0/0, which is reported as undefined.
        with np.errstate(divide="ignore", invalid="ignore"):
            values = measure(sample)
        return [values[feature] for feature in definitions]

    return Family(
        name,
        description,
        features=tuple(Feature(*defined) for defined in definitions.items()),
        compute=compute,
        source=f"after the signs of {source}",
        dimensions=(2,),
        shape_only=shape_only,
        undefined="the picture has too little scanned tissue or contrast where this sign is read",
        group="sonographic",
    )
