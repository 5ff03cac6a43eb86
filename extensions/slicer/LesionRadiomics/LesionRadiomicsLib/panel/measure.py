"""Measure: a table of features, its summary, and its export."""

from pathlib import Path

import qt

from LesionRadiomicsLib import nodes, views
from LesionRadiomicsLib.jobs import Data, Job, PanelError
from LesionRadiomicsLib.panel import summaries, widgets, wording
from LesionRadiomicsLib.panel.collect import Collector
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session
from LesionRadiomicsLib.panel.settings_picker import SettingsPicker


class MeasurePart:
    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        self.settings = SettingsPicker(lambda name: session.change(settings=name))
        self.families = widgets.Ticks(lambda names: session.change(families=names), rows=8)
        hint = widgets.text(wording.quiet("With none ticked, the settings choose."))
        self._families = widgets.section("", hint, self.families.widget)
        self.measure = widgets.button("Measure", self._measure, is_main=True)
        self.live = qt.QCheckBox("Update as I draw")
        self.live.connect("toggled(bool)", lambda is_on: session.change(live=is_on))
        self.summary = widgets.text()
        self.table = widgets.button("Show all features", self._show_table)
        self.export = widgets.button("Save as Excel or CSV…", self._export)
        self._outputs = widgets.row(self.table, self.export, wide=None)
        self.collector = Collector(session, selection)
        self.widget = widgets.column(
            self.settings.widget,
            widgets.row(self.measure, self.live),
            self.summary,
            self._outputs,
            self._families,
            self.collector.widget,
        )
        self._asked: list[object] | None = None
        self._obstacle = ""
        self._follow_soon = qt.QTimer()
        self._follow_soon.setSingleShot(True)
        self._follow_soon.connect("timeout()", self._follow)
        session.on_refresh.append(self._refresh)

    @property
    def _subject(self) -> list[object]:
        """All that a measurement depends on."""
        state = self._session.state
        return [self._selection.digest, state.settings, state.families]

    def _refresh(self) -> None:
        session, state = self._session, self._session.state
        self.settings.show(session.choices, state.settings)
        known = session.choices["families"]
        labels = {name: wording.family(name) for name in known}
        labels = {name: label[0].upper() + label[1:] for name, label in labels.items()}
        self.families.show(labels, state.families, known)
        chosen = f": {len(state.families)} chosen" if state.families else ""
        self._families.text = f"Feature families{chosen}"
        self.live.checked = state.live
        self.measure.enabled = session.is_idle

        measurement, words = state.measurement, ""
        is_current = bool(measurement and measurement["subject"] == self._subject)
        if state.live and not is_current and not (self._obstacle and self._asked == self._subject):
            self._follow_soon.start(0)
        if state.live and self._obstacle and not is_current:
            words = wording.quiet(wording.paragraphs(wording.message(self._obstacle)))
        elif measurement and (is_current or state.live):
            words = summaries.measurement(measurement)
        elif measurement:
            words = wording.quiet("The lesion or the settings have changed. Measure again.")
        widgets.show_text(self.summary, words)
        self.export.enabled = is_current and session.is_idle
        self._outputs.visible = is_current or bool(
            state.live and measurement and not self._obstacle
        )

    def _start(self) -> Job:
        state = self._session.state
        try:
            lesion = self._selection.lesion()
        finally:
            self._asked = self._subject
        job = self._session.logic.measure(lesion, state.settings or None, state.families)
        return job.adding(subject=self._asked)

    def _measure(self) -> None:
        self._session.run("Measuring", self._start, self._selection.while_chosen(self._keep))

    def _follow(self) -> None:
        """One measurement at a time, each of the newest outline."""
        session = self._session
        if session.state.live and session.is_ready and session.is_idle and not session.upkeep:
            session.run_aside(self._start, self._selection.while_chosen(self._keep), self._hold)

    def _keep(self, measurement: Data) -> None:
        session = self._session
        self._obstacle = ""
        session.refer("table", nodes.feature_table(measurement, session.node("table")))
        session.change(measurement=measurement)

    def _hold(self, error: PanelError) -> None:
        """A half-drawn outline is no reason for alarm."""
        self._obstacle = str(error)
        self._session.refresh()

    def _show_table(self) -> None:
        session = self._session
        if measurement := session.state.measurement:
            session.refer("table", nodes.feature_table(measurement, session.node("table")))
            views.show_table(session.node("table"))

    def _export(self) -> None:
        session, measurement = self._session, self._session.state.measurement
        kinds = "Excel workbook (*.xlsx);;CSV (*.csv)"
        path = qt.QFileDialog.getSaveFileName(None, "Save the features", "features.xlsx", kinds)
        if path and measurement:
            session.run(
                "Saving",
                lambda: session.logic.export(measurement, path),
                lambda _: session.say(f"Saved {Path(path).name}."),
            )
