"""From an extracted cohort to a model and its report."""

from collections.abc import Callable
from dataclasses import replace

from LesionRadiomicsLib.jobs import Data, Job
from LesionRadiomicsLib.logic import Cohort
from LesionRadiomicsLib.panel import summaries, widgets, wording
from LesionRadiomicsLib.panel.session import Session

_REPLICATE = "replicate "
_PREDICT_PART = 2
# Those that need nothing besides the cohort, such as its sites or a second reader's outlines.
_RECIPES = {
    "default": "Sonomics' own recipe (recommended)",
    "logistic_l1": "Lasso",
    "logistic_l2": "Ridge",
    "elastic_net": "Elastic net",
    "mrmr": "A short signature (mRMR)",
    "forest": "Random forest",
    "boosting": "Boosted trees",
}
_NO_OUTCOME = (
    "No column has between 2 and 12 values, so there is no outcome to train on. Add the "
    "diagnoses to the spreadsheet, or give a clinical sheet under Options."
)


class StudyBox:
    def __init__(self, session: Session, cohort: Callable[[], Cohort]) -> None:
        self._session, self._cohort = session, cohort
        self.outcome = widgets.Choice(lambda name: session.change(outcome=name, positive=[]))
        self.positive = widgets.Ticks(lambda values: session.change(positive=values), rows=4)
        self.positive.widget.toolTip = "With none ticked, each value is a class of its own."
        self.method = widgets.Choice(lambda name: session.change(method=name))
        self.train = widgets.button("Train and validate", self._train, is_main=True)
        self.result = widgets.text()
        self.report = widgets.button(
            "Open the report", lambda: widgets.open_page(self._study["report"])
        )
        self.use = widgets.button("Predict with this model", self._use)
        self._outputs = widgets.row(self.report, self.use, wide=None)
        self._form = widgets.column(
            widgets.labelled("Outcome", self.outcome.widget),
            widgets.labelled("Positive", self.positive.widget),
            widgets.labelled("Method", self.method.widget),
            self.train,
        )
        self.widget = widgets.column(widgets.text("<hr>"), self._form, self.result, self._outputs)
        self._extraction: Data = {}
        self._study: Data = {}

    def show(self, extraction: Data | None, study: Data | None) -> None:
        session, state = self._session, self._session.state
        self._extraction, self._study = extraction or {}, study or {}
        self.widget.visible = extraction is not None
        outcomes = self._extraction.get("outcomes", {})
        self._form.visible = bool(outcomes)
        self.outcome.show({name: name for name in outcomes}, self._target())
        values = outcomes.get(self._target(), [])
        self.positive.show({value: value for value in values}, state.positive)
        self.method.show(_methods(session.choices), state.method)
        self.train.enabled = session.is_idle
        words = summaries.study(study) if study else "" if outcomes else _NO_OUTCOME
        widgets.show_text(self.result, words)
        self._outputs.visible = study is not None
        self.use.visible = "path" in self._study

    def _target(self) -> str:
        outcomes = list(self._extraction.get("outcomes", {}))
        wanted = self._session.state.outcome, "diagnosis", "class", *outcomes
        return next((name for name in wanted if name in outcomes), "")

    def _train(self) -> None:
        session = self._session
        session.run("Training", self._start, lambda study: session.change(study=study))

    def _start(self) -> Job:
        logic, state = self._session.logic, self._session.state
        cohort, target = self._cohort(), self._target()
        positive = [each for each in state.positive if each in self.positive.labels]
        if state.method.startswith(_REPLICATE):
            job = logic.replicate(cohort, state.method.removeprefix(_REPLICATE), target, positive)
        elif state.method in self._session.choices["papers"]:
            # A paper's recipe has features of its own, which are extracted for it.
            job = logic.train(replace(cohort, settings=None), target, positive, state.method)
        else:
            job = logic.train(cohort, target, positive, state.method, self._extraction)
        return job.adding(subject=cohort.arguments)

    def _use(self) -> None:
        self._session.change(model=self._study["path"], part=_PREDICT_PART)


def _methods(choices: Data) -> dict[str, str]:
    methods = dict(_RECIPES)
    for name in choices["papers"]:
        methods[name] = f"The model of {wording.preset(name)}"
    for name in choices["papers"]:
        methods[_REPLICATE + name] = f"Repeat the experiment of {wording.preset(name)}"
    return methods | {f"{_REPLICATE}all": "Rank all the papers' methods"}
