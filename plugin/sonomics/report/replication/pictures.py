"""Pictures of lesions and of their preprocessing."""

import base64
import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image as Pillow
from scipy.ndimage import binary_erosion
from scipy.signal import fftconvolve
from skimage.filters import gabor_kernel

from sonomics.cases import Grid, Image, Region
from sonomics.imaging.filters import make_filter
from sonomics.imaging.filters.gaborbank import GaborBank
from sonomics.imaging.frame import framed
from sonomics.imaging.grey_scale import EIGHT_BIT, Window
from sonomics.imaging.haar import BANDS, haar_step
from sonomics.imaging.view import View
from sonomics.report.lesion import surroundings
from sonomics.report.originals import Originals
from sonomics.settings import load_settings
from sonomics.study.dataset import Dataset
from sonomics.study.forms import Matrix

_PER_CLASS = 4
_OUTLINE = (255, 214, 10)
_LARGE, _SMALL = 320, 110


class Example(NamedTuple):
    """A lesion in its surroundings."""

    row: int
    pixels: Matrix
    inside: NDArray[np.bool_]
    window: Window


class Picture(NamedTuple):
    caption: str
    address: str
    """A data address, which holds the picture."""


class Strip(NamedTuple):
    title: str
    pictures: Sequence[Picture]
    columns: int = 4


def find_examples(table: pd.DataFrame, data: Dataset, originals: Originals) -> list[Example]:
    """Some lesions of each class, of different patients, at random but always the same."""
    rows = table.set_index("id")
    one_a_patient = np.random.default_rng(0).permutation(np.unique(data.groups, True)[1])
    examples = []
    for code in (0, 1):
        for row in one_a_patient[data.y[one_a_patient] == code][:_PER_CLASS].tolist():
            if lesion := originals.find(dict(rows.loc[data.ids[row]].dropna())):
                grey, inside, *_ = surroundings(*lesion)
                examples.append(Example(row, grey.astype(np.float64), inside, EIGHT_BIT))
    return examples


def outlined(example: Example, caption: str = "") -> Picture:
    return _picture(caption, example.pixels, example.window, example.inside)


def _median(example: Example) -> list[Strip]:
    pictures = [
        _picture("As scanned", example.pixels, example.window),
        _picture("After the 3×3 median", _filtered("median", example.pixels), example.window),
    ]
    return [Strip("Filtering", pictures)]


def _masked(example: Example) -> list[Strip]:
    _, pixels, inside, window = example
    pictures = [
        _picture("As scanned", pixels, window),
        outlined(example, "Its outline"),
        _picture("The mask", inside.astype(np.float64), (0, 1)),
        _picture("The region measured", np.where(inside, pixels, window[0]), window),
    ]
    return [Strip("From outline to region", pictures)]


def _equalised(example: Example) -> list[Strip]:
    region, shape = Region.from_mask("", example.inside), load_settings("haji2019").frame
    assert region is not None
    assert shape is not None
    view, frame = framed(_view(example.pixels, example.window), region, shape)
    resized = view.over(frame.box)
    smoothed = _filtered("median", resized)
    equalised = _filtered("clahe", smoothed)
    steps = [
        outlined(example, "The lesion"),
        _picture("Its box, resized", resized, (0, 255)),
        _picture("Median", smoothed, (0, 255)),
        _picture("Equalised", equalised, (0, 255)),
    ]
    for level in (1, 2):
        bands = haar_step(equalised)
        steps += [_picture(f"{n}{level}", band) for n, band in zip(BANDS, bands, strict=True)]
        equalised = bands[0]
    return [Strip("Preprocessing", steps)]


def _gabor(example: Example) -> list[Strip]:
    bank, responses = GaborBank(), {}
    for scale, turn in np.ndindex(bank.scales, bank.orientations):
        angle = np.pi * turn / bank.orientations
        kernel = gabor_kernel(bank.frequency / 2 ** (scale * bank.step), angle, bank.bandwidth)
        padded = np.pad(example.pixels, [(n // 2, n // 2) for n in kernel.shape], "symmetric")
        responses[f"s{scale}, {np.degrees(angle):g}°"] = fftconvolve(padded, kernel, "valid")
    return [
        Strip(
            f"Gabor bank: {title}",
            [_picture(name, part(each), size=_SMALL) for name, each in responses.items()],
            bank.orientations,
        )
        for title, part in (("magnitude", np.abs), ("real part", np.real))
    ]


STEPS: dict[str, Callable[[Example], list[Strip]]] = {
    "median": _median,
    "masked": _masked,
    "equalised": _equalised,
    "gabor": _gabor,
}


def _view(pixels: Matrix, window: Window) -> View:
    return View.of(Image(pixels, Grid.plain(pixels.shape)), window)


def _filtered(name: str, pixels: Matrix) -> Matrix:
    source = _view(pixels, (0, 255))
    return next(make_filter(name, {}).apply(source, source.grid.whole))


def _picture(
    caption: str,
    pixels: Matrix,
    window: Window | None = None,
    inside: NDArray[np.bool_] | None = None,
    size: int = _LARGE,
) -> Picture:
    """Without a window, the picture's own range spans black to white."""
    grey = np.interp(pixels, window or np.percentile(pixels, (0.5, 99.5)), (0, 255))
    width, height = (max(round(n * size / max(pixels.shape)), 1) for n in pixels.shape[::-1])
    picture = Pillow.fromarray(grey.round().astype(np.uint8)).resize((width, height))
    if inside is not None:
        mask = np.asarray(Pillow.fromarray(inside.astype(np.float32)).resize(picture.size)) > 0.5
        picture = picture.convert("RGB")
        picture.paste(_OUTLINE, mask=Pillow.fromarray(mask & ~binary_erosion(mask, iterations=2)))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=88, subsampling=0)
    return Picture(caption, "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode())
