"""How far each sonographic family moves with the reader, gain, zoom and a left-right flip.

python benchmarks/sonographic_reliability.py DDTI_FOLDER DDTI_V2.zip [--features]

It prints ICC(2,1) as the median and the lowest of each family's features, or for every feature.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage

import sonomics
from sonomics.features.sonographic import SONOGRAPHIC

# The residents' second folder is a copy of their first, and no further reader.
READERS = ("RadiologistSegmentations", "ResidentSegmentations")
SAME_NODULE_DICE = 0.1
CLOSE_DICE = 0.7

Case = tuple[np.ndarray, np.ndarray]


def outlined_twice(images: Path, archive: Path) -> Iterator[tuple[np.ndarray, ...]]:
    """Each picture, the radiologist's largest outline, and the resident's of the same nodule."""
    with ZipFile(archive) as zipped, TemporaryDirectory() as scratch:
        names = set(zipped.namelist())
        for image in sorted(images.glob("*.jpg")):
            members = [f"DDTI_V2/{reader}/Segmentations_1/{image.stem}.nii" for reader in READERS]
            if not names.issuperset(members):
                continue
            first, second = (
                sitk.GetArrayFromImage(sitk.ReadImage(zipped.extract(member, scratch)))[0] > 0
                for member in members
            )
            first = part_covering(first, first)
            second = part_covering(second, first)
            if dice(first, second) > SAME_NODULE_DICE:
                yield np.asarray(Image.open(image).convert("L")), first, second


def dice(first: np.ndarray, second: np.ndarray) -> float:
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def part_covering(mask: np.ndarray, target: np.ndarray) -> np.ndarray:
    parts, _ = ndimage.label(mask, np.ones((3, 3)))
    return mask & (parts == np.bincount(parts[mask & target], minlength=1).argmax())


def zoomed(grey: np.ndarray, mask: np.ndarray, factor: float) -> Case:
    size = round(grey.shape[1] * factor), round(grey.shape[0] * factor)
    grey, mask = (
        np.asarray(Image.fromarray(each).resize(size, Image.Resampling.BICUBIC))
        for each in (grey, mask * np.uint8(255))
    )
    return grey, mask > 127


def changes(grey: np.ndarray, mask: np.ndarray, other: np.ndarray) -> dict[str, Case]:
    def shown(values: np.ndarray) -> Case:
        return np.rint(values.clip(0, 255)).astype(np.uint8), mask

    return {
        "as it is": (grey, mask),
        "reader": (grey, other),
        "grey +20": shown(grey + 20.0),
        "grey ×0.7": shown(grey * 0.7),
        "gamma 0.8": shown(255 * (grey / 255) ** 0.8),
        "zoom ×0.75": zoomed(grey, mask, 0.75),
        "zoom ×1.5": zoomed(grey, mask, 1.5),
        "flip": (grey[:, ::-1], mask[:, ::-1]),
    }


def icc(first: pd.Series, second: pd.Series) -> float:
    """Two-way random effects, absolute agreement, single measurement."""
    pairs = pd.concat([first, second], axis=1).dropna().to_numpy()
    count, gaps = len(pairs), pairs[:, 0] - pairs[:, 1]
    lesions, error = 2 * pairs.mean(axis=1).var(ddof=1), gaps.var(ddof=1) / 2
    raters = count * gaps.mean() ** 2 / 2
    return float((lesions - error) / (lesions + error + 2 * (raters - error) / count))


def main(images: Path, archive: Path, by_feature: bool) -> None:
    names = [family.name for family in SONOGRAPHIC]
    extractor = sonomics.Extractor({"extends": "ultrasound", "features": names})
    rows: dict[str, list[dict[str, float]]] = {}
    close = []
    for case in outlined_twice(images, archive):
        close.append(dice(*case[1:]) > CLOSE_DICE)
        for change, (grey, mask) in changes(*case).items():
            rows.setdefault(change, []).append(extractor.extract(grey, mask))
    plain = pd.DataFrame(rows.pop("as it is"))
    table = pd.DataFrame(
        {
            change: pd.DataFrame(values).apply(lambda column: icc(plain[column.name], column))
            for change, values in rows.items()
        }
    )
    agreed = pd.DataFrame(rows["reader"])[close]
    table.insert(1, "close", agreed.apply(lambda column: icc(plain[column.name], column)))
    print(f"{len(plain)} nodules, {sum(close)} outlined closely alike")
    print(f"{plain.isna().to_numpy().mean():.2%} of values are missing")
    if not by_feature:
        families = table.groupby(lambda column: column.split("_")[1], sort=False)
        table = families.agg(lambda values: f"{values.median():.2f} ({values.min():.2f})")
    print(table.round(2).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--features" in sys.argv)
