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

_VALIDATIONS = {
    "cross-validation": "Cross-validated",
    "test cohort": "Test cohort's",
    "leave-one-site-out": "Leave-one-site-out",
    "own folds": "Held-out",
}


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
            "'malignant', 'yes' or 1 if there is one, and else the rarer of two. "
            "Three or more values are each a class.",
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
    test: Annotated[
        Path | None,
        Option(metavar="TABLE|COHORT", help="Test on these patients, and do not cross-validate."),
    ] = None,
    folds: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="Your own folds: each value is held out in turn, other than 'train'. "
            "By default, rows marked 'test' are held out; 'none' cross-validates on all rows.",
        ),
    ] = None,
    site: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The hospital or scanner. --recipe combat harmonises by it."),
    ] = None,
    leave_one_site_out: Annotated[
        bool, Option("--leave-one-site-out", help="Hold out each --site in turn.")
    ] = False,
    sensitivity: Annotated[
        float | None,
        Option(metavar="SHARE", help="Set the threshold for this sensitivity, such as 0.95."),
    ] = None,
    reader: Annotated[
        list[Path] | None,
        Option(
            metavar="TABLE|COHORT",
            help="Another reader's outlines, for --recipe stable. Repeatable. Without any, the "
            "cohort's own are perturbed.",
        ),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Compare the classifier with this column, such as TI-RADS. Repeatable.",
        ),
    ] = None,
    permutations: Annotated[
        int, Option(min=0, metavar="N", help="Also train N times on shuffled outcomes, as a test.")
    ] = 0,
    images: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            exists=True,
            help="The cohort's folder, for the report's pictures, if it is not near the table.",
        ),
    ] = None,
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
    its figures, model.sonomics, predictions.csv and metrics.json.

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
        test=test,
        folds=folds,
        site=site,
        leave_one_site_out=leave_one_site_out,
        sensitivity=sensitivity,
        readers=reader or (),
        baselines=baseline or (),
        permutations=permutations,
        images=images,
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


def _reason(exclusion: dict[str, str]) -> str:
    """It quotes a word that was taken for a missing outcome, as 'none' may be meant as a class."""
    from sonomics.study.outcome import NO_OUTCOME

    reason, detail = exclusion["reason"], exclusion["detail"]
    return f"{reason}: {detail!r}" if reason == NO_OUTCOME and detail else reason


def summarise(metrics: dict[str, Any], folder: Path) -> None:
    """Tell the terminal what a study found."""
    classes = [f"{each['name']} ({each['lesions']})" for each in metrics["classes"]]
    low, high = metrics["auc_interval"]
    origin = "simulated " if metrics["simulated"] else ""
    tested = f"{metrics['lesions']} {origin}lesions of {metrics['patients']} patients."
    trained = f"Trained on {metrics['training_lesions']} lesions, and tested on "
    say(trained + tested if metrics["folds"] == 1 else tested)
    if len(classes) == 2:
        say(f"Positive: {classes[1]}. Negative: {classes[0]}.")
    else:
        say(f"Classes: {'; '.join(classes)}. Measures are means of each against the rest.")
    if reasons := Counter(map(_reason, metrics["excluded"])):
        counts = ", ".join(f"{count} ({reason})" for reason, count in reasons.items())
        warn(f"Left out, and listed in the report: {counts}.")
    if metrics["duplicates"]:
        warn(f"Images that occur more than once, kept in one fold: {len(metrics['duplicates'])}.")
    if withheld := metrics["withheld"]:
        warn(f"Lesions kept from training, as their patient or image was tested: {len(withheld)}.")
    if sites := metrics["confounded_sites"]:
        warn(f"Site and outcome are confounded. Only one class comes from: {', '.join(sites)}.")
    area = f"AUC {metrics['auc']:.3f} (95% interval {low:.2f} to {high:.2f})."
    say(f"{_VALIDATIONS[metrics['validation']]} {area}", "bold")
    say(
        f"Sensitivity {metrics['sensitivity']:.0%}, specificity {metrics['specificity']:.0%}, "
        f"accuracy {metrics['accuracy']:.0%} "
        f"(majority baseline {metrics['majority_accuracy']:.0%})."
    )
    if metrics["patients"] < metrics["lesions"] and metrics["by_patient"]["auc"] is not None:
        say(f"AUC by patient {metrics['by_patient']['auc']:.3f}.")
    for name, rival in metrics["baselines"].items():
        low, high = rival["difference_interval"]
        gain = f"{rival['difference']:+.3f} ({low:+.3f} to {high:+.3f})"
        say(f"{name} has an AUC of {rival['auc']:.3f}; the classifier's differs by {gain}.")
    if test := metrics["permutation"]:
        say(f"Permutation test: p = {test['p']:.3g}.")
    if cautions := metrics["cautions"]:
        warn(f"See 'What could mislead' in the report: {', '.join(cautions)}.")
    say(f"Report: {folder / 'report.html'}")
