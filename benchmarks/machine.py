"""The peers' environments, and processes that are held to some cores."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import psutil

CORES = sorted(os.sched_getaffinity(0))
REQUIREMENTS = {
    "pyradiomics": ["pyradiomics-bhklab==3.1.4", "scipy"],
    "pictologics": ["pictologics==0.9.0"],
    "flash": [
        *("flash-radiomics==1.0.0", "numpy", "h5py", "SimpleITK", "pykwalify", "PyWavelets"),
        *("scipy", "scikit-image", "scikit-learn", "trimesh"),
    ],
}
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "PICTOLOGICS_NUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
)


def interpreter(tool, folder, python):
    """The tool's own Python. A peer is installed when it is first needed."""
    if tool == "sonomics":
        return sys.executable
    own = folder / tool / "bin/python"
    if not (done := folder / tool / "installed").exists():
        subprocess.run([python, "-m", "venv", folder / tool], check=True)
        subprocess.run([own, "-m", "pip", "install", "--quiet", *REQUIREMENTS[tool]], check=True)
        done.touch()
    return own


def launch(command, cores, variables=(), **options):
    """Start a process that may use these cores, with as many threads."""
    environment = os.environ | dict.fromkeys(_THREAD_LIMITS, str(len(cores)))
    # Otherwise its import compiles or loads every kernel that it has.
    environment |= {"PICTOLOGICS_DISABLE_WARMUP": "1", **dict(variables)}
    # An installed package has its byte code, so an editable one must keep its own.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, cores)
    try:
        return psutil.Popen(list(map(str, command)), env=environment, text=True, **options)
    finally:
        os.sched_setaffinity(0, CORES)


def hardware():
    processor = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", processor)
    vectors = "AVX-512" if "avx512f" in processor else "AVX2" if "avx2" in processor else "no AVX2"
    return (
        f"{model[1] if model else platform.machine()} ({vectors}), {len(CORES)} logical cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}"
    )
