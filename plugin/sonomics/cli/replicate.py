"""`sonomics replicate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sonomics.cli.console import say, warn
from sonomics.cli.options import (
    JobsOption,
    LargestOption,
    MetadataOption,
    PatientFromOption,
    SpacingOption,
    SpacingUnitOption,
)

_VALUES = "VALUE[,VALUE…]"


def replicate(
    paper: Annotated[
        str,
        Argument(
            metavar="PAPER",
            help="nugroho2016, haji2019, gayana2015, peng2017 or ardakani2018. "
            "'all' ranks their best models and the default recipe on the same folds.",
        ),
    ],
    cohort: Annotated[
        Path,
        Argument(
            metavar="COHORT",
            help="A manifest or folder of images, or a table made with the paper's preset.",
        ),
    ],
    target: Annotated[str, Option(metavar="COLUMN", help="The column that holds the outcome.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="DIR", file_okay=False, help="The folder for the report."),
    ],
    positive: Annotated[
        list[str] | None, Option(metavar=_VALUES, help="The positive outcomes, as for `train`.")
    ] = None,
    negative: Annotated[
        list[str] | None, Option(metavar=_VALUES, help="The negative outcomes, as for `train`.")
    ] = None,
    sweeps: Annotated[
        bool, Option("--sweeps", help="Also run the long sweeps of Nugroho and Peng.")
    ] = False,
    seed: Annotated[int, Option(min=0, metavar="N", help="Decides the splits.")] = 0,
    spacing: SpacingOption = None,
    spacing_unit: SpacingUnitOption = "mm",
    largest: LargestOption = False,
    metadata: MetadataOption = None,
    patient_from: PatientFromOption = None,
    jobs: JobsOption = None,
) -> None:
    """Run a published experiment on your cohort, as published and honestly.

    Each result is given under the paper's protocol and in nested folds that never split a patient.
    Writes report.html, results.csv and metrics.json.

    Example: sonomics replicate haji2019 cohort.csv --target diagnosis -o haji
    """
    from sonomics.api.replicate import replicate as run

    replication = run(
        paper,
        cohort,
        target,
        positive=",".join(positive) if positive else None,
        negative=",".join(negative) if negative else None,
        sweeps=sweeps,
        output=output,
        seed=seed,
        patient_from=patient_from,
        metadata=metadata,
        spacing=spacing,
        spacing_unit=spacing_unit,
        largest=largest,
        jobs=jobs,
    )
    metrics = replication.metrics
    classes = " against ".join(f"{c['name']} ({c['lesions']})" for c in metrics["classes"][::-1])
    origin = "Simulated lesions" if metrics["simulated"] else "Lesions"
    say(f"{origin} of {metrics['patients']} patients: {classes}.")
    if metrics["excluded"]:
        warn(f"Left out, and listed in the report: {len(metrics['excluded'])}.")
    if metrics["too_few"]:
        warn("The smaller class has too few patients for steady figures.")
    for row in metrics["results"] if paper == "all" else [metrics["best"]]:
        say(_summary(row), "bold")
    say(f"Report: {output / 'report.html'}")


def _summary(row: dict[str, Any]) -> str:
    nested = "{model}: nested AUC {nested_auc:.3f}, accuracy {nested_accuracy:.1%}."
    theirs = " Under the paper's protocol, {paper_auc:.3f} and {paper_accuracy:.1%}."
    return (nested if row["paper_auc"] is None else nested + theirs).format(**row)
