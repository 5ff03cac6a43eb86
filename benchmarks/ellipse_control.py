"""How much of BrEaST's score survives when each outline is replaced by its fitted ellipse.

python benchmarks/ellipse_control.py BREAST_FOLDER [TABLE]

With TABLE, the ellipses' features are also saved there.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import sonomics


def fitted_ellipse(mask: np.ndarray) -> np.ndarray:
    """The ellipse with the mask's centre and second moments."""
    points = np.argwhere(mask)
    offsets = np.moveaxis(np.indices(mask.shape), 0, -1) - points.mean(axis=0)
    return (offsets @ np.linalg.inv(np.cov(points.T)) * offsets).sum(axis=-1) <= 4


def main(folder: Path, saved: Path | None = None) -> None:
    with TemporaryDirectory() as scratch:
        for workbook in folder.glob("*.xlsx"):
            shutil.copy(workbook, scratch)
        for path in folder.glob("case*_tumor.png"):
            shutil.copy(path.with_name(path.name.replace("_tumor", "")), scratch)
            mask = np.asarray(Image.open(path).convert("L")) > 127
            Image.fromarray(fitted_ellipse(mask) * np.uint8(255)).save(Path(scratch, path.name))
        table = sonomics.extract_cohort(scratch, output=saved)
    print(f"AUC with ellipses: {sonomics.train(table, 'Classification').auc:.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
