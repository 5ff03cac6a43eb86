"""The `sonomics` command. Each command is a thin function that imports its work when it runs."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from sonomics import SonomicsError, __version__
from sonomics.cli.check import check
from sonomics.cli.demo import demo
from sonomics.cli.extract import extract
from sonomics.cli.features import features
from sonomics.cli.map import map_features
from sonomics.cli.predict import predict
from sonomics.cli.replicate import replicate
from sonomics.cli.train import train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help pages would double the time that --help takes
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(demo)
app.command()(check)
app.command()(extract)
app.command()(train)
app.command()(predict)
app.command()(replicate)
app.command("map")(map_features)
app.command()(features)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"sonomics {__version__}")
        raise typer.Exit


@app.callback()
def _sonomics(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Radiomics for ultrasound and CT: from outlined lesions to a validated classifier.

    Start with `sonomics demo`. Sonomics is research software, not a medical device.
    """


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # in which Python cannot spell größe.png
        command = [sys.executable, "-P", "-m", "sonomics", *sys.argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has a formula's Greek
    # A command makes little garbage, and searching the libraries' objects for it takes 0.3 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="sonomics")
    except SonomicsError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
