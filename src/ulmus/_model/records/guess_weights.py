"""How far a row's own guesses move its classes."""

from dataclasses import dataclass

import numpy as np

from ulmus._data.columns.labels import UNLABELED
from ulmus._types import Floats, Ints


@dataclass(frozen=True, eq=False)
class GuessWeights:
    """A guessed row's logits are ``weight`` times the model's, plus what its guesses add."""

    weight: float
    offsets: Floats  # (classes,)
    tables: Floats  # (columns of guesses, guessed class, classes)

    def inform(self, logits: Floats, guesses: Ints) -> Floats:
        """``guesses`` holds (rows, columns) class numbers. A row without any stays as it is."""
        informed, is_given = self.weight * logits + self.offsets, guesses != UNLABELED
        for table, codes, own in zip(self.tables, guesses.T, is_given.T, strict=True):
            informed[own] += table[codes[own]]
        return np.where(is_given.any(axis=1, keepdims=True), informed, logits)
