"""Times Sonomics beside its peers, in one run: `python benchmarks/compare.py [WORKLOAD…]`.

Each peer is installed into an environment of its own, which needs Python 3.12 or later and a C
compiler. The tools take turns, so that a change in the machine's load falls on all of them.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from workloads import WORKLOADS, write_cases

HERE = Path(__file__).parent
REQUIREMENTS = {
    "pyradiomics": ["pyradiomics-bhklab==3.1.4", "scipy"],
    "pictologics": ["pictologics==0.9.0"],
}
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "PICTOLOGICS_NUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
)
ROUNDS = 5
SECONDS_PER_TURN = 0.4


def install(tool, folder, python):
    if tool == "sonomics":
        return sys.executable
    own = folder / tool / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not (done := folder / tool / "installed").exists():
        subprocess.run([python, "-m", "venv", folder / tool], check=True)
        subprocess.run([own, "-m", "pip", "install", "--quiet", *REQUIREMENTS[tool]], check=True)
        done.touch()
    return own


def start(tool, python):
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1")
    environment["PICTOLOGICS_DISABLE_WARMUP"] = "1"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([python, HERE / "tools.py", tool], env=environment, **pipes)


def best_times(processes, request):
    """The shortest call of each tool. One that takes over 8 s is not repeated."""

    def call(process):
        print(request, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    best = {tool: call(process) for tool, process in processes.items()}
    for _ in range(ROUNDS):
        for tool, process in processes.items():
            spent = 0.0 if best[tool] < 8 or tool != "pyradiomics" else SECONDS_PER_TURN
            while spent < SECONDS_PER_TURN:
                seconds = call(process)
                best[tool], spent = min(best[tool], seconds), spent + seconds
    return best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only workloads whose names start so, such as A")
    parser.add_argument("--python", default=sys.executable, help="the peers' interpreter")
    parser.add_argument("--folder", type=Path, default=HERE.parent / ".venv-peers")
    arguments = parser.parse_args()
    chosen = [each for each in WORKLOADS if each.name.startswith(tuple(arguments.names) or "")]
    arguments.folder.mkdir(exist_ok=True)
    write_cases(arguments.folder)

    with ExitStack() as stack:
        tools = ["sonomics", *(t for t in REQUIREMENTS if any(t in each.peers for each in chosen))]
        pythons = {tool: install(tool, arguments.folder, arguments.python) for tool in tools}
        running = {tool: stack.enter_context(start(tool, pythons[tool])) for tool in tools}
        print("| Workload, ms |", " | ".join(tools), "|\n|---" + "|--:" * len(tools) + "|")
        for workload in chosen:
            case = str(arguments.folder / f"{workload.case}.npz")
            request = {"case": case, "kind": workload.kind, "bin_width": workload.bin_width}
            taking_part = {t: running[t] for t in tools if t in ("sonomics", *workload.peers)}
            best = best_times(taking_part, json.dumps(request))
            ours = best.pop("sonomics")
            cells = {t: f"{1e3 * time:,.1f} ({time / ours:,.1f}×)" for t, time in best.items()}
            row = [workload.name, f"{1e3 * ours:,.2f}", *(cells.get(t, "") for t in tools[1:])]
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
