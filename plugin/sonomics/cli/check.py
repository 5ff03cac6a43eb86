"""`sonomics check`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from sonomics.cli.console import say
from sonomics.cli.options import (
    JobsOption,
    LargestOption,
    MetadataOption,
    PatientFromOption,
    SettingsOption,
    SpacingOption,
    SpacingUnitOption,
)

_MOST_LINES = 20


def check(
    cohort: Annotated[Path, Argument(metavar="COHORT", help="A manifest or a folder.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The contact sheet, an HTML page.")
    ] = Path("sonomics-check.html"),
    settings: SettingsOption = None,
    spacing: SpacingOption = None,
    spacing_unit: SpacingUnitOption = "mm",
    largest: LargestOption = False,
    metadata: MetadataOption = None,
    patient_from: PatientFromOption = None,
    jobs: JobsOption = None,
) -> None:
    """List what would fail or mislead in a cohort, and draw each outline on its image.

    The exit status is 1 if a case would fail.
    """
    from sonomics.api.check import check as run

    if output.suffix.lower() not in (".html", ".htm"):
        raise BadParameter("the contact sheet is a page: end its name in .html.")
    found = run(
        cohort,
        settings=settings,
        spacing=spacing,
        spacing_unit=spacing_unit,
        largest=largest,
        metadata=metadata,
        patient_from=patient_from,
        jobs=jobs,
    )
    for severity, style in (("error", "red"), ("warning", "yellow")):
        problems = [each for each in found.problems if each.severity == severity]
        for problem in problems[:_MOST_LINES]:
            say(f"{severity}: {problem.id or 'cohort'}: {problem.message}", style)
        if len(problems) > _MOST_LINES:
            say(f"and {len(problems) - _MOST_LINES} more {severity}s, on the contact sheet", style)
    found.save(output, progress=True)
    errors = len(found.errors)
    say(f"Rows: {found.rows}. Errors: {errors}. Warnings: {len(found.problems) - errors}.", "bold")
    say(f"Contact sheet: {output}")
    if errors:
        raise Exit(1)
