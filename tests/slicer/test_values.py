"""The panel's values are the command line's, on the same files."""

import json

import numpy as np
import pytest
import slicer
import vtk
from PIL import Image

from driving import (
    SAMPLES,
    assert_same_features,
    choose,
    click,
    command_line,
    go_to,
    refusal,
    seen,
    settle,
    table_of,
)
from scenes import add_curve, add_segments, load, place_under, save, turned, write_nrrd

SHAPE = (9, 24, 30)
CORE, RIM = np.s_[2:6, 5:14, 6:17], np.s_[3:8, 9:20, 12:25]


@pytest.fixture
def with_wavelets(panel, tmp_path):
    """Wavelets are lopsided, so they notice slices in the wrong order."""
    path = tmp_path / "wavelets.yaml"
    path.write_text("features: [shape, firstorder, glcm]\nimages: [original, wavelet]\n")
    panel.session.change(settings=str(path))
    return path


def volume_files(folder, to_lps):
    rng = np.random.default_rng(0)
    mask = np.zeros(SHAPE, np.uint8)
    mask[CORE], mask[5:7, 12:18, 15:20] = 1, 1
    pixels = rng.integers(-100, 300, SHAPE, dtype=np.int16)
    return write_nrrd(folder / "ct.nrrd", pixels, to_lps), write_nrrd(
        folder / "m.nrrd", mask, to_lps
    )


def measured(panel, volume, outline):
    choose(panel, volume, outline)
    click(panel, panel.measure.measure)
    return table_of(panel)


def test_overlapping_segments(panel, packages, tmp_path):
    image, _ = volume_files(tmp_path, turned(0))
    volume = load(image)
    segments = add_segments(volume, {"core": CORE, "rim": RIM})
    table = measured(panel, volume, segments)

    pixels = slicer.util.arrayFromVolume(volume)
    assert table["region"] == ["core", "rim"]
    assert table["original_firstorder_Mean"] == pytest.approx(
        [pixels[CORE].mean(), pixels[RIM].mean()]
    )
    rows = command_line(packages, "extract", image, save(segments, tmp_path / "two.seg.nrrd"))
    assert_same_features(table, rows)


@pytest.mark.parametrize("as_segments", [False, True], ids=["label map", "segments"])
@pytest.mark.parametrize("handedness", [1, -1], ids=["oblique", "left-handed"])
def test_a_turned_volume(panel, packages, tmp_path, with_wavelets, handedness, as_segments):
    image, mask = volume_files(tmp_path, turned(25) @ np.diag([1, 1, handedness, 1]))
    volume, outline = load(image), load(mask, labels=True)
    if as_segments:
        outline = add_segments(volume, {"lesion": slicer.util.arrayFromVolume(outline) > 0})
    rows = command_line(packages, "extract", image, mask, "--settings", with_wavelets)
    assert_same_features(measured(panel, volume, outline), rows)


def test_the_map_of_a_left_handed_volume_lies_on_its_voxels(panel, tmp_path):
    image, mask = volume_files(tmp_path, turned(25) @ np.diag([1, 1, -1, 1]))
    volume, labels = load(image), load(mask, labels=True)
    transform = place_under(np.diag([1.0, -1, -1, 1]), volume, labels)
    choose(panel, volume, labels)
    panel.session.change(map_features=["firstorder_Maximum"], map_radius=1)
    click(panel, go_to(panel, "maps").make)

    (node,) = panel.session.nodes("map")
    assert node.GetParentTransformNode() is transform
    node.GetIJKToRASMatrix(to_ras := vtk.vtkMatrix4x4())
    volume.GetRASToIJKMatrix(to_ijk := vtk.vtkMatrix4x4())
    values = slicer.util.arrayFromVolume(node)
    pixels = np.where(*map(slicer.util.arrayFromVolume, (labels, volume)), -999)
    assert np.isfinite(values).sum() == (pixels > -999).sum()
    for at in np.argwhere(np.isfinite(values)):
        i, j, k, _ = np.rint(to_ijk.MultiplyPoint(to_ras.MultiplyPoint([*at[::-1], 1]))).astype(int)
        assert values[*at] == pixels[k - 1 : k + 2, j - 1 : j + 2, i - 1 : i + 2].max()


def test_a_volume_under_a_transform(panel, packages, tmp_path, with_wavelets):
    image, mask = volume_files(tmp_path, turned(10, spacing=(0.7, 0.7, 2.5)))
    volume, labels = load(image), load(mask, labels=True)
    rows = command_line(packages, "extract", image, mask, "--settings", with_wavelets)
    rigid = turned(40, spacing=(1, 1, 1))
    transform = place_under(rigid, volume, labels)
    assert_same_features(measured(panel, volume, labels), rows)

    labels.HardenTransform()  # as if drawn in the world, on the moved image
    assert_same_features(measured(panel, volume, labels), rows)

    labels = load(mask, labels=True)
    labels.SetAndObserveTransformNodeID(transform.GetID())
    slicer.util.updateTransformMatrixFromArray(transform, 2 * rigid - np.diag([0, 0, 0, 1]))
    choose(panel, volume, labels)
    assert "A transform stretches the image" in refusal(panel, panel.measure.measure)
    panel.selection.correct.checked = True
    assert_same_features(measured(panel, volume, labels), rows)


def test_a_label_map_on_another_grid(panel, packages, tmp_path, with_wavelets):
    image, _ = volume_files(tmp_path, turned(10))
    labels = np.zeros((5, 12, 14), np.uint8)
    labels[1:4, 2:6, 2:7], labels[1:4, 7:10, 5:12] = 3, 7
    coarse = turned(10) @ np.diag([1.7, 1.9, 1.3, 1])
    mask = write_nrrd(tmp_path / "coarse.nrrd", labels, coarse)
    table = measured(panel, load(image), load(mask, labels=True))
    assert table["region"] == ["Label 3", "Label 7"]
    rows = command_line(packages, "extract", image, mask, "--settings", with_wavelets)
    assert_same_features(table, rows)


def test_rgb_with_a_pixel_size_set_by_hand(panel, packages, tmp_path):
    grey = np.asarray(Image.open(SAMPLES / "images" / "sim01_transverse.png"))
    mask = SAMPLES / "masks" / "sim01_transverse.png"
    inside = np.asarray(Image.open(mask)) > 0
    colour = np.stack([grey] * 3, axis=-1)
    row, column = np.argwhere(inside).mean(axis=0).astype(int)
    colour[row : row + 9, column : column + 9] = 220, 30, 20  # Doppler flow
    Image.fromarray(colour).save(image := tmp_path / "doppler.png")
    volume = slicer.util.addVolumeFromArray(
        colour[None], np.diag([-1.0, -1, 1, 1]), "Doppler", "vtkMRMLVectorVolumeNode"
    )
    segments = add_segments(volume, {"nodule": inside[None]})

    table = measured(panel, volume, segments)
    assert panel.selection.own_size.text == "Not known: sizes are in pixels"
    assert "colour overlay" in seen(panel.measure.summary)
    assert_same_features(table, command_line(packages, "extract", image, mask))

    panel.selection.correct.checked = True
    panel.selection.size.value = 0.16
    table = measured(panel, volume, segments)
    assert table["original_shape2D_PixelSurface"] == pytest.approx([inside.sum() * 0.16**2])
    assert_same_features(table, command_line(packages, "extract", image, mask, "--spacing", 0.16))

    panel.selection.volume.setCurrentNode(slicer.util.addVolumeFromArray(grey[None]))
    assert not panel.selection.correct.checked, "the next image has its own pixel size"


def test_a_pictures_print_resolution_is_no_pixel_size(panel, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (1, 30, 40), dtype=np.uint8)
    Image.fromarray(pixels[0]).save(path := tmp_path / "scan.jpg", dpi=(110, 110))
    volume = slicer.util.addVolumeFromArray(pixels, np.diag([-25.4 / 110, -25.4 / 110, 1, 1]))
    volume.AddDefaultStorageNode(str(path))
    table = measured(panel, volume, add_segments(volume, {"box": np.s_[:, 5:15, 10:30]}))
    assert (table["unit"], table["original_shape2D_PixelSurface"]) == (["px"], [200])


def test_a_closed_curve(panel, packages, tmp_path):
    pixels = np.random.default_rng(0).integers(20, 200, (1, 60, 80), dtype=np.uint8)
    image = write_nrrd(tmp_path / "slice.nrrd", pixels, turned(20, spacing=(0.2, 0.3, 1)))
    volume = load(image)
    curve = add_curve(volume, [(20.5, 15.5), (60.5, 15.5), (60.5, 45.5), (20.5, 45.5)])
    rows = command_line(packages, "extract", image, save(curve, tmp_path / "c.mrk.json"))
    assert_same_features(measured(panel, volume, curve), rows)

    curve.SetCurveTypeToLinear()
    place_under(turned(70, spacing=(1, 1, 1)), volume, curve)
    table = measured(panel, volume, curve)
    assert table["original_shape2D_PixelSurface"] == pytest.approx([40 * 0.2 * 30 * 0.3])
    assert table["original_firstorder_Mean"] == pytest.approx([pixels[0, 16:46, 21:61].mean()])


def test_the_current_frame_of_a_cine_loop(panel):
    frames = np.random.default_rng(0).integers(20, 200, (3, 1, 30, 40), dtype=np.uint8)
    loop = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSequenceNode")
    for number, pixels in enumerate(frames):
        frame = slicer.util.addVolumeFromArray(pixels, np.diag([0.1, 0.1, 1, 1]))
        loop.SetDataNodeAtValue(frame, str(number))
        slicer.mrmlScene.RemoveNode(frame)
    browser = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode")
    browser.SetAndObserveMasterSequenceNodeID(loop.GetID())
    slicer.modules.sequences.logic().UpdateProxyNodesFromSequences(browser)
    volume, box = browser.GetProxyNode(loop), np.s_[:, 5:20, 10:30]
    choose(panel, volume, add_segments(volume, {"box": box}))
    panel.measure.live.checked = True
    for number in (2, 0, 1):
        browser.SetSelectedItemNumber(number)
        settle(panel)
        assert table_of(panel)["original_firstorder_Mean"] == pytest.approx(
            [frames[number][box].mean()]
        )


def test_a_dicom_volume_gets_its_modalitys_preset(panel, packages):
    image, mask = SAMPLES / "ct" / "neck.nrrd", SAMPLES / "ct" / "neck_mask.nrrd"
    volume = load(image)
    hierarchy = slicer.mrmlScene.GetSubjectHierarchyNode()
    hierarchy.SetItemAttribute(
        hierarchy.CreateItem(hierarchy.GetSceneItemID(), volume), "DICOM.Modality", "CT"
    )
    table = measured(panel, volume, load(mask, labels=True))
    assert_same_features(table, command_line(packages, "extract", image, mask, "--settings", "ct"))


def test_a_parameter_file_that_names_a_label(panel, packages, tmp_path):
    image, mask = volume_files(tmp_path, turned(0))
    volume = load(image)
    labels = 5 * slicer.util.arrayFromVolume(load(mask, labels=True))
    mask = write_nrrd(tmp_path / "five.nrrd", labels.astype(np.uint8), turned(0))
    parameters = {"setting": {"label": 5}, "featureClass": {"firstorder": None, "glcm": None}}
    (path := tmp_path / "params.yaml").write_text(json.dumps(parameters))
    panel.session.change(settings=str(path))
    table = measured(panel, volume, load(mask, labels=True))
    assert_same_features(table, command_line(packages, "extract", image, mask, "--settings", path))
    click(panel, go_to(panel, "maps").make)
    assert len(panel.session.nodes("map")) == 2
