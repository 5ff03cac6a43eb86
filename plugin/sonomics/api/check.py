"""What would go wrong with a cohort, found before the long run."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike, cpu_count
from pathlib import Path
from typing import Any

from sonomics import __version__
from sonomics.api.extract import open_cohort, tabulate_cohort
from sonomics.cohort.assembly import FeatureTable
from sonomics.cohort.entries import Cohort, Entry
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.pool import Pool
from sonomics.cohort.problems import MEASURED, Problem, find_problems
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.cohort.writers import write_lines
from sonomics.errors import SonomicsError
from sonomics.extraction import Extractor
from sonomics.report.lesion import lesion_picture
from sonomics.report.pages import render
from sonomics.settings import Settings, SettingsSource, load_settings
from sonomics.settings.model import ImageSpec

MOST_PICTURES = 1000


@dataclass(frozen=True)
class Check:
    """The outcome of `check`."""

    problems: list[Problem]
    rows: int
    _table: FeatureTable = field(repr=False)
    _cohort: Cohort = field(repr=False)
    _settings: Settings = field(repr=False)

    @property
    def errors(self) -> list[Problem]:
        return [each for each in self.problems if each.severity == "error"]

    def save(self, path: str | PathLike[str], *, progress: bool | Progress = False) -> None:
        """Write the contact sheet: one HTML page, with each outline on its image."""
        columns = self._table.columns
        about = defaultdict(list)
        for problem in self.problems:
            about[problem.id].append(problem)
        measured = [at for at, id_ in enumerate(columns["id"]) if columns["region"][at]]
        shown = sorted(measured, key=lambda at: columns["id"][at] not in about)[:MOST_PICTURES]
        entries = defaultdict(list)
        for entry in self._cohort.entries:
            entries[entry.image, entry.mask].append(entry)

        def tile(at: int) -> dict[str, Any]:
            id_ = str(columns["id"][at])
            candidates = entries[str(columns["image"][at]), str(columns["mask"][at])]
            entry = next((each for each in candidates if each.id == id_), candidates[0])
            picture = self._picture(entry, str(columns["region"][at]))
            return {"id": id_, "picture": picture, "problems": about.get(id_, [])}

        tiles = []
        with progress_bar(progress) as report, ThreadPoolExecutor(min(cpu_count() or 1, 4)) as pool:
            for done in pool.map(tile, shown):
                tiles.append(done)
                report("Drawing", len(tiles), len(shown))
        page = render(
            "check.html",
            check=self,
            tiles=[each for each in tiles if each["picture"]],
            hidden=len(measured) - len(shown),
            settings=self._settings,
            simulated="simulated" in columns.get("source", ()),
            version=__version__,
        )
        write_lines([page], Path(path))

    def _picture(self, entry: Entry, region_name: str) -> str | None:
        root = self._cohort.root
        try:
            case = Extractor(self._settings).read(
                root / entry.image,
                root / entry.mask,
                region=entry.region,
                frame=entry.frame,
                spacing=entry.spacing_mm,
                label=entry.label,
                channel=entry.channel,
            )
        except SonomicsError:  # which is among the errors already
            return None
        region = next((each for each in case.regions if each.name == region_name), case.regions[0])
        return lesion_picture(case.scan_of(region), region, coloured=self._settings.tissue_only)


def check(
    cohort: str | PathLike[str],
    *,
    settings: SettingsSource | None = None,
    progress: bool | Progress = True,
    **cohort_options: Any,
) -> Check:
    """Read every case, and list what would fail or mislead. Takes `extract_cohort`'s keywords.

    Cases are prepared and binned as the settings say, but not filtered.
    """
    options, light = CohortOptions(**cohort_options), None
    if settings is not None:
        full = load_settings(settings)
        Extractor(full)  # refuses unknown families and filters
        changes = {"features": MEASURED, "images": (ImageSpec(),), "diagnostics": None}
        light = full.model_copy(update=changes)
    with Pool(options.jobs) as pool:
        table = tabulate_cohort(Path(cohort), light, options, None, progress, pool)
    used = load_settings(table.record["settings"])
    entries = open_cohort(Path(cohort), used, options)
    return Check(find_problems(table, used), len(table.columns["id"]), table, entries, used)
