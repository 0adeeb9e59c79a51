"""The map: rows in two dimensions, close together where the model sees them as alike."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd

from ulmus._apps.report.axes import Axis
from ulmus._data.columns import Table
from ulmus._model.records.network import Network
from ulmus._types import Floats

_COMPONENTS = 30
_OUTPUT_WEIGHT = 0.5  # of the model's outputs, beside its hidden layer
_LEAST_FOR_TSNE = 20
_PERPLEXITY = 20


def lay_out(network: Network, table: Table, rng: np.random.Generator) -> Floats:
    """Return each row's place in the unit square, by t-SNE; of very few rows, by PCA."""
    Z = network.encoder.encode(network.encoder.align(table), np.float64)
    H = network.layer.activate(Z)
    # A pruned layer may have no node left, or too few to tell the rows apart.
    seen = H if H.shape[1] > 2 else Z
    points = np.hstack([_leading(seen), _OUTPUT_WEIGHT * _leading(H @ network.weights.coef)])
    # Equal rows would hide behind each other, and t-SNE cannot place rows that are all equal.
    points = _leading(np.hstack([points, rng.normal(scale=1e-3, size=(len(Z), 2))]))
    places = np.pad(points, ((0, 0), (0, 1)))[:, :2]
    if len(points) >= _LEAST_FOR_TSNE:
        places = TSNE(
            perplexity=min(_PERPLEXITY, len(points) / 4),
            init=1e-4 * places,
            max_iter=350,
            angle=0.9,
            random_state=0,
        ).fit_transform(points)
    return np.column_stack([Axis.around(along).place(along) for along in places.T])


def _leading(values: Floats) -> Floats:
    """Return the first principal components, at a mean squared norm of one."""
    values = values - values.mean(axis=0)
    largest = np.abs(values).max()
    if not largest > 0:
        return values[:, :1]
    count = min(_COMPONENTS, *values.shape)
    left, sizes, _ = randomized_svd(values / largest, count, n_iter=2, random_state=0)
    return left * sizes * np.sqrt(len(values)) / np.linalg.norm(sizes)
