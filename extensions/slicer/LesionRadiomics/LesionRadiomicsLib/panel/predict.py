"""Predict: a model's opinion of the lesion, and how far that can be trusted."""

from functools import partial

import qt

from LesionRadiomicsLib.jobs import Data, Job, PanelError
from LesionRadiomicsLib.panel import summaries, widgets, wording
from LesionRadiomicsLib.panel.selection import Selection
from LesionRadiomicsLib.panel.session import Session


class PredictPart:
    def __init__(self, session: Session, selection: Selection) -> None:
        self._session, self._selection = session, selection
        self.model = widgets.Entry(
            lambda path: session.change(model=path),
            "A model.sonomics file",
            {"Open…": lambda: widgets.ask_file("Open a model", "Sonomics models (*.sonomics)")},
        )
        self.covariates: dict[str, widgets.Entry] = {}
        self._covariates = widgets.column()
        self._covariate_rows: list[widgets.Widget] = []
        self.predict = widgets.button("Predict", self._predict, is_main=True)
        self.verdict, self.performance = widgets.text(), widgets.text()
        self.widget = widgets.column(
            widgets.labelled("Model", self.model.widget),
            self._covariates,
            self.predict,
            self.verdict,
            self.performance,
        )
        self._opened = ""
        self._about: Data | None = None
        self._open_soon = qt.QTimer()
        self._open_soon.setSingleShot(True)
        self._open_soon.connect("timeout()", self._open)
        session.on_refresh.append(self._refresh)

    @property
    def _subject(self) -> list[object]:
        """All that a prediction depends on."""
        state = self._session.state
        return [self._selection.digest, state.model, state.covariates]

    def _refresh(self) -> None:
        session, state = self._session, self._session.state
        self.model.show(state.model)
        if state.model != self._opened and session.is_ready:
            self._opened = state.model
            self._describe(None)
            self._open_soon.start(0)
        for name, entry in self.covariates.items():
            entry.show(state.covariates.get(name, ""))
        self.predict.enabled = session.is_idle

        prediction, about, words = state.prediction, self._about, ""
        if prediction and prediction["subject"] == self._subject:
            words, about = summaries.prediction(prediction), prediction["model"]
        elif prediction:
            words = wording.quiet("The lesion or the model has changed. Predict again.")
        widgets.show_text(self.verdict, words)
        widgets.show_text(self.performance, summaries.performance(about) if about else "")

    def _open(self) -> None:
        session, path = self._session, self._opened

        def describe(about: Data) -> None:
            if path == self._opened:
                self._describe(about)

        if path:
            session.run_aside(lambda: session.logic.open_model(path), describe, session.fail)

    def _describe(self, about: Data | None) -> None:
        """Make a field for each clinical value that the model needs."""
        self._about = about
        for row in self._covariate_rows:
            row.hide()
            row.deleteLater()
        self.covariates, self._covariate_rows = {}, []
        for covariate in about["covariates"] if about else ():
            name, hint = covariate["name"], " or ".join(covariate["categories"] or ["A number"])
            entry = self.covariates[name] = widgets.Entry(partial(self._enter, name), hint)
            self._covariate_rows.append(widgets.labelled(name, entry.widget))
            self._covariates.layout().addWidget(self._covariate_rows[-1])
        self._covariates.visible = bool(self.covariates)

    def _enter(self, name: str, value: str) -> None:
        self._session.change(covariates=self._session.state.covariates | {name: value})

    def _predict(self) -> None:
        session = self._session
        keep = self._selection.while_chosen(lambda result: session.change(prediction=result))
        session.run("Predicting", self._start, keep)

    def _start(self) -> Job:
        state = self._session.state
        if not state.model:
            raise PanelError("Open a model, or train one under Cohort.")
        # A value that was forgotten is asked for. One that is not known is typed as "unknown".
        given = {name: value for name in self.covariates if (value := state.covariates.get(name))}
        job = self._session.logic.predict(self._selection.lesion(), state.model, given)
        return job.adding(subject=self._subject)
