import numpy as np
import pytest
from PIL import Image as Pillow
from scipy import ndimage
from typer.testing import CliRunner

import sonomics
from sonomics.cases import read_case
from sonomics.cli import app
from sonomics.report.lesion import surroundings

MASK = np.pad(np.full((20, 30), 255, dtype=np.uint8), ((20, 24), (25, 25)))


def tissue(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=MASK.shape), 2)
    return (100 + 15 * noise / noise.std()).astype(np.uint8)


def write(folder, rows):
    lines = ["id,image,mask,patient,spacing"]
    for id_, image, mask, spacing in rows:
        name = f"case{len(lines)}"
        if image is not None:
            Pillow.fromarray(image).save(folder / f"{name}.png")
        Pillow.fromarray(mask).save(folder / f"{name}_mask.png")
        lines.append(f"{id_},{name}.png,{name}_mask.png,{name},{spacing}")
    (folder / "cohort.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder / "cohort.csv"


@pytest.fixture
def sound():
    return [(f"fine{seed}", tissue(seed), MASK, 0.1) for seed in range(4)]


def test_a_sound_cohort_has_no_problem(tmp_path, sound):
    page = tmp_path / "sheet.html"
    result = CliRunner().invoke(app, ["check", str(write(tmp_path, sound)), "-o", str(page)])
    assert result.exit_code == 0, result.output
    assert page.read_text(encoding="utf-8").count("<img ") == 4


def test_each_fault_is_named(tmp_path, sound):
    faulty = [
        ("<b>lost</b>", None, MASK, 0.1),
        ("small", tissue(5), MASK[:50], 0.1),
        ("twin", tissue(0), MASK, 0.1),
        ("copy", tissue(1), np.roll(MASK, 3, axis=1), 0.1),
        ("unscaled", tissue(6), MASK, ""),
        ("deep", tissue(7).astype(np.uint16) * 257, MASK, 0.1),
        ("blank", np.where(MASK, 60, tissue(8)).astype(np.uint8), MASK, 0.1),
    ]
    manifest = write(tmp_path, sound + faulty)
    found = {each.id: each for each in sonomics.check(manifest, progress=False).problems}
    expected = {
        "<b>lost</b>": ("error", "does not exist"),
        "small": ("error", "80x50"),
        "twin": ("warning", "same as those of fine0"),
        "copy": ("warning", "copy of that of fine1"),
        "unscaled": ("warning", "no pixel size"),
        "deep": ("warning", "another scale"),
        "blank": ("warning", "single intensity"),
    }
    assert found.keys() == expected.keys()
    for id_, (severity, words) in expected.items():
        assert (found[id_].severity, words in found[id_].message) == (severity, True), found[id_]

    page = tmp_path / "sheet.html"
    assert CliRunner().invoke(app, ["check", str(manifest), "-o", str(page)]).exit_code == 1
    assert "&lt;b&gt;lost" in page.read_text(encoding="utf-8")


def test_bins_that_do_not_suit_are_reported(tmp_path, sound):
    found = sonomics.check(write(tmp_path, sound), settings={"bins": {"width": 25}}, progress=False)
    assert [each.id for each in found.problems] == [""]
    assert "Bins of width 25" in found.problems[0].message


def test_a_picture_shows_neither_the_screen_nor_a_banner():
    screen = np.pad(np.tile(tissue(0), (3, 3)), ((70, 10), (10, 10)))
    screen[:22] = 250  # a solid banner, which could pass for tissue
    screen[50:58, 40:200:3] = 255  # as thin and bright as text
    mask = np.zeros_like(screen)
    mask[72:250, 30:230] = 1
    case = read_case(screen, mask)
    grey, inside, *_ = surroundings(case.scan, case.regions[0])
    above = int(inside.any(axis=1).argmax()) - 2
    assert above > 30
    assert grey[:above].max() == 0
    assert grey[inside].mean() > 80
