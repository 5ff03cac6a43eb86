"""A cohort's whole run: one preset, every entry measured, one table."""

from collections import Counter
from pathlib import Path

from sonomics.cases import Header, peek
from sonomics.cohort.assembly import FeatureTable, assemble, keep_largest
from sonomics.cohort.columns import RESERVED
from sonomics.cohort.dispatch import Dispatcher
from sonomics.cohort.entries import Cohort, Entry
from sonomics.cohort.measuring import Result, Task, cause_of, measure
from sonomics.cohort.options import CohortOptions
from sonomics.cohort.progress import Progress
from sonomics.cohort.xlsx import check_fits
from sonomics.errors import CohortError
from sonomics.extraction import Extractor, needs_compiling
from sonomics.settings import Settings, default_preset, load_settings

_MOST_DIAGNOSTICS = 60


def run_cohort(
    cohort: Cohort,
    settings: Settings | None,
    options: CohortOptions,
    progress: Progress,
    *,
    dispatcher: Dispatcher | None = None,
    for_excel: bool = False,
) -> FeatureTable:
    """Without settings, the cohort gets the preset that most of its images call for.

    Without a dispatcher, everything is measured in this thread, and nothing is kept.
    """
    _refuse_garbled_names(cohort)
    for remark in cohort.remarks:
        progress(remark, 0, 0)
    headers = _read_headers(cohort)
    if options.patient_from is None:
        _number_dicom_patients(cohort.entries, headers)
    if settings is None:
        settings = _choose_preset(cohort.entries, headers)
        progress(f"Settings: {settings.name}, the preset for these images.", 0, 0)
    else:
        progress(f"Settings: {settings.name}.", 0, 0)

    ready = [entry for entry in cohort.entries if entry.problem is None]
    ndims = sorted({headers[entry.image].ndim for entry in ready} or {2})
    extractor = Extractor(settings)
    features = list(dict.fromkeys(name for ndim in ndims for name in extractor.columns(ndim)))
    if for_excel:
        check_fits(len(cohort.entries), len(features) + _other_columns(cohort, settings))
    if options.scheduler is None and needs_compiling():
        progress("Compiling the texture kernels. This happens once, after installing.", 0, 0)
        if dispatcher is not None:
            extractor.warm_up(ndims)  # or else every worker would

    root = cohort.root.absolute()
    tasks = [_task(entry, root, options) for entry in ready]
    if dispatcher is None:
        measured = [measure(extractor, task) for task in tasks]
    else:
        measured = dispatcher.results(tasks, settings)

    results = {e.id: [Result(region=e.region, cause=e.problem)] for e in cohort.entries}
    results.update(zip((entry.id for entry in ready), measured, strict=True))
    rows = [(entry, result) for entry in cohort.entries for result in results[entry.id]]
    return assemble(cohort, keep_largest(rows) if options.largest else rows, settings, features)


def _refuse_garbled_names(cohort: Cohort) -> None:
    """An archive from another system can leave bytes in a name that no table can hold as text."""
    for entry in cohort.entries:
        try:
            f"{entry.image}{entry.mask}".encode()
        except UnicodeEncodeError:
            raise CohortError(
                f"The name of {entry.image!a} or of its mask is not valid text. Rename it."
            ) from None


def _other_columns(cohort: Cohort, settings: Settings) -> int:
    own = {name for entry in cohort.entries for name in entry.fields}
    return len(RESERVED) + len(own) + (_MOST_DIAGNOSTICS if settings.diagnostics else 0)


def _task(entry: Entry, root: Path, options: CohortOptions) -> Task:
    return Task(
        image=root / entry.image,
        mask=root / entry.mask,
        region=entry.region,
        frame=entry.frame,
        label=entry.label,
        channel=entry.channel,
        spacing_mm=entry.spacing_mm,
        largest=options.largest,
    )


def _read_headers(cohort: Cohort) -> dict[str, Header]:
    headers = {}
    for entry in cohort.entries:
        if entry.problem is None and entry.image not in headers:
            try:
                headers[entry.image] = peek(cohort.root / entry.image)
            except Exception as error:  # noqa: BLE001
                entry.problem = cause_of(error)
    return headers


def _choose_preset(entries: list[Entry], headers: dict[str, Header]) -> Settings:
    presets = {image: default_preset(each.modality, each.ndim) for image, each in headers.items()}
    votes = Counter(presets.values())
    chosen = max(votes, key=votes.__getitem__, default=default_preset(None, 2))
    for entry in entries:
        if entry.problem is None and presets[entry.image] != chosen:
            entry.problem = (
                f"{entry.image} calls for the preset {presets[entry.image]}, but the cohort's is "
                f"{chosen}. Extract it apart, or choose one for all with --settings."
            )
    return load_settings(chosen)


def _number_dicom_patients(entries: list[Entry], headers: dict[str, Header]) -> None:
    """Rows that name no patient share a running number by DICOM patient. The id stays here."""
    keyed = [
        (entry, key)
        for entry in entries
        if entry.image in headers and (key := headers[entry.image].patient_key)
    ]
    names = {key: entry.patient for entry, key in keyed if entry.patient}
    numbered = 0
    for entry, key in keyed:
        if key not in names:
            numbered += 1
            names[key] = f"dicom-{numbered}"
        entry.patient = entry.patient or names[key]
