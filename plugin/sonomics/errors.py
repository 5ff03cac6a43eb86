"""The exceptions that users catch. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class SonomicsError(Exception):
    """Something that the user can put right, as opposed to a fault in Sonomics."""


class InputError(SonomicsError):
    """An image, mask or outline cannot be read or measured. It costs one case."""


class UndefinedError(InputError):
    """A filter or family has no meaning for this case. Its columns are missing, for this reason."""


class SettingsError(SonomicsError):
    """A preset, settings file, recipe or option is wrong."""


class CohortError(SonomicsError):
    """A manifest, folder or table cannot be read, or a table cannot be written."""


class StudyError(SonomicsError):
    """A model cannot be trained on, or applied to, the data given."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the nearest known one, or else all of them."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(by_folded.values())}."
