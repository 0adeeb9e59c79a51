"""The kinds of row that a classifier has met, and each row's chance of being of no known class.

The training rows lie in cells, of which only the means are kept. A row may be new in two ways:

    far  = logistic(power · (log of its squared distance to the nearest cell − reach))
    near = the cells' ``chances``, averaged with weights of 1 / squared distance ^ power
    unknown = far + (1 − far) · near
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ulmus._types import Bools, Floats

# A chance counts against the confidence in part from the first of these, and whole from the second.
RAMP = 0.15, 0.25
MOST = 0.99  # so that the likeliest class stays the likeliest
LIKELY = 0.5


@dataclass(frozen=True, eq=False)
class Cells:
    scale: Floats  # (encoded columns,)
    centers: Floats  # (cells, encoded columns), scaled; each is the mean of several rows
    by_angle: bool  # whether scaled rows and centers are then brought to unit length
    blur: float = 0.0  # is added to each squared distance
    power: float = 0.0

    def points(self, Z: Floats) -> Floats:
        return self.sized(Z * self.scale.astype(Z.dtype))

    def sized(self, points: Floats) -> Floats:
        if not self.by_angle:
            return points
        return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)

    def squared_distances(self, Z: Floats, familiar: Floats) -> Floats:
        """``familiar`` is each row's share of known words: by angle, the rest points elsewhere."""
        return self.completed(*self.distance_terms(Z, familiar))

    def distance_terms(self, Z: Floats, familiar: Floats) -> tuple[Floats, Floats]:
        """Return the term of the squared distances that depends on the cell, and the row's own."""
        points, centers = self.points(Z), self.sized(self.centers.astype(Z.dtype, copy=False))
        seen = points * np.sqrt(familiar[:, None]).astype(Z.dtype) if self.by_angle else points
        by_cell = seen @ (-2 * centers.T)
        by_cell += np.einsum("ij,ij->i", centers, centers)
        return by_cell, np.einsum("ij,ij->i", points, points)[:, None]

    def completed(self, by_cell: Floats, own: Floats) -> Floats:
        return np.maximum(by_cell + own, 0) + self.blur

    def memberships(self, squared: Floats) -> Floats:
        ratios = squared.min(axis=1, keepdims=True) / squared
        weights = np.exp(np.maximum(self.power * np.log(ratios), -30))
        return weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Kinds:
    cells: Cells
    chances: Floats  # (cells,)
    reach: float
    # To tell whether a later table has more new rows: the log squared distance and the share of
    # known words that most training rows kept to, how many did not, and how many were looked at.
    usual_reach: float
    usual_familiar: float
    usual_shares: Floats  # (2,)
    n_rows: int

    def unknown(self, Z: Floats, familiar: Floats, least: float = 0.0) -> Floats:
        """Return each encoded row's chance. One that is under ``least`` may come out too low."""
        cells = self.cells
        by_cell, own = cells.distance_terms(Z, familiar)  # most rows need only their least
        nearest = cells.completed(by_cell.min(axis=1), own[:, 0])
        chances = expit(cells.power * (np.log(nearest) - self.reach))
        rows = np.flatnonzero(chances + self.chances.max() >= least)
        near = cells.memberships(cells.completed(by_cell[rows], own[rows])) @ self.chances
        chances[rows] += (1 - chances[rows]) * near
        return np.minimum(chances, MOST)

    def are_strange(self, Z: Floats, familiar: Floats) -> Bools:
        """Return (rows, 2): whether each is strange by where it lies, and by its words."""
        squared = self.cells.squared_distances(Z, familiar)
        is_far = np.log(squared.min(axis=1)) > self.usual_reach
        is_uncovered = self.cells.memberships(squared) @ self.chances > LIKELY
        return np.column_stack([is_far | is_uncovered, familiar < self.usual_familiar])


def counted_chances(unknown: Floats) -> Floats:
    """Return how much of each row's chance of being of no known class counts against it."""
    start, end = RAMP
    return np.clip((unknown - start) * (end / (end - start)), 0, unknown)


def lowered(probabilities: Floats, share: Floats) -> Floats:
    """Spread this share of each row evenly over the classes."""
    rows = np.flatnonzero(share)
    probabilities[rows] += share[rows, None] * (1 / probabilities.shape[1] - probabilities[rows])
    return probabilities
