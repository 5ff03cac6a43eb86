"""Recipes: which parts make a classifier, and which of their parameters are tuned."""

import os
import re
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import Field, model_validator
from sklearn.base import is_classifier

from sonomics.errors import SettingsError, suggest
from sonomics.study.parts import PARTS, Estimator
from sonomics.study.stored import Stored, read_stored

FORMAT = 1
Value = bool | int | float | str | None


class Step(Stored):
    use: str
    fixed: dict[str, Value] = Field(default={}, alias="with")
    tune: dict[str, Annotated[list[Value], Field(min_length=1)]] = {}

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if self.use not in PARTS:
            raise ValueError(f"there is no part {self.use!r}. {suggest(self.use, PARTS)}")
        known = PARTS[self.use].make().get_params()
        for name in [*self.fixed, *self.tune]:
            if name not in known:
                raise ValueError(f"{self.use} has no parameter {name!r}. {suggest(name, known)}")
        if both := self.fixed.keys() & self.tune.keys():
            raise ValueError(f"{min(both)!r} is both fixed and tuned")
        return self

    def make(self) -> Estimator:
        return PARTS[self.use].make().set_params(**self.fixed)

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


class Recipe(Stored):
    format: int = FORMAT
    name: str
    steps: list[Step] = Field(min_length=1)
    inner_folds: int = Field(default=5, ge=2)

    @model_validator(mode="after")
    def _ends_in_a_classifier(self) -> Self:
        *earlier, last = (is_classifier(step.make()) for step in self.steps)
        if any(earlier) or not last:
            raise ValueError("the last step, and no other, must be a classifier")
        return self


class _RecipeLoader(yaml.SafeLoader):
    """Refuses a repeated key, where PyYAML keeps the last, and reads 1e-3 as a number."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise yaml.YAMLError(f"{repeated[0]!r} is given twice")
        return super().construct_mapping(node, deep)


_RecipeLoader.add_implicit_resolver(  # type: ignore[no-untyped-call]
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?[\d.]*\d[eE][-+]?\d+$"), list("-+.0123456789")
)


def load_recipe(source: str | os.PathLike[str]) -> Recipe:
    """A built-in recipe by name, or a YAML file."""
    folder = files("sonomics.study") / "recipes"
    built_in = {Path(each.name).stem: each for each in folder.iterdir()}
    name = os.fspath(source)
    file = built_in.get(name, Path(name))
    if not file.is_file():
        raise SettingsError(f"There is no recipe or file {name!r}. {suggest(name, built_in)}")
    try:
        content = yaml.load(file.read_bytes(), _RecipeLoader)
    except (OSError, yaml.YAMLError) as error:
        raise SettingsError(f"Cannot read the recipe {name}: {error}") from error
    if not isinstance(content, dict):
        raise SettingsError(f"The recipe {name} must be a mapping with a list under 'steps'.")
    content = {"name": Path(name).stem} | content
    return read_stored(Recipe, content, f"The recipe {name}", FORMAT, SettingsError)
