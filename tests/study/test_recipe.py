import pytest

from sonomics import SettingsError, StudyError, train
from sonomics.study.recipe import load_recipe
from support.studies import feature_table


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "mine.yaml"

    return write


def test_a_recipe_of_ones_own_may_tune_any_step(written):
    path = written(
        "steps:\n- {use: normal_scores, tune: {knots: [5, 11]}}\n"
        "- {use: elastic_net, params: {penalty: 5e-2, l1_ratio: 1}}\ninner_folds: 2"
    )
    study = train(feature_table(), "diagnosis", recipe=path)
    assert study.auc > 0.8
    assert "The recipe is “mine”" in study.report()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [{use: elasticnet}]", "Did you mean 'elastic_net'"),
        ("steps: [{use: elastic_net, tune: {penalti: [1]}}]", "Did you mean 'penalty'"),
        ("steps: [{use: elastic_net, tune: {penalty: []}}]", "at least 1"),
        ("steps: [{use: screen}]", "must be a classifier"),
        ("steps: [{use: screen, use: elastic_net}]", "duplicate key"),
        ("format: 2\nsteps: []", "format 2"),
        ("steps: [", "not valid YAML"),
        ("", "found none"),
    ],
)
def test_a_faulty_recipe_is_refused_with_its_cause(written, text, message):
    with pytest.raises(SettingsError, match=message):
        load_recipe(written(text))


def test_an_impossible_value_names_the_recipe_and_the_parameter(written):
    path = written("steps: [{use: elastic_net, params: {penalty: -1}}]")
    with pytest.raises(StudyError, match=r"'mine'.*penalty must be above 0"):
        train(feature_table(), "diagnosis", recipe=path)
