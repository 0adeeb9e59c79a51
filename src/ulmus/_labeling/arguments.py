"""Reading and checking the labels, classes and positions that a caller passes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ulmus._labeling.evidence.labels import Label, as_label
from ulmus._phrases import quoted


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


def positions_of(rows: Any, n_rows: int) -> list[int]:
    positions = np.atleast_1d(np.asarray(rows if np.ndim(rows) or np.isscalar(rows) else [*rows]))
    if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
        raise ValueError("rows must be positions: whole numbers from 0, as ask returns them.")
    if len(beyond := positions[(positions < 0) | (positions >= n_rows)]):
        raise ValueError(f"there is no row {beyond[0]}: positions run from 0 to {n_rows - 1}.")
    return positions.tolist()


def _is_one(labels: Any) -> bool:
    return isinstance(labels, str | bytes) or not np.iterable(labels)
