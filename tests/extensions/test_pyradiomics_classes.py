"""The added classes, inside the real PyRadiomics."""

import csv
import json
import subprocess
import sys
from importlib.metadata import entry_points

import numpy as np
import pytest
import SimpleITK as sitk

import sonomics
import sonomics_pyradiomics

FOUR = ("smoothness", "clausi", "dasarathy", "waveletglrlm")
STOCK = {"shape", "shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"}
STORED = {
    "uint8": lambda grey: grey.astype(np.uint8),
    "8-bit floats": lambda grey: grey.astype(np.float32),
    "hounsfield": lambda grey: (grey * 7 - 1000).astype(np.int16),
    "uint16": lambda grey: (grey * 257).astype(np.uint16),
    "fractions": lambda grey: grey * 0.37 + 0.01,
}

# PyRadiomics' own dependencies warn about themselves.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def added(radiomics):
    """Registers for this module alone, since other tests take PyRadiomics as their oracle."""
    from radiomics import featureextractor, imageoperations

    extractor, known = featureextractor.RadiomicsFeatureExtractor, radiomics.getFeatureClasses()
    members, crop = dict(vars(extractor)), imageoperations.cropToTumorMask
    names = sonomics_pyradiomics.register()
    yield names
    sonomics_pyradiomics.register.cache_clear()
    imageoperations.cropToTumorMask = crop
    for name in names:
        del known[name]
    for name, member in dict(vars(extractor)).items():
        if name not in members:
            delattr(extractor, name)
        elif member is not members[name]:
            setattr(extractor, name, members[name])


@pytest.fixture
def make(added):
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    return RadiomicsFeatureExtractor


def case(stored="uint8", shape=(70, 90), seed=0):
    """The scan's darkest and brightest pixels lie far outside the region's box."""
    grey = np.random.default_rng(seed).integers(60, 250, shape)
    grey.flat[:2] = 0, 255
    rows, columns = np.indices(shape)[-2:]
    inside = (rows - 41) ** 2 / 300 + (columns - 50) ** 2 / 700 < 1
    images = [sitk.GetImageFromArray(a) for a in (STORED[stored](grey), inside.astype(np.uint8))]
    for image in images:
        image.SetSpacing((0.5, 0.8, 2.0)[: len(shape)])
    return images


def extract(image, mask, settings=None):
    return sonomics.Extractor(settings).extract(image, mask)


def features(result):
    return {name: float(value) for name, value in result.items() if "diagnostics_" not in name}


def assert_equal_to_ours(make, parameters, image, mask):
    theirs = features(make(parameters).execute(image, mask))
    ours = features(extract(image, mask, settings=parameters))
    assert list(theirs) == list(ours)
    assert theirs == pytest.approx(ours, rel=1e-6, nan_ok=True)


@pytest.mark.parametrize("stored", STORED)
@pytest.mark.parametrize("shape", [(70, 90), (5, 70, 90)], ids=["2D", "3D"])
def test_every_class_equals_ours(make, added, stored, shape):
    assert {*FOUR, "mazda", "mazda-3sigma", "samplestats"} <= set(added)
    parameters = {"featureClass": {name: [] for name in added}, "setting": {"binCount": 16}}
    assert_equal_to_ours(make, parameters, *case(stored, shape))


@pytest.mark.parametrize("stored", ["uint8", "hounsfield"])
@pytest.mark.parametrize(
    "more",
    [
        {"setting": {"preCrop": True}},
        {"setting": {"force2D": True, "force2Ddimension": 1}},
        {"setting": {"normalize": True, "normalizeScale": 100, "removeOutliers": 2.5}},
        {"setting": {"resampledPixelSpacing": [1, 1, 1], "interpolator": "sitkNearestNeighbor"}},
        {"setting": {"resegmentRange": [0, 200]}},
        {"imageType": {"Original": {}, "Square": {}, "Wavelet": {}, "LoG": {"sigma": [1.0]}}},
    ],
    ids=["crop", "slices", "normalise", "resample", "resegment", "filters"],
)
def test_they_equal_ours_after_pyradiomics_own_steps(make, more, stored):
    parameters = {"featureClass": {name: [] for name in FOUR}, **more}
    assert_equal_to_ours(make, parameters, *case(stored, (6, 70, 90)))


def test_the_values_are_those_of_the_default_preset(make):
    image, mask = case()
    extractor = make()
    for name in FOUR:
        extractor.enableFeatureClassByName(name)
    theirs = features(extractor.execute(image, mask))
    ours = {k: v for k, v in extract(image, mask).items() if k.split("_")[1] in FOUR}
    assert (len(theirs), len(ours)) == (93 + 61, 61)
    assert {name: theirs[name] for name in ours} == ours


@pytest.mark.parametrize("steps", [{}, {"preCrop": True}])
def test_a_keyword_sets_the_grey_window(make, steps):
    image, mask = case("hounsfield")
    extractor = make({"featureClass": {"smoothness": []}}, greyWindow=(-160, 240), **steps)
    theirs = features(extractor.execute(image, mask))
    ours = extract(image, mask, settings={"extends": "generic", "grey_window": [-160, 240]})
    assert theirs == {name: value for name, value in ours.items() if "_smoothness_" in name}


def test_nobody_gets_columns_without_asking(make):
    everything = make()
    everything.enableAllFeatures()
    reloaded = make({"featureClass": {"clausi": []}})
    reloaded.loadJSONParams('{"setting": {"binWidth": 5}}')
    for extractor in (make(), make(None), make({"setting": {"binWidth": 5}}), everything, reloaded):
        assert STOCK - {"shape2D"} <= set(extractor.enabledFeatures) <= STOCK
        assert "clausi" in extractor.featureClassNames


def test_features_are_picked_and_checked_by_name(make):
    result = make({"featureClass": {"clausi": ["Idn"]}}).execute(*case())
    assert list(features(result)) == ["original_clausi_Idn"]
    with pytest.raises(ValueError, match="unrecognized features"):
        make({"featureClass": {"clausi": ["Idx"]}})


@pytest.mark.parametrize(("stored", "width"), [("uint8", 25), ("uint16", 2500)])
def test_small_integers_do_not_overflow_the_bins(make, stored, width):
    image, mask = case(stored)
    extractor = make(binWidth=width)
    as_floats = features(extractor.execute(sitk.Cast(image, sitk.sitkFloat64), mask))
    assert features(extractor.execute(image, mask)) == pytest.approx(as_floats)


def test_a_class_works_alone_on_a_scan_or_a_crop(radiomics, added):
    image, mask = case("hounsfield")
    expected = extract(image, mask)["original_smoothness_Mean"]
    box, _ = radiomics.imageoperations.checkMask(image, mask)
    for pair in ((image, mask), radiomics.imageoperations.cropToTumorMask(image, mask, box)):
        smoothness = radiomics.getFeatureClasses()["smoothness"](*pair)
        assert smoothness.getMeanFeatureValue() == smoothness.execute()["Mean"] == expected


def test_a_class_that_needs_the_outline_says_so_under_resegmentation(make):
    parameters = {"featureClass": {"gldzm": [], "spatial": []}}
    with pytest.raises(sonomics.SettingsError, match="gldzm needs the outline"):
        make(parameters, resegmentRange=[0, 200]).execute(*case())
    parameters["setting"] = {"resegmentRange": [0, 200], "resegmentShape": True}
    assert_equal_to_ours(make, parameters, *case())


def test_maps_are_refused(make):
    with pytest.raises(sonomics.SettingsError, match="clausi describes a whole region"):
        make({"featureClass": {"clausi": []}}).execute(*case(), voxelBased=True)


def test_spawned_workers_of_the_command_line_keep_the_classes(radiomics, tmp_path):
    parameters = {"featureClass": {"glcm": ["Contrast"], "smoothness": [], "mazda": []}}
    (tmp_path / "p.json").write_text(json.dumps(parameters), encoding="utf-8")
    cases = [case("uint8"), case("hounsfield", seed=1)]
    for k, (image, mask) in enumerate(cases):
        sitk.WriteImage(image, tmp_path / f"i{k}.nrrd")
        sitk.WriteImage(mask, tmp_path / f"m{k}.nrrd")
    batch = "Image,Mask\ni0.nrrd,m0.nrrd\ni1.nrrd,m1.nrrd\n"
    (tmp_path / "batch.csv").write_text(batch, encoding="utf-8")
    (script,) = entry_points(group="console_scripts", name="sonomics-pyradiomics")
    launcher = (
        "import multiprocessing, sys; multiprocessing.set_start_method('spawn');"
        f"from {script.module} import {script.attr} as main; sys.exit(main())"
    )
    arguments = ["batch.csv", "-p", "p.json", "--jobs", "2", "-f", "csv", "-o", "out.csv"]
    subprocess.run([sys.executable, "-c", launcher, *arguments], cwd=tmp_path, check=True)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as table:
        for row, (image, mask) in zip(csv.DictReader(table), cases, strict=True):
            ours = features(extract(image, mask, settings=parameters))
            assert {name: float(row[name]) for name in ours} == pytest.approx(ours, nan_ok=True)
