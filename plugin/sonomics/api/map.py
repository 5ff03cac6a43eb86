"""Feature maps of one outlined lesion, and their files."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from sonomics.cases import Image, ImageSource
from sonomics.cases.itk_paths import itk_path
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.errors import InputError, SettingsError, SonomicsError, suggest
from sonomics.extraction import Extractor
from sonomics.extraction.maps import FeatureMaps, map_region
from sonomics.settings import SettingsSource
from sonomics.settings.model import Maps

_SUFFIXES = {"nrrd": ".nrrd", "nifti": ".nii.gz"}


def feature_maps(
    image: ImageSource,
    mask: ImageSource,
    *,
    settings: SettingsSource | None = None,
    features: str | Sequence[str] = (),
    radius: int | None = None,
    region: str | int | None = None,
    frame: int | None = None,
    spacing: float | Sequence[float] | None = None,
    threads: int | None = None,
    progress: bool | Progress = False,
) -> FeatureMaps:
    """A map per feature, by column name. Each pixel holds the feature of the window around it.

    Args:
        image: A path, a SimpleITK image or an array.
        mask: The same kinds, or an outline file.
        settings: As for `extract`.
        features: Such as "glcm", "firstorder_Mean" or "original_glcm_Contrast". By default,
            all of the settings' features that have a local meaning.
        radius: The window is 2·radius + 1 pixels wide. By default, as the settings say.
        region: The value or name of the region, if the mask has several.
        frame: The frame of a cine loop, counted from 1.
        spacing: The size of a pixel in mm: one number, or one per array axis.
        threads: The most threads to use. By default, one per core.
        progress: Whether to report on standard error, or a function of (stage, done, total).
    """
    extractor = Extractor(settings)
    case = extractor.read(image, mask, region=region, frame=frame, spacing=spacing)
    if len(case.regions) > 1:
        names = ", ".join(each.name for each in case.regions)
        raise InputError(f"{case.scan.name}: say which `region` to map, of these: {names}.")
    chosen = extractor.settings_for(case.scan)
    if radius is not None:
        window = Maps.checked(dict(chosen.maps) | {"radius": radius}, "maps")
        chosen = chosen.model_copy(update={"maps": window})
    wanted = [features] if isinstance(features, str) else features
    with progress_bar(progress) as report:
        return map_region(case.scan, case.regions[0], chosen, wanted, threads, report)


def save_maps(
    maps: FeatureMaps,
    folder: str | PathLike[str],
    *,
    format: str = "nrrd",
    crop: bool = False,
    overlays: bool = True,
    progress: bool | Progress = False,
) -> list[Path]:
    """Write each map to a file named after its column, and return the files.

    Args:
        maps: What `feature_maps` gave.
        folder: It is made if need be. Earlier maps of the same names are replaced.
        format: "nrrd" or "nifti".
        crop: Write only the region and one radius around it, after any resampling.
        overlays: Also draw each map over the scan, as a PNG with a colour bar.
        progress: As for `feature_maps`.
    """
    if format not in _SUFFIXES:
        raise SettingsError(f"maps have no format {format!r}. {suggest(format, _SUFFIXES)}")
    overlay = None
    if overlays:
        from sonomics.report.overlay import Overlay

        overlay = Overlay(maps)
    written = []
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        with progress_bar(progress) as report:
            for done, name in enumerate(maps, 1):
                written.append(Path(folder, name + _SUFFIXES[format]))
                sitk.WriteImage(_to_write(maps, name, crop), itk_path(written[-1]), True, 1)
                if overlay:
                    written.append(Path(folder, f"{name}.png"))
                    overlay.save(name, written[-1])
                report("Writing", done, len(maps))
    except (OSError, RuntimeError) as error:  # ITK raises the latter
        cause = getattr(error, "strerror", None) or str(error).strip().splitlines()[-1]
        raise SonomicsError(f"cannot write maps to {folder}: {cause}") from None
    return written


def _to_write(maps: FeatureMaps, name: str, crop: bool) -> sitk.Image:
    """Single precision halves the time and space that a whole volume takes."""
    if crop:
        single: sitk.Image = sitk.Cast(maps.cropped(name), sitk.sitkFloat32)
        return single
    return Image(maps.array(name, np.float32), maps.scan.image.grid).to_sitk()
