"""Small feature tables with a known signal."""

import numpy as np
import pandas as pd

from sonomics.study.recipe import Recipe, load_recipe

OWN_RECIPES = ["default", "elastic_net", "logistic_l1", "logistic_l2", "forest", "boosting", "mrmr"]
STATISTICS = ["Mean", "Median", "Energy", "Entropy", "Range", "Skewness", "Kurtosis", "Variance"]


def feature_names(count):
    images = ["original", *(f"log-sigma-{n}-0-mm-3D" for n in range(1, count))]
    return [f"{image}_firstorder_{name}" for image in images for name in STATISTICS][:count]


def feature_table(patients=40, features=12, *, signal=2.0, views=1, positives=None, seed=0):
    """The first feature is higher by `signal` in the positive patients, who come first."""
    generator = np.random.default_rng(seed)
    y = np.arange(patients) < (patients // 2 if positives is None else positives)
    X = generator.normal(size=(patients, features))
    X[:, 0] += signal * y
    patient = np.repeat(np.arange(patients), views)
    X = X[patient] + generator.normal(scale=0.01, size=(len(patient), features))
    rows = {
        "id": [f"lesion-{row:04}" for row in range(len(patient))],
        "patient": [f"person-{each:04}" for each in patient],
        "diagnosis": np.where(y[patient], "malignant", "benign"),
        "unit": "mm",
    }
    return pd.concat([pd.DataFrame(rows), pd.DataFrame(X, columns=feature_names(features))], axis=1)


def quick_recipe(name):
    """A built-in recipe with few inner folds and few trees."""
    content = load_recipe(name).model_dump() | {"inner_folds": 2}
    if name in ("forest", "boosting"):
        content["steps"][-1]["params"] = {"n_estimators": 20}
    return Recipe(**content)


def with_parts(table):
    """Adds a column `part`, which makes two of every three patients training ones."""
    number = pd.factorize(table["patient"])[0]
    return table.assign(part=np.where(number % 3, "train", "test"))
