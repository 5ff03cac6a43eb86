import sys

import numpy as np
import qt
import slicer

from driving import click, opened, press, python, refusal, seen, settle, type_in, unfold
from LesionRadiomicsLib import installation


def test_the_package_is_private(new_panel, packages):
    panel = new_panel
    assert panel.header.sample.visible
    assert not panel.setup.install.visible
    assert python(packages, "import numpy; print(numpy.__file__)").startswith(str(packages))
    assert not np.__file__.startswith(str(packages))
    assert not {"sonomics", "numba"} & sys.modules.keys()
    assert str(packages) not in sys.path


def test_nothing_is_installed_unasked_or_after_cancelling(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    with opened(tmp_path) as panel:
        assert "not installed yet" in seen(panel.setup.need)
        assert not panel.measure.measure.visible
        slicer.util.messageBox.return_value = qt.QMessageBox.Cancel
        click(panel, panel.setup.install)
        assert str(tmp_path / "data") in slicer.util.messageBox.call_args.args[0]
        assert not (tmp_path / "data").exists()

        slicer.util.messageBox.return_value = qt.QMessageBox.Ok
        press(panel.setup.install)
        press(panel.header.cancel)
        settle(panel)
        assert seen(panel.header.notice) == "Cancelled."
        assert not panel.session.logic.installation.packages.exists()
        assert panel.setup.install.enabled


def test_a_failed_installation_leaves_the_earlier_one(new_panel, packages, tmp_path):
    panel = new_panel
    unfold(panel.setup.again)
    type_in(panel.setup.source, tmp_path / "missing.whl")
    assert "There is no copy of Sonomics at" in refusal(panel, panel.setup.again)
    type_in(panel.setup.source, tmp_path)
    assert "nothing was changed" in refusal(panel, panel.setup.again)
    assert "not installable" in panel.header.details.toPlainText()
    assert panel.measure.measure.visible
    assert [path.name for path in packages.parent.iterdir() if path.name != "sample-results"] == [
        "packages"
    ]


def test_a_newer_extension_notices_a_stale_installation(packages, tmp_path, monkeypatch):
    monkeypatch.setattr(installation, "extension_stamp", lambda: "newer")
    with opened(tmp_path) as panel:
        assert "needs an update" in seen(panel.setup.need)
        assert panel.setup.install.text == "Update Sonomics"
        assert panel.session.logic.worker.pid is None


def test_the_stamp_follows_the_packages_files(tmp_path, monkeypatch):
    (tmp_path / "plugin" / "sonomics").mkdir(parents=True)
    monkeypatch.setattr(installation, "own_copy", lambda: tmp_path)
    stamps = []
    for content in ("one", "two", "one"):
        (tmp_path / "plugin" / "sonomics" / "preset.yaml").write_text(content)
        stamps.append(installation.extension_stamp.__wrapped__())
    assert stamps[0] == stamps[2] != stamps[1]


def test_a_broken_installation_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    folder = installation.Installation().packages
    folder.mkdir(parents=True)
    (folder / "stamp").write_text(installation.extension_stamp())
    with opened(tmp_path) as panel:
        settle(panel)
        assert "could not start" in seen(panel.header.notice)
        assert "No module named 'sonomics'" in panel.header.details.toPlainText()
        assert panel.session.logic.worker.pid is None
