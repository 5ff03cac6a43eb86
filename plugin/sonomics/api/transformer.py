"""Extraction as the first step of a scikit-learn pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sonomics.cases import Case, ImageSource
from sonomics.errors import InputError
from sonomics.extraction.extractor import Extractor, Spacing, only_region
from sonomics.features import Family
from sonomics.settings import SettingsSource

Lesions = pd.DataFrame | Iterable[tuple[ImageSource, ImageSource]]


class FeatureTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns lesions into rows of features.

    `X` is a list of (image, mask) pairs, or a DataFrame with the columns `image` and `mask`, and
    optionally `region`, `frame` and `spacing`. Each takes what `Extractor.extract` takes.

    `fit` takes the preset, the columns and the length unit from the first lesion. It learns nothing
    else, so a cohort may be transformed once, before it is split.

    Args:
        settings: As for `Extractor`. By default, the preset that suits the first image.
        families: As for `Extractor`.
        spacing: The pixel size in mm of the lesions that have none in a `spacing` column.
    """

    def __init__(
        self,
        settings: SettingsSource | None = None,
        *,
        families: Sequence[Family] = (),
        spacing: Spacing | None = None,
    ) -> None:
        self.settings = settings
        self.families = families
        self.spacing = spacing

    def fit(self, X: Lesions, y: object = None) -> Self:
        reader = Extractor(self.settings, families=self.families)
        first = next(self._cases(X, reader), None)
        if first is None:
            raise InputError("There are no lesions to fit to.")
        self.extractor_ = Extractor(reader.settings_for(first.scan), families=self.families)
        measured = self.extractor_.measure(first.scan, only_region(first))
        self.columns_, self.unit_ = list(measured.values), measured.unit
        return self

    def transform(self, X: Lesions) -> NDArray[np.float64]:
        """A row per lesion. A feature that is undefined for a lesion is NaN."""
        check_is_fitted(self)
        rows = [self._row(case) for case in self._cases(X, self.extractor_)]
        return np.array(rows, dtype=np.float64).reshape(-1, len(self.columns_))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.columns_, dtype=object)

    def _cases(self, X: Lesions, reader: Extractor) -> Iterator[Case]:
        for lesion in _rows(X) if isinstance(X, pd.DataFrame) else _pairs(X):
            yield reader.read(**{"spacing": self.spacing, **lesion})

    def _row(self, case: Case) -> list[float]:
        scan = case.scan
        if scan.unit != self.unit_:
            raise InputError(
                f"{scan.name}: its lengths are in {scan.unit}, and the first lesion's are in "
                f"{self.unit_}. Give every lesion a `spacing`."
            )
        if self.settings is None:
            preset, first = (
                each.settings_for(scan).name for each in (Extractor(), self.extractor_)
            )
            if preset != first:
                raise InputError(
                    f"{scan.name}: it calls for the preset {preset}, and the first lesion for "
                    f"{first}. Name the `settings` that all should get."
                )
        values = self.extractor_.measure(scan, only_region(case)).values
        if list(values) != self.columns_:
            raise InputError(
                f"{scan.name}: it has other features than the first lesion, as happens when one "
                "is 2D and the other 3D."
            )
        return list(values.values())


def _rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    if not {"image", "mask"} <= set(table):
        raise InputError("A DataFrame of lesions needs the columns `image` and `mask`.")
    # A blank cell turns a column of whole numbers into floats; this turns them back.
    lesions = table.filter(["image", "mask", "region", "frame", "spacing"]).convert_dtypes()
    for row in lesions.to_dict("records"):
        if row["image"] is None or row["mask"] is None:
            raise InputError("A row of the DataFrame has a blank `image` or `mask`.")
        yield {str(name): cell for name, cell in row.items() if cell is not None}


def _pairs(pairs: Iterable[tuple[ImageSource, ImageSource]]) -> Iterator[dict[str, Any]]:
    if iter(pairs) is pairs:
        raise InputError("Give the lesions as a list: fitting would use up part of an iterator.")
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise InputError("Each lesion must be a pair of an image and its mask.")
        yield {"image": pair[0], "mask": pair[1]}
