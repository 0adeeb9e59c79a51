"""Folds that do not leak: at random, by group, or forward in time."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import GroupKFold

from ulmus._data.columns.values import find_blanks
from ulmus._types import Ints, Values
from ulmus.model_selection._folds import LabeledKFold


def make_folds(
    y: Values, copies: Ints, groups: Values | None, times: Values | None, n_folds: int, seed: int
) -> list[tuple[Ints, Ints]]:
    """Return each fold's training rows, labeled or not, and its labeled test rows.

    Of the rows that share a number in ``copies``, one is tested, and none is then learned from.
    """
    given = np.flatnonzero(~find_blanks(y))
    labeled = np.sort(given[np.unique(copies[given], return_index=True)[1]])
    if len(labeled) < 2:
        raise ValueError("fewer than two different rows have a label. Label more rows.")
    if times is not None:
        folds = _forward(labeled, times, n_folds)
    elif groups is not None:
        n_groups = len(np.unique(groups[labeled]))
        if n_groups < 2:
            raise ValueError("a split by group needs labeled rows from at least two groups.")
        splits = GroupKFold(min(n_folds, n_groups)).split(labeled, groups=groups[labeled])
        folds = ((np.arange(len(y)), labeled[test]) for _, test in splits)
    else:
        # The splitter deals rows out in the order of their targets. Fractions read as amounts.
        keys = np.full(len(y), np.nan)
        keys[labeled] = np.unique(y[labeled], return_inverse=True)[1] + 0.5
        splitter = LabeledKFold(min(n_folds, len(labeled)), unlabeled=None, random_state=seed)
        folds = splitter.split(keys, keys)

    def apart(train: Ints, test: Ints) -> Ints:
        for kin in (copies, groups):
            train = train if kin is None else train[~np.isin(kin[train], kin[test])]
        return train

    return [(apart(train, test), test) for train, test in folds]


def _forward(labeled: Ints, times: Values, n_folds: int) -> Iterator[tuple[Ints, Ints]]:
    """Cut time into spans with equally many labels. Rows of one moment are never parted."""
    ordered = np.sort(times[labeled])
    cuts = np.unique(ordered[np.arange(1, n_folds + 1) * len(ordered) // (n_folds + 1)])
    cuts = cuts[cuts > ordered[0]]
    if not len(cuts):
        raise ValueError("a split by time needs labeled rows from several different times.")
    spans = np.searchsorted(cuts, times[labeled], side="right")
    for span, cut in enumerate(cuts, 1):
        yield np.flatnonzero(times < cut), labeled[spans == span]
