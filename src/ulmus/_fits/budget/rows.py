"""The rows that a small model learns from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ulmus._elm.boosting import Loss
from ulmus._types import Floats, Ints

_SHARPNESSES = 2.0 ** np.arange(-1.5, 1.1, 0.5)


@dataclass(frozen=True, eq=False)
class Rows:
    Z: Floats  # (n, d), float32
    T: Floats  # (n, k): standardized numbers, or 0/1 for classes
    weights: Floats  # positive, with a mean near 1
    loss: Loss
    center: Floats  # the model's outputs are center + units · those that are learned from T
    units: Floats

    @classmethod
    def of(cls, Z: Floats, T: Floats, weights: Floats | None, loss: Loss) -> "Rows":
        """T holds numbers in their own units, or ±1 for classes."""
        shares = np.ones(len(Z)) if weights is None else weights / weights.mean()
        if loss is Loss.SQUARED:
            center, units = T.mean(axis=0), np.where(T.std(axis=0), T.std(axis=0), 1.0)
            T = (T - center) / units
        else:
            center, units, T = np.zeros(T.shape[1]), np.ones(T.shape[1]), (T + 1) / 2
        return cls(Z.astype(np.float32), T.astype(np.float32), shares, loss, center, units)

    def __len__(self) -> int:
        return len(self.Z)

    def __getitem__(self, rows: Ints) -> "Rows":
        return replace(self, Z=self.Z[rows], T=self.T[rows], weights=self.weights[rows])

    @cached_property
    def constant(self) -> Floats:
        """The best outputs that read no column."""
        return self.loss.start(self.T.T, self.weights)

    def mean_loss(self, outputs: Floats) -> float:
        """Judge (n, k) outputs; log odds at their best sharpness, as they will be calibrated."""
        factors = [1.0] if self.loss is Loss.SQUARED else _SHARPNESSES
        losses = (self.loss.of_rows(factor * outputs.T, self.T.T) for factor in factors)
        return min(float(np.average(own, weights=self.weights)) for own in losses)
