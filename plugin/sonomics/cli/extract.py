"""sonomics extract"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from sonomics.cli import pyradiomics_flags as flags
from sonomics.cli.console import say, warn
from sonomics.cli.options import (
    JobsOption,
    LargestOption,
    MetadataOption,
    PatientFromOption,
    SchedulerOption,
    SettingsOption,
    SpacingOption,
    SpacingUnitOption,
)

_ONE_IMAGE = "One image"


def extract(
    source: Annotated[
        Path,
        Argument(metavar="IMAGE|COHORT", help="An image, a CSV or Excel manifest, or a folder."),
    ],
    mask: Annotated[
        Path | None, Argument(metavar="MASK", help="The image's mask or outline file.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The table to write: .csv, .tsv, .xlsx, .parquet or .json. "
            "Without it, CSV goes to a pipe or redirection.",
        ),
    ] = None,
    settings: SettingsOption = None,
    spacing: SpacingOption = None,
    spacing_unit: SpacingUnitOption = "mm",
    largest: LargestOption = False,
    region: Annotated[
        str | None,
        Option(
            metavar="VALUE|NAME", help="Only this region of the mask.", rich_help_panel=_ONE_IMAGE
        ),
    ] = None,
    frame: Annotated[
        int | None,
        Option(metavar="N", help="The frame of a cine loop, from 1.", rich_help_panel=_ONE_IMAGE),
    ] = None,
    metadata: MetadataOption = None,
    patient_from: PatientFromOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    out: flags.Out = None,
    param: flags.Param = None,
    setting: flags.Setting = None,
    label: flags.Label = None,
    format_: flags.Format = None,
    format_path: flags.FormatPath = None,
    skip_nans: flags.SkipNans = False,
    validate: flags.Validate = False,
    _mode: flags.Mode = None,
    _unix_path: flags.UnixPath = False,
    _out_dir: flags.OutDir = None,
    _logging: flags.Logging = None,
    _verbosity: flags.Verbosity = False,
    _version: flags.Version = False,
) -> None:
    """Measure the features of one outlined image, or of a whole cohort.

    Each outline is a row. A case that fails keeps its row and cause; the exit status is then 1.
    An interrupted cohort resumes by itself. PyRadiomics' flags, such as -p and -s, work too.

    sonomics extract nodule.png nodule_mask.png

    sonomics extract scans/ --metadata clinical.xlsx -o features.xlsx
    """
    from sonomics.cohort import CohortOptions
    from sonomics.cohort.pool import Pool

    output = output or out
    options = CohortOptions(
        metadata=metadata,
        spacing=spacing,
        spacing_unit=spacing_unit,
        patient_from=patient_from,
        largest=largest,
        jobs=jobs,
        scheduler=scheduler,
    )
    if mask is not None and (metadata or patient_from or scheduler):
        raise BadParameter("--metadata, --patient-from and --scheduler are not for one image.")
    if mask is None and (region is not None or frame is not None):
        raise BadParameter("in a cohort, region and frame are columns of the manifest.")
    to_terminal = output is None and format_ is None and sys.stdout.isatty()

    with Pool(jobs, owns_process=True) as pool:
        if mask is None and scheduler is None and not (validate or pool.forks) and pool.size > 1:
            pool.start(1)  # it loads on another core while this process does
        from sonomics.api.extract import tabulate_cohort, tabulate_image
        from sonomics.cohort.entries import is_image_or_outline
        from sonomics.cohort.style import Style
        from sonomics.cohort.writers import refuse_replacing

        if output is not None:
            refuse_replacing(output, [settings, param])
        chosen = flags.chosen_settings(settings, param, setting or [], label)
        style = Style(format=format_, skip_nans=skip_nans, paths=format_path)
        if validate:
            flags.validate(source, mask, chosen, options)
            return
        if mask is not None:
            table = tabulate_image(
                source, mask, chosen, options, output, style, region=region, frame=frame
            )
            for id_, cause in table.failures.items():
                warn(f"{id_}: {cause}")
            if to_terminal:
                from sonomics.cli.listing import show

                show(table)
            elif output is None:
                style.write(table, None)
        elif to_terminal and not is_image_or_outline(source):
            raise BadParameter("say where the cohort's table goes, such as -o features.xlsx.")
        else:
            table = tabulate_cohort(
                source, chosen, options, output, True, pool, style, to_stdout=output is None
            )

    if output is not None:
        say(f"Wrote {output}")
    if table.failures:
        raise Exit(1)
