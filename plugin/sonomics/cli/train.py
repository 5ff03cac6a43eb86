"""`sonomics train`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sonomics.cli.console import say, warn
from sonomics.cli.options import (
    JobsOption,
    LargestOption,
    MetadataOption,
    PatientFromOption,
    SettingsOption,
    SpacingOption,
    SpacingUnitOption,
)


def train(
    source: Annotated[
        Path,
        Argument(
            metavar="TABLE|COHORT",
            help="A table from `sonomics extract`, or a manifest or folder of images.",
        ),
    ],
    target: Annotated[str, Option(metavar="COLUMN", help="The column that holds the outcome.")],
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="DIR", file_okay=False, help="The folder for the study."),
    ],
    positive: Annotated[
        list[str] | None,
        Option(
            metavar="VALUE[,VALUE…]",
            help="The outcomes that count as positive, such as 4a,4b,4c,5. By default, "
            "'malignant', 'yes' or 1 if there is one, and else the rarer of two.",
        ),
    ] = None,
    negative: Annotated[
        list[str] | None,
        Option(
            metavar="VALUE[,VALUE…]",
            help="The outcomes that count as negative. By default, all the others. "
            "Rows in neither class are left out.",
        ),
    ] = None,
    covariate: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A clinical column to use beside the features. Repeatable."),
    ] = None,
    recipe: Annotated[
        str, Option(metavar="NAME|FILE", help="The steps that make the classifier.")
    ] = "default",
    seed: Annotated[int, Option(min=0, metavar="N", help="Decides the folds.")] = 0,
    settings: SettingsOption = None,
    spacing: SpacingOption = None,
    spacing_unit: SpacingUnitOption = "mm",
    largest: LargestOption = False,
    metadata: MetadataOption = None,
    patient_from: PatientFromOption = None,
    jobs: JobsOption = None,
) -> None:
    """Train a classifier, and test it on patients that it has not seen.

    Runs repeated, stratified cross-validation that never splits a patient. Writes report.html,
    model.sonomics, predictions.csv and metrics.json.

    Example: sonomics train features.csv --target diagnosis -o study
    """
    from sonomics.api.train import train as run

    study = run(
        source,
        target,
        positive=",".join(positive) if positive else None,
        negative=",".join(negative) if negative else None,
        covariates=covariate or (),
        recipe=recipe,
        output=output,
        seed=seed,
        settings=settings,
        spacing=spacing,
        spacing_unit=spacing_unit,
        largest=largest,
        metadata=metadata,
        patient_from=patient_from,
        jobs=jobs,
    )
    summarise(study.metrics, output)


def summarise(metrics: dict[str, Any], folder: Path) -> None:
    """Tell the terminal what a study found."""
    negative, positive = (f"{each['name']} ({each['lesions']})" for each in metrics["classes"])
    low, high = metrics["auc_interval"]
    origin = "simulated " if metrics["simulated"] else ""
    say(f"{metrics['lesions']} {origin}lesions of {metrics['patients']} patients.")
    say(f"Positive: {positive}. Negative: {negative}.")
    if reasons := Counter(each["reason"] for each in metrics["excluded"]):
        counts = ", ".join(f"{count} ({reason})" for reason, count in reasons.items())
        warn(f"Left out, and listed in the report: {counts}.")
    if metrics["duplicates"]:
        warn(f"Images that occur more than once, kept in one fold: {len(metrics['duplicates'])}.")
    say(f"Cross-validated AUC {metrics['auc']:.3f} (95% interval {low:.2f} to {high:.2f}).", "bold")
    say(
        f"Sensitivity {metrics['sensitivity']:.0%}, specificity {metrics['specificity']:.0%}, "
        f"accuracy {metrics['accuracy']:.0%} "
        f"(majority baseline {metrics['majority_accuracy']:.0%})."
    )
    say(f"Report: {folder / 'report.html'}")
