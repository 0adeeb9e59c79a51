"""How an array is stored: in the narrowest type that loses nothing.

Whole multiples of a power of two are stored as small integers and one factor. A fit makes a model
small by rounding its numbers to such a grid, so the export computes just what Python does.
"""

from typing import NamedTuple

import numpy as np

from ulmus._types import Floats, Ints, Precision, Values


class Stored(NamedTuple):
    values: Values
    unit: float = 1.0  # what each value is to be multiplied by


def grid_unit(values: Floats, kind: type[np.signedinteger] = np.int8) -> float:
    """Return the least power of two in whose multiples this type reaches all of the values."""
    largest = float(np.abs(values).max(initial=0))
    return float(2 ** np.ceil(np.log2(largest) - np.log2(np.iinfo(kind).max))) if largest else 1.0


def rounded(values: Floats, kind: type[np.signedinteger] = np.int8) -> Floats:
    """Return the nearest values that can be stored as this type."""
    unit = grid_unit(values, kind)
    return np.round(values / unit) * unit


def stored(values: Floats, precision: Precision) -> Stored:
    values = values.astype(np.float64)
    for kind in (np.int8, np.int16):
        if np.array_equal(rounded(values, kind), values):
            is_whole = np.abs(values).max() <= np.iinfo(kind).max and not (values % 1).any()
            unit = 1.0 if is_whole else grid_unit(values, kind)
            return Stored((values / unit).astype(kind), unit)
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
        return Stored(narrow if np.array_equal(narrow, values) else values.astype(precision))


def as_indices(places: Ints) -> Values:
    return places.astype(np.min_scalar_type(int(places.max(initial=0))))
