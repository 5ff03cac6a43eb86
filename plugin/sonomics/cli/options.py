"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

_COHORT = "Cohorts"

SettingsOption = Annotated[
    str | None,
    Option(
        "--settings",
        metavar="NAME|FILE",
        help="A preset, a Sonomics YAML file or a PyRadiomics parameter file. "
        "By default, the preset that suits the images.",
    ),
]
SpacingOption = Annotated[
    str | None,
    Option(
        "--spacing",
        metavar="SIZE|COLUMN",
        help="The size of a pixel, or the cohort's column that holds it. "
        "By default, what the image file says.",
    ),
]
SpacingUnitOption = Annotated[
    str,
    Option("--spacing-unit", metavar="mm|cm|um", help="The unit of the pixel size."),
]
MetadataOption = Annotated[
    Path | None,
    Option(
        "--metadata",
        metavar="FILE",
        help="A CSV or Excel sheet whose columns join the cohort by file name or id.",
        rich_help_panel=_COHORT,
    ),
]
PatientFromOption = Annotated[
    str | None,
    Option(
        "--patient-from",
        metavar="SOURCE",
        help="What names the patient: a column, 'folder', a file-name pattern such as "
        "'{patient}_*', or 'image' if each image is of another patient.",
        rich_help_panel=_COHORT,
    ),
]
LargestOption = Annotated[
    bool,
    Option("--largest", help="Keep only the largest outline of each image."),
]
SchedulerOption = Annotated[
    str | None,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Measure on the workers of this Dask scheduler.",
        rich_help_panel=_COHORT,
    ),
]
JobsOption = Annotated[
    int | None,
    Option(
        "--jobs",
        "-j",
        min=1,
        metavar="N",
        help="The most processes to use. By default, one per core.",
        rich_help_panel=_COHORT,
    ),
]
