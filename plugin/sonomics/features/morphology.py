"""IBSI's features of a 3D outline."""

from math import pi

import numpy as np

from sonomics.features.family import Family, Feature, Request
from sonomics.features.sample import Sample
from sonomics.features.solid.body import body_of
from sonomics.features.solid.hull import convex_hull


def _compute(sample: Sample, request: Request) -> list[float]:
    body = body_of(sample.footprint, sample.image.grid.spacing)
    mesh = body.closed_mesh
    found = mesh.roundness() | body.axes(body.voxels - 1)
    found |= {"MeshVolume": mesh.volume, "SurfaceArea": mesh.area, "VoxelVolume": body.voxel_volume}
    found["Maximum3DDiameter"] = body.extent.diameter

    half_voxel = np.divide(sample.image.grid.spacing, 2)
    along = body.extent.corners.T.copy()
    z, y, x = ((along.max(axis=1) - along.min(axis=1)) * half_voxel).tolist()
    a, b, c = (found[f"{axis}AxisLength"] / 2 for axis in ("Major", "Minor", "Least"))
    enclosing = {
        "BoundingBox": (z * y * x, 2 * (z * y + y * x + x * z)),
        "Ellipsoid": (4 * pi * a * b * c / 3, _ellipsoid_area(a, b, c)),
        "ConvexHull": convex_hull(body.extent.corners, half_voxel),
    }
    for name, (volume, area) in enclosing.items():
        found[f"VolumeDensity{name}"] = mesh.volume / volume if volume else np.nan
        found[f"AreaDensity{name}"] = mesh.area / area if area else np.nan
    return [found[feature.name] for feature in MORPHOLOGY.features]


def _ellipsoid_area(a: float, b: float, c: float) -> float:
    """IBSI's series, for semi-axes a ≥ b ≥ c. Its reference values need it, and not the true area,
    which is 4 % larger on its digital phantom.
    """
    alpha2, beta2 = 1 - (b / a) ** 2, 1 - (c / a) ** 2
    total, before, term = 0.0, 0.0, 1.0
    for n in range(21):  # term = (αβ)ⁿ·Lₙ((α² + β²)/(2αβ)), by Legendre's recurrence
        total += term / (1 - 4 * n * n)
        following = (n + 0.5) * (alpha2 + beta2) * term - n * alpha2 * beta2 * before
        before, term = term, following / (n + 1)
    return 4 * pi * a * b * total


_BOX = "the box around the mesh, along the image's axes"
_ELLIPSOID = "the ellipsoid with the three axis lengths"

MORPHOLOGY = Family(
    "morphology",
    "A closed marching-cubes mesh joins the midpoints between inside and outside voxels; it has "
    "volume V and area A. λ₁ ≥ λ₂ ≥ λ₃ are the eigenvalues of the covariance of the voxel centres, "
    "which divides by their count less one.",
    source="IBSI",
    compute=_compute,
    dimensions=(3,),
    shape_only=True,
    undefined="the centres of the region's voxels lie in one plane",
    features=(
        Feature("MeshVolume", "V", None, "length³", "RNU0"),
        Feature("VoxelVolume", "voxel count × a voxel's volume", None, "length³", "YEKZ"),
        Feature("SurfaceArea", "A", None, "length²", "C0JK"),
        Feature("SurfaceVolumeRatio", "A/V", None, "1/length", "2PR5"),
        Feature("Compactness1", "V/√(πA³)", ibsi="SKGS"),
        Feature("Compactness2", "36πV²/A³", ibsi="BQWJ"),
        Feature("SphericalDisproportion", "A/∛(36πV²)", ibsi="KRCK"),
        Feature("Sphericity", "∛(36πV²)/A", ibsi="QCFX"),
        Feature("Asphericity", "A/∛(36πV²) − 1", ibsi="25C7"),
        Feature("Maximum3DDiameter", "largest distance between vertices", None, "length", "L0JK"),
        Feature("MajorAxisLength", "4√λ₁", None, "length", "TDIC"),
        Feature("MinorAxisLength", "4√λ₂", None, "length", "P9VJ"),
        Feature("LeastAxisLength", "4√λ₃", None, "length", "7J51"),
        Feature("Elongation", "√(λ₂/λ₁)", ibsi="Q3CK"),
        Feature("Flatness", "√(λ₃/λ₁)", ibsi="N17B"),
        Feature("VolumeDensityBoundingBox", f"V / volume of {_BOX}", ibsi="PBX1"),
        Feature("AreaDensityBoundingBox", f"A / area of {_BOX}", ibsi="R59B"),
        Feature("VolumeDensityEllipsoid", f"V / volume of {_ELLIPSOID}", ibsi="6BDE"),
        Feature("AreaDensityEllipsoid", f"A / IBSI's area of {_ELLIPSOID}", ibsi="RDD2"),
        Feature("VolumeDensityConvexHull", "V / volume of the mesh's convex hull", ibsi="R3ER"),
        Feature("AreaDensityConvexHull", "A / area of the mesh's convex hull", ibsi="7T7F"),
    ),
)
