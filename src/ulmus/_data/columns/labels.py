"""Which classes there are, and which rows have none."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from ulmus._checks import is_auto
from ulmus._data.columns.values import find_blanks
from ulmus._data.columns.words import GAPS, fold
from ulmus._phrases import quoted
from ulmus._types import Bools, Floats, Ints, Values

MOST_CLASSES = 10_000
UNLABELED = -1
_SPELLED_BLANKS = ("nan", "<NA>")  # as NumPy and pandas write them in an array of text
_LARGEST_STEP = 2 / 3  # of the rows of a scale from -1 to 1, as where most reviews are negative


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
                f"y holds the label {quoted(distinct[codes.index(None)])}, which is not one of "
                f"the model's classes: {', '.join(map(quoted, self.values[:20]))}. "
                "Name every class in the first call, or fit anew."
            )
        return np.array([*codes, UNLABELED], dtype=np.int32)[places]

    def refuse_other_type(self, labels: Iterable[Any]) -> None:
        """Refuse text for classes that are not text, and the reverse: "1" would never match 1."""
        for label in labels:
            if len(self) and isinstance(label, str) != isinstance(self.values[0], str):
                own, theirs = ("", " not") if isinstance(label, str) else (" not", "")
                raise ValueError(
                    f"the label {quoted(label)} in y is{own} text, and the model's classes, such "
                    f"as {quoted(self.values[0])}, are{theirs}. Convert y to their type."
                )


def learn_classes(tally: Tally, unlabeled: Any = None) -> Classes:
    """Find the classes. ``unlabeled`` is None, ``"auto"``, or a value that counts as a blank."""
    markers = _markers_of_a_fit(tally, unlabeled)
    labels = [label for label in tally.rows if label not in markers]
    if not labels:
        raise ValueError("no row has a label. Label at least one row of each class.")
    if len(labels) == 1:
        raise ValueError(
            f"only one class, {quoted(labels[0])}, is labeled. "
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


def markers_of(tally: Tally, unlabeled: Any, listed: Collection[Any] = ()) -> tuple[Any, ...]:
    """Return the values that mark a row as unlabeled, where any number of classes may be labeled.

    For ``"auto"`` that is -1, unless the ``listed`` classes have it. If none are listed, -1 is
    a class beside true blanks, and in a scale such as -2 to 2. Any `spelled_blanks` come first.
    """
    if is_auto(unlabeled) and (blanks := spelled_blanks(tally.rows, listed)):
        return blanks
    if is_auto(unlabeled) and listed:
        return () if any(name in spellings(-1) for name in listed) else spellings(-1)
    markers = _unlisted_markers(tally, unlabeled)
    n_marked = sum(tally.rows[marker] for marker in markers)
    may_be_a_scale = tally.rows.keys() <= {*markers, *spellings(0), *spellings(1)}
    most = (_LARGEST_STEP if may_be_a_scale else 0.5) * tally.rows.total()
    if is_auto(unlabeled) and 0 < n_marked < most:
        warnings.warn(
            f"The {n_marked} rows labeled -1 were taken as unlabeled. If -1 is a class, pass "
            "unlabeled=None, or to a Labeler its classes. If not, leave those rows blank.",
            stacklevel=2,
        )
    return markers


def spelled_blanks(labels: Collection[Any], listed: Collection[Any] = ()) -> tuple[str, ...]:
    """Return the labels that were blanks until they were turned into text."""
    return tuple(text for text in _SPELLED_BLANKS if text in labels and text not in listed)


def find_labels(y: Values, unlabeled: Any) -> Bools:
    """Find the rows that a fit will take as labeled, and leave the warnings to it."""
    tally = Tally.of(y)
    markers = () if _needs_minus_one(tally, unlabeled) else _unlisted_markers(tally, unlabeled)
    distinct, places = _factorize(y)
    return np.array([*(label not in markers for label in distinct), False])[places]


def _unlisted_markers(tally: Tally, unlabeled: Any) -> tuple[Any, ...]:
    if not is_auto(unlabeled):
        return spellings(unlabeled)
    if blanks := spelled_blanks(tally.rows):
        return blanks
    markers = spellings(-1)
    if not (n_marked := sum(tally.rows[marker] for marker in markers)):
        return markers  # the y of ``score`` may have some
    has_negatives = any(re.match(r"-\d", str(own)) for own in _others(tally))
    is_step = has_negatives and 2 * n_marked < tally.rows.total()
    return () if tally.n_blank or is_step else markers


def _others(tally: Tally) -> set[Any]:
    return tally.rows.keys() - set(spellings(-1))


def _needs_minus_one(tally: Tally, unlabeled: Any) -> bool:
    """A fit needs two classes, so beside a single other one, -1 is a class."""
    return is_auto(unlabeled) and len(_others(tally)) < 2


def _markers_of_a_fit(tally: Tally, unlabeled: Any) -> tuple[Any, ...]:
    markers = () if _needs_minus_one(tally, unlabeled) else markers_of(tally, unlabeled)
    if is_auto(unlabeled) and not any(label in markers for label in tally.rows):
        _warn_of_a_missed_marker(tally, _others(tally))
    return markers


def _warn_of_a_missed_marker(tally: Tally, others: set[Any]) -> None:
    """Warn if no row is unlabeled, and most have a class that reads like a blank."""
    if tally.n_blank or len(tally.rows) < 2:
        return
    ((label, count),) = tally.rows.most_common(1)
    is_lone_minus_one = label not in others and not others <= set(spellings(1))
    is_suspect = is_lone_minus_one or fold(str(label)) in {*GAPS, "unlabeled"}
    if is_suspect and 2 * count > tally.rows.total():
        warnings.warn(
            f"Most rows are labeled {quoted(label)}, which is taken as a class. If it marks the "
            f"unlabeled rows, pass unlabeled={quoted(label)}; if not, unlabeled=None.",
            stacklevel=2,
        )
