"""A paper's experiment as data: its models, its protocol, and what it compares and shows."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from sonomics.errors import SettingsError, StudyError, suggest
from sonomics.settings.typed import Section, read_yaml
from sonomics.study.recipe import Step, load_recipe

_FOLDER = Path(__file__).with_name("papers")


class Protocol(Section):
    """How a model is tested."""

    scheme: Literal["folds", "holdout", "leave_one_out"] = "folds"
    folds: int = 10
    repeats: int = 1
    test_share: float = 0.5
    by_patient: bool = False
    on_all_rows: tuple[str, ...] = ()
    """The parts that see the test rows too. Of a classifier, only its search does."""
    averaged: bool = False
    """Whether a figure is the mean of the folds' figures, rather than that of all their rows."""

    def describe(self) -> str:
        test = round(100 * self.test_share)
        return {
            "folds": f"stratified {self.folds}-fold cross-validation",
            "holdout": f"one stratified {100 - test}:{test} split",
            "leave_one_out": "leave-one-out",
        }[self.scheme]


class Published(Section):
    accuracy: float
    auc: float | None = None


class Run(Section):
    """One model. What it leaves out is that of the paper's recipe, or the paper's protocol."""

    features: list[str] | None = None
    steps: list[Step] | None = None
    protocol: Protocol | None = None
    published: Published | None = None


Shown = Literal["roc", "accuracy", "metrics", "confusion", "subsets", "ranking", "projection"]


class Comparison(Section):
    title: str
    runs: dict[str, Run]
    show: tuple[Shown, ...] = ()
    sweep: bool = False


class Description(Section):
    """A table or figure of the features themselves, on all the rows."""

    kind: Literal["p_values", "ranges", "means", "spread"]
    title: str
    features: list[str]
    alpha: float = 0.05


class Variant(NamedTuple):
    """A run with nothing left out."""

    features: list[str]
    steps: list[Step]
    protocol: Protocol


class Paper(Section):
    name: str
    """Also that of its preset and its recipe."""
    title: str
    citation: str
    data: str
    """What the paper's own figures were measured on."""
    model: str
    """Its best model, which is its recipe, in a few words."""
    published: Published
    protocol: Protocol
    comparisons: list[Comparison]
    descriptions: tuple[Description, ...] = ()
    pictures: tuple[Literal["median", "equalised", "gabor", "masked"], ...] = ()
    """What is shown beside the examples of each class."""
    example_values: list[str] | None = None
    """The features whose values are listed for three of the examples."""
    unmeasured: tuple[str, ...] = ()
    """What may have raised the published figure, and cannot be measured on another cohort."""

    @property
    def best(self) -> Variant:
        recipe = load_recipe(self.name)
        return Variant(recipe.features or ["*"], recipe.steps, self.protocol)

    def variant(self, run: Run) -> Variant:
        features, steps, protocol = self.best
        return Variant(run.features or features, run.steps or steps, run.protocol or protocol)


def paper_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def load_paper(name: str) -> Paper:
    if name not in paper_names():
        raise SettingsError(f"There is no paper {name!r}. {suggest(name, [*paper_names(), 'all'])}")
    return Paper.checked({"name": name} | read_yaml(_FOLDER / f"{name}.yaml"), name)


def matching(patterns: list[str], features: list[str]) -> list[int]:
    """The numbers of the features that match, in the table's order."""
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in features):
            raise StudyError(
                f"The paper needs the features {pattern}, and the table has none. "
                "Give the cohort of images instead."
            )
    return [k for k, name in enumerate(features) if any(fnmatchcase(name, p) for p in patterns)]
