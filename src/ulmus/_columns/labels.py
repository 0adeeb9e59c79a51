"""Which classes there are, and which rows have none."""

import warnings
from collections import Counter
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from ulmus._columns.values import find_blanks
from ulmus._types import Floats, Ints, Values

MOST_CLASSES = 10_000
UNLABELED = -1


def _flat(y: Values, *, warn: bool = False) -> Values:
    return y if y.ndim == 1 else column_or_1d(y, warn=warn)


def _factorize(y: Values) -> tuple[list[Any], Ints]:
    """Return the distinct values, and each row's place among them; UNLABELED for a blank."""
    if y.dtype == object:
        items = y.tolist()
        try:
            place_of = {value: place for place, value in enumerate(dict.fromkeys(items))}
        except TypeError:
            raise ValueError(
                "Unknown label type: y holds several values in a cell. For several labels a row, "
                "pass a 0/1 column for each, as scikit-learn's MultiLabelBinarizer makes them."
            ) from None
        distinct = np.fromiter(place_of, dtype=object)
        places = np.fromiter(map(place_of.__getitem__, items), np.intp, len(items))
    else:
        distinct = np.unique(y)
        places = np.searchsorted(distinct, y)
    given = ~find_blanks(distinct)
    renumbered = np.where(given, np.cumsum(given) - 1, UNLABELED).astype(np.int32)
    return list(distinct[given]), renumbered[places]


@dataclass(frozen=True)
class Tally:
    """How many rows, and how much weight, each label has. Tallies add."""

    rows: Counter[Any]
    weights: Counter[Any]
    n_blank: int
    dtype: np.dtype[Any]

    @classmethod
    def of(cls, y: Values, weights: Floats | None = None) -> "Tally":
        distinct, places = _factorize(_flat(y, warn=True))
        given = places != UNLABELED

        def totals(amounts: Floats | None) -> Counter[Any]:
            sums = np.bincount(places[given], amounts).tolist()
            return Counter(dict(zip(distinct, sums, strict=True)))

        rows = totals(None)
        by_weight = rows if weights is None else totals(weights[given])
        return cls(rows, by_weight, int(np.count_nonzero(~given)), y.dtype)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.rows + other.rows,
            self.weights + other.weights,
            self.n_blank + other.n_blank,
            np.result_type(self.dtype, other.dtype),
        )


@dataclass(frozen=True, eq=False)
class Classes:
    """The sorted labels, in their own type, and the values that mark a row as unlabeled."""

    values: Values
    markers: tuple[Any, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def codes(self, y: Values, *, unseen: int | None = None) -> Ints:
        """Return each row's class number, or UNLABELED. New labels are refused, or ``unseen``."""
        distinct, places = _factorize(_flat(y))
        known = dict.fromkeys(self.markers, UNLABELED)
        known |= {value: code for code, value in enumerate(self.values)}
        codes = [known.get(value, unseen) for value in distinct]
        if None in codes:
            raise ValueError(
                f"y holds the label {_quoted(distinct[codes.index(None)])}, which is not one of "
                f"the model's classes: {', '.join(map(_quoted, self.values[:20]))}. "
                "Name every class in the first call, or fit anew."
            )
        return np.array([*codes, UNLABELED], dtype=np.int32)[places]


def _quoted(value: Any) -> str:
    return f'"{value}"'


def learn_classes(tally: Tally, unlabeled: Any = None) -> Classes:
    """Find the classes. ``unlabeled`` is None, ``"auto"``, or a value that counts as a blank."""
    markers = _markers(tally, unlabeled)
    labels = [label for label in tally.rows if label not in markers]
    if not labels:
        raise ValueError("no row has a label. Label at least one row of each class.")
    if len(labels) == 1:
        raise ValueError(
            f"only one class, {_quoted(labels[0])}, is labeled. "
            "Label at least one row of each class."
        )
    fractions = [x for x in labels if isinstance(x, float | np.floating) and not x.is_integer()]
    if fractions:
        raise ValueError(
            f"Unknown label type: y holds continuous values such as {fractions[0]}. Use a "
            "regressor for numbers, or turn the classes into text."
        )
    if len(labels) > MOST_CLASSES:
        raise ValueError(
            f"y has {len(labels):,} classes, and the limit is {MOST_CLASSES:,}. Check that it is "
            "not an identifier, or merge the rare classes."
        )
    return Classes(_sorted(labels, tally.dtype), markers)


def _sorted(labels: list[Any], dtype: np.dtype[Any]) -> Values:
    try:
        ordered = sorted(labels)
    except TypeError:
        kinds = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(
            f"Unknown label type: y mixes {kinds} values that cannot be sorted. Make all labels "
            "text, or all numbers."
        ) from None
    # Numbers that were objects only to sit beside blanks go back to being numbers.
    is_numeric = all(isinstance(label, Real | np.bool_) for label in ordered)
    return np.array(ordered, dtype=None if is_numeric and dtype.kind == "O" else dtype)


def _markers(tally: Tally, unlabeled: Any) -> tuple[Any, ...]:
    if unlabeled is None:
        return ()
    if not (isinstance(unlabeled, str) and unlabeled == "auto"):
        return (unlabeled,) if isinstance(unlabeled, str) else (unlabeled, str(unlabeled))
    markers = tuple(marker for marker in (-1, "-1") if marker in tally.rows)
    if not markers or tally.n_blank or len(tally.rows) - len(markers) < 2:
        return ()
    n_marked = sum(tally.rows[marker] for marker in markers)
    if 2 * n_marked < tally.rows.total():
        warnings.warn(
            f"The {n_marked} rows labeled -1 were taken as unlabeled. Pass unlabeled=None to "
            "keep -1 as a class, or unlabeled=-1 to silence this warning.",
            stacklevel=2,
        )
    return markers
