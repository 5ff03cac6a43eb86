"""Cohort: from a spreadsheet or a folder to a table of features."""

from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path

import qt

from LesionRadiomicsLib import views
from LesionRadiomicsLib.jobs import Data, Job, PanelError
from LesionRadiomicsLib.logic import Cohort
from LesionRadiomicsLib.panel import widgets, wording
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session
from LesionRadiomicsLib.panel.settings_picker import SettingsPicker
from LesionRadiomicsLib.panel.study import StudyBox

_SHEETS = "Spreadsheets (*.xlsx *.csv *.tsv)"
_UNITS = {"mm": "mm", "cm": "cm", "um": "µm"}


class CohortPart:
    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        sheet = {"Sheet…": lambda: widgets.ask_file("A spreadsheet", _SHEETS)}
        folder = {"Folder…": lambda: widgets.ask_folder("A folder")}
        self.entries = {
            "cohort": self._entry("cohort", "Images and masks", sheet | folder),
            "metadata": self._entry("metadata", "Diagnoses, by file name or id", sheet),
            "patient_from": self._entry("patient_from", "A column, folder, image or {patient}_*"),
            "cohort_spacing": self._entry("cohort_spacing", "A number or a column"),
            "results": self._entry("results", "Beside the cohort", folder),
        }
        self.settings = SettingsPicker(lambda name: session.change(cohort_settings=name))
        self.unit = widgets.Choice(lambda unit: session.change(spacing_unit=unit))
        shown = {name: entry.widget for name, entry in self.entries.items()}
        options = widgets.section(
            "Options",
            self.settings.widget,
            widgets.labelled("Clinical sheet", shown["metadata"]),
            widgets.labelled("Patients", shown["patient_from"]),
            widgets.labelled("Pixel size", widgets.row(shown["cohort_spacing"], self.unit.widget)),
            widgets.labelled("Results", shown["results"]),
        )

        self.check = widgets.button("Check", self._check, is_main=True)
        self.extract = widgets.button("Extract features", self._extract, is_main=True)
        self.findings = widgets.text()
        self.problems = qt.QListWidget()
        self.problems.wordWrap = True
        self.problems.horizontalScrollBarPolicy = qt.Qt.ScrollBarAlwaysOff
        self.problems.connect("itemClicked(QListWidgetItem*)", self._load)
        self._listed: list[Data] = []
        self.outlines = widgets.button("See every outline", self._open_page)
        self.folder = widgets.button("Open the results folder", self._open_folder)
        self.study = StudyBox(session, self._cohort)
        self.widget = widgets.column(
            widgets.labelled("Cohort", shown["cohort"]),
            options,
            widgets.row(self.check, self.extract, wide=None),
            self.findings,
            self.problems,
            self.outlines,
            self.folder,
            self.study.widget,
        )
        session.on_refresh.append(self._refresh)

    def _entry(
        self, field: str, hint: str, pickers: Mapping[str, Callable[[], str]] = {}
    ) -> widgets.Entry:
        return widgets.Entry(lambda value: self._session.change(**{field: value}), hint, pickers)

    def _cohort(self) -> Cohort:
        state = self._session.state
        if not state.cohort:
            raise PanelError("Choose the cohort's spreadsheet or folder.")
        options = {
            "metadata": state.metadata or None,
            "patient_from": state.patient_from or None,
            "spacing": state.cohort_spacing or None,
            "spacing_unit": state.spacing_unit,
        }
        return Cohort(state.cohort, state.cohort_settings or None, options, state.results or None)

    def _current(self, result: Data | None) -> Data | None:
        """The result, unless it is of another cohort or other options."""
        if result and self._session.state.cohort and result["subject"] == self._cohort().arguments:
            return result
        return None

    def _refresh(self) -> None:
        session, state = self._session, self._session.state
        for name, entry in self.entries.items():
            entry.show(getattr(state, name))
        self.settings.show(session.choices, state.cohort_settings)
        self.unit.show(_UNITS, state.spacing_unit)
        self.check.enabled = self.extract.enabled = self.problems.enabled = session.is_idle

        findings = self._current(state.findings)
        widgets.show_text(self.findings, _summary(findings) if findings else "")
        problems = findings["problems"] if findings else []
        if problems != self._listed:
            self._listed = problems
            self.problems.clear()
            self.problems.addItems([_line(each) for each in problems])
            lines = min(3 * len(problems), 8)
            self.problems.setFixedHeight(self.problems.fontMetrics().height() * lines + 8)
        self.problems.visible = bool(problems)
        self.outlines.visible = bool(findings and "page" in findings)
        self.folder.visible = bool(findings and "table" in findings)
        self.study.show(self._current(state.extraction), self._current(state.study))

    def _start(self, action: Callable[[Cohort], Job]) -> Job:
        cohort = self._cohort()
        return action(cohort).adding(subject=cohort.arguments)

    def _check(self) -> None:
        session = self._session
        session.run(
            "Checking",
            lambda: self._start(session.logic.check),
            lambda found: session.change(findings=found),
        )

    def _extract(self) -> None:
        session = self._session
        session.run(
            "Extracting",
            lambda: self._start(session.logic.extract),
            lambda found: session.change(findings=found, extraction=found, study=None),
        )

    def _load(self, item: widgets.Widget) -> None:
        session, problem = self._session, self._listed[self.problems.row(item)]

        def show(case: Data) -> None:
            self._selection.choose(case["volume"], case["outline"])
            views.show_image(case["volume"])
            what = "with its outline" if case["outline"] else "without its mask"
            session.say(
                f"{problem['id']} is loaded, {what}. {case['problem'] or problem['message']}"
            )

        if problem["id"]:
            session.run(
                "Loading", lambda: session.logic.load_case(self._cohort(), problem["id"]), show
            )

    def _open_page(self) -> None:
        widgets.open_page((self._session.state.findings or {})["page"])

    def _open_folder(self) -> None:
        if (folder := self._cohort().folder).is_dir():
            qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(folder)))


def _line(problem: Data) -> str:
    kind = "fails" if problem["severity"] == "error" else "needs a look"
    return f"{problem['id'] or 'The cohort'} {kind}: {wording.message(problem['message'])}"


def _summary(findings: Data) -> str:
    rows, problems = findings["rows"], findings["problems"]
    failed = sum(each["severity"] == "error" for each in problems)
    total = wording.count(rows, "lesion")
    if "table" in findings:
        name = escape(Path(findings["table"]).name)
        words = f"<b>{rows - failed} of {total} measured</b>, and saved as {name}."
    else:
        words = f"<b>{rows - failed} of {total} can be measured.</b>"
    return words + " Click a case to load it." * any(each["id"] for each in problems)
