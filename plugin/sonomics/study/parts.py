"""The registry of parts that recipes are made of."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from sonomics.study.estimators.combat import Combat
from sonomics.study.estimators.families import FamilyLogistic
from sonomics.study.estimators.filters import Mrmr, Redundancy, Stability
from sonomics.study.estimators.floating import Sffs
from sonomics.study.estimators.logistic import ElasticNetLogistic
from sonomics.study.estimators.neighbours import LdaProjection, Neighbours
from sonomics.study.estimators.networks import BpAnn, Perceptron
from sonomics.study.estimators.preparation import NormalScores, Screen
from sonomics.study.estimators.selection import Anova, Ffpa, Fisher, PoeAcc
from sonomics.study.estimators.svm import GridSvm, Svm
from sonomics.study.forms import (
    Columns,
    Curves,
    Fill,
    Form,
    Linear,
    Matrix,
    Rescale,
    Softmax,
    Tree,
    Trees,
    Vote,
)

Estimator = Any
"""A scikit-learn transformer or classifier. The library has no type annotations."""


@dataclass(frozen=True, slots=True)
class Part:
    make: Callable[[], Estimator]
    freeze: Callable[[Estimator], list[Form]]
    """The fitted estimator as the model file holds it."""
    description: str
    """A sentence for the report's method. Braces name the estimator's parameters."""
    options: tuple[str, ...] | None = None
    """The parameters that a recipe may set, where the frozen form does not honour them all."""

    @property
    def parameters(self) -> list[str]:
        return list(self.make().get_params() if self.options is None else self.options)


def _selection(selector: Estimator) -> list[Form]:
    return [Columns(keep=selector.get_support(indices=True).tolist())]


def _curves(scores: Estimator) -> list[Form]:
    return [Curves(knots=scores.knots_.tolist(), heights=scores.heights_.tolist())]


def _log_odds(classifier: Estimator) -> list[Form]:
    sums = Linear(weights=classifier.coef_.tolist(), offsets=classifier.intercept_.tolist())
    return [sums, Softmax()]


def _own_forms(estimator: Estimator) -> list[Form]:
    return list(estimator.forms_)


def _margin(classifier: Estimator) -> list[Form]:
    return [*classifier.forms_, Softmax()]


def _fill(imputer: Estimator) -> list[Form]:
    return [Fill(values=imputer.statistics_.tolist())]


def _z_scores(scaler: Estimator) -> list[Form]:
    return [_rescale(scaler.mean_, 1 / scaler.scale_)]


def _unit_range(scaler: Estimator) -> list[Form]:
    return [_rescale(scaler.data_min_, scaler.scale_)]


def _rescale(centres: Any, factors: Any) -> Rescale:
    # A column that was missing throughout has neither.
    return Rescale(centres=np.nan_to_num(centres).tolist(), factors=np.nan_to_num(factors).tolist())


def _projection(lda: Estimator) -> list[Form]:
    return [Linear(weights=lda.components_.tolist(), offsets=lda.offsets_.tolist())]


def _vote(knn: Estimator) -> list[Form]:
    return [Vote(rows=knn._fit_X.tolist(), classes=knn._y.tolist(), neighbours=knn.n_neighbors)]


def _harmonisation(combat: Estimator) -> list[Form]:
    return [combat.form()]


def _tree(classifier: Estimator) -> list[Form]:
    return [_nodes(classifier.tree_, np.eye(classifier.n_classes_))]


def _forest(forest: Estimator) -> list[Form]:
    share = np.eye(forest.n_classes_) / len(forest.estimators_)
    trees = [_nodes(each.tree_, share) for each in forest.estimators_]
    return [Trees(trees=trees, offsets=[0] * forest.n_classes_)]


def _boosted(boosting: Estimator) -> list[Form]:
    """Each round has a tree for each class, or of two classes for the second."""
    start = np.log(boosting.init_.class_prior_)
    start = np.diff(start) if len(start) == 2 else start
    steps = boosting.learning_rate * np.eye(len(start))[:, None]
    trees = [
        _nodes(each.tree_, step)
        for round_ in boosting.estimators_
        for each, step in zip(round_, steps, strict=True)
    ]
    return [Trees(trees=trees, offsets=start.tolist()), Softmax()]


def _nodes(tree: Any, to_outputs: Matrix) -> Tree:
    nodes, is_leaf = np.arange(tree.node_count), tree.children_left < 0
    return Tree(
        columns=np.where(is_leaf, 0, tree.feature).tolist(),
        thresholds=np.nan_to_num(tree.threshold).tolist(),
        missing_left=tree.missing_go_to_left.astype(bool).tolist(),
        left=np.where(is_leaf, nodes, tree.children_left).tolist(),
        right=np.where(is_leaf, nodes, tree.children_right).tolist(),
        values=(tree.value[:, 0] @ to_outputs).tolist(),
    )


_TREE_OPTIONS = ("n_estimators", "max_depth", "min_samples_leaf", "max_features", "random_state")
_PLATT = "Platt’s method, on held-out training patients, turns its margins into probabilities."

PARTS = {
    "screen": Part(
        Screen,
        _selection,
        "Features that are constant, or whose missing share is above {max_missing}, are dropped.",
    ),
    "normal_scores": Part(
        NormalScores,
        _curves,
        "Each feature is mapped to normal scores by its quantiles; "
        "a missing value counts as the median.",
    ),
    "elastic_net": Part(
        ElasticNetLogistic,
        _log_odds,
        "A logistic regression is fitted with an elastic-net penalty "
        "(strength {penalty}; L1 share {l1_ratio}).",
    ),
    "family_logistic": Part(
        FamilyLogistic,
        _log_odds,
        "A logistic regression, in which each patient counts once, is fitted with a ridge penalty "
        "for each family of features. The penalties maximise the evidence of the training rows "
        "under a prior that favours sonographic families and covariates; a single feature that "
        "stands out is penalised less.",
    ),
    "ridge": Part(
        partial(LogisticRegression, max_iter=1000),
        _log_odds,
        "A logistic regression is fitted with an L2 penalty (C {C}).",
        ("C",),
    ),
    "forest": Part(
        partial(RandomForestClassifier, n_estimators=200, min_samples_leaf=3, random_state=0),
        _forest,
        "A random forest of {n_estimators} trees, with leaves of at least {min_samples_leaf} "
        "lesions, classifies.",
        (*_TREE_OPTIONS, "class_weight"),
    ),
    "boosting": Part(
        partial(
            GradientBoostingClassifier,
            n_estimators=150,
            learning_rate=0.04,
            subsample=0.6,
            min_samples_leaf=3,
            max_features="sqrt",
            random_state=0,
        ),
        _boosted,
        "Gradient boosting adds {n_estimators} rounds of trees of depth {max_depth}, at a "
        "learning rate of {learning_rate}.",
        (*_TREE_OPTIONS, "learning_rate", "subsample"),
    ),
    "redundancy": Part(
        Redundancy,
        _selection,
        "Of features whose Spearman correlation is above {max_correlation}, the first is kept.",
    ),
    "mrmr": Part(
        Mrmr,
        _selection,
        "Minimum-redundancy, maximum-relevance selection (mRMR) keeps {count} features.",
    ),
    "stability": Part(
        Stability,
        _selection,
        "Features whose ICC(2,1) between outlines of the same lesion is below {min_icc} are "
        "dropped.",
    ),
    "combat": Part(
        Combat,
        _harmonisation,
        "ComBat takes each site’s shift and scale out of the features, without the outcome.",
    ),
    "impute": Part(
        partial(SimpleImputer, strategy="median", keep_empty_features=True),
        _fill,
        "A missing value is replaced by the feature’s {strategy}.",
        ("strategy",),
    ),
    "z_score": Part(
        StandardScaler, _z_scores, "Each feature is scaled to mean 0 and standard deviation 1.", ()
    ),
    "unit_range": Part(MinMaxScaler, _unit_range, "Each feature is scaled from 0 to 1.", ()),
    "anova": Part(
        Anova,
        _selection,
        "Features with p below {alpha} in a one-way ANOVA are kept, or else the best one.",
    ),
    "sffs": Part(
        Sffs,
        _selection,
        "Sequential forward floating selection keeps up to {max_features} features, by the "
        "leave-one-patient-out accuracy of {neighbours} nearest neighbours.",
    ),
    "fisher": Part(
        Fisher, _selection, "The {count} features with the highest Fisher coefficient are kept."
    ),
    "poe_acc": Part(
        PoeAcc,
        _selection,
        "The {count} features with the lowest probability of error plus average correlation "
        "(POE+ACC) are kept.",
    ),
    "ffpa": Part(
        Ffpa,
        _selection,
        "The {count} best features by Fisher coefficient are kept, with the {count} best by "
        "probability of error plus average correlation (FFPA).",
    ),
    "lda_projection": Part(
        LdaProjection, _projection, "The features are projected onto their linear discriminant."
    ),
    "lda": Part(
        LinearDiscriminantAnalysis,
        _log_odds,
        "A linear discriminant analysis with pooled covariance classifies.",
        ("solver", "shrinkage"),
    ),
    "knn": Part(
        partial(Neighbours, n_neighbors=1, algorithm="kd_tree"),
        _vote,
        "The nearest training lesions (k = {n_neighbors}, Euclidean) vote, "
        "and a class’s share of the votes stands as its probability.",
        ("n_neighbors",),
    ),
    "tree": Part(
        partial(DecisionTreeClassifier, min_samples_split=10, random_state=0),
        _tree,
        "A decision tree (CART, {criterion}) splits nodes of at least {min_samples_split} lesions.",
    ),
    "svm": Part(
        Svm,
        _margin,
        "A support vector machine with an RBF kernel (C {C}, γ {gamma}) classifies. " + _PLATT,
    ),
    "svm_grid": Part(
        GridSvm,
        _margin,
        "A support vector machine with an RBF kernel classifies, with C and γ from a grid search "
        "by patient-grouped 5-fold accuracy. " + _PLATT,
    ),
    "mlp": Part(
        Perceptron,
        _own_forms,
        "A multilayer perceptron (hidden layers {layers}, logistic units {units}) is trained row "
        "by row on squared error: {epochs} epochs, learning rate {learning_rate}, "
        "momentum {momentum}.",
    ),
    "bp_ann": Part(
        BpAnn,
        _margin,
        "A network with {units} tanh units and linear outputs is fitted by L-BFGS. " + _PLATT,
    ),
}
