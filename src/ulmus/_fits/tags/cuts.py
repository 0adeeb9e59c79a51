"""From which probability a row is given a tag."""

import numpy as np

from ulmus._types import Floats

_MOST_ROWS = 4000
_LEAST = 0.1  # under it a tag is nine times in ten wrong, whatever that does for its F1


def best_cuts(P: Floats) -> Floats:
    """Return, for each tag, the mean of the cuts that give it and all tags the best expected F1.

    Such a cut is half of that F1 (Lipton, Elkan and Naryanaswamy, 2014), so it is at most a half.
    """
    P = P[:: len(P) // _MOST_ROWS + 1]
    return np.maximum((_best_f1(P) + _best_f1(P.reshape(-1, 1))) / 4, _LEAST)


def _best_f1(P: Floats) -> Floats:
    found = np.cumsum(-np.sort(-P, axis=0), axis=0, dtype=np.float64)
    return (2 * found / (np.arange(1, len(P) + 1)[:, None] + found[-1])).max(axis=0)
