"""Which columns a person should see first: those that tell the labels so far apart."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from ulmus._types import Ints, Values

# The order needs no precision, and this keeps it to a fraction of a second.
_MOST_ROWS, _MOST_CLASSES, _N_TREES = 500, 20, 30


def by_relevance(
    columns: Sequence[Values], positions: Ints, labels: Values, *, is_amounts: bool
) -> list[int]:
    """Order the columns by their importance to a small forest, which takes any kind as ranks."""
    some = np.random.default_rng(0).permutation(len(positions))[:_MOST_ROWS]
    X = np.column_stack([_ranks(column[positions[some]]) for column in columns])
    if is_amounts:
        targets = labels[some].astype(float)
    else:
        _, codes, sizes = np.unique(
            labels[some].astype(str), return_inverse=True, return_counts=True
        )
        targets = np.squeeze(codes[:, None] == np.argsort(-sizes)[:_MOST_CLASSES])
    forest = ExtraTreesRegressor(_N_TREES, min_samples_leaf=2, max_features=0.3, random_state=0)
    return np.argsort(-forest.fit(X, targets).feature_importances_, kind="stable").tolist()


def _ranks(values: Values) -> Ints:
    sortable = values.astype(str) if values.dtype == object else values
    return np.unique(sortable, return_inverse=True)[1]
