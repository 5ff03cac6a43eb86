import json
import pickle

import pytest
from pydantic import ValidationError

from sonomics import Extractor, SettingsError, load_settings
from sonomics.settings import default_preset, preset_names


def from_text(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "mine.yaml"
    path.write_text(text, encoding=encoding)
    return load_settings(path)


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_survives_being_stored(name):
    settings = load_settings(name)
    assert settings.name == name
    assert load_settings(json.loads(json.dumps(settings.to_dict()))) == settings
    assert pickle.loads(pickle.dumps(Extractor(name))).settings == settings


@pytest.mark.parametrize(
    ("modality", "ndim", "preset"),
    [
        ("US", 3, "ultrasound"),
        ("CT", 2, "ct"),
        ("MR", 3, "mr"),
        (None, 2, "ultrasound"),
        (None, 3, "generic"),
        ("MG", 2, "generic"),
    ],
)
def test_default_preset(modality, ndim, preset):
    assert default_preset(modality, ndim) == preset


def test_settings_are_frozen():
    with pytest.raises(ValidationError):
        load_settings("ct").bins.width = 5


def test_a_file_replaces_whole_sections_of_the_preset_that_it_extends(tmp_path):
    settings = from_text(tmp_path, "extends: ct\nbins: {count: 16}\n")
    assert (settings.name, settings.bins.count, settings.bins.width) == ("mine.yaml", 16, None)
    assert settings.grey_window == (-160, 240)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_and_number_form(tmp_path, encoding):
    text = "# réglages de l'échographe\nsetting:\n  binWidth: 5e-1\n  force2D: yes\n  binCount:\n"
    settings = from_text(tmp_path, text, encoding)
    assert (settings.bins.width, settings.texture.plane_axis) == (0.5, 0)


def test_a_parameter_file_keeps_its_label_and_order(tmp_path):
    text = "setting: {label: 2}\nfeatureClass: {glcm: [Idn, SumVariance, Id], shape2D: [Perimeter]}"
    settings = from_text(tmp_path, text)
    assert settings.mask.label == 2
    assert Extractor(settings).columns(2) == (
        "original_shape2D_Perimeter",
        "original_glcm_Idn",
        "original_glcm_Id",
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bins: {widht: 3}", "bins: unknown key 'widht'. Did you mean 'width'?"),
        ("setting: {binwidth: 3}", "Did you mean 'binWidth'?"),
        ("bins: {width: 3, count: 4}", "either 'count' or 'width'"),
        ("bins: {width: -3}", "bins, width: should be greater than 0; found -3"),
        ("bins:\n  width: 2,5", "bins, width: should be a valid number"),
        ("bins: {count: 100000}", "less than or equal to 8192"),
        ("texture: {distances: [1, 0]}", "distances, item 2"),
        ("bins: {count: 3}\nbins: {count: 4}", "line 2.*duplicate key"),
        ("bins:\n\tcount: 3", "line 2: not valid YAML"),
        ("", "found none"),
        ("extends: ultrasund", "Did you mean 'ultrasound'?"),
        ("format: 2", "Upgrade Sonomics"),
        ("features: [glcn]", "no feature family 'glcn'. Did you mean 'glcm'?"),
        ("features: {glcm: [Contrst]}", "Did you mean 'Contrast'?"),
        ("features: [glcm-3Dmerge]", "Did you mean '3Dmerged'?"),
        ("features: [glcm-3Dmerged-2Dmerged]", "more than one aggregation"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(SettingsError, match=message) as raised:
        Extractor(from_text(tmp_path, text))
    assert "mine.yaml" in str(raised.value)


def test_an_unknown_preset_suggests_the_nearest():
    with pytest.raises(SettingsError, match="Did you mean 'ct'"):
        load_settings("CT")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bins: {count: true}", "count takes a number"),
        ("setting: {binWidth: true}", "binWidth takes a number"),
        ("features: {glcm: false}", "glcm: should be a valid list"),
        ("featureClass: {glcm: false}", "glcm: should be a valid list"),
        ("images: [{wavelet: false}]", "wavelet: should be a valid dictionary"),
        ("images:\n- original:\n  log: {sigma: 1}", "expected one filter"),
    ],
)
def test_what_would_be_taken_for_something_else_is_refused(tmp_path, text, cause):
    (tmp_path / "typed.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "typed.yaml")


def test_lines_pasted_from_a_web_page(tmp_path):
    (tmp_path / "typed.yaml").write_text("bins:\n\xa0\xa0count:\xa016", encoding="utf-8")
    assert load_settings(tmp_path / "typed.yaml").bins.count == 16
