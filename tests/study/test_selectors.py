import numpy as np
import pytest
from scipy.stats import ttest_ind

from sonomics.study.estimators.floating import Sffs
from sonomics.study.estimators.selection import Anova, Ffpa, Fisher, PoeAcc

# Worked by hand: eight samples, the first four in one class.
X = np.array(
    [[1, 2, 3, 6, 5, 7, 8, 9], [2, 4, 7, 11, 10, 14, 15, 19], [5, 1, 6, 2, 4, 9, 3, 8]], float
).T
Y = np.repeat([0, 1], 4)


@pytest.mark.parametrize(
    ("selector", "order", "scores"),
    [
        (Fisher(), [1, 0, 2], [6.64368, 6.35165, 1.16279]),
        (Anova(alpha=1), [1, 0, 2], [0.0196440, 0.0214793, 0.234746]),
        (Anova(alpha=0.05), [1, 0], [0.0196440, 0.0214793]),
        (Anova(alpha=0.001), [1], [0.0196440]),
        (PoeAcc(), [0, 2, 1], [0.25, 0.435873, 0.486454]),
        (Ffpa(count=2), [1, 0, 2], [6.64368, 6.35165, 0.435873]),
    ],
)
def test_the_worked_example(selector, order, scores):
    selector.fit(X, Y)
    assert selector.chosen_.tolist() == order
    assert selector.scores_ == pytest.approx(scores, rel=1e-5)
    assert selector.transform(X).tolist() == X[:, sorted(order)].tolist()


def test_the_worked_overlaps_and_the_runner_up():
    assert [PoeAcc().fit(X[:, [k]], Y).scores_[0] for k in range(3)] == [0.25, 0.25, 0.5]
    assert PoeAcc().fit(X[:, :2], Y).scores_[1] == pytest.approx(0.620736, rel=1e-5)


def test_anova_of_two_classes_is_students_t_test_even_far_from_zero():
    p = ttest_ind(X[:4], X[4:]).pvalue
    assert Anova(alpha=1).fit(X + 1e9, Y).scores_ == pytest.approx(np.sort(p))


@pytest.mark.parametrize("selector", [Anova(), Fisher(1), PoeAcc(1), Ffpa(1), Sffs()])
def test_constant_and_incomplete_features_lose_to_one_that_parts_the_classes(selector):
    incomplete = np.where(np.arange(8) == 0, np.nan, Y)
    columns = np.column_stack([np.ones(8), incomplete, X[:, 2] / 100, 0.1 + 0.7 * Y])
    assert selector.fit(columns, Y).chosen_.tolist() == [3]


def plain_sffs(X, y, groups):
    def correct(subset):
        distances = ((X[:, None, subset] - X[:, subset]) ** 2).sum(axis=2)
        distances[groups[:, None] == groups] = np.inf
        return np.sum((y[np.argsort(distances, kind="stable")[:, :3]].sum(axis=1) > 1) == y)

    held, records, floated = [], {}, False
    while len(held) < X.shape[1]:
        held = max(([*held, k] for k in range(X.shape[1]) if k not in held), key=correct)
        records[len(held)] = max(records.get(len(held), held), held, key=correct)
        while len(held) > 2:
            smaller = max(([k for k in held if k != out] for out in sorted(held)), key=correct)
            if correct(smaller) <= correct(records[len(smaller)]):
                break
            held = records[len(smaller)] = smaller
            floated = True
    best = max(records.values(), key=correct)
    return best, correct(best) / len(y), floated


def test_sffs_follows_pudils_procedure_through_ties_and_patients():
    floated = []
    for seed in range(8):
        generator = np.random.default_rng(seed)
        y, groups = np.arange(40) // 20, np.arange(40) // 2
        values = generator.integers(0, 8, size=(40, 8)) + y[:, None] * 1.0
        values[0], values[-1] = 0, 8
        subset, accuracy, went_back = plain_sffs(values, y, groups)
        fit = Sffs().fit(values, y, groups=groups)
        assert (fit.chosen_.tolist(), fit.scores_[0]) == (subset, accuracy)
        floated.append(went_back)
    assert any(floated)
