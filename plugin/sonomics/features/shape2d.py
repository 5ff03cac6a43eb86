"""The shape of a region in one plane, under PyRadiomics' names."""

import numpy as np

from sonomics.errors import UndefinedError
from sonomics.features.family import Family, Feature, Request, Values
from sonomics.features.formulas.outline import Outline, outline_features
from sonomics.features.sample import Sample


def _compute(sample: Sample, request: Request) -> Values:
    inside, spacing = sample.footprint.outline.inside, sample.image.grid.spacing
    if sample.ndim == 3:
        if (slices := inside.shape[sample.first_axis]) > 1:
            raise UndefinedError(f"the region lies in {slices} slices, so it has no 2D shape")
        inside, spacing = inside.squeeze(sample.first_axis), tuple(sample.spacing[1:].tolist())
    padded = np.zeros((inside.shape[0] + 2, inside.shape[1] + 2), dtype=np.uint8)
    padded[1:-1, 1:-1] = inside
    return outline_features(padded, *spacing)


SHAPE2D = Family(
    "shape2D",
    "The outline joins the midpoints between inside and outside pixels; it has area A and length "
    "P. λ₁ ≥ λ₂ are the eigenvalues of the covariance of the pixel centres.",
    source="PyRadiomics",
    compute=_compute,
    dimensions=(2,),
    shape_only=True,
    undefined="a single pixel has no axes",
    features=(
        Feature("Elongation", "√(λ₂/λ₁)", Outline.ELONGATION),
        Feature("MajorAxisLength", "4√λ₁", Outline.MAJOR_AXIS, "length"),
        Feature("MaximumDiameter", "largest distance on the outline", Outline.DIAMETER, "length"),
        Feature("MeshSurface", "A", Outline.AREA, "length²"),
        Feature("MinorAxisLength", "4√λ₂", Outline.MINOR_AXIS, "length"),
        Feature("Perimeter", "P", Outline.PERIMETER, "length"),
        Feature("PerimeterSurfaceRatio", "P/A", Outline.PERIMETER_PER_AREA, "1/length"),
        Feature("PixelSurface", "pixel count × a pixel's area", Outline.PIXEL_AREA, "length²"),
        Feature("SphericalDisproportion", "P/(2√(πA))", Outline.DISPROPORTION, default=False),
        Feature("Sphericity", "2√(πA)/P", Outline.SPHERICITY),
    ),
)
