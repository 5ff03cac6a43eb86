"""The top of the panel: the sample, or else the progress of a job; and the latest notice."""

import qt

from LesionRadiomicsLib import views
from LesionRadiomicsLib.jobs import Data
from LesionRadiomicsLib.panel import widgets, wording
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session


class Header:
    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        self.sample = widgets.button("Load a sample case", self._load_sample)
        self.sample.toolTip = "A simulated thyroid nodule, and a model trained on 60 others."
        self.bar = qt.QProgressBar()
        self.cancel = widgets.button("Cancel", session.logic.cancel)
        self.stage, self.notice = widgets.text(), widgets.text()
        self.details = qt.QPlainTextEdit()
        self.details.readOnly = True
        self._more = widgets.section("Technical details", self.details)
        self._busy = widgets.row(self.bar, self.cancel)
        self.widget = widgets.column(self.sample, self._busy, self.stage, self.notice, self._more)
        session.on_refresh.append(self._refresh)
        session.on_progress.append(self._show_progress)

    def _refresh(self) -> None:
        session, notice = self._session, self._session.notice
        self.sample.visible = session.is_ready and session.is_idle
        self._busy.visible = not session.is_idle
        self._show_progress()
        widgets.show_text(
            self.notice, wording.paragraphs(wording.message(notice.text if notice else ""))
        )
        self._more.visible = bool(notice and notice.details)
        if notice:
            widgets.tint(self.notice, "error" if notice.is_error else "plain")
            self.details.setPlainText(notice.details)

    def _show_progress(self) -> None:
        task, words = self._session.task, ""
        if task:
            # Until its turn comes, a task shows what it is waiting for.
            jobs = [task.job, *self._session.upkeep]
            stage, done, total = next((j.progress for j in jobs if j.progress[0]), ("", 0, 0))
            self.bar.setRange(0, total)
            self.bar.value = done
            words = f"{stage}: {done} of {total}" if total else stage.partition("\n")[0]
            words = words or f"{task.title}…"
        widgets.show_text(self.stage, wording.paragraphs(wording.message(words)))

    def _load_sample(self) -> None:
        self._session.run("Loading the sample", self._session.logic.load_sample, self._show_sample)

    def _show_sample(self, sample: Data) -> None:
        session = self._session
        self._selection.choose(sample["volume"], sample["outline"])
        views.show_image(sample["volume"])
        session.change(
            model=sample["study"]["path"], cohort=session.state.cohort or sample["cohort"]
        )
        if session.state.cohort == sample["cohort"]:
            session.change(
                results=session.state.results
                or str(session.logic.installation.home / "sample-results")
            )
        session.say("A simulated nodule is loaded, with a model. Press Measure, or go to Predict.")
