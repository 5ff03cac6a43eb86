"""Times Sonomics beside its peers, and checks that their values agree. Linux only.

Each peer is installed into an environment of its own, which needs Python 3.12 or later and a C
compiler. The status is 1 if values differ.
"""

import argparse
import json
import sys
from datetime import date
from functools import partial
from pathlib import Path

import commands
import performance_page
from in_memory import time_workload
from machine import CORES, hardware, interpreter
from workloads import WORKLOADS, write_cases

HERE = Path(__file__).parent
RESULTS = HERE / "results.json"
GROUPS = ("A", "B", "IBSI", "C", "cohort", "cores", "start", "train")


def run_group(group, threads, arguments):
    folder, long = arguments.folder, arguments.long
    python_of = partial(interpreter, folder=folder, python=arguments.python)
    if group == "cohort":
        yield from commands.cohorts(threads, folder, python_of)
    elif group == "cores" and threads > 1:
        yield from commands.two_cores(folder)
    elif group == "start":
        yield from commands.start_up(threads)
    elif group == "train":
        yield from commands.training(threads, long)
    for workload in WORKLOADS:
        if workload.name.replace(":", " ").split()[0] == group:
            yield from time_workload(workload, threads, folder, python_of, long)


def save(lines):
    """New lines replace the same ones of an earlier run on this hardware; the others stay."""
    earlier = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    kept = earlier["lines"] if earlier.get("hardware") == hardware() else []
    merged = {(*performance_page.identity(line), line["threads"]): line for line in kept + lines}
    lines = sorted(merged.values(), key=lambda line: GROUPS.index(line["group"]))
    results = {"hardware": hardware(), "date": date.today().isoformat(), "lines": lines}
    RESULTS.write_text(json.dumps(results).replace('{"group"', '\n{"group"') + "\n")
    performance_page.write(results, HERE.parent / "docs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--threads", type=int, choices=sorted({1, len(CORES)}), help="not both")
    parser.add_argument(
        "--long", action="store_true", help="add PyRadiomics' 3D GLCM map and the large training"
    )
    parser.add_argument("--save", action="store_true", help="write results.json and the docs' page")
    parser.add_argument("--python", default=sys.executable, help="the peers' interpreter")
    parser.add_argument("--folder", type=Path, default=HERE.parent / ".venv-peers")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no group {min(unknown)}.")
    arguments.folder = arguments.folder.absolute()
    arguments.folder.mkdir(exist_ok=True)
    write_cases(arguments.folder)

    lines = []
    for group in arguments.groups or GROUPS:
        for threads in [arguments.threads] if arguments.threads else sorted({1, len(CORES)}):
            for line in run_group(group, threads, arguments):
                lines.append({"group": group} | line)
                print(performance_page.summary(line), file=sys.stderr, flush=True)
        if arguments.save:
            save(lines)
    print(performance_page.tables(lines))
    if differing := {name for line in lines for name in line.get("differing", ())}:
        sys.exit(f"Values differ: {', '.join(sorted(differing))}")


if __name__ == "__main__":
    main()
