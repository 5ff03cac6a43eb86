"""All that the panel does, without its widgets. Each call returns a `Job` at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from LesionRadiomicsLib import nodes
from LesionRadiomicsLib.installation import Installation, Status
from LesionRadiomicsLib.jobs import Data, Job, PanelError
from LesionRadiomicsLib.lesion import Lesion
from LesionRadiomicsLib.worker import Worker

PathLike = str | Path


@dataclass(frozen=True)
class Cohort:
    """A spreadsheet or a folder. `options` are the keywords of `sonomics.extract_cohort`."""

    path: PathLike
    settings: str | None = None
    options: Data = field(default_factory=dict)
    results: PathLike | None = None

    @property
    def folder(self) -> Path:
        """Where results go: by default beside the cohort, and named after it."""
        path = Path(self.path).absolute()
        return Path(self.results or path.with_name(f"{path.stem}-results"))

    def unused(self, stem: str, suffix: str = "") -> str:
        """A numbered name among the results, so that no earlier one is replaced."""
        paths = (self.folder / f"{stem}-{number}{suffix}" for number in count(1))
        return str(next(path for path in paths if not path.exists()))

    @property
    def arguments(self) -> Data:
        return {"cohort": str(self.path), "settings": self.settings, "options": self.options}


class Logic:
    def __init__(self) -> None:
        self.installation = Installation()
        self.worker = Worker(self.installation.packages)

    def install(self, source: PathLike | None = None) -> Job:
        """Into the private folder, from a wheel or a clone, or from the extension's own copy."""
        self.worker.stop()
        return self.installation.install(source)

    def cancel(self) -> None:
        self.installation.cancel()
        self.worker.cancel()

    def close(self) -> None:
        self.installation.cancel()
        self.worker.stop()

    def choices(self) -> Job:
        """The presets, families, maps and papers that there are."""
        return self._ask("choices")

    def warm_up(self) -> Job:
        return self._ask("warm_up")

    def measure(
        self, lesion: Lesion, settings: PathLike | None = None, families: Sequence[str] = ()
    ) -> Job:
        """Gives `features` and `cells`, as a list per column, and the `empty` regions."""
        chosen = settings and str(settings)
        job = self._ask("measure", lesion, settings=chosen, families=list(families))
        return job.adding(empty=lesion.empty)

    def export(self, measurement: Data, path: PathLike) -> Job:
        """Write what `measure` gave, at full precision, in the format that the extension names."""
        table = {name: measurement[name] for name in ("cells", "features", "record")}
        return self._ask("export", path=str(path), **table)

    def add_to_cohort(self, lesion: Lesion, folder: PathLike, patient: str, diagnosis: str) -> Job:
        """Gives the new case's id."""
        if len(lesion.regions) > 1:
            raise PanelError("A diagnosis belongs to one lesion. Tick only that region.")
        return self._ask(
            "collect", lesion, folder=str(folder), patient=patient, diagnosis=diagnosis
        )

    def make_maps(
        self,
        lesion: Lesion,
        features: Sequence[str],
        radius: int = 2,
        settings: PathLike | None = None,
    ) -> Job:
        """Gives a volume node per region and feature. The window is 2·radius + 1 pixels wide."""
        if not features:
            raise PanelError("Tick at least one feature to map.")
        return self._ask(
            "make_maps",
            lesion,
            lambda maps: [nodes.map_volume(each, lesion) for each in maps],
            settings=settings and str(settings),
            features=list(features),
            radius=radius,
        )

    def open_model(self, path: PathLike) -> Job:
        """Gives its target, classes, threshold, validated performance and covariates."""
        return self._ask("open_model", path=str(path))

    def predict(
        self, lesion: Lesion, model: PathLike, covariates: Mapping[str, object] | None = None
    ) -> Job:
        """Gives the `model`, as `open_model` does, and by name the prediction of the `regions`."""
        return self._ask("predict", lesion, path=str(model), covariates=dict(covariates or {}))

    def check(self, cohort: Cohort) -> Job:
        """Gives the `problems`, and the `page` that shows each outline on its image."""
        return self._ask("check", page=cohort.unused("check", ".html"), **cohort.arguments)

    def extract(self, cohort: Cohort) -> Job:
        """Gives the `table`'s path, the `problems`, and the columns that may be `outcomes`."""
        return self._ask("extract", output=cohort.unused("features", ".xlsx"), **cohort.arguments)

    def train(
        self,
        cohort: Cohort,
        target: str,
        positive: Sequence[str] = (),
        recipe: str = "default",
        extraction: Data | None = None,
    ) -> Job:
        """Gives the `report`, the model's `path`, and the `model` as `open_model` does.

        With what `extract` gave, the images are not measured again.
        """
        options: Data = {"positive": list(positive) or None, "recipe": recipe}
        if extraction:
            source, options = extraction["table"], options | {"images": extraction["images"]}
        else:
            source, options = str(cohort.path), options | cohort.options
            options["settings"] = cohort.settings
        output = cohort.unused("study")
        return self._ask("train", source=source, target=target, output=output, options=options)

    def replicate(
        self, cohort: Cohort, paper: str, target: str, positive: Sequence[str] = ()
    ) -> Job:
        """Gives the `report` of a paper's experiment on the cohort, and its best nested `auc`."""
        return self._ask(
            "replicate",
            paper=paper,
            cohort=str(cohort.path),
            target=target,
            output=cohort.unused(paper),
            options=cohort.options | {"positive": list(positive) or None},
        )

    def load_case(self, cohort: Cohort, case: str) -> Job:
        """Gives a row's `volume`, and its `outline` or else the `problem` with its mask."""

        def load(written: Data) -> Data:
            return nodes.case_nodes(written, case) | {"problem": written["problem"]}

        return self._ask("open_case", None, load, with_scratch=True, case=case, **cohort.arguments)

    def load_sample(self) -> Job:
        """Gives a simulated `volume` and `outline`, the sample `cohort`, and a `study` of it."""

        def load(sample: Data) -> Data:
            return nodes.case_nodes(sample.pop("case"), "Simulated thyroid") | sample

        # Among the packages, it is made anew after each installation.
        folder = str(self.installation.packages / "sample-study")
        return self._ask("sample", None, load, with_scratch=True, folder=folder)

    def _ask(
        self,
        action: str,
        lesion: Lesion | None = None,
        finish: Callable[[Any], Any] = lambda answer: answer,
        *,
        with_scratch: bool = False,
        **arguments: object,
    ) -> Job:
        """Pixels travel through a temporary folder, which is gone when the job ends."""
        if self.installation.is_running or self.installation.status is not Status.READY:
            raise PanelError("Install or update Sonomics first, in the Lesion Radiomics module.")
        job = Job(finish)
        if lesion or with_scratch:
            scratch = TemporaryDirectory(prefix="sonomics-", ignore_cleanup_errors=True)
            job.on_done.append(scratch.cleanup)
            try:
                folder = scratch.name
                arguments |= (
                    {"lesion": lesion.write(Path(folder))} if lesion else {"scratch": folder}
                )
            except Exception:
                scratch.cleanup()
                raise
        return self.worker.submit(job, action, **arguments)
