"""The quickest script that we can write on pictologics, from a manifest to a CSV table.

`python cohort_script.py MANIFEST STEPS OUTPUT`. It loads its kernels once and then forks a
one-threaded worker per core. Of a picture, it converts only the lesion's box.
"""

import csv
import json
import multiprocessing
import os
import sys
from pathlib import Path

import numpy as np
import PIL.Image
from pictologics import Image
from tools import pipeline_of

manifest, steps, output = sys.argv[1:]
pipeline = pipeline_of({"original": json.loads(steps)})


def read_pictures(image_file, mask_file):
    mask = PIL.Image.open(mask_file)
    mask = mask.getchannel(0) if len(mask.getbands()) > 1 else mask
    box = mask.getbbox()
    pixels = np.asarray(PIL.Image.open(image_file).crop(box).convert("L"), float)
    inside = (np.asarray(mask.crop(box)) > 0).astype(np.uint8)
    return [Image(array[None], (1.0, 1.0, 1.0), (0, 0, 0)) for array in (pixels, inside)]


def measure(row):
    pair = row["image"], row["mask"]
    pair = read_pictures(*pair) if row["image"].endswith(".png") else pair
    values = pipeline.run(*pair, config_names=["original"])["original"]
    return {"id": row["id"]} | {f"original_{name}": value for name, value in values.items()}


with Path(manifest).open(newline="") as file:
    first, *rest = csv.DictReader(file)
table = [measure(first)]
if (cores := len(os.sched_getaffinity(0))) == 1:
    table += map(measure, rest)
else:
    with multiprocessing.get_context("fork").Pool(cores) as pool:
        table += pool.map(measure, rest)
with Path(output).open("w", newline="") as file:
    writer = csv.DictWriter(file, table[0])
    writer.writeheader()
    writer.writerows(table)
