"""Reading and checking the labels, classes and positions that a caller passes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ulmus._data.columns.values import as_values, find_blanks
from ulmus._data.columns.written_targets import read_targets
from ulmus._data.sources.source import check_lengths
from ulmus._labeling.evidence.labels import Label, as_label
from ulmus._labeling.tasks import AMOUNTS, Task
from ulmus._phrases import quoted
from ulmus._types import Values


def given_labels(y: Any, n_rows: int, task: Task | None) -> Values | None:
    if y is None:
        return None
    values = read_targets(y) if task is AMOUNTS else as_values(y)
    check_lengths(n_rows, len(values))
    if values.size > len(values):
        raise ValueError("y has several columns, and a row takes one label. Label one at a time.")
    values = values.ravel()
    # scikit-learn's mark for no class, as in the estimators
    is_whole = (
        values.dtype.kind in "if" and not find_blanks(values).any() and not (values % 1).any()
    )
    if is_whole and task is not AMOUNTS:
        return np.where(values == -1, np.array(None), values)
    return values


def named_classes(classes: Any) -> list[tuple[Label, str]]:
    """Return each class with its description."""
    if classes is None:
        return []
    if _is_one(classes):
        raise ValueError(f"classes must be a list of names, not {quoted(classes)}.")
    pairs = classes.items() if isinstance(classes, Mapping) else ((name, "") for name in classes)
    return [(class_name(name), str(as_label(text) or "")) for name, text in pairs]


def class_name(name: Any) -> Label:
    if (label := as_label(name)) is None:
        raise ValueError("a class needs a name.")
    return label


def person_name(name: Any) -> str | None:
    if name is None:
        return None
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f'a person is known by a name, such as "ana", not {name!r}.')
    return name.strip().encode(errors="replace").decode()  # a file's name may be no Unicode


def told_labels(labels: Any, count: int) -> list[Label | None]:
    cells: Iterable[Any] = [labels] * count if _is_one(labels) else labels
    if len(values := list(map(as_label, cells))) != count:
        raise ValueError(f"got {len(values)} labels for {count} rows. Give one for each row.")
    return values


def positions_of(rows: Any, n_rows: int) -> list[int]:
    positions = np.atleast_1d(np.asarray(rows if np.ndim(rows) or np.isscalar(rows) else [*rows]))
    if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
        raise ValueError("rows must be positions: whole numbers from 0, as ask returns them.")
    if len(beyond := positions[(positions < 0) | (positions >= n_rows)]):
        raise ValueError(f"there is no row {beyond[0]}: positions run from 0 to {n_rows - 1}.")
    return positions.tolist()


def _is_one(labels: Any) -> bool:
    return isinstance(labels, str | bytes) or not np.iterable(labels)
