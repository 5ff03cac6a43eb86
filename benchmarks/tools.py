"""One tool's side of the comparison. It runs in that tool's own environment.

Each tool's function takes a case and a job, and gives the call to time. For each line that the
process reads, it answers with the seconds that one call took and its peak memory so far.
"""

import json
import logging
import re
import sys
import time
import warnings
from itertools import product
from pathlib import Path

import numpy as np

SIGMAS = [1.0, 2.0, 3.0]
PYRADIOMICS_FAMILIES = ["firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm"]
PICTOLOGICS_FAMILIES = ["intensity", "histogram", "glcm", "glrlm", "glszm", "ngldm", "ngtdm"]


def sonomics(case, job):
    from sonomics import Extractor, featureextractor

    if "voxelSetting" in job:
        return _execute(featureextractor, case, job)
    extractor, (image, mask) = Extractor(job), _as_sitk(case)
    return lambda: extractor.extract(image, mask)


def pyradiomics(case, job):
    from radiomics import featureextractor

    return _execute(featureextractor, case, job)


def flash(case, job):
    """Its `execute` also writes a file, and remembers images, so the two steps are called."""
    import os

    from flash_radiomics.featureextractor import RadiomicsFeatureExtractor

    options = {"backend": "cpu", "num_threads": int(os.environ["OMP_NUM_THREADS"])}
    radius = job["voxelSetting"]["kernelRadius"]
    extractor = RadiomicsFeatureExtractor(**options, **job["setting"], kernelRadius=radius)
    extractor.disableAllFeatures()
    extractor.enableFeaturesByName(**job["featureClass"])
    image, mask = _as_sitk(case, as_volume=True)
    return lambda: extractor.extract_from_preprocessed(
        extractor.preprocess_case(image, mask, spatialMode=True)
    )


def pictologics(case, job):
    from pictologics import Image

    image, mask, spacing = case["image"].astype(float), case["mask"], case["spacing"].tolist()
    if image.ndim == 2:
        image, mask, spacing = image[None], mask[None], [1.0, *spacing]
    pair = [Image(array, tuple(spacing), (0, 0, 0)) for array in (image, mask)]
    if "steps" in job:
        configs = {"original": job["steps"]}
    else:
        configs = _region_configs(pair, case["image"].ndim, **job)
    pipeline = pipeline_of(configs)
    return lambda: pipeline.run(*pair, config_names=list(configs))


def pipeline_of(configs):
    from pictologics import RadiomicsPipeline

    pipeline = RadiomicsPipeline(load_standard=False)
    for name, steps in configs.items():
        pipeline.add_config(name, steps)
    return pipeline


def step(name, **parameters):
    return {"step": name, "params": parameters}


def _region_configs(pair, ndim, bin_width, bank, morphology):
    """A configuration per image, under Sonomics' name for it and with the same bins."""
    filters, widths = {"original": []}, {}
    for band in map("".join, product("LH", repeat=ndim) if bank else ()):
        name, letters = f"atrous1-coif1-{band}", band.ljust(3, "L")[::-1]
        wavelet = {"wavelet": "coif1", "level": 1, "decomposition": letters}
        filters[name] = [step("filter", type="wavelet", boundary="mirror", **wavelet)]
        # It also filters across the only slice of a 2D image, which multiplies by √2.
        widths[name] = bin_width * (2**0.5 if ndim == 2 else 1)
    for sigma in SIGMAS if bank else ():
        log = step("filter", type="log", sigma_mm=sigma, boundary="mirror")
        filters[f"laplacian-s{sigma:g}"] = [log]

    # It must be told where bins start. Finding that is left out of its time, though not of ours.
    minima = {n: [*f, step("extract_features", families=["intensity"])] for n, f in filters.items()}
    configs = {}
    for name, found in pipeline_of(minima).run(*pair, config_names=list(minima)).items():
        width = widths.get(name, bin_width)
        start = float(np.floor(found["minimum_intensity_1GSF"] / width) * width)
        families = PICTOLOGICS_FAMILIES + ["morphology"] * (morphology and name == "original")
        configs[name] = [
            *filters[name],
            step("discretise", method="FBS", bin_width=width, min_val=start),
            step("extract_features", families=families),
        ]
    return configs


def _execute(featureextractor, case, parameters):
    extractor = featureextractor.RadiomicsFeatureExtractor(parameters)
    is_map = "voxelSetting" in parameters
    image, mask = _as_sitk(case, as_volume=is_map)
    return lambda: extractor.execute(image, mask, voxelBased=is_map)


def _as_sitk(case, as_volume=False):
    import SimpleITK as sitk

    pair = []
    for array in (case["image"], case["mask"]):
        spacing = case["spacing"].tolist()
        if as_volume and array.ndim == 2:
            array, spacing = array[None], [1.0, *spacing]
        pair.append(sitk.GetImageFromArray(array))
        pair[-1].SetSpacing(spacing[::-1])
    return pair


def _values(result, case):
    """Numbers by name. Of a map, those in the region."""
    for name, value in result.items():
        if hasattr(value, "GetOrigin"):
            import SimpleITK as sitk

            corner = np.rint(np.divide(value.GetOrigin(), value.GetSpacing())[::-1]).astype(int)
            mask = case["mask"] if case["mask"].ndim == 3 else case["mask"][None]
            yield name, sitk.GetArrayFromImage(value)[tuple((np.argwhere(mask) - corner).T)]
        elif hasattr(value, "items"):
            yield from ((f"{name}_{feature}", number) for feature, number in value.items())
        elif not name.startswith("diagnostics"):
            yield name, float(value)


def serve(tool, case_file, job, values_file):
    logging.disable()
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr
    with np.load(case_file) as arrays:
        case = dict(arrays)
    call = globals()[tool](case, json.loads(job))
    print("ready", file=answers, flush=True)
    for turn, _ in enumerate(sys.stdin):
        start = time.perf_counter()
        result = call()
        seconds = time.perf_counter() - start
        peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
        if turn == 0:
            np.savez(values_file, **dict(_values(result, case)))
        del result
        print(seconds, int(peak) * 1024, file=answers, flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
