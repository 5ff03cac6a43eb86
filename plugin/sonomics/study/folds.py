"""Stratified folds that never split a group of rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.intp]


class Split(NamedTuple):
    """Row numbers to fit on and to score. Within a repeat, no row is scored twice."""

    train: Codes
    test: Codes
    repeat: int = 0


def grouped_splits(
    y: Codes, groups: Codes, *, folds: int, repeats: int = 1, seed: int = 0
) -> list[Split]:
    """Repeated k-fold splits, in which a group's rows stay together."""
    generator = np.random.default_rng(seed)
    members = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((members.max() + 1, y.max() + 1), dtype=np.intp)
    np.add.at(counts, (members, y), 1)
    return [
        split
        for repeat in range(repeats)
        for split in splits_of(_deal(counts, folds, generator)[members], repeat)
    ]


def splits_of(fold_of_row: Codes, repeat: int = 0) -> Iterator[Split]:
    """Holds out each fold in turn."""
    for fold in np.unique(fold_of_row):
        held_out = fold_of_row == fold
        yield Split(np.flatnonzero(~held_out), np.flatnonzero(held_out), repeat)


def _deal(counts: Codes, folds: int, generator: np.random.Generator) -> Codes:
    """Gives each group, rarest class first, to the fold that has the fewest rows of that class.

    Unlike scikit-learn's StratifiedGroupKFold, this puts the rarest class into every fold
    whenever it has enough groups.
    """
    fold_of_group = np.full(len(counts), -1, dtype=np.intp)
    sizes, totals = counts.sum(axis=1).tolist(), [0] * folds
    for code in np.argsort(np.count_nonzero(counts, axis=0), kind="stable"):
        own, dealt = counts[:, code], fold_of_group >= 0
        held = np.bincount(fold_of_group[dealt], own[dealt], folds).tolist()
        for group in generator.permutation(np.flatnonzero((own > 0) & ~dealt)).tolist():
            fold = min(zip(held, totals, range(folds), strict=True))[-1]
            fold_of_group[group] = fold
            held[fold] += int(own[group])
            totals[fold] += sizes[group]
    return fold_of_group
