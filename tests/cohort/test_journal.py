import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import sonomics
from sonomics.cohort import fingerprints, pool
from sonomics.cohort.journal import Journal
from sonomics.cohort.measuring import measure
from support.cohorts import BOX, MEAN, RAMP, SMALL_BOX, save, save_dicom, save_pairs, save_text

QUICK = {"features": ["firstorder"]}


@pytest.fixture(autouse=True)
def measured(monkeypatch, tmp_path):
    """The images that get measured. These tests are not about workers, so none starts."""
    names = []

    def run(self, tasks, settings, here=None):
        for at, task in enumerate(tasks):
            names.append(task.image.stem)
            yield at, (fingerprints.task_key(task), measure(sonomics.Extractor(settings), task))

    monkeypatch.setattr(pool.Pool, "run", run)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.chdir(save_pairs(tmp_path, *"abcde"))
    list_cases("abcd")
    return names


def list_cases(names):
    save_text(Path("m.csv"), "image,mask", *(f"{x}.png,{x}_mask.png" for x in names))


def extract(**options):
    defaults = {"output": "t.csv", "settings": QUICK, "progress": False}
    return sonomics.extract_cohort("m.csv", **defaults | options)


def interrupt(after, **options):
    def progress(stage, done, total):
        if (stage, done) == ("Extracting", after):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        extract(progress=progress, **options)


@pytest.mark.parametrize("output", ["t.csv", None])
def test_a_resumed_run_equals_a_fresh_one(measured, tmp_path, output):
    interrupt(2, output=output)
    list_cases("eabcd")
    save(tmp_path / "b_mask.png", SMALL_BOX)
    resumed = extract(output=output)
    assert measured == [*"ab", *"ebcd"]
    assert resumed[MEAN].tolist() == [102.5, 98.5, 41 + 2 * 32 + 9.5, 100.5, 101.5]
    assert not list(tmp_path.rglob("*.journal*"))
    pd.testing.assert_frame_equal(resumed, extract(output=output), check_exact=True)


def test_only_failures_are_measured_again(measured, tmp_path):
    save(tmp_path / "c_mask.png", BOX * 0)
    parameters = {"featureClass": {"firstorder": None}, "setting": {"label": 255}}
    first = extract(settings=parameters)
    pd.testing.assert_frame_equal(extract(settings=parameters), first, check_exact=True)
    assert measured == [*"abcd", "c"]


@pytest.mark.parametrize("change", [{"spacing": 0.1}, {"settings": QUICK | {"energy_shift": 1}}])
def test_other_settings_reuse_nothing(measured, change):
    interrupt(2)
    extract(**change)
    assert measured == [*"ab", *"abcd"]


def test_other_code_reuses_nothing(measured, monkeypatch, tmp_path):
    package = shutil.copytree(
        fingerprints._PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__")
    )
    monkeypatch.setattr(fingerprints, "_PACKAGE", package)
    monkeypatch.setattr(fingerprints, "code_version", fingerprints.code_version.__wrapped__)
    interrupt(2)
    with (package / "texture/zones.py").open("a") as source:
        source.write("LONGEST = 1\n")
    extract()
    assert measured == [*"ab", *"abcd"]


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("os.fsync", OSError(28, "No space left on device")),
        ("pathlib.Path.replace", PermissionError(13, "The file is open in Excel")),
    ],
)
def test_a_table_that_cannot_be_written_loses_no_case(measured, monkeypatch, step, error):
    def fail(*_):
        raise error

    with monkeypatch.context() as broken:
        broken.setattr(step, fail)
        with pytest.raises(sonomics.CohortError, match=f"{error.strerror}.* 4 finished cases"):
            extract(output="t.xlsx")
    assert extract(output="t.xlsx")[MEAN].tolist() == [98.5, 99.5, 100.5, 101.5]
    assert measured == [*"abcd"]


def test_a_full_journal_stops_the_run_and_keeps_what_it_has(measured, monkeypatch):
    add = Journal.add

    def add_until_full(self, key, results):
        add(self, key, results)
        self._database.execute("PRAGMA max_page_count = 1")  # no more than it has now

    with monkeypatch.context() as full:
        full.setattr(Journal, "add", add_until_full)
        with pytest.raises(sonomics.CohortError, match=r"disk is full.* finished cases are kept"):
            extract(settings="generic")
    assert set(extract(settings="generic")["status"]) == {"ok"}
    assert measured.count("a") == 1


def test_a_newer_or_damaged_journal_is_refused_by_name(tmp_path):
    with closing(sqlite3.connect("t.csv.journal")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(sonomics.CohortError, match="journal format 2"):
        extract()
    save_text(tmp_path / "t.csv.journal", "my own notes " * 20)
    with pytest.raises(sonomics.CohortError, match=r"t\.csv\.journal is damaged"):
        extract()


def test_a_second_run_at_the_same_time_goes_without(tmp_path):
    with closing(Journal(tmp_path / "t.csv.journal")) as first:
        first.open("another run")
        said = []
        assert len(extract(progress=lambda stage, *_: said.append(stage))) == 4
    assert any("cannot be resumed" in each for each in said)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "parquet"])
def test_nothing_written_identifies_a_dicom_patient(tmp_path, suffix):
    save_dicom(tmp_path / "a.png", RAMP, "MRN-9041")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.png").read_bytes()[:-900])
    table = extract(output=f"t.{suffix}", settings={"setting": {"label": 255}})
    assert table["status"].tolist() == ["ok", "failed", "ok", "ok"]
    written = b"".join(path.read_bytes() for path in tmp_path.glob("t.*"))
    if suffix == "xlsx":
        with ZipFile("t.xlsx") as archive:
            written += b"".join(map(archive.read, archive.namelist()))
    assert (tmp_path / f"t.{suffix}.journal").exists()
    assert not any(each in written for each in (b"MRN-", b"Hidden", b"20190317", b"19540622"))
