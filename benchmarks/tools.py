"""One tool's side of the comparison. It runs in that tool's own environment.

Each function takes a case and a workload, and gives the call to time. The process reads a request
a line, and answers with the seconds that one call took.
"""

import json
import logging
import sys
import time
import warnings

import numpy as np

SIGMAS = [1.0, 2.0, 3.0]
TEXTURE = ["firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm"]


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


def _parameters(case, kind, bin_width):
    ndim = case["image"].ndim
    parameters = {
        "setting": {"binWidth": bin_width, "additionalInfo": False},
        "featureClass": dict.fromkeys(["shape" if ndim == 3 else "shape2D", *TEXTURE]),
    }
    if kind == "bank":
        parameters["imageType"] = {"Original": {}, "Wavelet": {}, "LoG": {"sigma": SIGMAS}}
    if kind.startswith("map"):
        parameters["setting"]["force2D"] = ndim == 2
        parameters["featureClass"] = {kind.split()[1]: None}
        parameters["voxelSetting"] = {"kernelRadius": 2, "voxelBatch": 1000}
    return parameters


def _execute(featureextractor, case, kind, bin_width):
    extractor = featureextractor.RadiomicsFeatureExtractor(_parameters(case, kind, bin_width))
    is_map = kind.startswith("map")
    image, mask = _as_sitk(case, as_volume=is_map)
    return lambda: extractor.execute(image, mask, voxelBased=is_map)


def sonomics(case, kind, bin_width):
    from sonomics import Extractor, featureextractor

    if kind.startswith("map"):
        return _execute(featureextractor, case, kind, bin_width)
    extractor, (image, mask) = Extractor(_parameters(case, kind, bin_width)), _as_sitk(case)
    return lambda: extractor.extract(image, mask)


def pyradiomics(case, kind, bin_width):
    from radiomics import featureextractor

    return _execute(featureextractor, case, kind, bin_width)


def pictologics(case, kind, bin_width):
    from pictologics import Image, RadiomicsPipeline

    image, mask, spacing = case["image"].astype(float), case["mask"], tuple(case["spacing"])
    bands = ["LH", "HL", "HH", "LL"]
    if image.ndim == 2:
        image, mask, spacing = image[None], mask[None], (1.0, *spacing)
        bands = ["L" + band for band in bands]
    else:
        bands = [first + band for first in "LH" for band in bands]
    families = ["intensity", "histogram", "glcm", "glrlm", "glszm", "ngldm", "ngtdm"]
    lowest = np.floor(image[mask > 0].min() / bin_width) * bin_width

    def steps(names, **bins):
        return [
            {"step": "discretise", "params": {"method": "FBS", "bin_width": bin_width, **bins}},
            {"step": "extract_features", "params": {"families": names}},
        ]

    configs = {"original": steps([*families, "morphology"], min_val=lowest)}
    if kind == "bank":
        wavelet = {"type": "wavelet", "wavelet": "coif1", "level": 1, "boundary": "mirror"}
        filters = [{**wavelet, "decomposition": band} for band in bands]
        filters += [{"type": "log", "sigma_mm": sigma, "boundary": "nearest"} for sigma in SIGMAS]
        for number, given in enumerate(filters):
            configs[f"filter{number}"] = [{"step": "filter", "params": given}, *steps(families)]
    pipeline = RadiomicsPipeline()
    for name, config in configs.items():
        pipeline.add_config(name, config)
    pair = Image(image, spacing, (0, 0, 0)), Image(mask, spacing, (0, 0, 0))
    return lambda: pipeline.run(*pair, config_names=list(configs))


def serve(tool):
    logging.disable()
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr
    calls = {}
    for line in sys.stdin:
        if line not in calls:
            request = json.loads(line)
            with np.load(request.pop("case")) as case:
                calls[line] = tool(dict(case), **request)
        start = time.perf_counter()
        calls[line]()
        print(time.perf_counter() - start, file=answers, flush=True)


if __name__ == "__main__":
    serve(globals()[sys.argv[1]])
