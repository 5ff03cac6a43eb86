"""Cases of any format, decoded for a viewer to show."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from sonomics.cases import Scan, read_case, read_scan
from sonomics.errors import InputError


@dataclass(frozen=True, slots=True)
class Viewed:
    image: sitk.Image
    masks: dict[str, NDArray[Any]]
    """By region, on the image's grid."""
    problem: str | None = None
    """Why there are no masks."""


def view_case(
    image: Path,
    mask: Path,
    *,
    region: str | None = None,
    frame: int | None = None,
    spacing: float | None = None,
) -> Viewed:
    """As much of a case as can be read: a faulty mask does not hide its image."""
    try:
        case = read_case(image, mask, region=region, frame=frame, spacing=spacing)
    except InputError as error:
        return Viewed(with_colour(read_scan(image, frame=frame, spacing=spacing)), {}, str(error))
    whole = case.scan.image.grid.whole
    shown = [each for each in case.regions if case.scan_of(each) is case.scan]
    return Viewed(with_colour(case.scan), {each.name: each.within(whole) for each in shown})


def view_sample() -> Viewed:
    """A simulated suspicious nodule that is not among the sample cohort's."""
    from sonomics.simulation import Nodule, simulate_ultrasound
    from sonomics.simulation.files import stamped

    nodule = Nodule(
        height_to_width=1.02,
        lobulation=0.06,
        spiculation=0.1,
        margin_blur_mm=1.1,
        echogenicity_db=-8,
        heterogeneity_db=2.6,
        posterior_db=-3,
        foci=3,
    )
    scan = simulate_ultrasound(nodule, seed=7)
    image = sitk.GetImageFromArray(stamped(scan.pixels))
    image.SetSpacing((scan.spacing_mm,) * 2)
    return Viewed(image, {"Nodule": scan.mask})


def with_colour(scan: Scan) -> sitk.Image:
    """The scan before it was made grey, with its geometry and no other metadata."""
    grey, raster = scan.image.to_sitk(), scan.as_raster()
    if not raster.has_colour:
        return grey
    image: sitk.Image = sitk.GetImageFromArray(np.asarray(raster.pixels)[..., :3], isVector=True)
    image.CopyInformation(grey)
    return image
