"""Features of one outlined lesion, or of a whole cohort."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from sonomics.cases import ImageSource
from sonomics.cohort.assembly import FeatureTable
from sonomics.cohort.dispatch import Dispatcher
from sonomics.cohort.entries import Cohort, Entry, stem
from sonomics.cohort.journal import Journal, journal_path
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.pool import Pool
from sonomics.cohort.progress import Progress, progress_bar
from sonomics.cohort.reading import read_cohort
from sonomics.cohort.run import run_cohort
from sonomics.cohort.style import Style
from sonomics.cohort.writers import refuse_replacing
from sonomics.errors import CohortError, InputError, SettingsError
from sonomics.extraction import Extractor
from sonomics.settings import Settings, SettingsSource, load_settings

if TYPE_CHECKING:
    import pandas as pd

_OWN_STYLE = Style()


def extract(
    image: ImageSource,
    mask: ImageSource,
    *,
    settings: SettingsSource | None = None,
    region: str | int | None = None,
    frame: int | None = None,
    spacing: float | Sequence[float] | None = None,
) -> dict[str, float]:
    """The features of one region, by name. For many calls, keep an `Extractor`.

    Args:
        image: A path, a SimpleITK image or an array.
        mask: The same kinds, or an outline file.
        settings: A preset's name, a Sonomics YAML file or a PyRadiomics parameter file.
            By default, the preset that suits the image.
        region: The value or name of the region, if the mask has several.
        frame: The frame of a cine loop, counted from 1.
        spacing: The size of a pixel in mm: one number, or one per array axis.
    """
    return Extractor(settings).extract(image, mask, region=region, frame=frame, spacing=spacing)


def extract_cohort(
    cohort: str | PathLike[str],
    *,
    settings: SettingsSource | None = None,
    output: str | PathLike[str] | None = None,
    progress: bool | Progress = True,
    metadata: str | PathLike[str] | None = None,
    spacing: float | str | None = None,
    spacing_unit: str = "mm",
    patient_from: str | None = None,
    largest: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """A table with a row per outline. A case that fails has `status` "failed" and a `cause`.

    If the call is interrupted, the same call takes up its work.

    Args:
        cohort: A CSV or Excel manifest, or a folder of images and masks.
        settings: As for `extract`. The whole cohort gets the same.
        output: Also write the table here, as csv, tsv, xlsx, parquet or json.
        progress: Whether to report on standard error, or a function of (stage, done, total).
        metadata: A spreadsheet whose columns join the cohort by file name or id.
        spacing: The size of a pixel, or the column that holds it.
        spacing_unit: "mm", "cm" or "um".
        patient_from: A column, "folder", "image", or a file-name pattern such as "{patient}_*".
        largest: Keep only the largest outline of each image.
        jobs: The most processes to use. By default, one per core.
        scheduler: The address of a Dask scheduler, whose workers then measure the cases.
    """
    from sonomics.cohort.tables import to_frame

    options = CohortOptions(
        metadata=metadata,
        spacing=spacing,
        spacing_unit=spacing_unit,
        patient_from=patient_from,
        largest=largest,
        jobs=jobs,
        scheduler=scheduler,
    )
    path = None if output is None else Path(output)
    if path and isinstance(settings, str | PathLike):
        refuse_replacing(path, [settings])
    with Pool(jobs) as pool:
        table = tabulate_cohort(Path(cohort), settings, options, path, progress, pool)
    return to_frame(table.columns, table.record)


def tabulate_cohort(
    path: Path,
    settings: SettingsSource | None,
    options: CohortOptions,
    output: Path | None,
    progress: bool | Progress,
    pool: Pool,
    style: Style = _OWN_STYLE,
    *,
    to_stdout: bool = False,
) -> FeatureTable:
    """`extract_cohort` without pandas."""
    chosen = None if settings is None else load_settings(settings)
    cohort = open_cohort(path, chosen, options)
    _check_output(output, cohort, style)
    journal = Journal(journal_path(path, output))
    with progress_bar(progress) as report:
        dispatcher = Dispatcher(pool, journal, options.scheduler, report)
        dispatcher.expect(len(cohort.entries))
        try:
            table = run_cohort(
                cohort, chosen, options, report, dispatcher=dispatcher, for_excel=_is_excel(output)
            )
            if output is not None or to_stdout:
                style.write(table, output)
            # Once the failed cases are put right, they alone are measured again.
            journal.close(delete=output is None or not table.failures)
        except CohortError as error:
            raise CohortError(f"{error} {journal.advice()}".strip()) from error
        except KeyboardInterrupt:
            report(f"Interrupted. {journal.advice()}".strip(), 0, 0)
            raise
        finally:
            journal.close()
    with progress_bar(progress) as report:
        report(table.summary(), 0, 0)
    return table


def open_cohort(path: Path, settings: Settings | None, options: CohortOptions) -> Cohort:
    label_picks_region = settings is not None and settings.mask.label is not None
    return read_cohort(path, options, label_picks_region=label_picks_region)


def tabulate_image(
    image: Path,
    mask: Path,
    settings: SettingsSource | None,
    options: CohortOptions,
    output: Path | None,
    style: Style = _OWN_STYLE,
    *,
    region: str | None,
    frame: int | None,
) -> FeatureTable:
    """The table of a cohort of one image. If no outline can be measured, that is an error."""
    if options.spacing is not None and options.spacing_mm is None:
        raise SettingsError(f"--spacing {options.spacing}: for one image, give a number.")
    entry = Entry(
        id=stem(image.name),
        image=image.as_posix(),
        mask=mask.as_posix(),
        region=region,
        frame=frame,
        spacing_mm=options.spacing_mm,
    )
    cohort = Cohort(Path(), [entry])
    _check_output(output, cohort, style)
    with progress_bar(True) as report:
        chosen = None if settings is None else load_settings(settings)
        table = run_cohort(cohort, chosen, options, report, for_excel=_is_excel(output))
    if len(table.failures) == len(table.cells["id"]):
        raise InputError(" ".join(dict.fromkeys(table.failures.values())))
    if output is not None:
        style.write(table, output)
    return table


def _is_excel(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".xlsx"


def _check_output(output: Path | None, cohort: Cohort, style: Style) -> None:
    if output is None:
        return
    refuse_replacing(output, cohort.files())
    style.check(output)
