"""Folds that test on the labeled rows."""

from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from ulmus._checks import check_count, generator
from ulmus._data.columns.labels import MOST_CLASSES, UNLABELED, Tally, learn_classes
from ulmus._data.columns.markers import without_marker
from ulmus._data.columns.values import as_numbers, as_values, find_blanks
from ulmus._types import Bools, Floats, Ints, Values


class LabeledKFold(BaseCrossValidator):
    """K folds that test on labeled rows only, and keep the unlabeled rows in every training set.

    The labeled rows are shuffled, sorted by target and dealt out in turn. So each fold gets its
    share of every class, or of a numeric target's range, however few the labels are.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds; at most the number of labeled rows.
    unlabeled : object, default="auto"
        What marks an unlabeled row besides a blank, as in ``SemiSupervisedELMClassifier``. With
        "auto", -1 is an ordinary number in a target that has fractions or several columns.
    random_state : int, generator or None, default=0
        Seeds the shuffle.
    """

    def __init__(
        self, n_splits: int = 5, *, unlabeled: Any = "auto", random_state: Any = 0
    ) -> None:
        check_count("n_splits", n_splits, least=2)
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the positions of each fold's training rows and test rows."""
        if y is None:
            raise ValueError("LabeledKFold needs y, to tell which rows are labeled.")
        if groups is not None:
            raise ValueError("LabeledKFold cannot keep groups together. Leave groups out.")
        targets = as_values(y)
        check_consistent_length(X, targets)
        is_labeled, keys = self._read(targets)
        rows = generator(self.random_state).permutation(np.flatnonzero(is_labeled))
        if len(rows) < self.n_splits:
            raise ValueError(
                f"n_splits={self.n_splits} needs as many labeled rows, and y has {len(rows)}. "
                "Use fewer splits, or label more rows."
            )
        rows = rows[np.argsort(keys[rows], kind="stable")]
        for fold in range(self.n_splits):
            test = np.sort(rows[fold :: self.n_splits])
            yield np.delete(np.arange(len(targets)), test), test

    def _read(self, targets: Values) -> tuple[Bools, Floats | Ints]:
        """Return which rows are labeled, and the keys to sort them by."""
        targets = without_marker(targets, self.unlabeled)
        given = targets[~find_blanks(targets)]
        if given.size and targets.size == len(targets) and not _are_quantities(given):
            targets = targets.ravel()
            codes = learn_classes(Tally.of(targets), self.unlabeled).codes(targets)
            return codes != UNLABELED, codes
        numbers = as_numbers(targets)
        return np.asarray(~np.isnan(numbers).all(axis=1)), numbers[:, 0]


def _are_quantities(given: Values) -> bool:
    """Tell numbers from classes: some have fractions, or there are too many distinct ones."""
    if given.dtype.kind not in "iuf" and not all(isinstance(value, Real) for value in given):
        return False
    numbers = given.astype(np.float64)
    return bool((numbers % 1).any()) or len(np.unique(numbers)) > MOST_CLASSES
