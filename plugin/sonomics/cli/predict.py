"""`sonomics predict`."""

from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from sonomics.cli.console import say, warn
from sonomics.cli.options import (
    JobsOption,
    LargestOption,
    MetadataOption,
    PatientFromOption,
    SpacingOption,
    SpacingUnitOption,
)


def predict(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="The model.sonomics that `sonomics train` wrote.")
    ],
    source: Annotated[
        Path,
        Argument(
            metavar="IMAGE|COHORT|TABLE",
            help="An image, a manifest or folder of images, or a table of features.",
        ),
    ],
    mask: Annotated[
        Path | None, Argument(metavar="[MASK]", help="The image's mask or outline file.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The table to write: .csv, .tsv, .xlsx, .parquet or .json. "
            "Without it, CSV goes to standard output.",
        ),
    ] = None,
    spacing: SpacingOption = None,
    spacing_unit: SpacingUnitOption = "mm",
    largest: LargestOption = False,
    region: Annotated[
        str | None, Option(metavar="VALUE|NAME", help="For one image: the region to score.")
    ] = None,
    frame: Annotated[
        int | None, Option(metavar="N", help="For one image: the frame of a cine loop.")
    ] = None,
    covariate: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="For one image: a clinical value that the model needs. Repeatable.",
        ),
    ] = None,
    metadata: MetadataOption = None,
    patient_from: PatientFromOption = None,
    jobs: JobsOption = None,
) -> None:
    """Score new lesions with a saved model.

    Each outline gets the probability of the positive class, the class that the model calls, the
    features that drove it, and a mark if it is unlike the training lesions.
    Images are measured with the model's own settings. If a case fails, the exit status is 1.

    sonomics predict study/model.sonomics nodule.png nodule_mask.png
    """
    from sonomics.api.predict import load_model
    from sonomics.api.table_source import files_behind
    from sonomics.cohort import CohortOptions
    from sonomics.cohort.tables import to_frame, write_table
    from sonomics.cohort.writers import check_output, refuse_replacing

    loaded = load_model(model)
    options: dict[str, Any] = {
        "metadata": metadata,
        "spacing": spacing,
        "spacing_unit": spacing_unit,
        "largest": largest,
        "patient_from": patient_from,
        "jobs": jobs,
    }
    if output is not None:
        scored = [source, mask] if mask else files_behind(source, CohortOptions(**options))
        refuse_replacing(output, chain([model], scored))
        check_output(output)
    if mask is None:
        if region is not None or frame is not None or covariate:
            raise BadParameter("in a cohort or table, region, frame and covariates are columns.")
        table = loaded.predict_table(source, **options)
    else:
        from sonomics.api.extract import tabulate_image

        if metadata or patient_from:
            raise BadParameter(
                "--metadata and --patient-from are for cohorts. For one image, use --covariate."
            )
        values = loaded.name_covariates(_covariates(covariate or []))
        settings, one = loaded.require_settings(), CohortOptions(**options)
        measured = tabulate_image(source, mask, settings, one, None, region=region, frame=frame)
        table = loaded.predict_table(to_frame(measured.columns, None).assign(**values))

    threshold = "" if loaded.file.threshold is None else f"; threshold {loaded.file.threshold:.3f}"
    say(f"Model of {loaded.summary}{threshold}.")
    write_table(table, output)
    if output is not None:
        say(f"Wrote {output}")
    if unusual := table["unusual"].tolist().count(True):
        warn(
            f"{unusual} of {len(table)} lesions are unlike those that the model was trained on, so "
            "its validation may not hold for them: see their 'unusual_features'."
        )
    if failed := int(table["probability"].isna().sum()):
        warn(f"{failed} of {len(table)} rows have no prediction: see their 'cause'.")
        raise Exit(1)


def _covariates(pairs: list[str]) -> dict[str, str]:
    if loose := [pair for pair in pairs if "=" not in pair]:
        raise BadParameter(f"--covariate takes NAME=VALUE, such as age=54, not {loose[0]!r}.")
    return dict(pair.split("=", 1) for pair in pairs)
