"""Very many numeric columns, reduced to their leading singular directions.

    z = clip((x - center) @ projection, ±CLIP), with a gap read as the column's center

A sparse matrix is multiplied as it is and centered afterwards, so it is never made dense.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ulmus._data.columns.table import Matrix, Table, dense, infinity_error
from ulmus._types import Floats, Ints, Precision

CLIP = 1e4
_MOST_DENSE_COLUMNS = 4096
_MOST_SPARSE_COLUMNS = 1024
_SPARSE_SHARE = 0.1
_MOST_COMPONENTS = 512
_PROJECTION_CELLS = 2**24
_DENSE_CELLS = 2**25


@dataclass(frozen=True, eq=False)
class WideNumbers:
    """The columns at ``positions``, projected."""

    positions: Ints
    center: Floats  # (columns,)
    projection: Floats  # (columns, components), float32
    offset: Floats  # center @ projection
    origins: Ints  # the column that weighs most in each component
    units: Floats
    is_overfit: bool  # so many components for so few rows that new rows come out much shorter

    def encode(self, table: Table, dtype: Precision) -> Floats:
        X = table.numbers(self.positions)
        if not np.isfinite(_stored(X)).all():
            if (infinite := _columns_where(X, np.isinf(_stored(X)))).size:
                raise infinity_error(table, self.positions[infinite[0]])
            X = _fill_gaps(X, self.center)
        with np.errstate(over="ignore", invalid="ignore"):
            if sparse.issparse(X):
                # Casting the projection whole would cost more than the product does.
                used, columns = np.unique(X.indices, return_inverse=True)
                X = sparse.csr_array((X.data, columns, X.indptr), (X.shape[0], len(used)))
                Z = X @ self.projection[used].astype(np.float64) - self.offset
            else:
                Z = (X - self.center).astype(dtype, copy=False) @ self.projection
        return np.ascontiguousarray(np.clip(np.nan_to_num(Z), -CLIP, CLIP), dtype)

    def actions(self) -> dict[int, str]:
        action = f"one of {len(self.positions):,} reduced to {len(self.units)} components by SVD"
        return dict.fromkeys(self.positions.tolist(), action)


def is_wide(X: Matrix) -> bool:
    """Say whether to reduce these columns; a matrix and its dense form get the same answer."""
    if X.shape[1] <= _MOST_SPARSE_COLUMNS:
        return False
    return X.shape[1] > _MOST_DENSE_COLUMNS or _is_mostly_zero(X)


def learn_wide(X: Matrix, span: Floats, positions: Ints, seed: int) -> WideNumbers:
    """Fit the reduction to columns that vary, each over a range of ``span``."""
    if _is_mostly_zero(X):
        X = sparse.csr_array(X, dtype=np.float64)
    else:
        X = dense(X[:: -(-X.shape[0] * X.shape[1] // _DENSE_CELLS)]).astype(np.float64)
    n_present = X.shape[0] - np.bincount(_columns_where(X, np.isnan(_stored(X))), None, len(span))
    center = _fill_gaps(X, np.zeros(len(span))).sum(axis=0) / np.maximum(n_present, 1)
    X = _fill_gaps(X, center)
    # Such columns mostly share a unit: keep their sizes, but let none outweigh the others.
    usual = 2 * float(np.median(span)) or 1.0
    weights = 1 / np.maximum(span, usual)
    scaled = X @ sparse.diags_array(weights) if sparse.issparse(X) else (X - center) * weights
    n_components = int(np.clip(_PROJECTION_CELLS // len(span), 64, _MOST_COMPONENTS))
    directions, scores = leading_directions(scaled, n_components, seed)
    scale = _typical_size(scores) / np.sqrt(directions.shape[1])
    projection = (directions * (weights / scale)[:, None]).astype(np.float32, order="C")
    return WideNumbers(
        positions,
        center,
        projection,
        offset=center @ projection,
        origins=positions[np.abs(directions).argmax(axis=0)],
        units=np.full(directions.shape[1], scale * usual),
        is_overfit=2 * directions.shape[1] > X.shape[0],
    )


def leading_directions(X: Matrix, most: int, seed: int) -> tuple[Floats, Floats]:
    """Return up to ``most`` right singular vectors as columns, and the rows' scores on them."""
    X = X.astype(np.float32)
    n_components = min(most, *X.shape)
    # A sketch as large as the matrix's rank is exact without any power iteration.
    n_iter = 0 if n_components == min(X.shape) else 2
    _, values, vectors = randomized_svd(X, n_components, n_iter=n_iter, random_state=seed)
    directions = vectors[values >= 1e-5 * values[0]].T
    return directions, X @ directions


def _typical_size(scores: Floats) -> float:
    """Return the usual distance of a row from the middle, which no outlier moves."""
    sizes = np.linalg.norm(scores - np.median(scores, axis=0), axis=1)
    return float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0


def _is_mostly_zero(X: Matrix) -> bool:
    return bool(np.count_nonzero(_stored(X)) <= _SPARSE_SHARE * X.shape[0] * X.shape[1])


def _stored(X: Matrix) -> Floats:
    return X.data if sparse.issparse(X) else X


def _columns_where(X: Matrix, mask: Matrix) -> Ints:
    return X.indices[mask] if sparse.issparse(X) else np.nonzero(mask)[1]


def _fill_gaps(X: Matrix, fill: Floats) -> Matrix:
    gaps = np.isnan(_stored(X))
    if not gaps.any():
        return X
    X = X.astype(np.float64)
    _stored(X)[gaps] = fill[_columns_where(X, gaps)]
    return X
