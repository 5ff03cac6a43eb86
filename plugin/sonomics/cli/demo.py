"""`sonomics demo`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from sonomics.cli.train import summarise


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", file_okay=False, help="Where to write.")
    ] = Path("sonomics-demo"),
) -> None:
    """Run a simulated thyroid cohort from images to report.

    Writes the scans, their features, a model and its report, which you can then use to try the
    other commands.
    """
    from sonomics.api.demo import demo as run

    summarise(run(output).metrics, output)
