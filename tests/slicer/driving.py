"""What a user does to the panel, and what they see of it."""

import csv
import io
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import qt
import slicer
from PySide6 import QtGui, QtWidgets

import slicer_host
from strict_qt import errors, unwrap

REPOSITORY = Path(__file__).parents[2]
MODULE = REPOSITORY / "extensions" / "slicer" / "LesionRadiomics" / "LesionRadiomics.py"
SAMPLES = REPOSITORY / "sample_cases"
PARTS = ("measure", "maps", "predict", "cohort")


@contextmanager
def opened(scratch):
    with slicer_host.open_module(MODULE, scratch) as widget:
        yield widget.panel


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert not errors, errors
        assert time.monotonic() < deadline, "timed out"
        slicer.app.processEvents()
        time.sleep(0.005)


def settle(panel):
    """Until the panel has been idle for some turns of the event loop, which outlast its timers."""
    idle_turns = 0

    def is_quiet():
        nonlocal idle_turns
        idle_turns = 0 if panel.session.task or panel.session.upkeep else idle_turns + 1
        return idle_turns > 15

    wait_until(is_quiet)


def press(button):
    assert button.visible
    assert button.enabled
    button.click()


def click(panel, button):
    """Press it, and expect no error."""
    error = refusal(panel, button)
    assert error is None, panel.session.notice


def refusal(panel, button):
    """Press it, and return the error shown."""
    press(button)
    settle(panel)
    return error_shown(panel)


def error_shown(panel):
    notice = panel.session.notice
    return seen(panel.header.notice) if notice and notice.is_error else None


def seen(label):
    document = QtGui.QTextDocument()
    document.setHtml(label.text if label.visible else "")
    return " ".join(document.toPlainText().split())


def go_to(panel, name):
    panel.tabs.currentIndex = PARTS.index(name)
    return getattr(panel, name)


def unfold(widget):
    """Open the sections that hold it."""
    raw = unwrap(widget)
    while raw := raw.parentWidget():
        if isinstance(raw, slicer_host.ctkCollapsibleButton):
            raw._values["collapsed"] = False
            raw._refresh()
    return widget


def pick(choice, value):
    raw = unwrap(choice.widget)
    raw.setCurrentIndex(list(choice.labels).index(value))
    raw.activated.emit(raw.currentIndex())


def tick(ticks, *values):
    for index, value in enumerate(list(ticks.labels)):
        ticks.widget.item(index).setCheckState(
            qt.Qt.Checked if value in values else qt.Qt.Unchecked
        )


def type_in(entry, text):
    entry.line.text = str(text)
    unwrap(entry.line).editingFinished.emit()


def choose(panel, volume, outline):
    panel.selection.volume.setCurrentNode(volume)
    panel.selection.outline.setCurrentNode(outline)
    settle(panel)


def answering(dialog, path):
    """The file dialog of that name returns the path."""
    answer = staticmethod(lambda *_: str(path))
    return mock.patch.object(qt.QFileDialog, dialog, answer, create=True)


def table_of(panel):
    """The columns of the scene's table node."""
    table = panel.session.node("table").GetTable()
    columns = map(table.GetColumn, range(table.GetNumberOfColumns()))
    rows = range(table.GetNumberOfRows())
    return {column.GetName(): [column.GetValue(row) for row in rows] for column in columns}


def python(packages, code, *arguments):
    """Run code beside the installed package, which the host itself never imports."""
    environment = os.environ | {"PYTHONPATH": str(packages)}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_line(packages, *arguments):
    """The rows that `sonomics` prints."""
    printed = python(packages, "from sonomics.cli import main; main()", *arguments)
    return list(csv.DictReader(io.StringIO(printed)))


def assert_same_features(table, rows, rtol=1e-9):
    names = [name for name in rows[0] if name.count("_") >= 2 and "diagnostics" not in name]
    assert names
    assert names == [name for name in table if name.count("_") >= 2 and "diagnostics" not in name]
    assert list(table["unit"]) == [row["unit"] for row in rows]
    for name in names:
        found = [float(each or "nan") if isinstance(each, str) else each for each in table[name]]
        expected = [float(row[name] or "nan") for row in rows]
        np.testing.assert_allclose(found, expected, rtol=rtol, atol=rtol, err_msg=name)


def photograph(panel, path, width=440):
    frame = unwrap(panel.widget).window()
    for _ in range(3):
        QtWidgets.QApplication.processEvents()
        frame.setFixedSize(width, frame.layout().totalHeightForWidth(width))
    assert frame.grab().save(str(path))
