"""The model file: plain JSON, from which nothing is ever run."""

import json
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from sonomics.errors import SettingsError, StudyError
from sonomics.settings.typed import Section
from sonomics.study.explanation import Reference
from sonomics.study.forms import Form, Matrix, apply_forms
from sonomics.study.predictors import Covariate
from sonomics.study.stored import refuse_newer

FORMAT = 1
KIND = "sonomics model"


class ModelFile(Section):
    kind: Literal["sonomics model"] = "sonomics model"
    format: int = FORMAT
    version: str
    """The release that trained it."""
    simulated: bool
    target: str
    classes: list[str] = Field(min_length=2)
    """In the order of the probabilities. Of two, the second is the positive class."""
    threshold: float | None = Field(ge=0, le=1)
    """Of two classes. With more, the `shares` decide the call."""
    shares: list[PositiveFloat]
    """Each class's share of the training lesions."""
    performance: dict[str, Any]
    """Validated figures and counts, which name no case."""
    settings: dict[str, Any] | None
    unit: str | None
    recipe: dict[str, Any]
    """For the record: only `steps` is applied."""
    features: list[str] = Field(min_length=1)
    covariates: list[Covariate]
    steps: list[Form]
    reference: Reference

    @property
    def predictors(self) -> list[str]:
        return self.features + [label for each in self.covariates for label in each.labels]

    @model_validator(mode="after")
    def _steps_fit_together(self) -> Self:
        width = len(self.predictors)
        try:
            probabilities = self.probabilities(np.zeros((1, width)))
        except (IndexError, ValueError) as error:
            raise ValueError("its steps do not fit together") from error
        if probabilities.shape != (1, len(self.classes)) or not np.isclose(probabilities.sum(), 1):
            raise ValueError("its steps do not end in one probability per class")
        count = len(self.classes)
        if len(self.shares) != count or (self.threshold is None) == (count == 2):
            raise ValueError("its threshold and shares do not fit its classes")
        columns, *ranges = (
            getattr(self.reference, n) for n in ("columns", "typical", "low", "high")
        )
        if max(columns, default=0) >= width or any(len(each) != len(columns) for each in ranges):
            raise ValueError("its reference does not fit its predictors")
        return self

    def probabilities(self, X: Matrix) -> Matrix:
        return apply_forms(self.steps, X)

    def to_json(self) -> str:
        """One field a line, so that a person can read the top of the file."""
        fields = self.model_dump(mode="json").items()
        lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields)
        return "{\n" + ",\n".join(lines) + "\n}\n"


def read_model_file(path: Path) -> ModelFile:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise StudyError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("kind") != KIND:
        raise StudyError(
            f"{path} is not a whole Sonomics model. `sonomics train` writes one as model.sonomics."
        )
    try:
        refuse_newer(content, FORMAT, str(path))
        return ModelFile.checked(content, f"The model {path} is not valid")
    except SettingsError as error:
        raise StudyError(str(error)) from None
