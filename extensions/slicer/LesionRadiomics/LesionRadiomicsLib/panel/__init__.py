"""The panel. Widgets change the session's state, and are all redrawn from it."""

from collections.abc import Callable

import qt

from LesionRadiomicsLib.logic import Logic
from LesionRadiomicsLib.panel.cohort import CohortPart
from LesionRadiomicsLib.panel.header import Header
from LesionRadiomicsLib.panel.maps import MapsPart
from LesionRadiomicsLib.panel.measure import MeasurePart
from LesionRadiomicsLib.panel.predict import PredictPart
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session
from LesionRadiomicsLib.panel.setup import Setup
from LesionRadiomicsLib.panel.widgets import column, text
from LesionRadiomicsLib.panel.wording import quiet
from LesionRadiomicsLib.volumes import Node


class Panel:
    def __init__(self, logic: Logic, parameter_node: Callable[[], Node]) -> None:
        self.session = session = Session(logic, parameter_node)
        self.selection = Selection(session)
        self.header = Header(session, self.selection)
        self.measure = MeasurePart(session, self.selection)
        self.maps = MapsPart(session, self.selection)
        self.predict = PredictPart(session, self.selection)
        self.cohort = CohortPart(session, self.selection)
        self.setup = Setup(session)
        self._pages = [
            self.measure.widget,
            self.maps.widget,
            self.predict.widget,
            self.cohort.widget,
        ]

        self.tabs = qt.QTabBar()
        for title in ("Measure", "Maps", "Predict", "Cohort"):
            self.tabs.addTab(title)
        self.tabs.connect("currentChanged(int)", lambda index: session.change(part=index))
        self._body = column(self.tabs, self.selection.widget, *self._pages)
        notice = text(quiet("Research software, not a medical device."))
        self.widget = column(self.header.widget, self._body, self.setup.widget, notice)
        self.widget.layout().addStretch(1)

        session.on_refresh.append(self._refresh)
        session.restore()

    def enter(self) -> None:
        self.selection.suggest()
        self.session.prepare()

    def close(self) -> None:
        self.selection.close()
        self.session.close()

    def _refresh(self) -> None:
        shown = self.session.state.part
        self.tabs.currentIndex = shown
        self._body.visible = self.session.is_ready
        self.selection.widget.visible = self._pages[shown] is not self.cohort.widget
        for index, page in enumerate(self._pages):
            page.visible = index == shown
