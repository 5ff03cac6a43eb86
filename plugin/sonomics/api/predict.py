"""Applies a saved model to new lesions, without scikit-learn."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from sonomics.cohort import CohortOptions
from sonomics.cohort.columns import FAILED, LEADING, OK
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.cohort.sheets import find_column
from sonomics.errors import InputError, SettingsError, StudyError
from sonomics.settings import Settings, load_settings
from sonomics.study.forms import Matrix
from sonomics.study.model_file import ModelFile, read_model_file
from sonomics.study.outcome import spelling
from sonomics.study.prediction import Predictions
from sonomics.study.predictors import (
    cells_of,
    feature_matrix,
    ids_of,
    require_features,
    with_covariates,
)

if TYPE_CHECKING:
    import pandas as pd

    from sonomics.api.table_source import TableSource
    from sonomics.cases import ImageSource
    from sonomics.extraction import Extractor

_T = TypeVar("_T")
_UNITS = {"px": "pixels"}


class Model:
    """A trained classifier, with the settings that its features were extracted with."""

    def __init__(self, file: ModelFile) -> None:
        self.file = file

    @property
    def performance(self) -> dict[str, Any]:
        """The validated figures of the study that made it."""
        return deepcopy(self.file.performance)

    @property
    def summary(self) -> str:
        file = self.file
        origin = ", trained on simulated scans" if file.simulated else ""
        if len(file.classes) > 2:
            return f"{file.target}: {', '.join(map(repr, file.classes))}{origin}"
        negative, positive = file.classes
        return f"{file.target}: {positive!r} (positive) against {negative!r}{origin}"

    @cached_property
    def settings(self) -> Settings | None:
        """None if the table that it was trained on did not record them."""
        return None if self.file.settings is None else load_settings(self.file.settings)

    @overload
    def predict(self, source: "TableSource", /, **options: Any) -> "pd.DataFrame": ...
    @overload
    def predict(
        self, source: "ImageSource", /, mask: "ImageSource", **options: Any
    ) -> dict[str, Any]: ...
    def predict(self, source: Any, /, mask: Any = None, **options: Any) -> Any:
        """Score an image and its mask as `predict_lesion` does, or else as `predict_table` does."""
        if mask is None:
            return self.predict_table(source, **options)
        return self.predict_lesion(source, mask, **options)

    def predict_lesion(
        self,
        image: "ImageSource",
        mask: "ImageSource",
        *,
        region: str | int | None = None,
        frame: int | None = None,
        spacing: float | Sequence[float] | None = None,
        covariates: Mapping[str, object] | None = None,
    ) -> dict[str, Any]:
        """For one outline, plain data that JSON can hold.

        The `probability` of the class `probability_of`, all `probabilities`, and the `prediction`
        at the `threshold`; the `drivers` behind it; whether the lesion is `unusual`, and its
        `unusual_features`; and the model's validated `performance`.
        """
        case = self._extractor.read(image, mask, region=region, frame=frame, spacing=spacing)
        if len(case.regions) > 1:
            names = ", ".join(each.name for each in case.regions)
            raise InputError(f"The mask has several regions ({names}). Choose one with `region`.")
        measured = self._extractor.measure(case.scan, case.regions[0])
        self._check(list(measured.values), [measured.unit], case.scan.name)
        features = np.array([[measured.values[name] for name in self.file.features]])
        cells = {name: [value] for name, value in (covariates or {}).items()}
        predicted = self._predictions(features, cells, [case.scan.name])[0]
        return predicted | {"performance": self.performance, "simulated": self.file.simulated}

    def predict_table(
        self, source: "TableSource", *, progress: bool | Progress = True, **cohort_options: Any
    ) -> "pd.DataFrame":
        """A row per lesion of a feature table or a cohort. A failed row stays, with its cause.

        The other keywords are `extract_cohort`'s.
        """
        import pandas as pd

        from sonomics.api.table_source import feature_table, is_table

        settings = self.settings if is_table(source) else self.require_settings()
        with progress_bar(progress) as report:
            table, _ = feature_table(source, settings, CohortOptions(**cohort_options), report)
        failed = np.array([spelling(cell) == FAILED for cell in cells_of(table, "status")], bool)
        rows: list[dict[str, Any]] = [{}] * len(table)
        if not failed.all():
            for row, said in zip(np.flatnonzero(~failed), self._score(table[~failed]), strict=True):
                rows[row] = said
        classes = self.file.classes if len(self.file.classes) > 2 else []
        causes = zip(rows, cells_of(table, "cause"), strict=True)
        columns = {name: table[name] for name in LEADING if name in table} | {
            "probability": [row.get("probability", np.nan) for row in rows],
            "prediction": [row.get("prediction") for row in rows],
            **{
                f"probability_of_{name}": [r["probabilities"][name] if r else np.nan for r in rows]
                for name in classes
            },
            "drivers": [_listed(row, "drivers", "{feature} {effect:+.2f}") for row in rows],
            "unusual": [row.get("unusual") for row in rows],
            "unusual_features": [_listed(row, "unusual_features", "{feature}") for row in rows],
            "status": [OK if row else FAILED for row in rows],
            "cause": [None if ok else cause or "The row has no features." for ok, cause in causes],
        }
        result = pd.DataFrame(columns, index=table.index)
        return result.assign(trained_on="simulated") if self.file.simulated else result

    def require_settings(self) -> Settings:
        if self.settings is None:
            raise StudyError(
                "The model was trained on a table that did not record its extraction settings, "
                "so it scores tables only. To score images, train it again with --settings."
            )
        return self.settings

    def name_covariates(self, values: Mapping[str, _T]) -> dict[str, _T]:
        """The values, under the model's spelling of their names."""
        names = [each.name for each in self.file.covariates]
        named = {find_column(name, names) or name: value for name, value in values.items()}
        if unknown := named.keys() - set(names):
            raise SettingsError(f"The model has no covariate {min(unknown)!r}.")
        return named

    @cached_property
    def _extractor(self) -> "Extractor":
        from sonomics.extraction import Extractor

        return Extractor(self.require_settings())

    def _score(self, table: "pd.DataFrame") -> list[dict[str, Any]]:
        """Empty for a row without features."""
        ids, columns = ids_of(table), list(map(str, table))
        self._check(columns, cells_of(table, "unit"), "the table")
        features = feature_matrix(table, self.file.features, ids)
        wanted = filter(None, (find_column(each.name, columns) for each in self.file.covariates))
        cells = {name: cells_of(table, name) for name in wanted}
        said = self._predictions(features, cells, ids)
        return [{} if np.isnan(each).all() else said[row] for row, each in enumerate(features)]

    def _check(self, columns: Sequence[str], units: Sequence[object], subject: str) -> None:
        require_features(self.file.features, columns, subject)
        own = self.file.unit
        if own and (others := set(map(spelling, units)) - {own, ""}):
            other = others.pop()
            remedy = (
                "Train the model again, with --spacing, or give images without a pixel size."
                if own == "px"
                else "Give the pixel size with --spacing."
            )
            raise StudyError(
                f"The model was trained on sizes in {_UNITS.get(own, own)}, and {subject} has "
                f"them in {_UNITS.get(other, other)}. {remedy}"
            )

    def _predictions(
        self, features: Matrix, cells: Mapping[str, Sequence[object]], ids: Sequence[str]
    ) -> Predictions:
        given = self.name_covariates(cells)
        if missing := {each.name for each in self.file.covariates} - given.keys():
            raise StudyError(
                f"The model also needs the covariate {min(missing)!r}: as a column, or for one "
                "image as --covariate NAME=VALUE."
            )
        return Predictions(self.file, with_covariates(features, self.file.covariates, given, ids))

    def __repr__(self) -> str:
        return f"<Model of {self.summary}>"


def _listed(prediction: Mapping[str, Any], key: str, template: str) -> str | None:
    return "; ".join(template.format_map(each) for each in prediction.get(key, ())) or None


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model.sonomics, or the folder that holds one. The file is data: nothing in it runs."""
    path = Path(path)
    return Model(read_model_file(path / "model.sonomics" if path.is_dir() else path))


def predict(
    model: Model | str | os.PathLike[str], source: Any, mask: Any = None, **options: Any
) -> Any:
    """`Model.predict`, for a model or the path of one."""
    loaded = model if isinstance(model, Model) else load_model(model)
    return loaded.predict(source, mask, **options)
