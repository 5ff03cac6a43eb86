"""Real processes, brought down by a family that misbehaves on chosen images."""

import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import psutil
import pytest

import sonomics
from sonomics.cohort.tables import read_table
from support.cohorts import MEAN, save, save_pairs, save_text

FAMILY = """
import os, pathlib, time
from sonomics import Family, Feature

def compute(sample, request):
    here = pathlib.Path(__file__).parent
    for order in here.glob(f"{'abcdefgh'[int(sample.values.mean()) - 98]}.*"):
        if order.suffix == ".always":
            os._exit(11)
        if order.suffix == ".greedy":
            raise MemoryError
        order.unlink()
        if order.suffix == ".once":
            os._exit(11)
        (here / "hanging").touch()
        time.sleep(60)
    return [1.0]

FRAIL = Family("frail", "Obeys files.", (Feature("One", "1"),), compute)
"""
CLEAN = [98.5 + offset for offset in range(8)]


@pytest.fixture
def orders(tmp_path, monkeypatch):
    """A file `c.always` here tells the family what to do on the image c."""
    folder = tmp_path / "site"
    (info := folder / "frail-1.dist-info").mkdir(parents=True)
    save_text(folder / "frail.py", FAMILY)
    save_text(info / "METADATA", "Name: frail", "Version: 1")
    save_text(info / "entry_points.txt", "[sonomics.families]", "frail = frail:FRAIL")
    save_text(tmp_path / "s.yaml", "features: [firstorder, frail]")
    save_pairs(tmp_path / "scans", *"abcdefgh")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


def start(*flags):
    command = [sys.executable, "-m", "sonomics", "extract", "scans", "--settings", "s.yaml"]
    return subprocess.Popen([*command, "-o", "t.csv", *flags], stderr=subprocess.PIPE, text=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def have_ended(processes):
    try:
        return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)
    except psutil.NoSuchProcess:
        return False


def test_a_crash_costs_the_guilty_case_alone(orders):
    for order in ("b.always", "d.once", "f.greedy"):
        (orders / order).touch()
    with start("-j", "2") as run:
        assert "6 of 8" in run.communicate()[1]
    table = read_table("t.csv").set_index("id")
    assert table["cause"].dropna().to_dict() == {
        "b": "b.png crashed its worker (exit status 11), and may be damaged.",
        "f": "There was not enough memory for this case.",
    }
    assert table[MEAN].dropna().tolist() == [98.5, 100.5, 101.5, 102.5, 104.5, 105.5]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_an_ended_run_leaves_no_worker_and_resumes(orders, tmp_path):
    for name, ending in (("c", signal.SIGINT), ("f", signal.SIGKILL)):
        (orders / f"{name}.hang").touch()
        with start("-j", "1") as run:
            wait_for((orders / "hanging").exists)
            (orders / "hanging").unlink()
            workers = psutil.Process(run.pid).children(recursive=True)
            time.sleep(0.3)
            run.send_signal(ending)
            began = time.monotonic()
            said = run.communicate()[1]
        wait_for(lambda: have_ended(workers))  # noqa: B023
        assert workers
        assert time.monotonic() - began < 30  # the case itself hangs for longer
        assert "Traceback" not in said
        assert ("2 finished cases are kept" in said) == (ending == signal.SIGINT)
    assert not (tmp_path / "t.csv").exists()
    with start("-j", "1") as run:
        assert "Resuming: 5 of 8" in run.communicate()[1]
    assert read_table("t.csv")[MEAN].tolist() == CLEAN


def test_a_dask_cluster_that_loses_a_worker(orders, tmp_path):
    def dask(stack, program, *flags):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{program}",
            *flags,
            "--no-dashboard",
        ]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        return process

    (orders / "c.hang").touch()
    with ExitStack() as stack:
        dask(stack, "scheduler", "--port", "0", "--scheduler-file", "dask.json")
        note = tmp_path / "dask.json"
        wait_for(lambda: note.exists() and note.read_text().endswith("}"))
        address = json.loads(note.read_text())["address"]
        flags = [address, "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path)]
        doomed = dask(stack, "worker", *flags)
        run = stack.enter_context(start("--scheduler", address))
        stack.callback(run.kill)
        wait_for((orders / "hanging").exists)
        dask(stack, "worker", *flags)
        orphans = psutil.Process(doomed.pid).children(recursive=True)
        doomed.kill()
        assert "8 of 8" in run.communicate(timeout=120)[1]
        wait_for(lambda: have_ended(orphans))
    assert read_table("t.csv")[MEAN].tolist() == CLEAN


def test_a_small_cohort_of_pictures_starts_no_worker(tmp_path, monkeypatch):
    monkeypatch.setattr("sonomics.cohort.pool._PATIENCE_SECONDS", 600)
    monkeypatch.setattr("sonomics.cohort.pool.Worker", lambda: pytest.fail("a worker started"))
    assert len(sonomics.extract_cohort(save_pairs(tmp_path, *"abc"), jobs=2, progress=False)) == 3


def test_a_large_picture_in_a_small_file_is_left_to_a_worker(tmp_path, monkeypatch):
    for name in ("a.png", "a_mask.png"):
        save(tmp_path / name, np.zeros((2000, 2001), np.uint8))
    monkeypatch.setattr("sonomics.cohort.dispatch.keyed_measure", lambda *_: pytest.fail("here"))
    assert "empty" in sonomics.extract_cohort(tmp_path, jobs=1, progress=False)["cause"][0]


def test_the_command_lines_workers_give_the_table_of_pythons(tmp_path, monkeypatch):
    scans = save_pairs(tmp_path / "scans", *"abcde")
    save_text(tmp_path / "s.yaml", "extends: ultrasound")
    monkeypatch.chdir(tmp_path)
    with start("-j", "2") as run:
        assert "5 of 5" in run.communicate()[1]
    serial = sonomics.extract_cohort(scans, settings="s.yaml", jobs=1, progress=False)
    pd.testing.assert_frame_equal(read_table("t.csv"), serial, check_exact=True)


def test_workers_need_no_main_guard_and_give_the_same_table(tmp_path):
    scans = save_pairs(tmp_path / "scans", *"abcdefghij")
    script = save_text(
        tmp_path / "script.py",
        "import sonomics.cohort.dispatch",
        "print('started')",
        "sonomics.cohort.dispatch._SHORT_RUN = 0  # so that only workers measure",
        "sonomics.extract_cohort('scans', output='t.parquet', jobs=2)",
    )
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "started\n"), run.stderr
    serial = sonomics.extract_cohort(scans, jobs=1, progress=False)
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.parquet"), serial, check_exact=True)
