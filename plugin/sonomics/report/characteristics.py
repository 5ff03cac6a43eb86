"""The table that describes a study's lesions, class by class."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sonomics.cohort.sheets import find_column
from sonomics.errors import StudyError
from sonomics.features import parse_column
from sonomics.report.pages import significant
from sonomics.study.evidence.findings import Findings
from sonomics.study.evidence.scales import Scale, read_scale
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix
from sonomics.study.predictors import cells_of

_DEMOGRAPHICS = ("age", "sex", "gender")
_SIZE_NAMES = {"length³": "volume", "length²": "area", "length": "diameter"}


class Line(NamedTuple):
    label: str
    cells: Sequence[str] = ()
    is_detail: bool = False


def lesion_size(findings: Findings) -> tuple[str, str] | None:
    """The measure that stands for size, and its unit."""
    data, at = findings.results.data, findings.size_column
    if at is None or (column := parse_column(data.features[at])) is None:
        return None
    return _SIZE_NAMES.get(column.unit, "size"), column.unit.replace("length", data.unit or "unit")


def characteristics(findings: Findings, parts: Sequence[Codes]) -> Iterator[Line]:
    """A cell for each part, which is some rows of the data."""
    data = findings.results.data
    yield Line("Lesions", [f"{len(rows):,}" for rows in parts])
    yield Line("Patients", [f"{len({data.patients[row] for row in rows}):,}" for rows in parts])
    if size := lesion_size(findings):
        label = "Lesion {}, {}".format(*size)
        yield from _lines(label, Scale(data.X[:, findings.size_column, None]), parts)
    own = [name for name in map(str, data.table) if name != data.outcome.column]
    named = [find_column(name, own) for name in _DEMOGRAPHICS]
    named += [each.name for each in data.covariates if not each.is_site]
    for name in filter(None, dict.fromkeys([*named, *findings.baselines])):
        with suppress(StudyError):  # a column that nobody asked for may hold anything
            yield from _lines(name, read_scale(name, cells_of(data.table, name)), parts)


def _lines(label: str, scale: Scale, parts: Sequence[Codes]) -> Iterator[Line]:
    values, blank = scale.values, np.isnan(scale.values[:, 0])
    if levels := scale.grades or scale.categories:
        yield Line(label)
        members = values == (np.arange(len(levels)) if scale.grades else 1)
        for level, holds in zip(levels, members.T, strict=True):
            yield Line(level, [_count(holds[rows]) for rows in parts], is_detail=True)
    else:
        yield Line(label, [_quartiles(values[rows[~blank[rows]], 0]) for rows in parts])
    if blank.any():
        yield Line("not given", [_count(blank[rows]) for rows in parts], is_detail=True)


def _count(holds: Matrix) -> str:
    return f"{holds.sum():,} ({holds.mean():.0%})"


def _quartiles(values: Matrix) -> str:
    if not len(values):
        return "–"
    return "{} ({} to {})".format(*map(significant, np.quantile(values, [0.5, 0.25, 0.75])))
