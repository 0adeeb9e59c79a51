"""Which classes there are, and which rows have none."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from ulmus._data.columns.values import find_blanks
from ulmus._data.columns.words import GAPS, fold
from ulmus._types import Floats, Ints, Values

MOST_CLASSES = 10_000
UNLABELED = -1


def _flat(y: Values, *, warn: bool = False) -> Values:
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError(
            f"y should be a 1d array with one class a row, and has {y.shape[1]} columns. For "
            "one-hot columns, pass the name of each row's class, or a blank."
        )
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

    @property
    def has_class_minus_one(self) -> bool:
        """Whether -1 occurs, but marks nothing: beside true blanks, or in a scale like -2 to 2."""
        markers = spellings(-1)
        count = sum(self.rows[marker] for marker in markers)
        is_signed = any(re.match(r"-\d", str(own)) for own in self.rows if own not in markers)
        return count > 0 and (self.n_blank > 0 or (is_signed and 2 * count < self.rows.total()))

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
        self.refuse_other_type(value for value in distinct if value not in known)
        codes = [known.get(value, unseen) for value in distinct]
        if None in codes:
            raise ValueError(
                f"y holds the label {_quoted(distinct[codes.index(None)])}, which is not one of "
                f"the model's classes: {', '.join(map(_quoted, self.values[:20]))}. "
                "Name every class in the first call, or fit anew."
            )
        return np.array([*codes, UNLABELED], dtype=np.int32)[places]

    def refuse_other_type(self, labels: Iterable[Any]) -> None:
        """Refuse text for classes that are not text, and the reverse: "1" would never match 1."""
        for label in labels:
            if len(self) and isinstance(label, str) != isinstance(self.values[0], str):
                own, theirs = ("", " not") if isinstance(label, str) else (" not", "")
                raise ValueError(
                    f"the label {_quoted(label)} in y is{own} text, and the model's classes, such "
                    f"as {_quoted(self.values[0])}, are{theirs}. Convert y to their type."
                )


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


def spellings(marker: Any) -> tuple[Any, ...]:
    """Return the values that a marker stands for: -1, "-1" and "-1.0" are the same."""
    if marker is None:
        return ()
    if isinstance(marker, list | tuple | set | dict | np.ndarray):
        raise ValueError(
            f'unlabeled must be "auto", None or one value, not {marker!r}. For several markers, '
            "replace them in y by None."
        )
    forms = [marker, str(marker)]
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.0)?", str(marker)):
        whole = str(marker).removesuffix(".0")
        forms += [int(whole), whole, f"{whole}.0"]
    return tuple(dict.fromkeys(forms))


def _markers(tally: Tally, unlabeled: Any) -> tuple[Any, ...]:
    if not (isinstance(unlabeled, str) and unlabeled == "auto"):
        return spellings(unlabeled)
    markers = spellings(-1)
    others = [label for label in tally.rows if label not in markers]
    n_marked = sum(tally.rows[marker] for marker in markers)
    is_class = n_marked > 0 and (tally.has_class_minus_one or len(others) < 2)
    if is_class or not n_marked:
        _warn_of_a_missed_marker(tally, others)
    elif 2 * n_marked < tally.rows.total():
        warnings.warn(
            f"The {n_marked} rows labeled -1 were taken as unlabeled. Pass unlabeled=None to "
            "keep -1 as a class, or unlabeled=-1 to silence this warning.",
            stacklevel=2,
        )
    return () if is_class else markers  # also if y has none, as the y of ``score`` may


def _warn_of_a_missed_marker(tally: Tally, others: list[Any]) -> None:
    """Warn if no row is unlabeled, and most have a class that reads like a blank."""
    if tally.n_blank or len(tally.rows) < 2:
        return
    ((label, count),) = tally.rows.most_common(1)
    is_lone_minus_one = label not in others and not set(others) <= set(spellings(1))
    is_suspect = is_lone_minus_one or fold(str(label)) in {*GAPS, "unlabeled"}
    if is_suspect and 2 * count > tally.rows.total():
        warnings.warn(
            f"Most rows are labeled {_quoted(label)}, which is taken as a class. If it marks the "
            f"unlabeled rows, pass unlabeled={_quoted(label)}; if not, unlabeled=None.",
            stacklevel=2,
        )
