import csv
import io
import subprocess
import sys

import pytest

from sonomics.cli import main
from support.cohorts import AREA, BOX, MEAN, TWO_LABELS, save, save_pairs, save_text


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(save_pairs(tmp_path, "a", "b", "c"))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["sonomics", "extract", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_one_image_is_csv_off_a_terminal(run):
    status, out, err = run("a.png", "a_mask.png", "--spacing", "0.01", "--spacing-unit", "cm")
    (row,) = rows_of(out)
    assert (status, row["unit"], row[MEAN]) == (0, "mm", "98.5")
    assert float(row[AREA]) == pytest.approx(2)
    assert "Settings: ultrasound" in err


def test_one_image_is_a_list_on_a_terminal(run, tmp_path, monkeypatch):
    save(tmp_path / "a_mask.png", TWO_LABELS)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    status, out, _ = run("a.png", "a_mask.png")
    lines = [line.split() for line in out.splitlines()]
    assert status == 0
    assert ["PixelSurface", "200", "50", "px²"] in lines


def test_a_failed_case_keeps_its_row(run, tmp_path):
    save(tmp_path / "a_mask.png", BOX * 0)
    save_text(tmp_path / "m.csv", "image,mask", *(f"{x}.png,{x}_mask.png" for x in "abc"))
    for _ in range(2):  # a rerun replaces the table
        status, out, err = run("m.csv", "-o", "t.csv")
        rows = rows_of((tmp_path / "t.csv").read_text(encoding="utf-8-sig"))
        assert (status, out) == (1, "")
        assert "2 of 3" in err
        assert [(row["status"], row[MEAN]) for row in rows] == [
            ("failed", ""),
            ("ok", "99.5"),
            ("ok", "100.5"),
        ]
        assert "empty" in rows[0]["cause"]


def test_a_folder_is_csv_off_a_terminal(run):
    status, out, _ = run(".")
    assert (status, [row["id"] for row in rows_of(out)]) == (0, ["a", "b", "c"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.png"], "Give its mask too"),
        (["a.png", "gone.png"], "gone.png"),
        (["gone.csv"], "gone.csv does not exist"),
        ([".", "-o", "t.docx"], ".csv, .tsv, .xlsx"),
        ([".", "--spacing", "-1"], "above 0"),
        ([".", "--spacing-unit", "inch"], "mm, cm, um"),
        (["a.png", "a_mask.png", "--spacing", "big"], "give a number"),
    ],
)
def test_bad_input_is_a_message(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert message in " ".join(err.split())


def test_one_image_loads_no_heavy_library(tmp_path):
    code = (
        "import atexit, sys; from sonomics.cli import main;"
        "atexit.register(lambda: print({'pandas', 'sklearn', 'matplotlib'} & set(sys.modules)));"
        "main()"
    )
    command = [sys.executable, "-c", code, "extract", "a.png", "a_mask.png", "-o", "t.csv"]
    done = subprocess.run(command, cwd=save_pairs(tmp_path, "a"), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "set()\n"), done.stderr
