"""IBSI 1's reference values, each beside ours."""

import csv
from functools import cache
from typing import NamedTuple

from sonomics import Extractor
from sonomics.extraction.prepare import prepare
from sonomics.settings import load_settings
from support.ibsi_tags import column_of

DATA_SETS = ("digital_phantom", *(f"config_{letter}" for letter in "ABCDE"))


class Row(NamedTuple):
    tag: str
    name: str
    is_diagnostic: bool
    expected: float
    tolerance: float
    ours: float

    @property
    def passes(self):
        """The tables print features to three digits, and diagnostics to at least that many."""
        digits = 3
        if self.is_diagnostic and abs(self.expected) >= 1000:
            digits = len(str(round(abs(self.expected))))
        rounded = float(f"{self.ours:.{digits}g}")
        return abs(rounded - self.expected) <= self.tolerance + 1e-12 * abs(self.expected)


@cache
def compare(reference, data_set):
    """Every row of a table that has a value."""
    folder = reference / "data" / "ibsi"
    extractor, case = _case(folder, data_set)
    features = extractor.measure(case.scan, case.regions[0]).values
    diagnostics = _diagnostics(case, extractor.settings)
    table = folder / "ibsi1_reference" / f"ibsi_1_reference_values_{data_set}.csv"
    with table.open(encoding="utf-8-sig", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["reference value"]]
    return [
        Row(
            tag := row["tag"],
            row["feature"],
            tag in diagnostics,
            float(row["reference value"]),
            float(row["tolerance"] or 0),
            diagnostics[tag] if tag in diagnostics else features[column_of(tag)],
        )
        for row in rows
    ]


def _case(folder, data_set):
    if data_set == "digital_phantom":
        features = load_settings("ibsi-a").features | load_settings("ibsi-c").features
        settings = {"bins": {"width": 1, "start": 1}, "features": features}
        folder /= "ibsi1_digital_phantom"
    else:
        settings, folder = f"ibsi-{data_set[-1].lower()}", folder / "ct_phantom" / "nifti"
    extractor = Extractor(settings)
    return extractor, extractor.read(folder / "image/phantom.nii.gz", folder / "mask/mask.nii.gz")


def _diagnostics(case, settings):
    """What the image and the region are like at the start, resampled and resegmented."""
    stages = {
        "init": settings.model_copy(update={"resample": None, "resegment": None}),
        "interp": settings.model_copy(update={"resegment": None}),
        "reseg": settings,
    }
    found = {}
    for stage, own in stages.items():
        prepared = prepare(case.scan, case.regions[0], own)
        grid, footprint = prepared.image.grid, prepared.footprint
        pixels = prepared.image.over(tuple(slice(0, length) for length in grid.shape))
        image = _by_axis("img_dim", grid.shape) | _by_axis("vox_dim", grid.spacing)
        image |= _intensities("", pixels)
        roi = _by_axis("int_mask_dim", grid.shape)
        roi |= _intensities("int_mask_", pixels[footprint.region.box][footprint.region.inside])
        for mask, region in (("int", footprint.region), ("morph", footprint.outline)):
            roi |= _by_axis(f"{mask}_mask_bb_dim", region.inside.shape)
            roi[f"{mask}_mask_vox_count"] = region.size
        found |= {f"{tag}_{stage}_img": value for tag, value in image.items()}
        found |= {f"{tag}_{stage}_roi": value for tag, value in roi.items()}
    return found


def _by_axis(tag, values):
    return {f"{tag}_{axis}": value for axis, value in zip("zyx", values, strict=True)}


def _intensities(prefix, pixels):
    found = {"mean": pixels.mean(dtype=float), "min": pixels.min(), "max": pixels.max()}
    return {f"{prefix}{name}_int": float(value) for name, value in found.items()}
