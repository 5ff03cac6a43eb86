"""Changes to PyRadiomics' extractor. They are made in memory, and it has no other way in."""

from collections.abc import Callable, Collection
from functools import update_wrapper
from inspect import getattr_static
from typing import Any

import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor

Function = Callable[..., Any]

_SMALL_INTEGERS = (sitk.sitkUInt8, sitk.sitkInt8, sitk.sitkUInt16, sitk.sitkInt16)


def around(owner: object, name: str) -> Callable[[Function], Function]:
    """Put a function in the place of another, which it receives as its first argument."""

    def install(hook: Function) -> Function:
        stock = getattr(owner, name)
        hooked = update_wrapper(lambda *args, **kwargs: hook(stock, *args, **kwargs), stock)
        is_static = isinstance(getattr_static(owner, name), staticmethod)
        setattr(owner, name, staticmethod(hooked) if is_static else hooked)
        return hook

    return install


def enable_only_by_name(added: Collection[str]) -> None:
    """Wherever PyRadiomics enables every class, that still means its own."""

    def among_stock_classes(stock: Function, extractor: Any, *args: Any, **kwargs: Any) -> None:
        names = extractor.featureClassNames
        extractor.featureClassNames = [name for name in names if name not in added]
        try:
            stock(extractor, *args, **kwargs)
        finally:
            extractor.featureClassNames = names
        extractor.sonomics_configured = True

    around(RadiomicsFeatureExtractor, "_applyParams")(among_stock_classes)
    around(RadiomicsFeatureExtractor, "enableAllFeatures")(among_stock_classes)

    @around(RadiomicsFeatureExtractor, "__init__")
    def construct(stock: Function, extractor: Any, *args: Any, **kwargs: Any) -> None:
        stock(extractor, *args, **kwargs)
        if not hasattr(extractor, "sonomics_configured"):
            for name in added:
                extractor.enabledFeatures.pop(name, None)

    @around(RadiomicsFeatureExtractor, "enableFeatureClassByName")
    def enable(stock: Function, extractor: Any, *args: Any, **kwargs: Any) -> None:
        """An extractor from before the registration has not heard of the added classes."""
        extractor.featureClassNames = list(dict.fromkeys([*extractor.featureClassNames, *added]))
        stock(extractor, *args, **kwargs)


def widen_small_integers() -> None:
    """PyRadiomics finds its bin edges in the image's own type, which overflows under NumPy 2."""

    @around(RadiomicsFeatureExtractor, "computeFeatures")
    def compute(stock: Function, extractor: Any, image: Any, *args: Any, **kwargs: Any) -> Any:
        if image.GetPixelID() in _SMALL_INTEGERS:
            notes = {key: note for key, note in vars(image).items() if key.startswith("sonomics_")}
            image = sitk.Cast(image, sitk.sitkInt32)
            vars(image).update(notes)
        return stock(extractor, image, *args, **kwargs)


class _Call:
    """Unpickling this calls the function."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def __reduce__(self) -> tuple[Function, tuple[()]]:
        return self._function, ()


def repeat_when_unpickled(register: Function) -> None:
    """A spawned worker has a fresh PyRadiomics, which skips an unknown class without a word."""
    RadiomicsFeatureExtractor.__getstate__ = lambda extractor: (
        vars(extractor) | {"sonomics_classes": _Call(register)}
    )
