"""sonomics map"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from sonomics.cli.console import say
from sonomics.cli.options import SettingsOption


class Format(StrEnum):
    NRRD = "nrrd"
    NIFTI = "nifti"


def map_features(
    image: Annotated[Path, Argument(metavar="IMAGE", help="An image file or a DICOM folder.")],
    mask: Annotated[Path, Argument(metavar="MASK", help="The image's mask or outline file.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the maps.")
    ],
    features: Annotated[
        list[str] | None,
        Option(
            "--features",
            "-f",
            metavar="NAME[,NAME…]",
            help="Families or features, such as glcm or firstorder_Mean. "
            "By default, all of the settings' features that have a local meaning.",
        ),
    ] = None,
    radius: Annotated[
        int | None,
        Option(
            "--radius",
            "-r",
            metavar="N",
            help="The window is 2N + 1 pixels wide. By default 2, or what the settings say.",
        ),
    ] = None,
    settings: SettingsOption = None,
    format: Annotated[Format, Option(help="The maps' file format.")] = Format.NRRD,
    crop: Annotated[
        bool, Option("--crop", help="Write only the region and one radius around it.")
    ] = False,
    overlays: Annotated[bool, Option(help="Also draw each map over the scan, as a PNG.")] = True,
    region: Annotated[
        str | None, Option(metavar="VALUE|NAME", help="The region, if the mask has several.")
    ] = None,
    frame: Annotated[
        int | None, Option(metavar="N", help="The frame of a cine loop, from 1.")
    ] = None,
    spacing: Annotated[
        float | None,
        Option(metavar="MM", help="The size of a pixel. By default, what the image file says."),
    ] = None,
    jobs: Annotated[
        int | None,
        Option(
            "--jobs", "-j", min=1, metavar="N", help="The most threads. By default, one per core."
        ),
    ] = None,
) -> None:
    """Map features pixel by pixel, to see where in a lesion its texture lies.

    sonomics map nodule.png nodule_mask.png -o maps

    sonomics map ct.nii.gz tumour.nii.gz -o maps -f glcm_Contrast,firstorder -r 3
    """
    from sonomics.api.map import feature_maps, save_maps

    if output.is_file():
        raise BadParameter(f"{output} is a file. Name a folder for the maps.")
    names = [name for given in features or () for name in given.replace(",", " ").split()]
    maps = feature_maps(
        image,
        mask,
        settings=settings,
        features=names,
        radius=radius,
        region=region,
        frame=frame,
        spacing=spacing,
        threads=jobs,
        progress=True,
    )
    say(f"Settings: {maps.settings.name}, with a window of radius {maps.settings.maps.radius}")
    for note in maps.notes:
        say(f"Note: {note}", "dim")
    save_maps(maps, output, format=format, crop=crop, overlays=overlays, progress=True)
    say(f"Wrote {len(maps)} map{'s' * (len(maps) != 1)} to {output}")
