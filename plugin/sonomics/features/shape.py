"""The shape of a region in three dimensions, under PyRadiomics' names."""

from sonomics.features.family import Family, Feature, Request
from sonomics.features.sample import Sample
from sonomics.features.solid.body import body_of


def _compute(sample: Sample, request: Request) -> list[float]:
    body = body_of(sample.footprint, sample.image.grid.spacing)
    mesh = body.mesh(closed=False)
    found = mesh.roundness() | body.axes(body.voxels)
    found |= {"MeshVolume": mesh.volume, "SurfaceArea": mesh.area, "VoxelVolume": body.voxel_volume}
    found["Maximum3DDiameter"] = body.extent.diameter
    for plane, diameter in zip(("Slice", "Column", "Row"), body.diameters.in_planes(), strict=True):
        found[f"Maximum2DDiameter{plane}"] = diameter
    return [found[feature.name] for feature in SHAPE.features]


def _within(plane: str, axis: str) -> Feature:
    formula = f"largest distance between vertices with the same {axis}"
    return Feature(f"Maximum2DDiameter{plane}", formula, unit="length")


SHAPE = Family(
    "shape",
    "A marching-cubes mesh joins the midpoints between inside and outside voxels; it has volume V "
    "and area A. It can have holes where voxels touch only by an edge, which that of morphology "
    "has not. λ₁ ≥ λ₂ ≥ λ₃ are the eigenvalues of the covariance of the voxel centres.",
    source="PyRadiomics",
    compute=_compute,
    dimensions=(3,),
    shape_only=True,
    undefined="the region has no axes, or its mesh no volume",
    features=(
        Feature("Compactness1", "V/√(πA³)", default=False),
        Feature("Compactness2", "36πV²/A³", default=False),
        Feature("Elongation", "√(λ₂/λ₁)", ibsi="Q3CK"),
        Feature("Flatness", "√(λ₃/λ₁)", ibsi="N17B"),
        Feature("LeastAxisLength", "4√λ₃", unit="length"),
        Feature("MajorAxisLength", "4√λ₁", unit="length"),
        _within("Column", "y"),
        _within("Row", "x"),
        _within("Slice", "z"),
        Feature("Maximum3DDiameter", "largest distance between vertices", None, "length", "L0JK"),
        Feature("MeshVolume", "V", unit="length³"),
        Feature("MinorAxisLength", "4√λ₂", unit="length"),
        Feature("SphericalDisproportion", "A/∛(36πV²)", default=False),
        Feature("Sphericity", "∛(36πV²)/A"),
        Feature("SurfaceArea", "A", unit="length²"),
        Feature("SurfaceVolumeRatio", "A/V", unit="1/length"),
        Feature("VoxelVolume", "voxel count × a voxel's volume", None, "length³", "YEKZ"),
    ),
)
