"""Features in a clinician's words. The catalogue holds their formulas."""

import re
from typing import NamedTuple

from sonomics.features import parse_column
from sonomics.features.catalogue import resolve_family
from sonomics.study.blocks import SONOGRAPHIC, block_of

_SIGNS = {
    "outline": "Shape and orientation",
    "posterior": "Posterior features",
    "foci": "Echogenic foci",
    "surroundings": "Surrounding tissue",
    "lymphnode": "Roundness and hilum",
}
_BRIGHTNESS = {"firstorder", "statistics", "histogram", "smoothness", "samplestats", "ivh"}
_BRIGHTNESS |= {"localintensity", "response"}
_PATTERNS = {
    ("glcm", "clausi", "haralick"): "how the grey levels of neighbouring pixels relate",
    ("glrlm", "dasarathy", "waveletglrlm"): "streaks of one grey level",
    ("glszm", "gldzm"): "patches of one grey level",
    ("gldm", "ngldm"): "how many of a pixel’s neighbours match it",
    ("ngtdm",): "how far pixels differ from their neighbourhood",
}
# The first pattern that a feature's name matches says what a high value means.
_SHAPE_MEANINGS = {
    "Sphericity|Compactness": "how round and smooth the outline is",
    "Disproportion|Asphericity": "how far the outline is from round and smooth",
    "Elongation|Flatness": "a shorter axis over the longest; 1 is round",
    "Ratio": "amount of border for the lesion’s size",
    "Density": "how fully the lesion fills a simple shape around it",
    "Perimeter|SurfaceArea": "amount of border",
    "": "a measure of the lesion’s size",
}
_BRIGHTNESS_MEANINGS = {
    "Skewness": "how far a few pixels are much brighter than the rest",
    "Kurtosis": "how far a few pixels are much brighter or darker than the rest",
    "Entropy": "how many different grey levels occur",
    "Uniformity": "how far a few grey levels dominate",
    "Deviation|Varia|Range|Dispersion": "how much brightness varies within the lesion",
    "Energy": "brightness; if summed over the lesion, it also grows with size",
    "Minimum|10Percentile": "brightness of the darkest parts",
    "Maximum|90Percentile|Peak": "brightness of the brightest parts",
    "Mean|Median|Mode": "the lesion’s typical brightness",
    "": "how brightness is distributed within the lesion",
}
_TEXTURE_MEANINGS = {
    "(Short|Small).*LowGray": "fine, dark texture",
    "(Short|Small).*HighGray": "fine, bright texture",
    "(Long|Large).*LowGray": "broad, even, dark areas",
    "(Long|Large).*HighGray": "broad, even, bright areas",
    "Short|Small|Percentage|Busyness": "fine texture",
    "Long|Large|Coarseness": "coarse texture",
    "LowGray": "dark texture",
    "HighGray|Autocorrelation|JointAverage|SumAverage": "bright texture",
    "Entropy|Complexity": "disorderly texture",
    "Contrast|Inertia|DifferenceAverage": "abrupt changes of brightness",
    "^Id|Homogeneity": "smooth texture",
    "NonUniformity(_|$)": "a count that grows with the lesion’s size",
    "Variance|SumSquares|Tendency": "varied texture",
    "": "a measure of texture",
}


class Plain(NamedTuple):
    topic: str
    name: str
    meaning: str


def in_plain_words(predictor: str) -> Plain:
    if (column := parse_column(predictor)) is None:
        return Plain("Clinical data", predictor, "a column named as a covariate")
    family = resolve_family(column.family)[0]
    if family.group == SONOGRAPHIC:
        topic, meaning = _SIGNS.get(family.name, family.name.capitalize()), column.description
    elif family.shape_only:
        topic, meaning = "Size and shape", _meaning(column.feature, _SHAPE_MEANINGS)
    elif family.name in _BRIGHTNESS:
        topic, meaning = "Brightness", _meaning(column.feature, _BRIGHTNESS_MEANINGS)
    elif basis := next((text for names, text in _PATTERNS.items() if family.name in names), None):
        topic, meaning = "Texture", f"{_meaning(column.feature, _TEXTURE_MEANINGS)}, from {basis}"
    else:
        topic, meaning = "Other measures", column.description
    if column.image != "original":
        meaning += f"; on the filtered image {column.image}"
    if column.variants:
        meaning += f"; variant {', '.join(column.variants)}"
    words = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Z][a-z])|_", " ", column.feature)
    return Plain(topic, re.sub(r"(?<= )[A-Z](?=[a-z])", lambda m: m[0].lower(), words), meaning)


def kind_of(feature: str) -> str:
    """The broad group that a methods section would count the feature under."""
    is_sign = block_of(feature).kind == SONOGRAPHIC
    return "sonographic signs" if is_sign else in_plain_words(feature).topic.lower()


def _meaning(feature: str, meanings: dict[str, str]) -> str:
    return next(text for pattern, text in meanings.items() if re.search(pattern, feature))
