"""Installing the package, which happens only on a button press and after asking."""

from pathlib import Path

import slicer

from LesionRadiomicsLib.installation import Status
from LesionRadiomicsLib.panel import widgets, wording
from LesionRadiomicsLib.panel.session import Session

_NEEDS = {
    Status.MISSING: (
        "<b>One step before you start.</b><br>This panel measures with Sonomics, which is not "
        "installed yet. It goes into a folder of its own, and changes nothing in Slicer."
    ),
    Status.STALE: (
        "<b>Sonomics needs an update.</b><br>Another version of this extension installed it. "
        "Your scenes, tables and models are not touched."
    ),
}
_TITLES = {Status.MISSING: "Install Sonomics", Status.STALE: "Update Sonomics"}


class Setup:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.need, self._where = widgets.text(), widgets.text()
        widgets.tint(self.need, "plain")
        self.install = widgets.button("", self._install, is_main=True)
        self.again = widgets.button("Reinstall", self._install)
        pickers = {
            "File…": lambda: widgets.ask_file("Sonomics", "Python packages (*.whl *.tar.gz)"),
            "Folder…": lambda: widgets.ask_folder("A clone of Sonomics"),
        }
        self.source = widgets.Entry(self._choose, "The extension's own copy", pickers)
        self._source = ""
        options = self._where, widgets.labelled("Install from", self.source.widget), self.again
        self.widget = widgets.column(
            self.need, self.install, widgets.section("Installation", *options)
        )
        session.on_refresh.append(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        widgets.show_text(self.need, _NEEDS.get(session.status, ""))
        self.install.text = _TITLES.get(session.status, "")
        self.install.visible = session.status in _TITLES
        self.again.visible = session.status is Status.READY
        self.install.enabled = self.again.enabled = session.is_idle
        self.source.show(self._source)
        version = session.choices.get("version", "")
        self._where.text = wording.quiet(f"Sonomics {version} is kept apart from Slicer's Python.")
        self._where.toolTip = str(session.logic.installation.home)

    def _choose(self, source: str) -> None:
        self._source = source
        self._session.refresh()

    def _install(self) -> None:
        session = self._session
        question = (
            "Install Sonomics? This downloads its libraries from the Python Package Index, and "
            f"takes a few minutes and about 1 GB in\n\n{session.logic.installation.home}"
        )
        if slicer.util.confirmOkCancelDisplay(question):
            session.run("Installing", lambda: session.logic.install(self._source), self._start)

    def _start(self, folder: Path) -> None:
        self._session.choices.pop("version", None)
        self._session.prepare()
        self._session.say("Sonomics is installed. To see what it does, load the sample case.")
