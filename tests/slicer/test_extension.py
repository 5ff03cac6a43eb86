"""The files that Slicer's build and catalogue read, and the self-test."""

import json
import re
import tomllib

from PIL import Image

from driving import MODULE, REPOSITORY
from LesionRadiomics import LesionRadiomicsTest as SelfTest

EXTENSION = MODULE.parents[1]
SelfTest.__test__ = False


def test_the_self_test_passes(new_panel):
    SelfTest().runTest()


def test_cmake_lists_every_file():
    listed = re.findall(
        r"^  (\S+\.(?:py|png))$", MODULE.with_name("CMakeLists.txt").read_text(), re.M
    )
    files = [*MODULE.parent.rglob("*.py"), *MODULE.parent.rglob("*.png")]
    assert sorted(listed) == sorted(path.relative_to(MODULE.parent).as_posix() for path in files)


def test_the_bundled_copy_has_what_the_wheel_is_built_from():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))
    needed = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    cmake = MODULE.with_name("CMakeLists.txt").read_text()
    for path in (*needed, "pyproject.toml", project["project"]["readme"]):
        assert path in cmake


def test_slicer_can_find_the_module():
    assert "\nclass LesionRadiomics(ScriptedLoadableModule):" in MODULE.read_text(encoding="ascii")
    assert list(MODULE.parent.glob("*.py")) == [MODULE]
    assert Image.open(EXTENSION / "Sonomics.png").size == (128, 128)
    entry = json.loads((EXTENSION / "Sonomics.json").read_bytes())
    assert {"$schema", "category", "scm_url"} <= entry.keys()
