"""The image, outline, regions and pixel size that Measure, Maps and Predict all work on."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import qt
import slicer
import vtk

from LesionRadiomicsLib import outlines, views, volumes
from LesionRadiomicsLib.jobs import PanelError
from LesionRadiomicsLib.lesion import Lesion
from LesionRadiomicsLib.panel import widgets
from LesionRadiomicsLib.panel.session import Session
from LesionRadiomicsLib.volumes import Node

_VOLUMES = ["vtkMRMLScalarVolumeNode", "vtkMRMLVectorVolumeNode", "vtkMRMLStreamingVolumeNode"]
_SETTLE_MS = 30  # One stroke of a brush sends several events.
_MOST_TICKED_UNASKED = 10


class Selection:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.on_new_image: list[Callable[[], None]] = []
        self.volume = _selector(_VOLUMES, "Choose an image", self._pick_volume)
        kinds = [outlines.SEGMENTATION, outlines.LABEL_MAP, outlines.CURVE]
        self.outline = _selector(kinds, "Segmentation, label map or curve", self._pick_outline)
        self.draw = widgets.button("Draw", lambda: self._pick_outline(views.start_curve()))
        self.draw.toolTip = "Click around the lesion on the image. A right-click ends the outline."
        self.regions = widgets.Ticks(lambda keys: self._change(regions=keys), rows=4)

        self.own_size = qt.QLabel()
        self.size = qt.QDoubleSpinBox()
        self.size.decimals, self.size.singleStep, self.size.suffix = 6, 0.01, " mm"
        self.size.setRange(0.000001, 100)
        self.size.keyboardTracking = False
        self.size.connect("valueChanged(double)", lambda size: self._change(pixel_size=size))
        self.correct = qt.QCheckBox("Set by hand")
        self.correct.connect("toggled(bool)", self._toggle_size)

        self._regions_row = widgets.labelled("Regions", self.regions.widget)
        size_row = widgets.row(widgets.column(self.own_size, self.size), self.correct)
        self._size_row = widgets.labelled("Pixel size", size_row)
        self.widget = widgets.column(
            widgets.labelled("Image", self.volume),
            widgets.labelled("Outline", widgets.row(self.outline, self.draw)),
            self._regions_row,
            self._size_row,
        )

        self._watched: list[Node] = []
        self._observers: list[tuple[Node, int]] = []
        self._settle = qt.QTimer()
        self._settle.setSingleShot(True)
        self._settle.connect("timeout()", self._look_again)
        session.on_refresh.append(self._refresh)

    def lesion(self) -> Lesion:
        """As it is drawn now."""
        self._forget()
        return self._lesion()

    @cached_property
    def digest(self) -> int | None:
        """None while there is nothing to measure."""
        try:
            return self._lesion().digest()
        except PanelError:
            return None

    def while_chosen(self, then: Callable[[Any], None]) -> Callable[[Any], None]:
        """Drops a result that arrives after the user has gone on to another lesion."""
        chosen = self._watched
        return lambda result: then(result) if self._watched == chosen else None

    def choose(self, volume: Node, outline: Node) -> None:
        self._pick_volume(volume)
        self._pick_outline(outline)

    def suggest(self) -> None:
        """Start with the image on show."""
        shown = slicer.app.applicationLogic().GetSelectionNode().GetActiveVolumeID()
        if shown and self._session.node("volume") is None:
            self._pick_volume(slicer.mrmlScene.GetNodeByID(shown))

    def close(self) -> None:
        self._settle.stop()
        self._watch([])

    def _lesion(self) -> Lesion:
        session = self._session
        volume, outline = session.node("volume"), session.node("outline")
        return Lesion(
            volume, outline, self._ticked() if self._names else None, session.state.pixel_size
        )

    @cached_property
    def _names(self) -> dict[str, str]:
        outline = self._session.node("outline")
        return outlines.region_names(outline) if outline else {}

    def _ticked(self) -> list[str]:
        keys, chosen = list(self._names), self._session.state.regions
        if chosen is None or len(keys) == 1:
            return keys if len(keys) <= _MOST_TICKED_UNASKED else []
        return [key for key in keys if key in chosen]

    def _refresh(self) -> None:
        session = self._session
        volume, outline, size = (
            session.node("volume"),
            session.node("outline"),
            session.state.pixel_size,
        )
        if [volume, outline] != self._watched:
            if [volume] != self._watched[:1]:
                for listener in self.on_new_image:
                    listener()
            self._watch([volume, outline])
        self.volume.setCurrentNode(volume)
        self.outline.setCurrentNode(outline)
        self.regions.show(self._names, self._ticked())
        self._regions_row.visible = len(self._names) > 1

        self._size_row.visible = bool(volume and volume.GetImageData())
        sizes = " × ".join(f"{each:.4g}" for each in self._own_sizes())
        self.own_size.text = f"{sizes} mm" if sizes else "Not known: sizes are in pixels"
        self.own_size.visible = size is None
        self.size.visible = self.correct.checked = size is not None
        if size is not None and size != self.size.value:
            self.size.value = size

    def _own_sizes(self) -> list[float]:
        volume = self._session.node("volume")
        return (volume and volume.GetImageData() and volumes.pixel_size(volume)) or []

    def _toggle_size(self, is_set: bool) -> None:
        first = [*self._own_sizes(), 0.1][0]
        self._change(pixel_size=round(first, self.size.decimals) if is_set else None)

    def _pick_volume(self, node: Node) -> None:
        if self._is_new("volume", node):
            self._change(**vars(self._session.state.without_lesion()))

    def _pick_outline(self, node: Node) -> None:
        if self._is_new("outline", node):
            self._change(regions=None, measurement=None, prediction=None)

    def _is_new(self, role: str, node: Node) -> bool:
        """The table and maps of the earlier lesion stay in the scene, and are not replaced."""
        session = self._session
        # A node that is being removed has left the parameter node before it leaves the selector.
        if not session.is_listening or (node and node is session.node(role)):
            return False
        if session.nodes("map"):
            slicer.util.setSliceViewerLayers(foreground=None)
        for each in ("table", "map"):
            session.refer(each)
        session.refer(role, node)
        return True

    def _change(self, **fields: object) -> None:
        if self._session.is_listening:
            self._forget()
            self._session.change(**fields)

    def _watch(self, nodes: list[Node]) -> None:
        for node, observer in self._observers:
            node.RemoveObserver(observer)
        self._watched = nodes
        self._observers = [
            (node, node.AddObserver(event, lambda *_: self._soon()))
            for node in filter(None, nodes)
            for event in _edits()
        ]
        self._forget()

    def _soon(self) -> None:
        if not self._settle.active:
            self._settle.start(_SETTLE_MS)

    def _look_again(self) -> None:
        self._forget()
        self._session.refresh()

    def _forget(self) -> None:
        for name in ("digest", "_names"):
            vars(self).pop(name, None)


def _edits() -> list[int]:
    segments, curve = slicer.vtkSegmentation, slicer.vtkMRMLMarkupsNode
    return [
        vtk.vtkCommand.ModifiedEvent,
        slicer.vtkMRMLTransformableNode.TransformModifiedEvent,
        slicer.vtkMRMLVolumeNode.ImageDataModifiedEvent,
        segments.SourceRepresentationModified,
        segments.SegmentAdded,
        segments.SegmentRemoved,
        segments.SegmentModified,
        curve.PointModifiedEvent,
        curve.PointRemovedEvent,
        curve.PointPositionDefinedEvent,
    ]


def _selector(kinds: list[str], hint: str, on_pick: Callable[[Node], None]) -> widgets.Widget:
    box = slicer.qMRMLNodeComboBox()
    box.nodeTypes, box.showChildNodeTypes = kinds, False
    box.noneEnabled, box.noneDisplay = True, hint
    box.addEnabled = box.removeEnabled = False
    box.setMRMLScene(slicer.mrmlScene)
    box.connect("currentNodeChanged(vtkMRMLNode*)", on_pick)
    return box
