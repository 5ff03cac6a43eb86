"""The feature classes of Sonomics, inside PyRadiomics."""

from functools import cache
from importlib.util import find_spec

from sonomics import SonomicsError

__all__ = ["register"]


@cache
def register() -> tuple[str, ...]:
    """Give PyRadiomics the added feature classes, in this process, and return their names.

    None is enabled until it is asked for. Calling this again changes nothing.
    """
    if find_spec("radiomics") is None:
        raise SonomicsError(
            'PyRadiomics is not installed. In a clone of Sonomics: pip install ".[pyradiomics]"'
        )
    import radiomics

    from sonomics_pyradiomics import classes, hooks, sources

    known = radiomics.getFeatureClasses()
    added = classes.added_classes(taken=known)
    known.update(added)
    sources.remember_sources()
    hooks.enable_only_by_name(added)
    hooks.widen_small_integers()
    hooks.repeat_when_unpickled(register)
    return tuple(added)
