"""The flags of PyRadiomics' command, which `sonomics extract` takes but does not list."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Exit, Option, echo

from sonomics import SettingsError, __version__
from sonomics.cli.console import say, warn

if TYPE_CHECKING:
    from sonomics.cohort import CohortOptions
    from sonomics.settings import Settings

_LISTS = ("distances", "resampledPixelSpacing", "resegmentRange", "sigma")
_DEFAULT_CLASSES = ("firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm", "shape")
_LOGGING = (
    "Sonomics keeps no log. Messages go to standard error, which `2> run.log` saves, and each "
    "case's own are in the table's columns 'cause' and 'notes'."
)


def _refusal(instead: str, allowed: object = None) -> Callable[[object], None]:
    def refuse(given: object) -> None:
        if given and given != allowed:
            raise BadParameter(instead)

    return refuse


def _print_version(wanted: bool) -> None:
    if wanted:
        echo(f"sonomics {__version__}")
        raise Exit


def _flag(*names: str, answer: Callable[[Any], None] | None = None) -> Any:
    return Option(*names, hidden=True, callback=answer, is_eager=answer is not None)


Out = Annotated[Path | None, _flag("--out")]
Param = Annotated[Path | None, _flag("--param", "-p")]
Setting = Annotated[list[str] | None, _flag("--setting", "-s")]
Label = Annotated[int | None, _flag("--label", "-l")]
Format = Annotated[Literal["csv", "json", "txt"] | None, _flag("--format", "-f")]
FormatPath = Annotated[Literal["absolute", "relative", "basename"] | None, _flag("--format-path")]
SkipNans = Annotated[bool, _flag("--skip-nans")]
Validate = Annotated[bool, _flag("--validate")]
UnixPath = Annotated[bool, _flag("--unix-path", "-up")]
Version = Annotated[bool, _flag("--version", answer=_print_version)]
Mode = Annotated[
    str | None,
    _flag("--mode", "-m", answer=_refusal("For feature maps, use `sonomics map`.", "segment")),
]
OutDir = Annotated[
    str | None,
    _flag(
        "--out-dir",
        "-od",
        answer=_refusal("Give only -o FILE: an interrupted run resumes by itself."),
    ),
]
Logging = Annotated[str | None, _flag("--logging-level", "--log-file", answer=_refusal(_LOGGING))]
Verbosity = Annotated[bool, _flag("--verbosity", "-v", answer=_refusal(_LOGGING))]


def chosen_settings(
    settings: str | None, param: Path | None, changes: list[str], label: int | None
) -> "Settings | None":
    """-s and -l change a parameter file, or without one PyRadiomics' defaults."""
    from sonomics.settings import load_settings, preset_names
    from sonomics.settings.parameter_file import (
        VOXEL_SETTINGS,
        from_parameter_file,
        is_parameter_file,
    )
    from sonomics.settings.typed import read_yaml

    if settings is not None and param is not None:
        raise BadParameter("give --settings or --param, not both.")
    source = param or settings
    changed = dict(map(_parse_change, changes)) | ({} if label is None else {"label": label})
    if not changed:
        return None if source is None else load_settings(source)

    content: dict[str, Any] = {"featureClass": dict.fromkeys(_DEFAULT_CLASSES)}
    if source is not None:
        content = {} if source in preset_names() else read_yaml(Path(source))
        if not is_parameter_file(content):
            raise SettingsError(
                f"--setting and --label change a PyRadiomics parameter file, and {source} is "
                "none. Make the change in a settings file; --region picks a region of the mask."
            )
        load_settings(source)  # so that a mistake of its own is not blamed on a flag
    for name, value in changed.items():
        section = "voxelSetting" if name in VOXEL_SETTINGS else "setting"
        content[section] = (content.get(section) or {}) | {name: value}
    base = "PyRadiomics' defaults" if source is None else Path(source).name
    return from_parameter_file(content, f"{base} with --setting")


def _parse_change(text: str) -> tuple[str, Any]:
    """Values stay text, and get their type when the settings are checked."""
    name, colon, value = (part.strip() for part in text.partition(":"))
    if not colon:
        raise BadParameter(f"--setting takes name:value, such as binWidth:10, not {text!r}.")
    if name in _LISTS:
        # Like PyRadiomics, which therefore spells sigma:1 as log-sigma-1-0.
        return name, [_number(part) for part in value.strip("[]").split(",")]
    return name, int(value) if name == "interpolator" and value.isdecimal() else value or None


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def validate(
    source: Path, mask: Path | None, settings: "Settings | None", options: "CohortOptions"
) -> None:
    """Check the settings and that the files exist, and measure nothing."""
    from sonomics.api.extract import open_cohort
    from sonomics.extraction import Extractor

    Extractor(settings)
    if mask is None:
        entries = open_cohort(source, settings, options).entries
        problems = [entry.problem for entry in entries if entry.problem]
    else:
        problems = [f"{path} does not exist." for path in (source, mask) if not path.exists()]
    for problem in problems:
        warn(problem)
    if problems:
        raise Exit(1)
    say("The settings are valid, and every file exists.")
