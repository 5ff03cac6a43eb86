"""Simulated thyroid scans, for the demo and as phantoms. The same seed gives the same scan."""

from sonomics.simulation.cohorts import write_ct_cohort, write_sample_cases
from sonomics.simulation.ct import CtPhantom, simulate_ct
from sonomics.simulation.neck import View
from sonomics.simulation.nodule import Nodule
from sonomics.simulation.scanner import Scanner
from sonomics.simulation.ultrasound import UltrasoundPhantom, simulate_ultrasound

__all__ = [
    "CtPhantom",
    "Nodule",
    "Scanner",
    "UltrasoundPhantom",
    "View",
    "simulate_ct",
    "simulate_ultrasound",
    "write_ct_cohort",
    "write_sample_cases",
]
