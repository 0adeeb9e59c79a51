"""The rows that a search works on, and how it scores outputs for them."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._elm.readout.calibration import calibrate
from ulmus._types import Floats, Ints

_FEW_ROWS = 1000
_MOST_HELD_ROWS = 2000
_SHARES = np.linspace(0, 1, 21)


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in random order, so that any run of them is a random sample too."""

    Z: Floats  # (n, d), float32
    T: Floats  # (n, k): standardized outputs, or 0/1 for classes
    weights: Floats | None  # positive, with mean 1
    classification: bool
    rival: Floats | None = None  # like T: the box nodes' predictions, made without each row

    def __len__(self) -> int:
        return len(self.Z)

    def __getitem__(self, rows: slice | Ints) -> "Sample":
        weights = None if self.weights is None else self.weights[rows]
        rival = None if self.rival is None else self.rival[rows]
        return replace(self, Z=self.Z[rows], T=self.T[rows], weights=weights, rival=rival)

    @property
    def is_small(self) -> bool:
        """Whether every row can be a node's center, and none can be spared for validation."""
        return len(self) <= _FEW_ROWS

    @property
    def n_held(self) -> int:
        """How many of the last rows are kept for validation, unless the sample is small."""
        return min(len(self) // 5, _MOST_HELD_ROWS)

    def losses(self, outputs: Floats) -> Floats:
        """Return each row's squared error. A class's output is not wrong for being too sure."""
        errors = (np.clip(outputs, 0, 1) if self.classification else outputs) - self.T
        squares = np.einsum("...k,...k->...", errors, errors)
        return squares if self.weights is None else squares * self.weights

    def blended(self, outputs: Floats) -> tuple[float, float]:
        """Return the outputs' share in their best blend with the rival, and its mean loss."""
        if self.rival is None:
            return 1.0, float(self.losses(outputs).mean())
        if self.classification:  # Least squares ranks many classes well, but is far too unsure.
            scores, is_multilabel = 2 * outputs - 1, not (self.T.sum(axis=1) == 1).all()
            odds = calibrate(scores, self.T * 2 - 1, self.weights, is_multilabel=is_multilabel)
            outputs = odds.probabilities(scores)[:, -self.T.shape[1] :]
        gaps = outputs - self.rival
        losses = [self.losses(self.rival + share * gaps).mean() for share in _SHARES]
        return float(_SHARES[np.argmin(losses)]), float(min(losses))
