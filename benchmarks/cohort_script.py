"""The quickest script that we can write on pictologics, from a manifest to a CSV table.

`python cohort_script.py MANIFEST STEPS OUTPUT`. It starts a one-threaded worker per core, and each
imports pictologics, whose OpenMP does not survive a fork. Of a picture, it converts only the
lesion's box.
"""

import csv
import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import PIL.Image
from tools import pipeline_of

manifest, steps, output = sys.argv[1:]


@cache
def pipeline():
    return pipeline_of({"original": json.loads(steps)})


def read_pictures(image_file, mask_file):
    from pictologics import Image

    mask = PIL.Image.open(mask_file)
    mask = mask.getchannel(0) if len(mask.getbands()) > 1 else mask
    box = mask.getbbox()
    pixels = np.asarray(PIL.Image.open(image_file).crop(box).convert("L"), float)
    inside = (np.asarray(mask.crop(box)) > 0).astype(np.uint8)
    return [Image(array[None], (1.0, 1.0, 1.0), (0, 0, 0)) for array in (pixels, inside)]


def measure(row):
    pair = row["image"], row["mask"]
    pair = read_pictures(*pair) if row["image"].endswith(".png") else pair
    values = pipeline().run(*pair, config_names=["original"])["original"]
    return {"id": row["id"]} | {f"original_{name}": value for name, value in values.items()}


with Path(manifest).open(newline="") as file:
    rows = list(csv.DictReader(file))
if (cores := len(os.sched_getaffinity(0))) == 1:
    table = list(map(measure, rows))
else:
    with ProcessPoolExecutor(cores, get_context("fork")) as pool:
        table = list(pool.map(measure, rows, chunksize=len(rows) // 50 + 1))
with Path(output).open("w", newline="") as file:
    writer = csv.DictWriter(file, table[0])
    writer.writeheader()
    writer.writerows(table)
