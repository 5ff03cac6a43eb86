"""What Slicer's views show. Without a main window there are none, and only the scene changes."""

import slicer

from LesionRadiomicsLib.outlines import CURVE
from LesionRadiomicsLib.volumes import Node


def show_image(volume: Node) -> None:
    layout = slicer.app.layoutManager()
    is_flat = volume.GetImageData().GetDimensions()[2] == 1
    if layout and is_flat:
        layout.setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView)
    slicer.util.setSliceViewerLayers(
        background=volume, foreground=None, fit=True, rotateToVolumePlane=bool(layout and is_flat)
    )


def show_map(volume: Node, maps: list[Node], shown: Node, opacity: float) -> None:
    """One of the maps over its image, with its colour legend; or none of them."""
    slicer.util.setSliceViewerLayers(background=volume, foreground=shown, foregroundOpacity=opacity)
    if slicer.app.layoutManager():
        for node in maps:
            legend = slicer.modules.colors.logic().AddDefaultColorLegendDisplayNode(node)
            legend.SetVisibility(node is shown)


def show_table(table: Node) -> None:
    if layout := slicer.app.layoutManager():
        layout.setLayout(slicer.modules.tables.logic().GetLayoutWithTable(layout.layout))
    application = slicer.app.applicationLogic()
    application.GetSelectionNode().SetActiveTableID(table.GetID())
    application.PropagateTableSelection()


def start_curve() -> Node:
    """A new closed curve, which clicks in a view then draw."""
    curve = slicer.mrmlScene.AddNewNodeByClass(
        CURVE, slicer.mrmlScene.GenerateUniqueName("Outline")
    )
    curve.CreateDefaultDisplayNodes()
    curve.GetDisplayNode().SetFillVisibility(False)
    application = slicer.app.applicationLogic()
    application.GetSelectionNode().SetReferenceActivePlaceNodeClassName(CURVE)
    application.GetSelectionNode().SetActivePlaceNodeID(curve.GetID())
    application.GetInteractionNode().SwitchToSinglePlaceMode()
    return curve
