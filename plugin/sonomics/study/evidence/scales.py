"""A column that the classifier is compared with: numbers, grades such as 4a, or categories."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sonomics.cohort.cells import is_missing, to_number
from sonomics.errors import StudyError
from sonomics.study.forms import Matrix
from sonomics.study.outcome import spelling
from sonomics.study.predictors import MAX_CATEGORIES

_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")
_GRADE = re.compile(rf"(?:[^\W\d]|[ :-])*?(\d+|\b(?:{'|'.join(_ROMAN)})) ?([a-d]?)")


class Scale(NamedTuple):
    values: Matrix
    """A row per lesion, NaN if blank. Categories have a column each."""
    grades: Sequence[str] = ()
    """From lowest to highest, if the column holds grades."""
    categories: Sequence[str] = ()


def read_scale(name: str, cells: Sequence[object]) -> Scale:
    texts = [spelling(cell) for cell in cells]
    present = sorted({text for text in texts if not is_missing(text)})
    if len(present) < 2:
        raise StudyError(f"--baseline: {name!r} has fewer than two different values.")
    numbers = {text: n for text in present if (n := to_number(text)) is not None}
    if len(numbers) == len(present):
        return Scale(np.array([[numbers.get(text, np.nan)] for text in texts], dtype=float))

    grades = {text: grade for text in present if (grade := _grade(text))}
    if len(grades) == len(present):
        order = sorted(set(grades.values()))
        ranks = {text: order.index(grade) for text, grade in grades.items()}
        values = np.array([[ranks.get(text, np.nan)] for text in texts], dtype=float)
        return Scale(values, grades=[f"{number}{letter}" for number, letter in order])

    odd = [text for text in present if text not in numbers and text not in grades]
    if 2 * len(odd) < len(present):
        raise StudyError(
            f"--baseline: {name!r} holds numbers or grades, and also {odd[0]!r}. "
            "Correct those cells, or leave them blank."
        )
    if len(present) > MAX_CATEGORIES:
        raise StudyError(
            f"--baseline: {name!r} has {len(present)} different texts. Give numbers, grades "
            f"such as 4a, or at most {MAX_CATEGORIES} categories."
        )
    values = (np.array(texts)[:, None] == present).astype(float)
    values[~values.any(axis=1)] = np.nan
    return Scale(values, categories=present)


def _grade(text: str) -> tuple[int, str] | None:
    """4a, TR4a, BI-RADS 4 A and IVa are one grade."""
    if not (found := _GRADE.fullmatch(text)):
        return None
    number, letter = found.groups()
    return _ROMAN.index(number) + 1 if number in _ROMAN else int(number), letter
