"""Every family by name, and the grammar of columns: `<image>_<family>[-variant…]_<Feature>`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from sonomics.errors import SettingsError, suggest
from sonomics.features.distributions import HISTOGRAM, STATISTICS
from sonomics.features.family import Family, Feature
from sonomics.features.firstorder import FIRSTORDER
from sonomics.features.glcm import CLAUSI, GLCM
from sonomics.features.gldm import GLDM, NGLDM
from sonomics.features.gldzm import GLDZM
from sonomics.features.glrlm import DASARATHY, GLRLM
from sonomics.features.glszm import GLSZM
from sonomics.features.ivh import IVH
from sonomics.features.localintensity import LOCALINTENSITY
from sonomics.features.mazda import MAZDA
from sonomics.features.morphology import MORPHOLOGY
from sonomics.features.ngtdm import NGTDM
from sonomics.features.peng import HARALICK, SAMPLESTATS
from sonomics.features.response import RESPONSE
from sonomics.features.ring import RING, Ring
from sonomics.features.shape import SHAPE
from sonomics.features.shape2d import SHAPE2D
from sonomics.features.smoothness import SMOOTHNESS
from sonomics.features.sonographic import SONOGRAPHIC
from sonomics.features.spatial import SPATIAL
from sonomics.features.waveletglrlm import WAVELETGLRLM

ENTRY_POINT = "sonomics.families"

_BUILT_IN = {
    family.name: family
    for family in (
        SHAPE,
        SHAPE2D,
        FIRSTORDER,
        GLCM,
        GLRLM,
        GLSZM,
        GLDM,
        NGTDM,
        MORPHOLOGY,
        SPATIAL,
        LOCALINTENSITY,
        STATISTICS,
        HISTOGRAM,
        IVH,
        GLDZM,
        NGLDM,
        SMOOTHNESS,
        CLAUSI,
        DASARATHY,
        WAVELETGLRLM,
        SAMPLESTATS,
        HARALICK,
        RESPONSE,
        MAZDA,
        *SONOGRAPHIC,
    )
}


@dataclass(frozen=True, slots=True)
class Column:
    """What a feature column's name says."""

    image: str
    family: str
    variants: tuple[str, ...]
    feature: str
    description: str
    unit: str


@cache
def families() -> Mapping[str, Family]:
    """The built-in families, then those that other packages add through `ENTRY_POINT`."""
    from importlib.metadata import entry_points

    found = dict(_BUILT_IN)
    for entry in entry_points(group=ENTRY_POINT):
        _admit(entry.load(), found, f"the entry point {entry.value}")
    return found


def checked_families(own: Iterable[Family]) -> tuple[Family, ...]:
    """A caller's own families, whose names must be unlike each other and the built-in ones."""
    found = dict(_BUILT_IN)
    return tuple(_admit(family, found, "each of `families`") for family in own)


def _admit(family: object, found: dict[str, Family], origin: str) -> Family:
    if not isinstance(family, Family) or not family.name.isalnum() or family.name in found:
        raise SettingsError(
            f"{origin} must be a sonomics.Family whose name is new, and made of letters and digits."
        )
    found[family.name] = family
    return family


def resolve_family(spelt: str, own: Sequence[Family] = ()) -> tuple[Family, dict[str, str]]:
    """The family and its variants by kind, from a name such as `glcm-3Dmerged`."""
    name, *given = spelt.split("-")
    by_name = {family.name: family for family in own}
    # Looking for other packages' families takes time that most runs can save.
    family = _BUILT_IN.get(name) or by_name.get(name) or families().get(name)
    if family is None:
        hint = suggest(name, [*families(), *by_name])
        raise SettingsError(f"there is no feature family {name!r}. {hint}")
    kind_of = {variant: kind for kind, known in family.variants.items() for variant in known}
    variants: dict[str, str] = {}
    for variant in given:
        if variant.startswith(RING):
            variant = str(Ring.parse(variant))
            kind_of[variant] = RING
        if variant not in kind_of:
            hint = suggest(variant, [*kind_of, "ring3mm", "ring5px"])
            raise SettingsError(f"{name} has no variant {variant!r}. {hint}")
        if variants.setdefault(kind_of[variant], variant) != variant:
            raise SettingsError(f"{spelt} names more than one {kind_of[variant]}.")
    return family, {kind: variants[kind] for kind in (*family.variants, RING) if kind in variants}


def resolve_features(family: Family, names: tuple[str, ...]) -> list[Feature]:
    """The named features of a family, or its default ones if none is named."""
    if not names:
        return [feature for feature in family.features if feature.default]
    known = [feature.name for feature in family.features]
    for name in names:
        if name not in known and name not in family.removed:
            raise SettingsError(f"{family.name} has no feature {name!r}. {suggest(name, known)}")
    return list(family.pick(*(name for name in dict.fromkeys(names) if name in known)))


@cache
def parse_column(name: str) -> Column | None:
    """What a column holds, or None if it is not a feature."""
    try:
        image, spelt, feature_name = name.split("_", 2)
        family, variants = resolve_family(spelt)
        (feature,) = family.pick(feature_name)
    except (ValueError, KeyError, SettingsError):
        return None
    return Column(
        image, family.name, tuple(variants.values()), feature.name, feature.formula, feature.unit
    )
