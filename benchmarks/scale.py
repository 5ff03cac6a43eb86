"""Time and memory of long cohorts, as whole processes: `python benchmarks/scale.py`.

Ten times the cases should take ten times as long, in under 2 GB, and two cores should be 1.8 times
as fast as one. Needs psutil. 20,000 cases take 1 GB of temporary files.
"""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image

from sonomics.simulation import Nodule, simulate_ultrasound

PHANTOMS = 20


def write_cohort(folder, count):
    """Simulated scans of 208 × 256 pixels. Each has noise of its own, so no two are alike."""
    phantoms = [simulate_ultrasound(Nodule(), seed=seed) for seed in range(PHANTOMS)]
    rng = np.random.default_rng(0)
    folder.mkdir()
    for number in range(count):
        phantom = phantoms[number % PHANTOMS]
        noisy = phantom.pixels + rng.integers(-3, 4, phantom.pixels.shape, dtype=np.int16)
        pixels = noisy.clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / f"{number}.png", compress_level=1)
        Image.fromarray(phantom.mask).save(folder / f"{number}_mask.png", compress_level=1)
    return folder


def start(cohort, output, *flags):
    command = [sys.executable, "-m", "sonomics", "extract", cohort, "-o", output, *flags]
    return psutil.Popen(command, stderr=subprocess.DEVNULL)


def timed(cohort, output, jobs):
    """Seconds, and the peak of the resident memory of the command and its workers together."""
    began, peak = time.perf_counter(), 0
    run = start(cohort, output, "--jobs", str(jobs))
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [run, *run.children()]))
        with suppress(psutil.TimeoutExpired):
            run.wait(0.2)
    if run.returncode:
        sys.exit(f"sonomics extract {cohort} ended with status {run.returncode}.")
    return time.perf_counter() - began, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20_000, help="in the longer cohort")
    parser.add_argument("--format", default="xlsx")
    arguments = parser.parse_args()
    long, short = arguments.cases, arguments.cases // 10

    with TemporaryDirectory() as scratch:
        output = Path(scratch, f"features.{arguments.format}")
        cohorts = {n: write_cohort(Path(scratch, str(n)), n) for n in (PHANTOMS, short, long)}
        timed(cohorts[PHANTOMS], output, 1)  # compiles the kernels, if they are not yet
        startup, _ = timed(cohorts[PHANTOMS], output, 2)
        seconds = {}
        print("| Cases | Jobs | Seconds | Peak memory, MB |\n|---|---|---|---|")
        for count, jobs in ((short, 2), (long, 2), (long, 1)):
            seconds[count, jobs], peak = timed(cohorts[count], output, jobs)
            print(f"| {count:,} | {jobs} | {seconds[count, jobs]:.1f} | {peak / 1e6:.0f} |")
    whole = seconds[long, 2] / seconds[short, 2]
    net = (seconds[long, 2] - startup) / (seconds[short, 2] - startup)
    print(f"\nTen times the cases: {whole:.1f} times the time,", end=" ")
    print(f"or {net:.1f} without the {startup:.1f} s that a tiny cohort takes.")
    print(f"Two cores: {seconds[long, 1] / seconds[long, 2]:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
