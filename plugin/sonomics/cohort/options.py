"""How a cohort is read and run."""

from dataclasses import dataclass
from os import PathLike

from sonomics.cohort.cells import to_number
from sonomics.errors import SettingsError, suggest

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "um": 0.001}


@dataclass(frozen=True, slots=True, kw_only=True)
class CohortOptions:
    metadata: str | PathLike[str] | None = None
    """A spreadsheet whose columns join the cohort by file name or id."""
    spacing: float | str | None = None
    """The size of a pixel, or the column that holds it."""
    spacing_unit: str = "mm"
    patient_from: str | None = None
    """A column, "folder", "image", or a file-name pattern such as "{patient}_*"."""
    largest: bool = False
    """Keep only the largest outline of each image."""
    jobs: int | None = None
    """The most processes to use; None for one per core."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then measure the cases."""

    def __post_init__(self) -> None:
        if self.spacing_unit not in MM_PER_UNIT:
            hint = suggest(self.spacing_unit, MM_PER_UNIT)
            raise SettingsError(f"{self.spacing_unit!r} is not a unit of pixel size. {hint}")
        if self.jobs is not None and self.jobs < 1:
            raise SettingsError(f"jobs is {self.jobs}; give 1 or more, or None for every core.")
        if self.spacing_mm is not None and self.spacing_mm <= 0:
            raise SettingsError(f"The pixel size is {self.spacing}; it must be above 0.")

    @property
    def spacing_mm(self) -> float | None:
        """The pixel size, if it is given as a number."""
        size = to_number(str(self.spacing), decimal_comma=True)
        return None if size is None else size * MM_PER_UNIT[self.spacing_unit]

    @property
    def spacing_column(self) -> str | None:
        """The column to take pixel sizes from, unless one size is given for all."""
        return str(self.spacing or "spacing") if self.spacing_mm is None else None
