"""Kernel ridge for more labels than the candidates can afford.

Some of the labels, the landmarks, weigh the candidates. The kernels are then mixed by those
weights, and the mixture is fitted to all labels in the span of some labeled rows' columns
(Nyström). That is exact while every labeled row is among them.
"""

from dataclasses import dataclass

import numpy as np

from ulmus._fits.reference.candidates import NOISES
from ulmus._fits.reference.kernel_ridge import SpanRidge
from ulmus._types import Floats, Ints

_GOLDEN = (5**0.5 - 1) / 2  # its multiples' fractions are evenly spread, in any range


def pick_landmarks(rows: Ints, codes: Ints, most: int) -> Ints:
    """Return the places of up to ``most`` labels: a few of each class, and the rest at random.

    One more label changes the pick by one at most, so the kernels' kept columns still serve.
    """
    if len(rows) <= most:
        return np.arange(len(rows))
    luck = rows * _GOLDEN % 1
    order = np.lexsort((luck, codes))
    rank = np.arange(len(rows)) - np.searchsorted(codes[order], codes[order])
    # At least two, or a class could not be judged. With too many classes, some have none.
    first = order[rank < max(2, most // (4 * (codes.max() + 1)))]
    luck[first] = codes[first] * _GOLDEN % 1 - 1
    return np.sort(np.argsort(luck, kind="stable")[:most])


@dataclass(frozen=True, eq=False)
class SpanFit:
    columns: Floats  # (n, m)
    ridge: SpanRidge
    T: Floats
    left_out: Floats

    def outputs(self, without: Ints | None = None) -> Floats:
        """Return the outputs on all rows, as if some labels were not given."""
        return self.columns @ self.ridge.coef(self.T, np.arange(0) if without is None else without)


def fit_in_span(columns: Floats, basis: Ints, labeled: Ints, T: Floats) -> SpanFit:
    """Fit T with a kernel's ``columns`` at the rows ``basis``, at the best left-out noise."""
    gram = columns[basis].astype(np.float64)
    values, vectors = np.linalg.eigh((gram + gram.T) / 2)
    kept = values > max(1e-5 * values[-1], 1e-6)  # the rest is float32's rounding
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    F = columns[labeled] @ whitening
    gram = F.T @ F
    ridges = (SpanRidge.of(whitening, F, gram, float(noise)) for noise in NOISES)
    fits = (SpanFit(columns, ridge, T, ridge.left_out(T)) for ridge in ridges)
    return min(fits, key=lambda fit: np.square(fit.left_out - T).sum())
