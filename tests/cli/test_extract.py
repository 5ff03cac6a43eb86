import csv
import io
import json
import re
import subprocess
import sys
from ast import literal_eval

import numpy as np
import pytest
import SimpleITK as sitk

from sonomics.cli import main
from support.cohorts import AREA, BOX, MEAN, RAMP, TWO_LABELS, save, save_pairs, save_text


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
        ([".", "-s", "binWidht:5"], "Did you mean 'binWidth'"),
        ([".", "-s", "normalize:maybe"], "normalize"),
        ([".", "-s", "binWidth:5", "--settings", "ct"], "ct is none"),
        ([".", "-f", "csv", "-o", "t.xlsx"], "no name for --format csv"),
        (["a.png", "gone.png", "--validate"], "gone.png does not exist"),
    ],
)
def test_bad_input_is_a_message(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert message in " ".join(err.split())


@pytest.mark.parametrize(
    ("flag", "instead"),
    [
        (["-m", "voxel"], "sonomics map"),
        (["-od", "parts"], "resumes by itself"),
        (["-v"], "standard error"),
        (["-v", "4"], "standard error"),
        (["--log-file", "run.log"], "standard error"),
        (["--logging-level", "INFO"], "standard error"),
        (["-s", "binWidth"], "name:value"),
    ],
)
def test_other_flags_of_pyradiomics_are_answered(run, flag, instead):
    status, _, err = run(".", *flag)
    assert status == 2
    assert instead in " ".join(err.split())


def test_help_lists_no_flag_of_pyradiomics(run):
    assert not any(flag in run("--help")[1] for flag in ("--param", "--skip-nans", "--format"))


def test_validate_measures_nothing(run, tmp_path):
    assert run(".", "--validate", "-o", "t.csv", "-s", "binCount:8")[:2] == (0, "")
    assert not (tmp_path / "t.csv").exists()


def test_text_and_json_as_pyradiomics_prints_them(run, tmp_path):
    flags = ["a.png", "a_mask.png", "-l", "255", "-m", "segment", "-up", "--format-path"]
    lines = run(*flags, "absolute", "-f", "txt")[1].splitlines()
    assert f"Case-1_{MEAN}: 98.5" in lines
    assert f"Case-1_Image: {(tmp_path / 'a.png').as_posix()}" in lines
    (case,) = json.loads(run(*flags, "basename", "-f", "json", "--skip-nans")[1])
    assert (case["Mask"], case[MEAN]) == ("a_mask.png", 98.5)
    assert case["diagnostics_Mask-original_BoundingBox"] == [20, 10, 20, 10]
    assert None not in case.values()


@pytest.mark.parametrize("parameters", [["-p", "p.yaml"], []])
def test_a_batch_gives_what_the_pyradiomics_command_gives(run, tmp_path, radiomics, parameters):
    noise = np.random.default_rng(0).integers(0, 60, (5, 48, 64))
    image = sitk.GetImageFromArray((RAMP + noise).astype(np.int16))
    labels = np.stack([TWO_LABELS] * 5)
    layers = sitk.GetImageFromArray(np.stack([labels, np.roll(labels, 5, 2)], -1), isVector=True)
    for name, volume in {"i": image, "m": layers}.items():
        volume.SetSpacing((0.5, 0.8, 2.0))
        sitk.WriteImage(volume, str(tmp_path / f"{name}.nrrd"))
    rows = ["x,i.nrrd,m.nrrd,1,0,A", "y,i.nrrd,m.nrrd,2,0,B", "z,i.nrrd,m.nrrd,1,1,A"]
    save_text(tmp_path / "batch.csv", "ID,Image,Mask,Label,Label_channel,Reader", *rows)
    save_text(tmp_path / "p.yaml", "imageType: {Original: {}, LoG: {}}", "setting: {binWidth: 3}")
    flags = ["batch.csv", *parameters, "-s", "binWidth:7", "-s", "sigma:1,2"]
    flags += ["-s", "resegmentRange:90,170", "-f", "csv", "--format-path", "relative"]

    command = [sys.executable, "-c", "from radiomics.scripts import parse_args; parse_args()"]
    theirs = subprocess.run([*command, *flags], capture_output=True, text=True, check=True).stdout
    status, ours, err = run(*flags, "-j", "1")
    assert status == 0, err
    for found, expected in zip(rows_of(ours), rows_of(theirs), strict=True):
        measured = list(expected)[6:]
        assert list(found)[-len(measured) :] == measured
        for name, text in expected.items():
            if "_Versions_" not in name:
                plain = re.sub(r"np\.\w+\((.*?)\)", r"\1", text)
                assert parsed(found[name]) == parsed(plain, pytest.approx), name


def parsed(text, roughly=lambda value: value):
    try:
        value = literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    return value if isinstance(value, dict) else roughly(value)


def test_one_image_loads_no_heavy_library(tmp_path):
    code = (
        "import atexit, sys; from sonomics.cli import main;"
        "atexit.register(lambda: print({'pandas', 'sklearn', 'matplotlib'} & set(sys.modules)));"
        "main()"
    )
    command = [sys.executable, "-c", code, "extract", "a.png", "a_mask.png", "-o", "t.csv"]
    done = subprocess.run(command, cwd=save_pairs(tmp_path, "a"), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "set()\n"), done.stderr
