"""Additive nodes behind a metric of low rank, tuned by gradient descent.

    minimize  Σ loss + penalty · (½ ‖all weights‖² + L1_RATIO · Σ ‖a column's row of the metric‖)

The L1 term empties the rows of columns that do not help. For numbers, the squared error is divided
by its own root mean, so that one penalty suits clean and noisy targets.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ulmus._data.columns.wide import leading_directions
from ulmus._elm.boosting import Loss
from ulmus._elm.hidden import ADDITIVE, HiddenLayer, NodeGroup
from ulmus._fits.budget.rows import Rows
from ulmus._model.formulas.storage import rounded
from ulmus._types import Bools, Floats, Ints

L1_RATIO = 5.0
BATCH_ROWS = 128
_MOST_RANK = 32
_RATE, _WARMING_STEPS = 0.02, 30
_ROWS_FOR_STATISTICS = 2_000
# Added to every slope, with changing sign. Idle weights would otherwise decay into the denormal
# numbers that stall a processor.
_DITHER = 1e-7
_LEAST_LOG = -30.0


class Arrays(NamedTuple):
    """A net's numbers, or one thing about each of them."""

    metric: Floats  # (rank, columns)
    weights: Floats  # (nodes, rank)
    bias: Floats  # (nodes, 1)
    coef: Floats  # (outputs, nodes)
    intercept: Floats  # (outputs, 1)

    def joined(self) -> tuple[Floats, "Arrays"]:
        """Return a copy as one vector, and views of that vector."""
        whole = np.concatenate([array.ravel() for array in self], dtype=np.float32)
        pieces = np.split(whole, np.cumsum([array.size for array in self])[:-1])
        return whole, Arrays(*(p.reshape(a.shape) for p, a in zip(pieces, self, strict=True)))

    def filled(self, *values: float) -> Floats:
        return np.repeat(np.array(values, np.float32), [array.size for array in self])


@dataclass(frozen=True, eq=False)
class Net:
    """The first ``n_relu`` nodes are hinges, which suit edges; the rest are tanh, for curves."""

    columns: Ints  # the encoded columns that it reads
    arrays: Arrays
    n_relu: int

    @classmethod
    def drawn(cls, rows: Rows, n_nodes: int, rng: np.random.Generator) -> "Net":
        """Start as an ELM does: random nodes, here across the leading directions of the rows."""
        Z = rows.Z[:_ROWS_FOR_STATISTICS]
        directions, U = leading_directions(Z - Z.mean(axis=0), _MOST_RANK, int(rng.integers(2**31)))
        metric = directions.T / (np.sqrt(U.var(axis=0).sum()) or 1.0)
        weights = rng.standard_normal((n_nodes, len(metric)))
        bias = -0.5 * np.vecdot(weights, Z[rng.integers(len(Z), size=n_nodes)] @ metric.T)
        coef = np.zeros((rows.T.shape[1], n_nodes))
        arrays = Arrays(metric, weights, bias[:, None], coef, rows.constant[:, None])
        return cls(np.arange(Z.shape[1]), arrays.joined()[1], n_nodes // 2)

    def outputs(self, Z: Floats) -> Floats:
        return self._forward(Z[:, self.columns].T)[2].T

    def _forward(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        """Like X, the directions, nodes and outputs have a column for each row."""
        own = self.arrays
        U = own.metric @ X
        H = np.dot(own.weights, U)
        H += own.bias
        np.maximum(H[: self.n_relu], 0, out=H[: self.n_relu])
        ADDITIVE["tanh"](np, H[self.n_relu :])
        return U, H, own.coef @ H + own.intercept

    def _backward(self, H: Floats, by_outputs: Floats) -> tuple[Floats, Floats]:
        """Return the loss's slopes by the directions, and by the nodes' arguments."""
        pulls = np.dot(self.arrays.coef.T, by_outputs)
        pulls[: self.n_relu] *= H[: self.n_relu] > 0
        pulls[self.n_relu :] *= 1 - np.square(H[self.n_relu :])
        return self.arrays.weights.T @ pulls, pulls

    def tuned(self, rows: Rows, penalty: float, n_steps: int, rng: np.random.Generator) -> "Net":
        """Take Adam's steps, on batches drawn by weight, at a rate that falls to zero."""
        (numbers, own), (slope, by) = self.arrays.joined(), self.arrays.joined()
        net, pull = replace(self, arrays=own), penalty / len(rows)
        coef_rate = 0.3 if rows.loss is Loss.SQUARED else 1.0  # log odds have further to go
        rates = _RATE * own.filled(len(self.columns) ** -0.5, 1, 1, coef_rate, 1)
        decay = own.filled(pull, pull, 0, pull, 0)
        mean, square = np.zeros_like(numbers), np.zeros_like(numbers)
        Z, T, variance = rows.Z.take(self.columns, axis=1), rows.T, None
        batches = rng.choice(len(rows), (n_steps, BATCH_ROWS), p=rows.weights / rows.weights.sum())
        for step, batch in enumerate(batches, 1):
            X = Z[batch]
            U, H, outputs = net._forward(X.T)
            misses = _misses(rows.loss, outputs, T[batch].T)
            if rows.loss is Loss.SQUARED:
                seen = float(np.square(misses).mean()) + _DITHER
                variance = seen if variance is None else 0.98 * variance + 0.02 * seen
                misses /= variance**0.5
            misses /= BATCH_ROWS
            by_directions, by_arguments = net._backward(H, misses)
            lengths = np.sqrt(np.square(own.metric).sum(axis=0)) + 1e-3
            np.add(by_directions @ X, own.metric * (L1_RATIO * pull / lengths), out=by.metric)
            np.matmul(by_arguments, U.T, out=by.weights)
            np.matmul(misses, H.T, out=by.coef)
            np.einsum("ij->i", by_arguments, out=by.bias[:, 0])
            np.einsum("ij->i", misses, out=by.intercept[:, 0])
            slope += decay * numbers + _DITHER * (-1) ** step
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            pace = min(1, step / _WARMING_STEPS, 1.5 * (1 - step / n_steps))
            numbers -= pace * (1 - 0.99**step) ** 0.5 * rates * mean / (np.sqrt(square) + _DITHER)
        return net

    def on_principal_axes(self, rows: Rows) -> "Net":
        """Return the same function, with directions of which the last matter least."""
        own, X = self.arrays, rows.Z[:_ROWS_FOR_STATISTICS, self.columns].T
        arguments = own.weights @ np.transpose(np.linalg.qr((own.metric @ X).T, mode="r"))
        axes = np.linalg.svd(arguments, full_matrices=False)[0]
        metric = axes.T @ own.weights @ own.metric
        balance = np.sqrt(np.linalg.norm(metric, axis=1) + _DITHER)
        turned = own._replace(metric=metric / balance[:, None], weights=axes * balance)
        return replace(self, arrays=turned)

    def worth(self, rows: Rows) -> list[Floats]:
        """Estimate the loss of doing without each column, direction and node (Fisher pruning)."""
        X, T = rows.Z[:_ROWS_FOR_STATISTICS, self.columns].T, rows.T[:_ROWS_FOR_STATISTICS].T
        U, H, outputs = self._forward(X)
        misses = _misses(rows.loss, outputs, T)
        by_directions, _ = self._backward(H, misses)
        slopes = self.arrays.metric.T @ by_directions, by_directions, self.arrays.coef.T @ misses
        values = X, U, H - H.mean(axis=1, keepdims=True)
        weights = rows.weights[:_ROWS_FOR_STATISTICS].astype(np.float64)
        return [np.square(a * b) @ weights for a, b in zip(values, slopes, strict=True)]

    def take(self, columns: Bools, directions: Bools, nodes: Bools, means: Floats) -> "Net":
        """Return a part. The other nodes are held at their ``means``."""
        own = self.arrays
        arrays = Arrays(
            own.metric[directions][:, columns],
            own.weights[nodes][:, directions],
            own.bias[nodes],
            own.coef[:, nodes],
            own.intercept + own.coef[:, ~nodes] @ means[~nodes, None],
        )
        return Net(self.columns[columns], arrays, int(nodes[: self.n_relu].sum()))

    def node_means(self, rows: Rows) -> Floats:
        return self._forward(rows.Z[:_ROWS_FOR_STATISTICS, self.columns].T)[1].mean(axis=1)

    def layer(self, width: int) -> HiddenLayer:
        """Return the nodes at a byte a weight, with the metric folded in where that is smaller."""
        own, metric = self.arrays, np.zeros((width, len(self.arrays.metric)), np.float32)
        metric[self.columns] = own.metric.T
        is_folded = len(own.weights) * len(self.columns) <= own.metric.size + own.weights.size
        weights, shared = (own.weights @ metric.T, None) if is_folded else (own.weights, metric)
        shared = None if shared is None else rounded(shared)
        return HiddenLayer(
            tuple(
                NodeGroup(kind, rounded(weights[span]), rounded(own.bias[span, 0]), shared)
                for kind, span in (("relu", slice(self.n_relu)), ("tanh", slice(self.n_relu, None)))
                if len(weights[span])
            )
        )


def _misses(loss: Loss, outputs: Floats, T: Floats) -> Floats:
    """Return the slope of each row's loss by its outputs, which are overwritten."""
    if loss is Loss.LOGISTIC:
        ADDITIVE["sigmoid"](np, outputs)
    elif loss is Loss.SOFTMAX:
        np.exp(np.maximum(outputs - outputs.max(axis=0), _LEAST_LOG), out=outputs)
        outputs /= outputs.sum(axis=0)
    return outputs - T
