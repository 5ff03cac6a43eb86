import numpy as np
import slicer

from driving import choose, click, go_to, pick, refusal, seen, tick
from scenes import add_segments, speckled


def test_each_map_lies_over_the_image(panel):
    view = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSliceCompositeNode")
    volume, _ = speckled()
    boxes = {"one": np.s_[:, 15:40, 20:55], "two": np.s_[:, 30:50, 10:30]}
    choose(panel, volume, add_segments(volume, boxes))
    maps = go_to(panel, "maps")
    tick(maps.features)
    assert refusal(panel, maps.make) == "Tick at least one feature to map."
    tick(maps.features, "firstorder_Mean", "glcm_Contrast")
    pick(maps.window, 3)
    for _ in range(2):
        click(panel, maps.make)
    nodes = panel.session.nodes("map")
    assert len(slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")) == 1 + 4, "the second run's"

    window = slicer.util.arrayFromVolume(volume)[0, 15:22, 21:28]
    np.testing.assert_allclose(slicer.util.arrayFromVolume(nodes[1])[0, 3, 4], window.mean(), 1e-6)
    np.testing.assert_allclose(nodes[0].GetOrigin(), (-0.2 * 20, -0.2 * 15, 0))
    assert (view.GetBackgroundVolumeID(), view.GetForegroundVolumeID()) == (
        volume.GetID(),
        nodes[0].GetID(),
    )

    pick(maps.shown, 2)
    maps.opacity.value = 25
    assert maps.shown.widget.currentText == "two: Contrast (co-occurrence)"
    assert (view.GetForegroundVolumeID(), view.GetForegroundOpacity()) == (nodes[2].GetID(), 0.25)
    low, high = map(float, seen(maps.scale).split())
    np.testing.assert_allclose(
        (low, high), np.percentile(slicer.util.arrayFromVolume(nodes[2]), [1, 99]), 0.01
    )

    choose(panel, *speckled())
    assert view.GetForegroundVolumeID() is None
    assert not maps.shown.widget.visible
