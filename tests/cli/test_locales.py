"""The commands, where text is not UTF-8."""

import os
import subprocess
import sys

import numpy as np
import pytest

from sonomics import CohortError, InputError, extract_cohort
from sonomics.cases.itk_paths import itk_path
from support.cohorts import save_pairs
from support.scans import GREY, LESION, placed, save_volume

LOCALES = {
    "ascii": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    "cp1252": {"PYTHONIOENCODING": "cp1252"},
}


@pytest.mark.parametrize("locale", LOCALES)
def test_a_volume_is_measured_in_a_folder_of_any_name(tmp_path, locale):
    folder = tmp_path / "größe 甲状腺"
    folder.mkdir()
    files = [
        save_volume(tmp_path / name, placed(pixels)).rename(folder / name)
        for name, pixels in (("ü.nrrd", GREY), ("mask.nrrd", LESION))
    ]
    command = [sys.executable, "-m", "sonomics", "extract", *files, "-s", "label:1", "-f", "txt"]
    done = subprocess.run(command, env=os.environ | LOCALES[locale], capture_output=True)
    assert done.returncode == 0, done.stderr
    text = done.stdout.decode("utf-8")
    assert "größe 甲状腺/ü.nrrd" in text
    (mean,) = (line for line in text.splitlines() if "firstorder_Mean:" in line)
    assert float(mean.split()[-1]) == pytest.approx(np.mean(GREY[LESION > 0]))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep names as text")
def test_a_cohort_with_a_garbled_name_is_refused_before_the_run(tmp_path):
    save_pairs(tmp_path / "scans", "a", "gr\udcf6\udcdfe")
    with pytest.raises(CohortError, match="not valid text"):
        extract_cohort(tmp_path / "scans", output=tmp_path / "out.csv", progress=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps names as text")
def test_a_name_in_another_encoding_is_refused_before_simpleitk_sees_it(tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        itk_path(tmp_path / "gr\udcf6\udcdfe.nrrd")
