"""Recipes: which parts make a classifier, and which of their parameters are tuned."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator
from sklearn.base import is_classifier

from sonomics.errors import SettingsError, suggest
from sonomics.features import parse_column
from sonomics.settings.typed import Section, read_yaml
from sonomics.study.parts import PARTS, Estimator
from sonomics.study.stored import refuse_newer

FORMAT = 1
_BUILT_IN = Path(__file__).with_name("recipes")
_ON_RAW_VALUES = ("stability", "combat")
Value = bool | int | float | str | None


class Step(Section):
    use: str
    params: dict[str, Value] = Field(default_factory=dict)
    tune: dict[str, Annotated[list[Value], Field(min_length=1)]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if self.use not in PARTS:
            raise ValueError(f"there is no part {self.use!r}. {suggest(self.use, PARTS)}")
        known = PARTS[self.use].parameters
        for name in [*self.params, *self.tune]:
            if name not in known:
                raise ValueError(f"{self.use} has no parameter {name!r}. {suggest(name, known)}")
        if both := self.params.keys() & self.tune.keys():
            raise ValueError(f"{min(both)!r} is under both params and tune")
        return self

    def make(self) -> Estimator:
        return PARTS[self.use].make().set_params(**self.params)

    def choices(self) -> list[dict[str, Value]]:
        """Every combination of the tuned values; one empty choice if nothing is tuned."""
        combinations = product(*self.tune.values())
        return [dict(zip(self.tune, values, strict=True)) for values in combinations]

    def describe(self) -> str:
        tuned = {
            name: "chosen among " + ", ".join(map(str, values))
            for name, values in self.tune.items()
        }
        return PARTS[self.use].description.format(**self.make().get_params() | tuned)


class Recipe(Section):
    format: int = FORMAT
    name: str
    steps: list[Step] = Field(min_length=1)
    inner_folds: int = Field(default=5, ge=2)
    calibrate: bool = False
    """Whether the inner folds' held-out probabilities correct the classifier's confidence."""
    sensitivity: float | None = Field(default=None, gt=0, le=1)
    """What the threshold is set for. By default, it is set by Youden's index."""
    settings: str | None = None
    """What a cohort is extracted with, unless the user names other settings."""
    features: list[str] = Field(default_factory=list)
    """Patterns of the feature columns to use. Of a table with none of them, all are used."""

    def uses(self, part: str) -> bool:
        return any(step.use == part for step in self.steps)

    def unused(self, columns: Iterable[str]) -> list[str]:
        features = [name for name in columns if parse_column(name)]
        others = [n for n in features if not any(fnmatchcase(n, each) for each in self.features)]
        return others if len(others) < len(features) else []

    @model_validator(mode="after")
    def _ends_in_a_classifier(self) -> Self:
        *earlier, last = (is_classifier(step.make()) for step in self.steps)
        if any(earlier) or not last:
            raise ValueError("the last step, and no other, must be a classifier")
        return self

    @model_validator(mode="after")
    def _raw_values_reach_the_steps_that_need_them(self) -> Self:
        first = list(filter(self.uses, _ON_RAW_VALUES))
        if [step.use for step in self.steps if step.use in first] != first or any(
            step.use not in first for step in self.steps[: len(first)]
        ):
            raise ValueError(f"the steps must begin with {', then '.join(first)}, once")
        return self


def load_recipe(source: str | os.PathLike[str]) -> Recipe:
    """A built-in recipe by name, or a YAML file."""
    built_in = {path.stem: path for path in _BUILT_IN.glob("*.yaml")}
    name = os.fspath(source)
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise SettingsError(f"There is no recipe or file {name!r}. {suggest(name, built_in)}")
    content = read_yaml(path)
    refuse_newer(content, FORMAT, name)
    return Recipe.checked({"name": path.stem} | content, name)
