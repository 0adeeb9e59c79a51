"""Reading the tags that a caller gives: as lists, as cells, or as 0/1 columns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ulmus._data.columns.tag_cells import TagCells
from ulmus._data.columns.tag_targets import TagTargets, find_tags, is_collection, tag_sets
from ulmus._data.sources.source import check_lengths
from ulmus._labeling.evidence import Evidence, Label
from ulmus._labeling.evidence.labels import as_label, as_tags, objects, spelling
from ulmus._types import Floats, Values


def given_tags(
    y: Any, n_rows: int, names: Sequence[Label], form: TagTargets | None
) -> tuple[TagTargets | None, Evidence]:
    """Return the form that y has, unless that is known, and its evidence."""
    if y is None:
        return None, Evidence.of(None, n_rows)
    targets = form or find_tags(y, () if hasattr(y, "columns") else names, are_sure=True)
    assert targets is not None
    check_lengths(n_rows, len(Y := targets.matrix(y)))
    is_labeled = targets.is_labeled(y)
    labels = np.where(is_labeled, _sets(Y, targets.names), np.array(None))
    is_open = np.isnan(Y) & is_labeled[:, None]
    unknown = {
        tag: np.flatnonzero(is_open[:, k])
        for k, tag in enumerate(targets.names)
        if targets.are_columns or (Y[:, k] == 1).any()
    }
    return targets, Evidence.of(labels, n_rows, unknown)


def told_tags(labels: Any, count: int, known: Sequence[Label]) -> list[Label | None]:
    """A row takes a list or a cell. A frame, or a matrix of the ``known`` tags, has 0 and 1."""
    is_matrix = isinstance(labels, np.ndarray) and labels.ndim == 2 and labels.dtype.kind in "biuf"
    if is_matrix or hasattr(labels, "columns"):
        values = _of_columns(labels, known if is_matrix else ())
    elif isinstance(labels, str | bytes) or not np.iterable(labels):
        values = [labels] * count
    else:
        values = labels.to_list() if hasattr(labels, "to_list") else list(labels)
        values = [own.as_py() if hasattr(own, "as_py") else own for own in values]
        if count == 1 != len(values) and not any(map(is_collection, values)):
            values = [values]  # one row's tags
    if len(values) != count:
        raise ValueError(f"got {len(values)} labels for {count} rows. Give one list for each row.")
    texts = Counter(own for own in values if isinstance(own, str) and own.strip())
    cells = TagCells.of(texts, list(map(spelling, known)))

    def read(value: Any) -> Label | None:
        if is_collection(value):
            return as_tags(map(as_label, value))
        if (label := as_label(value)) is None:
            return None
        return as_tags(cells.split(label) if isinstance(label, str) else [label])

    return list(map(read, values))


def _of_columns(labels: Any, names: Sequence[Label]) -> list[Any]:
    if names and labels.shape[1] != len(names):
        raise ValueError(
            f"got {labels.shape[1]} columns for {len(names)} tags. Give lists of tags."
        )
    targets = find_tags(labels, names, are_sure=True)
    assert targets is not None
    is_blank = np.isnan(Y := targets.matrix(labels))
    if (is_blank.any(axis=1) != is_blank.all(axis=1)).any():
        raise ValueError("an answer says of every tag whether the row has it. Fill in the blanks.")
    return np.where(is_blank.all(axis=1), np.array(None), _sets(Y, targets.names)).tolist()


def _sets(Y: Floats, names: Sequence[Label]) -> Values:
    sets, places = tag_sets(Y == 1, names)
    return objects(as_tags(map(as_label, own)) for own in sets)[places]
