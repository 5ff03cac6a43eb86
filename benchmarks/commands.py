"""Times whole processes, from files to files. Each function gives lines of the table."""

import json
import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import pandas as pd
import psutil
import SimpleITK as sitk
from agreement import compare_values
from machine import CORES, launch
from scale import write_cohort
from tools import PICTOLOGICS_FAMILIES, step
from workloads import DATA, IBSI_FEATURES, LEVEL_COUNT, PHANTOM, configuration

import sonomics

BREAST = DATA / "breast_usg"
CT_CASES = 50
LONG_COHORT = 3000
SONOMICS = Path(sys.executable).with_name("sonomics")
_COHORT_TOLERANCE = 1e-3
"""pictologics reads axes in another order, so a resampled value near a half can round otherwise."""


def run(command, threads, variables=()):
    """Seconds, and the peak of the resident memory of the process and its workers together."""
    with TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        process = launch(command, CORES[:threads], variables, stdout=DEVNULL, stderr=log)
        family, checks = [process], 0
        while process.poll() is None:
            time.sleep(0.005)
            checks += 1
            with suppress(psutil.Error):
                if checks % 100 == 0:
                    family = [process, *process.children()]
                if checks % 10 == 0:
                    peak = max(peak, sum(each.memory_info().rss for each in family))
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[:3]} failed: {log.read()}")
    return {"seconds": seconds, "bytes": peak}


def best(runs):
    return min(runs, key=lambda each: each["seconds"])


def cohorts(threads, folder, interpreter):
    """A finished run deletes its journal, so the next one starts afresh."""
    plain = [
        step("discretise", method="FBN", n_bins=32),
        step("extract_features", families=PICTOLOGICS_FAMILIES),
    ]
    jobs = {
        "Cohort: BrEaST, 252 PNG": (_breast(), {"features": IBSI_FEATURES}, plain),
        f"Cohort: {CT_CASES} CT, IBSI C": (_ct_cases(folder / "ct"), *configuration("c")),
    }
    for name, (cases, settings, steps) in jobs.items():
        with TemporaryDirectory() as scratch:
            manifest, settings_file, *tables = (
                Path(scratch, file) for file in ("cases.csv", "s.yaml", "ours.csv", "theirs.csv")
            )
            settings_file.write_text(json.dumps(settings))
            ours = [SONOMICS, "extract", manifest, "--settings", settings_file, "-o", tables[0]]
            script = Path(__file__).with_name("cohort_script.py")
            theirs = [interpreter("pictologics"), script, manifest, json.dumps(steps), tables[1]]
            one_each = {"NUMBA_NUM_THREADS": "1", "PICTOLOGICS_NUM_THREADS": "1"}
            runs = []
            for count in (1, None, None):  # the first only compiles
                cases[:count].to_csv(manifest, index=False)
                runs.append((run([*ours, "-j", threads], threads), run(theirs, threads, one_each)))
            own, other = (pd.read_csv(table).filter(like="original_") for table in tables)
        own_best, other_best = map(best, zip(*runs[1:], strict=True))
        yield {
            "workload": name,
            "features": "IBSI's",
            "threads": threads,
            "peer": "pictologics",
            "goal": 2,
            "ours": own_best,
            "theirs": other_best,
            **compare_values(own, other, _COHORT_TOLERANCE, LEVEL_COUNT),
        }


def two_cores(folder):
    if not (cohort := folder / f"{LONG_COHORT} simulated").exists():
        write_cohort(folder / "unfinished", LONG_COHORT).rename(cohort)
    with TemporaryDirectory() as scratch:
        run([SONOMICS, "extract", cohort / "0.png", cohort / "0_mask.png"], 1)
        command = [SONOMICS, "extract", cohort, "-o", Path(scratch, "features.csv"), "-j"]
        one, two = (run([*command, cores], cores) for cores in (1, 2))
    yield {
        "workload": f"Cohort: {LONG_COHORT:,} simulated scans",
        "features": "ultrasound preset",
        "threads": 2,
        "peer": "one core",
        "goal": 1.8,
        "ours": two,
        "theirs": one,
    }


def start_up(threads):
    extract = [SONOMICS, "extract", BREAST / "case001.png", BREAST / "case001_tumor.png"]
    with TemporaryDirectory() as empty:
        cache = {"NUMBA_CACHE_DIR": empty}
        yield _line("`extract`, one image, first time", threads, 20, run(extract, threads, cache))
        later = best(run(extract, threads, cache) for _ in range(3))
    yield _line("`extract`, one image, later", threads, 1.5, later)
    yield _line(
        "`--help`", threads, 0.2, best(run([SONOMICS, "--help"], threads) for _ in range(5))
    )


def training(threads, long):
    with TemporaryDirectory() as scratch:
        table = Path(scratch, "features.csv")
        run([SONOMICS, "extract", BREAST, "-o", table], len(CORES))
        train = [SONOMICS, "train", "-o", Path(scratch, "study"), "-j", threads]
        trained = run([*train, table, "--target", "Classification"], threads)
        yield _line("`train`, BrEaST's 252 tumours", threads, 30, trained)
        predicted = run(
            [sys.executable, __file__, Path(scratch, "study"), Path(scratch, "s")], threads
        )
        predicted["seconds"] = float(Path(scratch, "s").read_text())
        yield _line("`predict`, one image, model loaded", threads, 0.05, predicted)
        if long:
            _large_table(5000, 1500).to_csv(table := Path(scratch, "large.csv"), index=False)
            trained = run([*train, table, "--target", "outcome"], threads)
            yield _line("`train`, 5,000 × 1,500", threads, 600, trained)


def _line(name, threads, limit, result):
    return {"workload": name, "threads": threads, "limit": limit, "ours": result}


def _manifest(pairs):
    return pd.DataFrame([(i.stem, i, m) for i, m in pairs], columns=["id", "image", "mask"])


def _breast():
    masks = sorted(BREAST.glob("*_tumor.png"))
    return _manifest((mask.with_name(mask.name.replace("_tumor", "")), mask) for mask in masks)


def _ct_cases(folder):
    """IBSI's phantom, each time with noise of its own."""
    folder.mkdir(exist_ok=True)
    phantom, mask = map(sitk.ReadImage, PHANTOM)
    pixels = sitk.GetArrayFromImage(phantom).astype(np.int16)
    pairs = [(folder / f"{n}.nii.gz", folder / f"{n}_mask.nii.gz") for n in range(CT_CASES)]
    for seed, (image_file, mask_file) in enumerate(pairs):
        if not mask_file.exists():
            noise = np.random.default_rng(seed).integers(-5, 6, pixels.shape, dtype=np.int16)
            image = sitk.GetImageFromArray(pixels + noise)
            image.CopyInformation(phantom)
            sitk.WriteImage(image, image_file)
            sitk.WriteImage(sitk.Cast(mask, sitk.sitkUInt8), mask_file)
    return _manifest(pairs)


def _large_table(rows, columns):
    """Skewed features that share 40 factors, of which 5 bear on the outcome."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(rows, 40))
    values = np.exp(
        factors @ rng.normal(0, 0.15, (40, columns)) + rng.normal(0, 0.5, (rows, columns))
    )
    images = ["original", *({"laplacian": {"sigma": sigma}} for sigma in range(1, 17))]
    names = sonomics.Extractor({"images": images}).columns(3)[:columns]
    outcome = factors[:, :5].sum(axis=1) + 2 * rng.logistic(size=rows) > 0
    cases = pd.DataFrame({"id": range(rows), "patient": range(rows), "outcome": outcome * 1})
    return cases.join(pd.DataFrame(values, columns=names))


def _time_predictions(study, answer):
    """The median over 40 different images, each read from its file."""
    model, times = sonomics.load_model(study), []
    for case in _breast()[:40].itertuples():
        start = time.perf_counter()
        model.predict(case.image, case.mask, spacing=0.08)
        times.append(time.perf_counter() - start)
    Path(answer).write_text(str(statistics.median(times)))


if __name__ == "__main__":
    _time_predictions(*sys.argv[1:])
