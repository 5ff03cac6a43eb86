"""Times every part on inputs that it was not tuned to, and flags costs that grow too fast.

`python benchmarks/wide.py [KIND…] [--only NAME…] [--pixels N]`. Times are CPU milliseconds on one
thread. From `medium` to `large`, an input grows 30 times; the later columns vary `medium`, and a
thin or scattered mask keeps its box.
"""

import argparse
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import PIL.Image
import SimpleITK as sitk
from memory import save_series
from scipy.ndimage import uniform_filter
from threadpoolctl import threadpool_limits

import sonomics
from sonomics.cases import read_case
from sonomics.extraction.maps.families import SWEEPS
from sonomics.imaging.filters import _HOMES as FILTERS
from sonomics.settings import preset_names
from sonomics.study.parts import PARTS
from sonomics.study.training import Training

GROWTH = 30
"""From the medium input to the large one."""
TOLERATED_GROWTH = 3
"""Per pixel or cell. A large input no longer fits in the processor's caches."""
TOLERATED_VARIATION = 8
NEGLIGIBLE_SECONDS = 0.02
VARIATIONS = {
    "2 levels": {"levels": 2},
    "1,024 levels": {"levels": 1024, "texture": "noise"},
    "noise": {"texture": "noise"},
    "flat": {"texture": "flat"},
    "thin": {"outline": "thin"},
    "scattered": {"outline": "scattered"},
}
FILTER_PARAMETERS = {
    "log": {"sigma": 2},
    "laplacian": {"sigma": 2},
    "laws": {"kernel": "L5E5", "rotations": "max", "energy": 3},
    "gabor": {"sigma": 2, "wavelength": 4},
}


@cache
def made_up(ndim, pixels, texture="smooth", outline="ball"):
    """An image of 0…255, and a mask whose box has about this many pixels."""
    rng, side = np.random.default_rng(0), round(pixels ** (1 / ndim))
    image = rng.random((side + 8,) * ndim, dtype=np.float32)
    if texture == "smooth":
        image = uniform_filter(image, 5)
    image = 255 * (image - image.min()) / np.ptp(image)
    if texture == "flat":
        image[:] = 100
        image[(side // 2 + 4,) * ndim] = 200
    axes = np.ix_(*[np.arange(side) - (side - 1) / 2] * ndim)
    mask = sum(along**2 for along in axes) <= (side / 2) ** 2
    if outline == "thin":
        mask &= abs(sum(axes)) <= 1
    if outline == "scattered":
        mask &= rng.random(mask.shape) < 0.3
    return image, np.pad(mask, 4).astype(np.uint8)


def measuring(settings, ndim, pixels, levels=32, **case):
    if "extends" not in settings:
        settings = settings | {"bins": {"count": levels}}
    extractor, (image, mask) = sonomics.Extractor(settings), made_up(ndim, pixels, **case)
    return partial(extractor.extract, image, mask, spacing=1.0)


def mapping(family, ndim, pixels, levels=32, **case):
    settings = sonomics.load_settings({"bins": {"count": levels}, "features": [family]})
    image, mask = made_up(ndim, pixels, **case)
    return partial(sonomics.feature_maps, image, mask, settings=settings, threads=1)


def reading(folder, suffix, ndim, pixels, levels=None, **case):
    image, mask = made_up(ndim, pixels, **case)
    folder = Path(mkdtemp(dir=folder))
    files = [folder / f"image.{suffix}", folder / f"mask.{suffix}"]
    if suffix == "dicom":
        save_series(files[0], image.astype(np.int16))
        return partial(read_case, files[0], mask)
    for file, array in zip(files, (image.astype(np.uint8), mask * 255), strict=True):
        if ndim == 2:
            PIL.Image.fromarray(array).save(file)
        else:
            sitk.WriteImage(sitk.GetImageFromArray(array), file, True, 1)
    return partial(read_case, *files)


def fitting(part, rows, columns):
    rng = np.random.default_rng(0)
    y, X = np.arange(rows) % 2, rng.normal(size=(rows, columns))
    X[:, :5] += 0.5 * y[:, None]
    return lambda: Training(X, y, np.arange(rows), None, None).fit(PARTS[part].make())


def subjects(kind, largest, folder):
    """Each one's name, and its calls by input, which are yet to be made."""

    def inputs(make, ndim, pixels=largest):
        medium = pixels // GROWTH
        sizes = {"tiny": 64, "medium": medium, "large": pixels}
        calls = {name: partial(make, ndim, size) for name, size in sizes.items()}
        return calls | {n: partial(make, ndim, medium, **how) for n, how in VARIATIONS.items()}

    for ndim in (2, 3):
        makers = {}
        if kind == "families":
            fitting_ndim = [n for n, f in sonomics.families().items() if ndim in f.dimensions]
            makers = {name: partial(measuring, {"features": [name]}) for name in fitting_ndim}
        elif kind == "filters":
            given = FILTER_PARAMETERS | {"riesz": {"order": [1, 1, 0][:ndim]}}
            for name in FILTERS:
                images = [{name: given.get(name, {})}]
                makers[name] = partial(measuring, {"images": images, "features": ["response"]})
        elif kind == "presets":
            makers = {name: partial(measuring, {"extends": name}) for name in preset_names()}
        elif kind == "readers":
            suffixes = "png jpg bmp tif" if ndim == 2 else "nrrd nii.gz mha dicom"
            makers = {name: partial(reading, folder, name) for name in suffixes.split()}
        elif kind == "maps":
            for name in SWEEPS:
                yield f"{name} {ndim}D", inputs(partial(mapping, name), ndim, largest // 100)
        yield from ((f"{name} {ndim}D", inputs(make, ndim)) for name, make in makers.items())
    if kind == "models":
        rows = max(largest // 2000, 40 * GROWTH)
        for name in PARTS:
            tall = {"tiny": (20, 5), "medium": (rows // GROWTH, 50), "large": (rows, 50)}
            broad = {"tiny": (20, 5), "medium": (100, 50), "large": (100, 50 * GROWTH)}
            for way, shapes in (("rows", tall), ("columns", broad)):
                yield (
                    f"{name}, by {way}",
                    {n: partial(fitting, name, *s) for n, s in shapes.items()},
                )


def seconds_of(make):
    """NaN if the input is refused. A quick call is repeated, as the first may load its kernels."""
    with suppress(sonomics.SonomicsError):
        call, times = make(), []
        while len(times) < 3 and sum(times) < 0.2:
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
        return min(times)
    return np.nan


def flags(seconds):
    medium = max(seconds["medium"], seconds["tiny"])
    for name, spent in seconds.items():
        expected = TOLERATED_GROWTH * GROWTH if name == "large" else TOLERATED_VARIATION
        if spent > max(expected * medium, NEGLIGIBLE_SECONDS):
            yield f"{name}: {spent / medium:.0f}×"


def main():
    kinds = ["families", "filters", "presets", "readers", "maps", "models"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=kinds, help=", ".join(kinds))
    parser.add_argument("--only", nargs="+", default=[""], help="names that start so")
    parser.add_argument("--pixels", type=int, default=10_000_000, help="of the large input")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, threadpool_limits(1):
        for kind in arguments.kinds:
            columns = ["tiny", "medium", "large", *(VARIATIONS if kind != "models" else ())]
            print(f"\n| {kind} | {' | '.join(columns)} | Flags |\n|---|{'--:|' * len(columns)}---|")
            for name, calls in subjects(kind, arguments.pixels, folder):
                if name.startswith(tuple(arguments.only)):
                    seconds_of(calls["tiny"])  # compiles
                    seconds = {column: seconds_of(make) for column, make in calls.items()}
                    cells = [
                        "refused" if np.isnan(s) else f"{1e3 * s:.1f}" for s in seconds.values()
                    ]
                    print(
                        "|", " | ".join([name, *cells, ", ".join(flags(seconds))]), "|", flush=True
                    )


if __name__ == "__main__":
    main()
