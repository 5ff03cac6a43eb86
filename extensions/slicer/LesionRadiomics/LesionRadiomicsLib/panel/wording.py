"""The package's names and messages, in the panel's words."""

import re
from html import escape
from pathlib import PurePath

from LesionRadiomicsLib.jobs import Data

_FAMILIES = {
    "clausi": "Clausi's homogeneity",
    "dasarathy": "Dasarathy's runs",
    "firstorder": "intensity",
    "glcm": "co-occurrence",
    "gldm": "dependence",
    "gldzm": "distance zones",
    "glrlm": "run lengths",
    "glszm": "size zones",
    "ivh": "intensity-volume histogram",
    "localintensity": "local intensity",
    "lymphnode": "axes and hilum",
    "mazda": "MaZda",
    "ngldm": "IBSI's dependence",
    "ngtdm": "neighbourhood difference",
    "samplestats": "sample statistics",
    "shape": "3D shape",
    "shape2D": "2D shape",
    "smoothness": "grey histogram",
    "waveletglrlm": "wavelet runs",
}
_PRESETS = {"ultrasound": "Ultrasound", "ct": "CT", "mr": "MR", "generic": "Any image"}
_OPTIONS = {
    r"--spacing-unit": "the unit",
    r"--spacing|`spacing`": "“Pixel size”",
    r"--patient-from": "“Patients”",
    r"--metadata": "“Clinical sheet”",
    r"--settings": "“Settings”",
    r", or name both classes with --positive and --negative; [^.]*": "",
    r", as in --positive .*": ", under “Positive”.",
    r"--positive": "“Positive”",
    r": as a column, or for one image as --covariate NAME=VALUE": "",
    r"`sonomics train`": "Training",
    r"\b(image\.nrrd|outline\d+\.(nrrd|mrk\.json))( on image\.nrrd)?: ": "",
    r"\bimage\.nrrd": "the image",
    r"\boutline\d+\.(nrrd|mrk\.json)": "the outline",
    r"\b(region|outline) 1\b": r"the \1",
}


def message(text: str) -> str:
    """Without the command line's options and the names of the panel's temporary files."""
    for pattern, words in _OPTIONS.items():
        text = re.sub(pattern, words, text)
    return re.sub(r"^(the|region|outline) ", lambda match: match[0].capitalize(), text)


def quiet(markup: str) -> str:
    return f'<span style="color: #75808c">{markup}</span>'


def paragraphs(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def family(name: str) -> str:
    return _FAMILIES.get(name, name)


def feature(column: str) -> str:
    """`original_glcm_JointEntropy` and `glcm_JointEntropy` are "Joint entropy (co-occurrence)"."""
    parts = column.split("_", 2)
    if len(parts) < 2:
        return column
    *image, spelt, name = parts
    words = re.sub(r"(?<=[a-z0-9])([A-Z])(?=[a-z])", lambda match: f" {match[1].lower()}", name)
    kind, *variants = spelt.split("-")
    where = [family(kind), *variants, *(each for each in image if each != "original")]
    return f"{words} ({', '.join(where)})"


def preset(name: str) -> str:
    """A preset, a paper or a settings file."""
    if paper := re.fullmatch(r"([a-z]+)(\d{4})", name):
        return f"{paper[1].title()} {paper[2]}"
    if name.startswith("ibsi-"):
        return f"IBSI {name[5:].upper()}"
    return _PRESETS.get(name) or _FAMILIES.get(name) or PurePath(name).name


def presets(choices: Data, current: str) -> dict[str, str]:
    """The everyday ones first. A file is among them once it has been chosen."""
    names = [*_PRESETS, *choices["presets"], *filter(None, [current])]
    return {"": "Automatic, by the kind of image"} | {name: preset(name) for name in names}


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}").replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'s' * (amount != 1)}"
