"""The outcome as people type it, turned into classes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from sonomics.cohort.cells import is_missing, to_number
from sonomics.errors import StudyError, suggest

Values = str | float | Iterable[str | float]
"""One outcome value, several, or several in one text with commas between."""

_USUALLY_POSITIVE = {"1", "true", "yes", "y", "positive", "malignant", "metastatic", "cancer"}
_MOST_SHOWN = 12
# More values than this are measurements, names or free text.
MAX_CLASSES = 8
NO_OUTCOME = "no outcome"


def spelling(cell: object) -> str:
    """One spelling for `Benign` and `benign `, or for 1 and 1.0."""
    text = " ".join(str("" if cell is None else cell).split()).casefold()
    number = to_number(text)
    return text if number is None else str(number).removesuffix(".0")


@dataclass(frozen=True, slots=True)
class Outcome:
    column: str
    classes: tuple[tuple[str, ...], ...]
    """The values that make up each class. Of two, the second is the positive one."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(", ".join(values) for values in self.classes)

    @property
    def negative(self) -> tuple[str, ...]:
        return self.classes[0] if len(self.classes) == 2 else ()

    @property
    def positive(self) -> tuple[str, ...]:
        return self.classes[1] if len(self.classes) == 2 else ()

    def code(self, value: str) -> int | None:
        return next((code for code, values in enumerate(self.classes) if value in values), None)


def define_outcome(
    column: str, values: Sequence[str], positive: Values | None, negative: Values | None
) -> Outcome:
    """Sorts the column's spellings into classes. Those in neither class are to be left out."""
    counts = Counter(values)
    yes, no = named_values(positive, counts, "positive"), named_values(negative, counts, "negative")
    if both := set(yes) & set(no):
        raise StudyError(f"{min(both)!r} is named as both positive and negative.")
    if yes and no:
        return Outcome(column, (no, yes))

    named = yes + no
    others = tuple(sorted(each for each in counts if each not in named and not is_missing(each)))
    shown = [f"{value} ({counts[value]})" for value in sorted(named + others)]
    found = ", ".join(shown[:_MOST_SHOWN]) + (", …" if len(shown) > _MOST_SHOWN else "")
    if len(shown) < 2 or not others:
        raise StudyError(
            f"A classifier needs two classes, and {column!r} gives only one or none. "
            f"Its values: {found or 'all blank'}.{_taken_for_missing(counts)}"
        )
    if len(shown) > 2 and (stray := _stray(others, named, counts)):
        raise StudyError(
            f"{column!r} is {stray!r} in only {counts[stray]} of {len(values)} rows, which may be "
            f"a typing error. Its values: {found}. Correct it, or name both classes with "
            "--positive and --negative; any other value is then left out."
        )
    if named:
        return Outcome(column, (no or others, yes or others))
    if len(others) > MAX_CLASSES:
        example = "malignant" if "malignant" in others else ",".join(others[-2:])
        raise StudyError(
            f"{column!r} has {len(others)} values, and a classifier takes at most {MAX_CLASSES} "
            f"classes: {found}. "
            f"Name those that count as positive, as in --positive {example}"
        )
    if len(others) > 2:
        return Outcome(column, tuple((value,) for value in others))
    first, second = sorted(others, key=lambda each: (each in _USUALLY_POSITIVE, -counts[each]))
    return Outcome(column, ((first,), (second,)))


def named_values(given: Values | None, counts: Counter[str], option: str) -> tuple[str, ...]:
    """The spellings that an option names, all of which must occur."""
    if given is None:
        return ()
    if isinstance(given, str) and spelling(given) not in counts:
        given = given.split(",")
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    names = tuple(dict.fromkeys(filter(None, map(spelling, listed))))
    for name in names:
        if name not in counts:
            hint = suggest(name, sorted(filter(None, counts))[:_MOST_SHOWN])
            raise StudyError(f"--{option}: no usable row has the outcome {name!r}. {hint}")
    return names


def _taken_for_missing(counts: Counter[str]) -> str:
    """Words such as 'none' and '-' can also be a finding."""
    if word := next((each for each, _ in counts.most_common() if each and is_missing(each)), None):
        return f" {word!r} counts as missing; if it is a class, say so with --negative {word!r}."
    return ""


def _stray(others: Sequence[str], named: Sequence[str], counts: Counter[str]) -> str | None:
    """A value that occurs once, or a word that is nearly a commoner one."""
    for value in others:
        commoner = [each for each in (*named, *others) if counts[each] > counts[value]]
        misspelt = value.isalpha() and get_close_matches(value, commoner, cutoff=0.88)
        if commoner and (counts[value] == 1 or misspelt):
            return value
    return None
