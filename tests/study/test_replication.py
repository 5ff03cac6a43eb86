import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectFpr
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from sonomics.cohort.progress import silent
from sonomics.study.dataset import assemble
from sonomics.study.recipe import Step
from sonomics.study.replication.experiment import run_experiment, under
from sonomics.study.replication.leaks import measure_choice
from sonomics.study.replication.paper import Comparison, Protocol, Variant, load_paper, paper_names
from sonomics.study.replication.runner import NESTED, run_trial
from sonomics.study.replication.scores import score
from support.studies import feature_table


def cohort(*shape, **traits):
    return assemble(feature_table(*shape, **traits), "diagnosis")


def explained(name, data):
    """The paper's best model on all of some made-up features."""
    only = Comparison(title="Only", runs={"All": {}})
    paper = load_paper(name).model_copy(update={"comparisons": [only]})
    return run_experiment(paper, data, sweeps=False, seed=0, jobs=1, progress=silent)


def test_a_leaking_protocol_gives_what_scikit_learn_does_when_misused():
    data = cohort(40, 30, signal=1)
    protocol = Protocol(scheme="leave_one_out", on_all_rows=["anova"])
    steps = [Step(use="anova", params={"alpha": 0.2}), Step(use="lda")]
    found = score(run_trial(Variant(["*"], steps, protocol), data, 0))

    chosen = SelectFpr(alpha=0.2).fit_transform(data.X, data.y)
    margins = cross_val_predict(
        LinearDiscriminantAnalysis(), chosen, data.y, cv=LeaveOneOut(), method="decision_function"
    )
    assert found.auc == pytest.approx(roc_auc_score(data.y, margins))
    assert found.sensitivity == pytest.approx(recall_score(data.y, margins > 0))
    assert found.npv == pytest.approx(precision_score(data.y, margins > 0, pos_label=0))
    assert found.features == chosen.shape[1]


@pytest.mark.parametrize("name", paper_names())
def test_on_noise_the_nested_protocol_stays_at_chance(name):
    variant = load_paper(name).best._replace(features=["*"])
    once = NESTED.model_copy(update={"repeats": 1})
    cohorts = (cohort(30, 12, signal=0, views=2, seed=seed) for seed in range(5))
    aucs = [score(run_trial(under(once, variant), data, 0)).auc for data in cohorts]
    assert 0.37 < np.mean(aucs) < 0.63


def test_on_noise_ardakanis_protocol_finds_a_signal():
    variant = load_paper("ardakani2018").best._replace(features=["*"])
    data = cohort(80, 279, signal=0)
    assert score(run_trial(variant, data, 0)).auc > 0.9
    assert score(run_trial(under(NESTED, variant), data, 0)).auc < 0.65


@pytest.mark.parametrize(
    ("traits", "name", "culprit"),
    [
        ({"patients": 40, "features": 12, "views": 4}, "gayana2015", "Splitting a patient"),
        ({"patients": 40, "features": 1500}, "haji2019", "Selecting features"),
    ],
)
def test_the_difference_is_laid_on_the_leak_that_caused_it(traits, name, culprit):
    experiment = explained(name, cohort(signal=0, **traits))
    worst = max(experiment.causes, key=lambda cause: cause.auc)
    assert worst.name.startswith(culprit)
    assert worst.auc > 0.15
    difference = experiment.best.paper.scores.auc - experiment.best.nested.scores.auc
    assert sum(cause.auc for cause in experiment.causes) == pytest.approx(difference)


def test_with_one_lesion_a_patient_grouping_changes_nothing():
    assert explained("haji2019", cohort()).causes[-1][2:] == (0, 0)


def test_the_best_of_many_useless_models_looks_better_than_it_is():
    data = cohort(60, 24, signal=0)
    trials = {
        name: run_trial(Variant([name], [Step(use="knn")], NESTED), data, 0)
        for name in data.features
    }
    choice = measure_choice(trials)
    assert choice.in_hindsight > 0.57
    assert choice.in_advance < choice.in_hindsight - 0.02
