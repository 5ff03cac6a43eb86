"""Damages files of every format at random. For a long run: `python -m support.fuzzing ROUNDS`."""

import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pydicom

from sonomics import InputError
from sonomics.cases import files_of, is_series, peek, read_case, read_scan
from support import exports
from support.scans import GREY, LESION, panel, rgb, save_dicom, save_picture

_NUMBERS = b"0 -1 1e308 1e-308 NaN 99999999999999999999 65536 null [] 0.5 true".split()


def _compressed(path, syntax):
    dataset = pydicom.dcmread(save_dicom(path))
    dataset.compress(syntax)
    dataset.save_as(path)
    return path


_IMAGES = {
    "ultrasound": lambda path: save_dicom(
        path, rgb(GREY, GREY, GREY), "RGB", panels=[panel(0, 63, 0.01, 0.03)], **exports.PATIENT
    ),
    "RLE": lambda path: _compressed(path, pydicom.uid.RLELossless),
    "JPEG-LS": lambda path: _compressed(path, pydicom.uid.JPEGLSLossless),
    "enhanced": exports.save_enhanced,
    "series": exports.save_series,
    **{
        suffix: lambda path, suffix=suffix: save_picture(path.with_suffix(suffix), GREY)
        for suffix in (".png", ".jpg", ".bmp", ".tif")
    },
}
TARGETS = (*exports.FORMATS, *_IMAGES)


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.integers(1, 4)):
        # Headers come first, and hold most of what a parser decides on.
        at = int(rng.integers(max(1, min(len(content), rng.choice([400, 1500, len(content)])))))
        span = slice(at, at + int(rng.choice([1, 2, 4, 16])))
        match rng.integers(8):
            case 0:
                del content[span]
            case 1:
                content[at:at] = content[span]
            case 2:
                content[span] = bytes([rng.choice([0, 127, 255])]) * len(content[span])
            case 3 | 4 if number := re.search(rb"[\d.]+", bytes(content[at:])):
                new = _NUMBERS[rng.integers(len(_NUMBERS))]
                if rng.random() < 0.5:  # In place, so that DICOM's lengths still hold.
                    new = new[: len(number[0])].ljust(len(number[0]))
                content[at + number.start() : at + number.end()] = new
            case 5 if rng.random() < 0.3:
                del content[at:]
            case _:
                content[span] = rng.bytes(len(content[span]))
    return bytes(content)


def fuzz(target, folder, rounds, seed=0):
    """Raises whatever is not an InputError, and returns the messages of those that are."""
    if target in _IMAGES:
        victim = image = _IMAGES[target](folder / "image")
        mask = exports.CT_LESION if target in ("enhanced", "series") else LESION
    else:
        image, victim = exports.export(target, folder)
        image, mask = read_scan(image), victim
    files, rng, messages = files_of(victim), np.random.default_rng(seed), []
    for _ in range(rounds):
        file = files[rng.integers(len(files))]
        sound = file.read_bytes()
        file.write_bytes(mutated(sound, rng))
        files_of(victim), is_series(victim)
        with suppress(InputError):
            peek(victim)
        try:
            read_case(image, mask)
        except InputError as error:
            messages.append(str(error))
        file.write_bytes(sound)
    return messages


if __name__ == "__main__":
    for name in TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            print(name, len(fuzz(name, Path(scratch), int(sys.argv[1]), seed=1)), "refused")
