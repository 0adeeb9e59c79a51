"""A program that has numba put ``grow_trees`` into its cache. ``_head_start`` runs it."""

import gc
import os

import numpy as np

from ulmus._elm.boosting.schedule import Pace


def grow_no_trees() -> None:
    """The arguments have the types that an ``Ensemble`` gives."""
    from ulmus._elm.boosting.steps import Room, grow_trees

    def empty(n_axes: int, dtype: str) -> np.ndarray:
        return np.empty((0,) * n_axes, dtype)

    rows = empty(2, "u1"), empty(2, "f4"), empty(1, "f4"), empty(2, "f4")
    draws = empty(2, "i8"), empty(2, "i8"), empty(2, "f4"), empty(1, "i8")
    trees = empty(2, "i8"), empty(2, "u1"), empty(3, "f4"), empty(2, "f8")
    grow_trees(*rows, 0, Pace(1.0, 1.0), *draws, *trees, Room.of(0, 0, 0, 1))


if __name__ == "__main__":
    gc.disable()  # the process is too short to need it
    grow_no_trees()
    os._exit(0)  # a command may be waiting, and there is nothing to clean up
