import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sonomics
from sonomics import Family, Feature, FeatureTransformer, InputError, SettingsError

MEAN_AND_AREA = {"features": {"shape2D": ["PixelSurface"], "firstorder": ["Mean"]}}
AREA, MEAN = "original_shape2D_PixelSurface", "original_firstorder_Mean"
SPAN = Family(
    "span",
    "The range of the intensities.",
    features=(Feature("Low", "min x"), Feature("High", "max x")),
    compute=lambda sample, request: [sample.values.min(), sample.values.max()],
)


def lesion(low):
    """Six pixels with the values low … low + 5."""
    image, mask = np.zeros((6, 7)), np.zeros((6, 7), dtype=np.uint8)
    image[2:4, 2:5], mask[2:4, 2:5] = low + np.arange(6).reshape(2, 3), 1
    return image, mask


def test_pairs_become_named_rows():
    transformer = FeatureTransformer(MEAN_AND_AREA, spacing=0.5)
    assert transformer.fit_transform([lesion(10), lesion(20)]).tolist() == [
        [1.5, 12.5],
        [1.5, 22.5],
    ]
    assert transformer.get_feature_names_out().tolist() == [AREA, MEAN]


def test_a_frame_keeps_its_index_and_gives_each_row_its_options():
    image, mask = lesion(10)
    two = mask.copy()
    two[:2, :2] = 2
    table = pd.DataFrame(
        {"image": [image] * 2, "mask": [mask, two], "region": [None, 2], "spacing": [2, None]},
        index=["a", "b"],
    )
    transformer = FeatureTransformer(MEAN_AND_AREA, spacing=0.5).set_output(transform="pandas")
    assert transformer.fit_transform(table).to_dict("index") == {
        "a": {AREA: 24, MEAN: 12.5},
        "b": {AREA: 1, MEAN: 0},
    }


def test_a_pipeline_with_an_own_family_is_cross_validated():
    lesions = [lesion(low) for low in (10, 11, 12, 13, 50, 51, 52, 53)]
    features = FeatureTransformer({"features": {"span": ["High"]}}, families=[SPAN])
    pipeline = make_pipeline(features, StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, lesions, [0] * 4 + [1] * 4, cv=2).tolist() == [1, 1]


def test_it_is_pickled_fitted_and_cloned_unfitted():
    fitted = FeatureTransformer(MEAN_AND_AREA).fit([lesion(10)])
    assert pickle.loads(pickle.dumps(fitted)).transform([lesion(0)]).tolist() == [[6, 2.5]]
    with pytest.raises(NotFittedError):
        clone(fitted).transform([lesion(0)])


def test_lesions_that_cannot_share_columns_are_refused():
    image, mask = lesion(10)
    volume = np.stack([image] * 2), np.stack([mask] * 2)
    mixed = pd.DataFrame({"image": [image] * 2, "mask": [mask] * 2, "spacing": [0.1, None]})
    with pytest.raises(InputError, match="in px, and the first lesion's are in mm"):
        FeatureTransformer(MEAN_AND_AREA).fit_transform(mixed)
    with pytest.raises(InputError, match="other features"):
        FeatureTransformer(MEAN_AND_AREA).fit_transform([(image, mask), volume])
    with pytest.raises(InputError, match="preset ultrasound, and the first lesion for generic"):
        FeatureTransformer().fit_transform([volume, (image, mask)])


@pytest.mark.parametrize(
    ("lesions", "cause"),
    [
        ([], "no lesions"),
        (iter([lesion(1)]), "as a list"),
        (["image.png", "mask.png"], "a pair"),
        (pd.DataFrame({"image": ["a.png"]}), "needs the columns"),
        (pd.DataFrame({"image": ["a.png"], "mask": [np.nan]}), "blank"),
    ],
)
def test_other_input_is_refused(lesions, cause):
    with pytest.raises(InputError, match=cause):
        FeatureTransformer().fit(lesions)


def test_an_own_family_joins_the_settings_of_its_extractor_alone():
    values = sonomics.Extractor(MEAN_AND_AREA, families=[SPAN]).extract(*lesion(10))
    assert values == {AREA: 6, MEAN: 12.5, "original_span_Low": 10, "original_span_High": 15}
    assert sonomics.Extractor(families=[SPAN]).extract(*lesion(10))["original_span_High"] == 15
    assert "original_span_High" not in sonomics.extract(*lesion(10))
    with pytest.raises(SettingsError, match="no feature family 'span'"):
        sonomics.Extractor({"features": ["span"]})


@pytest.mark.parametrize("name", ["glcm", "my_family", "span"])
def test_an_own_family_needs_a_new_plain_name(name):
    with pytest.raises(SettingsError, match="name is new"):
        sonomics.Extractor(families=[SPAN, Family(name, "", SPAN.features, SPAN.compute)])


def test_a_family_that_computes_too_few_values_is_named():
    short = Family("short", "", SPAN.features, lambda sample, request: 1.0)
    with pytest.raises(SettingsError, match=r"short must compute .* its 2 features"):
        sonomics.Extractor(MEAN_AND_AREA, families=[short]).extract(*lesion(1))
