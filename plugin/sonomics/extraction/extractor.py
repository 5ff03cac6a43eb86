"""The `Extractor`: an image and its outline in, named values out."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from sonomics.cases import Case, ImageSource, MaskRules, Region, Scan, read_case
from sonomics.errors import InputError, SettingsError
from sonomics.extraction.measuring import Measurement, measure
from sonomics.extraction.plan import Branch, columns_of, plan
from sonomics.extraction.threads import thread_count
from sonomics.extraction.warming import keep_freed_memory, warm_up
from sonomics.features import Family
from sonomics.features.catalogue import checked_families
from sonomics.settings import Settings, SettingsSource, default_preset, load_settings

Spacing = float | Sequence[float]


class Extractor:
    """Measures regions under one set of settings.

    `settings` is a preset's name, a Sonomics YAML file, a PyRadiomics parameter file, or a mapping
    with the content of either. Without it, each scan gets the preset of its modality.
    `families` are your own, which need no entry point. They are measured as the settings ask or,
    if those do not name them, after the settings' own.
    A large region is measured in up to `threads` threads, by default one per core.
    """

    def __init__(
        self,
        settings: SettingsSource | None = None,
        *,
        families: Iterable[Family] = (),
        threads: int | None = None,
    ) -> None:
        keep_freed_memory()
        self.families = checked_families(families)
        self.threads = thread_count(threads)
        self.settings = None if settings is None else load_settings(settings)
        self._plans: dict[int, tuple[Branch, ...]] = {}
        if self.settings is not None:
            self._plans = {ndim: plan(self.settings, ndim, self.families) for ndim in (2, 3)}

    def __repr__(self) -> str:
        return f"Extractor({self.settings.name!r})" if self.settings else "Extractor()"

    def __reduce__(self) -> tuple[Callable[..., "Extractor"], tuple[Settings | None]]:
        return partial(type(self), families=self.families), (self.settings,)

    def extract(
        self,
        image: ImageSource,
        mask: ImageSource,
        *,
        region: str | int | None = None,
        frame: int | None = None,
        spacing: Spacing | None = None,
    ) -> dict[str, Any]:
        """The features of one region, as floats by column name, after any diagnostics.

        `image` and `mask` are paths, SimpleITK images or arrays. `region` picks one of several by
        value or name, and `spacing` is the pixel size in mm, in array order.
        """
        case = self.read(image, mask, region=region, frame=frame, spacing=spacing)
        measured = self.measure(case.scan, only_region(case))
        return measured.diagnostics | measured.values if measured.diagnostics else measured.values

    def read(
        self,
        image: ImageSource | Scan,
        mask: ImageSource,
        *,
        region: str | int | None = None,
        frame: int | None = None,
        spacing: Spacing | None = None,
        label: int | None = None,
        channel: int | None = None,
    ) -> Case:
        """Read a case under the settings' rules for masks; `label` and `channel` replace theirs."""
        rules = MaskRules()
        if self.settings is not None:
            mask_settings = self.settings.mask
            rules = MaskRules(
                label=label or mask_settings.label,
                channel=mask_settings.channel if channel is None else channel,
                geometry_tolerance=mask_settings.geometry_tolerance,
                correct_mask=mask_settings.resample,
            )
        return read_case(image, mask, region=region, frame=frame, spacing=spacing, rules=rules)

    def measure(self, scan: Scan, region: Region) -> Measurement:
        """The features of one region of a case that has been read."""
        if self.settings is None:
            return self._default_for(scan).measure(scan, region)
        try:
            return measure(scan, region, self.settings, self._plans, self.threads)
        except InputError as error:
            raise InputError(f"{scan.name}: {error}") from None

    def settings_for(self, scan: Scan) -> Settings:
        return self.settings or self._default_for(scan).settings_for(scan)

    def columns(self, ndim: int) -> tuple[str, ...]:
        """The columns for 2D or for 3D images, in order."""
        if self.settings is None:
            raise SettingsError("Columns depend on the settings: name a preset or a file.")
        return tuple(columns_of(self._plans[ndim]))

    def warm_up(self, ndims: Sequence[int] = (2, 3)) -> None:
        """Compile or load the kernels for images with these numbers of dimensions."""
        for ndim in ndims:
            settings = self.settings or load_settings(default_preset(None, ndim))
            warm_up(settings, ndim, self.families)

    def _default_for(self, scan: Scan) -> "Extractor":
        ndim = max(sum(length > 1 for length in scan.image.grid.shape), 2)
        preset = default_preset(scan.modality, ndim)
        return _preset_extractor(preset, families=self.families, threads=self.threads)


def only_region(case: Case) -> Region:
    if len(case.regions) > 1:
        names = ", ".join(each.name for each in case.regions)
        raise InputError(
            f"{case.scan.name}: the mask has {len(case.regions)} regions ({names}). "
            "Say which with `region`."
        )
    return case.regions[0]


_preset_extractor = lru_cache(maxsize=16)(Extractor)
