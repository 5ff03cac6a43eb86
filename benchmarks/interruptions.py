"""Kills runs and workers at random moments, and compares each table with that of a clean run.

`python benchmarks/interruptions.py [--rounds N]`. Needs psutil.
"""

import argparse
import random
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from scale import start, write_cohort

CASES = 1200


def kill_the_run(run):
    workers = run.children()
    run.kill()
    run.wait()
    deadline = time.monotonic() + 10
    while any(map(is_working, workers)):
        if time.monotonic() > deadline:
            sys.exit("A worker outlived its run.")
        time.sleep(0.05)


def is_working(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def disturbed(cohort, output, rng, seconds):
    """Start the command until it finishes. Returns how many runs and workers were killed."""
    runs = workers = 0
    run = start(cohort, output)
    while True:
        with suppress(psutil.TimeoutExpired):
            if run.wait(rng.uniform(0, 0.7 * seconds)):
                sys.exit("The run failed.")
            return runs, workers
        with suppress(psutil.NoSuchProcess):
            if (children := run.children()) and rng.random() < 0.5:
                rng.choice(children).kill()
                workers += 1
            else:
                kill_the_run(run)
                runs += 1
                run = start(cohort, output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds

    with TemporaryDirectory() as scratch:
        cohort = write_cohort(Path(scratch, "cohort"), CASES)
        began = time.perf_counter()
        start(cohort, clean := Path(scratch, "clean.csv")).wait()
        seconds = time.perf_counter() - began
        for seed in range(rounds):
            output = Path(scratch, f"{seed}.csv")
            runs, workers = disturbed(cohort, output, random.Random(seed), seconds)
            if output.read_bytes() != clean.read_bytes():
                sys.exit(f"Round {seed}: the table differs from the clean run's.")
            print(f"Round {seed}: {runs} runs and {workers} workers killed; the same table.")


if __name__ == "__main__":
    main()
