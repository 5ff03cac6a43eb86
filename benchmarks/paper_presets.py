"""CPU time of the papers' presets and `ultrasound` per lesion of BrEaST, without reading files.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/paper_presets.py BREAST_FOLDER
"""

import sys
from pathlib import Path
from statistics import mean
from time import process_time

import sonomics

PRESETS = (
    "nugroho2016",
    "haji2019",
    "gayana2015",
    "peng2017",
    "ardakani2018",
    "mazda",
    "ultrasound",
)


def main(folder: Path) -> None:
    masks = sorted(folder.glob("case*_tumor.png"))
    read = sonomics.Extractor().read
    cases = [read(mask.with_name(mask.name.replace("_tumor", "")), mask) for mask in masks]
    for preset in PRESETS:
        extractor = sonomics.Extractor(preset)
        extractor.measure(cases[0].scan, cases[0].regions[0])
        times = []
        for case in cases:
            start = process_time()
            extractor.measure(case.scan, case.regions[0])
            times.append(1000 * (process_time() - start))
        print(f"{preset}: mean {mean(times):.1f} ms, most {max(times):.1f} ms, {len(times)} cases")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
