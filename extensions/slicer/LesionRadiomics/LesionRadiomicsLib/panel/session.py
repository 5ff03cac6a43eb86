"""What the parts of the panel share: the saved state, the running job and the latest notice."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import slicer

from LesionRadiomicsLib.installation import Status
from LesionRadiomicsLib.jobs import CancelledError, Data, Job, PanelError, as_panel_error
from LesionRadiomicsLib.logic import Logic
from LesionRadiomicsLib.state import State
from LesionRadiomicsLib.volumes import Node


class Notice(NamedTuple):
    text: str
    is_error: bool = False
    details: str = ""


class Task(NamedTuple):
    title: str
    job: Job


class Session:
    def __init__(self, logic: Logic, parameter_node: Callable[[], Node]) -> None:
        self.logic = logic
        self.state = State()
        self.notice: Notice | None = None
        self.task: Task | None = None
        """What the user is waiting for."""
        self.upkeep: list[Job] = []
        """What the panel has asked for by itself."""
        self.choices: Data = {"presets": {}, "families": {}, "maps": {}, "papers": []}
        self.on_refresh: list[Callable[[], None]] = []
        self.on_progress: list[Callable[[], None]] = []
        self.status = logic.installation.status
        self._parameter_node = parameter_node
        self._is_refreshing = False
        self._unreadable: PanelError | None = None
        logic.worker.on_idle_death = self.fail
        scene = slicer.mrmlScene
        self._observers = [
            scene.AddObserver(scene.EndCloseEvent, self.restore),
            scene.AddObserver(scene.EndImportEvent, self.restore),
        ]

    @property
    def is_ready(self) -> bool:
        return self.status is Status.READY and not self.logic.installation.is_running

    @property
    def is_idle(self) -> bool:
        return self.task is None

    @property
    def is_listening(self) -> bool:
        """Widgets also signal when they are redrawn, and while a scene opens or closes."""
        scene = slicer.mrmlScene
        return not (self._is_refreshing or scene.IsImporting() or scene.IsClosing())

    def change(self, **fields: Any) -> None:
        if self.is_listening:
            self.state = replace(self.state, **fields)
            if self._unreadable is None:
                self.notice = None
                self.state.write(self._parameter_node())
            self.refresh()

    def node(self, role: str) -> Node:
        return self._parameter_node().GetNodeReference(role)

    def nodes(self, role: str) -> list[Node]:
        owner = self._parameter_node()
        count = owner.GetNumberOfNodeReferences(role)
        return [node for at in range(count) if (node := owner.GetNthNodeReference(role, at))]

    def refer(self, role: str, *nodes: Node) -> None:
        owner = self._parameter_node()
        owner.RemoveNodeReferenceIDs(role)
        for node in filter(None, nodes):
            owner.AddNodeReferenceID(role, node.GetID())

    def refresh(self) -> None:
        if self.is_listening:
            self._is_refreshing = True
            try:
                for redraw in self.on_refresh:
                    redraw()
            finally:
                self._is_refreshing = False

    def restore(self, *_: object) -> None:
        """Take up the state of the scene that is open now, or else carry on without a lesion."""
        self.notice = self._unreadable = None
        try:
            self.state = State.read(self._parameter_node()) or self.state.without_lesion()
            self.state.write(self._parameter_node())
        except PanelError as error:
            self.state, self._unreadable = State(), error
            self.notice = Notice(str(error), is_error=True)
        self.refresh()

    def say(self, text: str) -> None:
        self.notice = Notice(text)
        self.refresh()

    def fail(self, error: PanelError) -> None:
        self.notice = Notice(str(error), not isinstance(error, CancelledError), error.details)
        self.refresh()

    def run(self, title: str, start: Callable[[], Job], then: Callable[[Any], None]) -> None:
        """Start a job for the user, and hand its result to `then`, or show its error."""
        self.notice = None
        if job := self._start(start, then, self.fail):
            self.task = Task(title, job)
            self.refresh()

    def run_aside(
        self,
        start: Callable[[], Job],
        then: Callable[[Any], None],
        otherwise: Callable[[PanelError], None],
    ) -> None:
        """Start a job that leaves the buttons alone."""
        if job := self._start(start, then, otherwise):
            self.upkeep.append(job)

    def prepare(self) -> None:
        """Start the worker, so that it is ready by the time that a lesion is."""
        self.status = self.logic.installation.status
        if self.is_ready and not self.upkeep and "version" not in self.choices:
            self.run_aside(self.logic.choices, self._offer, self.fail)
        self.refresh()

    def close(self) -> None:
        for observer in self._observers:
            slicer.mrmlScene.RemoveObserver(observer)
        self.on_refresh.clear()
        self.logic.close()

    def _offer(self, choices: Data) -> None:
        self.choices = choices
        self.run_aside(self.logic.warm_up, lambda _: None, lambda _: None)

    def _start(
        self,
        start: Callable[[], Job],
        then: Callable[[Any], None],
        otherwise: Callable[[PanelError], None],
    ) -> Job | None:
        try:
            job = start()
        except Exception as error:  # noqa: BLE001 - in a slot, Slicer would only print it
            otherwise(as_panel_error(error))
            return None

        def end() -> None:
            self.upkeep = [each for each in self.upkeep if each is not job]
            if self.task and self.task.job is job:
                self.task = None
            self.status = self.logic.installation.status
            if job.error:
                otherwise(job.error)
            else:
                then(job.result)
            self.refresh()

        job.on_progress += self.on_progress
        job.on_done.append(end)
        return job
