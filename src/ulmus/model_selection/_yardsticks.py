"""Simple models that a good one must beat. They get Ulmus's own encoding of the columns.

Each takes encoded rows Z, their targets T and new rows. For classes T has a 0/1 column for each,
and the answers are probabilities.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from ulmus._elm.moments import Moments
from ulmus._elm.readout.calibration import calibrate
from ulmus._elm.readout.gcv import gcv_penalty
from ulmus._elm.readout.ridge import left_out_outputs, solve_pseudoinverse
from ulmus._types import Floats

_MOST_NEIGHBORS = 5
_ROWS_A_NEIGHBOR = 20


def yardsticks(*, is_numeric: bool) -> dict[str, Callable[[Floats, Floats, Floats], Floats]]:
    return {
        "linear model": partial(_linear, is_numeric=is_numeric),
        "nearest neighbors": partial(_neighbors, is_numeric=is_numeric),
        "mean" if is_numeric else "commonest class": _constant,
    }


def _linear(Z: Floats, T: Floats, new: Floats, is_numeric: bool) -> Floats:
    T = T if is_numeric else 2 * T - 1
    moments = Moments.of(Z, T)
    solved = solve_pseudoinverse(moments, gcv_penalty(moments))
    if is_numeric:
        return solved.weights.outputs(new)
    left_out = left_out_outputs(solved.weights.outputs(Z), T, solved.leverages(Z, None))
    return calibrate(left_out, T).probabilities(solved.weights.outputs(new))


def _neighbors(Z: Floats, T: Floats, new: Floats, is_numeric: bool) -> Floats:
    most = len(Z) // max(_ROWS_A_NEIGHBOR, 4 * T.shape[1])  # a vote needs several rows a class
    count = int(np.clip(most, 1, _MOST_NEIGHBORS))
    means = KNeighborsRegressor(count).fit(Z, T).predict(new)
    # Half a vote, shared as the classes are, keeps a few neighbors from giving certainty.
    return means if is_numeric else (count * means + T.mean(axis=0) / 2) / (count + 0.5)


def _constant(Z: Floats, T: Floats, new: Floats) -> Floats:
    return np.tile(T.mean(axis=0), (len(new), 1))
