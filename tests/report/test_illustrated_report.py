"""A study of images: its pictures, and its page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from sonomics import extract_cohort, train
from sonomics.cohort.tables import read_table

SAMPLE_CASES = Path(__file__).parents[2] / "sample_cases"
# The report allows no script, so another page measures it, as on a desk and on a phone.
MEASURING_PAGE = """<!doctype html><meta charset="utf-8">
<iframe src="report.html" width="1100"></iframe><iframe src="report.html" width="380"></iframe>
<img src="roc.svg"><img src="decision-curve.svg"><pre></pre>
<script>
onload = () => document.querySelector("pre").textContent = JSON.stringify({
  files: [...document.images].map(image => image.naturalWidth),
  views: [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    charts: [...page.querySelectorAll("svg")].map(svg => svg.getBoundingClientRect().height),
    pictures: [...page.images].map(image => image.naturalWidth),
    deadLinks: [...page.links].filter(link => !page.querySelector(link.hash)).length,
    text: page.body.innerText,
  })),
});
</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A saved table, with its images in a folder below it. Three labels are wrong."""
    folder = tmp_path_factory.mktemp("illustrated")
    cases = shutil.copytree(SAMPLE_CASES, folder / "scans")
    manifest = cases / "cohort.csv"
    mislabelled = manifest.read_text(encoding="utf-8").replace(",benign,", ",malignant,", 3)
    manifest.write_text(mislabelled, encoding="utf-8")
    extract_cohort(manifest, output=folder / "features.csv", jobs=1, progress=False)
    return folder


@pytest.fixture(scope="module")
def study(folder):
    table, output = folder / "features.csv", folder / "study"
    with chdir(folder):  # or the clone's own sample cases would be found
        return train(table, "diagnosis", baselines="composition", output=output, progress=False)


def pictured(page):
    return re.findall(r'alt="The lesion (\S+) and its outline"', page)


def test_the_pictures_are_of_the_worst_mistakes_while_their_images_are_unchanged(folder, study):
    rows = study.predictions
    wrong = rows[rows["outcome"] != rows["prediction"]].sort_values("probability")
    page = (folder / "study" / "report.html").read_text(encoding="utf-8")
    shown = pictured(page)
    assert set(shown) <= set(wrong["id"])
    assert shown[0] == wrong[wrong["positive"] == 1]["id"].iloc[0]
    assert "could not be found" not in page

    path = folder / "scans" / "images" / f"{shown[0]}.png"
    original = path.read_bytes()
    with Image.open(path) as image:
        ImageOps.mirror(image).save(path)
    page = study.report()
    path.write_bytes(original)
    assert pictured(page) == shown[1:]
    assert "Some images could not be found" in page


def test_a_table_far_from_its_images_says_so_until_they_are_named(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = read_table(folder / "features.csv").assign(part=[0, 1] * 30)
    assert "The images could not be found" in train(table, "diagnosis", folds="part").report()
    assert pictured(train(table, "diagnosis", folds="part", images=folder / "scans").report())


def test_a_browser_shows_and_prints_the_report(folder, study, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")

    def browse(page, *options):
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        command = [chromium, "--headless", "--disable-gpu", "--disable-background-networking"]
        command += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * is_root]
        address = (folder / "study" / page).as_uri()
        done = subprocess.run([*command, *options, address], capture_output=True, timeout=180)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    (folder / "study" / "measuring.html").write_text(MEASURING_PAGE, encoding="utf-8")
    document = browse("measuring.html", "--allow-file-access-from-files", "--dump-dom")
    found = json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", document, re.S)[1]))
    assert min(found["files"]) > 300
    for view in found["views"]:
        assert (view["overflow"], view["deadLinks"], len(view["charts"])) == (0, 0, 5)
        assert min(view["charts"]) > 250
        assert min(view["pictures"]) > 100
        assert f"AUC of {study.auc:.2f}" in view["text"]

    browse("report.html", f"--print-to-pdf={tmp_path / 'report.pdf'}")
    assert 5 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) <= 12
