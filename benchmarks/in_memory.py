"""Times a workload on arrays. Each tool has a fresh process, and they take turns, so that a
change in the machine's load falls on all of them."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

import numpy as np
from agreement import compare_values
from machine import CORES, launch

ROUNDS = 40
SECONDS_PER_TURN = 0.05
SECONDS_PER_PEER = 2.5
"""A peer that does not compile is not called again once it has taken this long."""
_LOADING_SECONDS = 2
_COMPILING = ("sonomics", "pictologics")


class Side:
    """One tool with one job."""

    def __init__(self, tool, process, values_file):
        self.tool, self.process, self.values_file = tool, process, values_file
        self.times, self.peak = [], 0

    def read(self):
        return self.process.stdout.readline() or sys.exit(f"{self.tool} failed.")

    def call(self):
        print(file=self.process.stdin, flush=True)
        seconds, self.peak = map(float, self.read().split())
        self.times.append(seconds)
        return seconds

    def take_turn(self):
        spent = 0.0
        while spent < SECONDS_PER_TURN and not self._has_had_enough():
            spent += self.call()

    def _has_had_enough(self):
        return sum(self.times[self.tool in _COMPILING :]) > SECONDS_PER_PEER

    def has_compiled(self):
        return self.tool in _COMPILING and self.times[0] - min(self.times) > _LOADING_SECONDS

    def result(self):
        return {"seconds": min(self.times), "bytes": self.peak}


def time_workload(*arguments):
    """The table's lines. Compiling would count as peak memory, so a run that did is repeated."""
    lines, compiled = _time_once(*arguments)
    return _time_once(*arguments)[0] if compiled else lines


def _time_once(workload, threads, folder, interpreter, long):
    """PyRadiomics has no threads, so it runs with one only."""
    pairings = [
        each
        for each in workload.pairings
        if (long or not each.long) and (threads == 1 or each.peer != "pyradiomics")
    ]
    with ExitStack() as stack:
        scratch, sides = Path(stack.enter_context(TemporaryDirectory())), {}

        def side(tool, job):
            if (key := (tool, json.dumps(job))) not in sides:
                values = scratch / f"{len(sides)}.npz"
                script, case = Path(__file__).with_name("tools.py"), folder / f"{workload.case}.npz"
                command = [interpreter(tool), script, tool, case, key[1], values]
                cores = [CORES[len(sides) % len(CORES)]] if threads == 1 else CORES
                process = stack.enter_context(launch(command, cores, stdin=PIPE, stdout=PIPE))
                sides[key] = Side(tool, process, values)
            return sides[key]

        pairs = [(side("sonomics", each.ours), side(each.peer, each.theirs)) for each in pairings]
        for each in sides.values():
            each.read()
        for _ in range(1 + ROUNDS):
            for each in sides.values():
                each.take_turn()

        lines = []
        for pairing, (ours, theirs) in zip(pairings, pairs, strict=True):
            with np.load(ours.values_file) as own, np.load(theirs.values_file) as other:
                values = compare_values(own, other, pairing.tolerance, pairing.unlike)
            lines.append(
                {
                    "workload": workload.name,
                    "features": pairing.features,
                    "threads": threads,
                    "peer": pairing.peer,
                    "goal": pairing.goal,
                    "ours": ours.result(),
                    "theirs": theirs.result(),
                    **values,
                }
            )
    return lines, any(each.has_compiled() for each in sides.values())
