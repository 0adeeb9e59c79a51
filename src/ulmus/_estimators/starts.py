"""What a classifier may start from besides labels: a list of classes, and columns of guesses."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ulmus._data.columns.labels import Classes, Tally, learn_classes, markers_of
from ulmus._data.columns.values import as_values, find_blanks
from ulmus._data.sources.opening import in_memory
from ulmus._fits.guesses import classes_of_guesses
from ulmus._phrases import listed, quoted
from ulmus._types import Values

_COMMON = 0.25  # of a usual class's guesses


def described_classes(classes: Any) -> dict[Any, str]:
    """Check the parameter ``classes``, and return each name with its description."""
    if classes is None:
        return {}
    if isinstance(classes, str) or not isinstance(classes, Iterable):
        raise ValueError(
            f"classes must be a list of names or a dict of names and descriptions, not {classes!r}."
        )
    # A pandas series is a dict if its index has names, and else a list.
    is_named = hasattr(classes, "to_dict") and all(isinstance(k, str) for k in classes.to_dict())
    described = (
        dict(classes) if is_named or isinstance(classes, Mapping) else dict.fromkeys(classes)
    )
    if len(described) < 2 or find_blanks(_objects(described)).any():
        raise ValueError(
            f"classes must name two classes or more, none blank: got {list(described)}."
        )
    return {name: own.strip() if isinstance(own, str) else "" for name, own in described.items()}


def read_guesses(guesses: Any, n_rows: int) -> Values:
    """Return (rows, columns) of guesses, from a column, a table, or a list or dict of columns."""
    if isinstance(guesses, str):
        raise ValueError(
            f"guesses is the text {quoted(guesses)}. Pass the column itself, and leave it out of X."
        )
    columns = list(guesses.values()) if isinstance(guesses, Mapping) else [guesses]
    if isinstance(guesses, list | tuple) and len(guesses) != n_rows and all(map(np.ndim, guesses)):
        columns = list(guesses) or [[]]
    values = [as_values(in_memory(own, "guesses")).astype(object) for own in columns]
    if lengths := [len(own) for own in values if len(own) != n_rows]:
        raise ValueError(
            f"there are {lengths[0]:,} guesses for {n_rows:,} rows. Give one for each row, and a "
            "blank where there is none."
        )
    return np.column_stack(values)


def classes_for(tally: Tally, names: list[Any], guesses: Values | None, unlabeled: Any) -> Classes:
    """Return the listed classes; or else those of the labels, and those that guesses often name."""
    markers = markers_of(tally, unlabeled, names)
    labels = [label for label in tally.rows if label not in markers]
    if not names and guesses is not None:
        names = labels + guessed_classes(guesses, labels, markers)
    if len(names) < 2:
        raise ValueError(
            "the labels and the guesses name fewer than two classes. List them with classes=[...]."
        )
    classes = Classes(learn_classes(Tally.of(_objects(names)), None).values, markers)
    classes.refuse_other_type(labels)
    if others := [label for label in labels if label not in names]:
        raise ValueError(
            f"y holds {listed(others)}, and classes does not. Add it there, or correct the label."
        )
    return classes


def guessed_classes(guesses: Values, labels: list[Any], markers: tuple[Any, ...]) -> list[Any]:
    """Few labels miss some classes. Beside them, a rare name is more likely the guesser's own."""
    counts = classes_of_guesses(guesses, labels)
    least = 0.0
    if len(labels) > 1:
        least = _COMMON * np.count_nonzero(~find_blanks(guesses)) / (len(labels) + 1)
    names = [name for name, count in counts.items() if count >= least and name not in markers]
    if labels and not isinstance(labels[0], str):  # Read from a file, a guess of 2 may be "2".
        names = [int(own) if isinstance(own, str) and own.isdecimal() else own for own in names]
    if not (kinds := [isinstance(name, str) for name in labels or names]):
        return []
    return [name for name in names if isinstance(name, str) == kinds[0]]


def _objects(values: Iterable[Any]) -> Values:
    return np.fromiter(values, object)
