"""The rows of a feature table that a study can use, and an account of the others."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sonomics.cohort import patients_of
from sonomics.cohort.cells import is_missing
from sonomics.cohort.columns import FAILED, FEATURE_NAMES, RESERVED, USER
from sonomics.cohort.sheets import find_column
from sonomics.errors import StudyError, suggest
from sonomics.features import parse_column
from sonomics.study.blocks import CLINICAL, SITE, Block, block_of
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix
from sonomics.study.outcome import NO_OUTCOME, Outcome, Values, define_outcome, spelling
from sonomics.study.predictors import (
    Covariate,
    cells_of,
    feature_matrix,
    ids_of,
    learn_covariate,
    learn_site,
    with_covariates,
)

# Two lesions can agree in a few features by chance, but not in this many.
FINGERPRINT_FEATURES = 10


class Exclusion(NamedTuple):
    id: str
    reason: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Dataset:
    X: Matrix
    y: Codes
    groups: Codes
    """Equal for rows of one patient, and for patients who share an image."""
    ids: list[str]
    patients: list[str]
    features: list[str]
    covariates: list[Covariate]
    outcome: Outcome
    unit: str | None
    excluded: list[Exclusion]
    duplicates: list[list[str]]
    """The ids of rows that repeat an image, other than as further lesions of its patient."""
    table: pd.DataFrame
    """The rows' other columns, under the index that the whole table gave them."""
    sites: list[str] | None = None

    @property
    def predictors(self) -> list[str]:
        """A name for each column of X."""
        return self.features + [label for each in self.covariates for label in each.labels]

    @property
    def blocks(self) -> list[Block]:
        """The block of each column of X."""
        return list(map(block_of, self.features)) + [
            Block(SITE if each.is_site else CLINICAL, each.name)
            for each in self.covariates
            for _ in each.labels
        ]

    @property
    def confounded_sites(self) -> list[str]:
        """Sites that hold one class only, so that knowing the scanner gives the outcome away."""
        classes = Counter(site for site, _ in set(zip(self.sites or (), self.y, strict=False)))
        return sorted(site for site, count in classes.items() if count == 1)


def require_column(name: str, table: pd.DataFrame, option: str) -> str:
    """One of the user's own columns, whatever its case."""
    own = [each for each in map(str, table) if each not in RESERVED and not parse_column(each)]
    if column := find_column(name, own) or find_column(USER + name, own):
        return column
    if find_column(name, map(str, table)):
        raise StudyError(f"{option} takes one of your own columns, and {name!r} is Sonomics'.")
    hint = suggest(name, own) if own else "Add it to the manifest, or join it with --metadata."
    raise StudyError(f"{option}: there is no column {name!r}. {hint}")


def assemble(
    table: pd.DataFrame,
    target: str,
    *,
    positive: Values | None = None,
    negative: Values | None = None,
    covariates: Sequence[str] = (),
    patient_from: str | None = None,
    without_row: Mapping[str, str] | None = None,
    site: str | None = None,
    harmonise: bool = False,
) -> Dataset:
    """`without_row` names the images that extraction left out of the table, with the cause.

    With `harmonise`, X ends in an indicator for each `site`.
    """
    if table.columns.has_duplicates:
        raise StudyError(f"Two columns are named {table.columns[table.columns.duplicated()][0]!r}.")
    features = [name for name in map(str, table) if parse_column(name)]
    if not features:
        raise StudyError(
            f"The table has no feature columns. Make one with `sonomics extract`. {FEATURE_NAMES}"
        )
    target = require_column(target, table, "--target")
    clinical = list(dict.fromkeys(require_column(n, table, "--covariate") for n in covariates))
    if forbidden := {target, find_column(patient_from or "", clinical)} & set(clinical):
        raise StudyError(f"{forbidden.pop()!r} names the outcome or the patient: no covariate.")

    site = site and require_column(site, table, "--site")
    if harmonise and (site is None or site in [target, *clinical]):
        raise StudyError("ComBat needs --site, with a column that is no outcome or covariate.")

    rows = _Rows(table, features)
    rows.excluded += [
        Exclusion(name, "no lesion", why) for name, why in (without_row or {}).items()
    ]
    rows.leave_out_unmeasured()
    values = [spelling(cell) for cell in rows.cells(target)]
    outcome = define_outcome(target, values, positive, negative)
    rows.leave_out(None if outcome.code(v) is not None else _no_class(v) for v in values)
    rows.leave_out_contradictions(_codes(rows, outcome))

    patients = patients_of(rows.table, patient_from).tolist()
    images, lesions = rows.digests()
    cells = {name: rows.cells(name) for name in clinical}
    encodings = [learn_covariate(name, column) for name, column in cells.items()]
    if site and harmonise:
        cells[site] = rows.cells(site)
        encodings.append(learn_site(site, cells[site]))
    return Dataset(
        X=with_covariates(rows.X, encodings, cells, rows.ids),
        y=_codes(rows, outcome),
        groups=_linked(patients, _repeated(images) + _repeated(rows.fingerprints())),
        ids=rows.ids,
        patients=patients,
        features=features,
        covariates=encodings,
        outcome=outcome,
        unit=single_unit(rows.cells("unit")),
        excluded=rows.excluded,
        duplicates=[
            [rows.ids[row] for row in same]
            for same in _repeated(images)
            if len({patients[row] for row in same}) > 1
            or len({lesions[row] for row in same}) < len(same)
        ],
        table=rows.table,
        sites=list(map(spelling, rows.cells(site))) if site else None,
    )


def single_unit(cells: Iterable[object]) -> str | None:
    units = Counter(filter(None, map(spelling, cells)))
    if len(units) > 1:
        found = " and ".join(f"{count} rows in {unit}" for unit, count in units.items())
        raise StudyError(
            f"The table has {found}, so its sizes cannot be compared. "
            "Extract it again, with --spacing for the images that lack a pixel size."
        )
    return next(iter(units), None)


class _Rows:
    """The rows still in the study."""

    def __init__(self, table: pd.DataFrame, features: list[str]) -> None:
        self.ids = ids_of(table)
        if twice := _repeated(self.ids):
            first, second, *_ = twice[0]
            raise StudyError(
                f"Rows {first + 1} and {second + 1} of the table have one id, {self.ids[first]!r}. "
                "Remove the repeat, or if the column names the patients, call it 'patient'."
            )
        self.X = feature_matrix(table, features, self.ids)
        self.table = table.drop(columns=features)
        self.excluded: list[Exclusion] = []

    def cells(self, column: str) -> list[object]:
        return cells_of(self.table, column)

    def leave_out(self, reasons: Iterable[tuple[str, str] | None]) -> None:
        listed = list(reasons)
        self.excluded += [
            Exclusion(i, *why) for i, why in zip(self.ids, listed, strict=True) if why
        ]
        kept = [row for row, why in enumerate(listed) if not why]
        self.ids = [self.ids[row] for row in kept]
        self.X, self.table = self.X[kept], self.table.iloc[kept]
        if not kept:
            example = "; the first: " + " ".join(self.excluded[0]) if self.excluded else ""
            raise StudyError(f"No row of the table can be used{example}")

    def leave_out_unmeasured(self) -> None:
        empty = [np.isnan(values).all() for values in self.X]
        self.leave_out(
            ("not measured", str(cause or "")) if blank or spelling(status) == FAILED else None
            for blank, status, cause in zip(
                empty, self.cells("status"), self.cells("cause"), strict=True
            )
        )

    def leave_out_contradictions(self, y: Codes) -> None:
        clash = {
            row: ", ".join(self.ids[other] for other in same[:5] if other != row)
            for same in _repeated(self.digests()[1])
            if len(set(y[same])) > 1
            for row in same
        }
        self.leave_out(
            ("contradictory outcomes", f"the same lesion as {clash[row]}") if row in clash else None
            for row in range(len(y))
        )

    def fingerprints(self) -> list[Hashable]:
        """These also find a copy where only one of the two rows has kept its digests."""
        telling = self.X.shape[1] >= FINGERPRINT_FEATURES
        return [values.tobytes() if telling else row for row, values in enumerate(self.X)]

    def digests(self) -> tuple[list[Hashable], list[Hashable]]:
        """What identifies each row's image, and its lesion. Failing digests, its features do."""
        images: list[Hashable] = []
        lesions: list[Hashable] = []
        digests = zip(self.cells("image_digest"), self.cells("mask_digest"), strict=True)
        for values, (image, mask) in zip(self.fingerprints(), digests, strict=True):
            images.append(image or values)
            lesions.append((image, mask) if image and mask else values)
        return images, lesions


def _no_class(value: str) -> tuple[str, str]:
    return (NO_OUTCOME if is_missing(value) else "outcome in neither class"), value


def _codes(rows: _Rows, outcome: Outcome) -> Codes:
    return np.array([outcome.code(spelling(c)) for c in rows.cells(outcome.column)], dtype=np.intp)


def _repeated(keys: Iterable[Hashable]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return [same for same in rows.values() if len(same) > 1]


def _linked(patients: Sequence[str], copies: Sequence[list[int]]) -> Codes:
    """Numbers the patients by name, so that the order of the rows changes no fold."""
    names, patient = np.unique(patients, return_inverse=True)
    pairs = [(same[0], row) for same in copies for row in same]
    one, other = patient[np.array(pairs, dtype=np.intp).reshape(-1, 2)].T
    links = coo_array((np.ones(len(one)), (one, other)), shape=(len(names), len(names)))
    return np.asarray(connected_components(links, directed=False)[1][patient], dtype=np.intp)
