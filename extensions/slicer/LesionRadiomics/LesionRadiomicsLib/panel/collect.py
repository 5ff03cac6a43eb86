"""Building a study case by case."""

import qt

from LesionRadiomicsLib.jobs import Job, PanelError
from LesionRadiomicsLib.panel import widgets, wording
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session


class Collector:
    """The patient's code and the diagnosis go to the cohort alone, and are never in the scene."""

    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        self.folder = widgets.Entry(
            lambda path: session.change(collection=path),
            "An empty folder, or one begun here",
            {"Folder…": lambda: widgets.ask_folder("The cohort's folder")},
        )
        self.patient = qt.QLineEdit()
        self.patient.placeholderText = "A code, the same for all their images"
        self.diagnosis = qt.QComboBox()
        self.diagnosis.editable = True
        self.diagnosis.addItems(["", "benign", "malignant"])
        self.add = widgets.button("Add this lesion", self._add)
        hint = "No header is copied. Text that is burnt into the picture is."
        self.widget = widgets.section(
            "Add to a cohort",
            widgets.labelled("Cohort", self.folder.widget),
            widgets.labelled("Patient", self.patient),
            widgets.labelled("Diagnosis", self.diagnosis),
            self.add,
            widgets.text(wording.quiet(hint)),
        )
        session.on_refresh.append(self._refresh)
        selection.on_new_image += [self.patient.clear, self.diagnosis.clearEditText]

    def _refresh(self) -> None:
        self.folder.show(self._session.state.collection)
        self.add.enabled = self._session.is_idle

    def _add(self) -> None:
        self._session.run("Adding the lesion", self._start, self._confirm)

    def _start(self) -> Job:
        folder = self._session.state.collection
        if not folder:
            raise PanelError("Choose the cohort's folder.")
        return self._session.logic.add_to_cohort(
            self._selection.lesion(), folder, self.patient.text, self.diagnosis.currentText
        )

    def _confirm(self, case: str) -> None:
        self.diagnosis.clearEditText()
        self._session.say(f"Added to the cohort as {case}.")
