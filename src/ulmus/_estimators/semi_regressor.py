"""The semi-supervised regressor."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator

from ulmus._data.columns.markers import has_target
from ulmus._data.columns.targets import NumberTargets
from ulmus._data.columns.values import as_numbers, as_values
from ulmus._elm.hidden import Nodes
from ulmus._elm.readout.intervals import Intervals
from ulmus._estimators.semi_base import SemiSupervisedELM
from ulmus._estimators.tasks import Regressor
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.regressor import fit_regressor
from ulmus._fits.few_labels.request import OldModel
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.semi_details import describe_regressor
from ulmus._types import Floats


class SemiSupervisedELMRegressor(Regressor, SemiSupervisedELM):
    """An extreme learning machine that learns numbers from a few targets and many blank rows.

    All rows give a reference solution w₀. The rows with a target then minimize
    ½ ‖t − Hw‖² + (alpha / 2) ‖w − trust · w₀‖². The fitted model holds no graph.

    Parameters
    ----------
    structure : "auto", "graph", "clusters", "none", clusterer or FrozenEstimator
        Where the reference comes from. It is a Gaussian process that weighs the columns. To that,
        ``"auto"`` and ``"graph"`` add neighbor graphs, ``"clusters"`` k-means clusters and a
        scikit-learn clusterer its own, each as far as the targets support it. A fitted regressor
        in a ``FrozenEstimator`` gives its own predictions instead.
    alpha : float or "auto"
        λ₁: how strongly the weights are pulled toward the reference. Infinity keeps it as it is.
    trust : float or "auto"
        λ₂: the share of the reference that they are pulled toward. 0 ignores it.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`.
    """

    def __init__(
        self,
        *,
        structure: Any = "auto",
        alpha: float | str = "auto",
        trust: float | str = "auto",
        n_nodes: int | str = "auto",
        nodes: Nodes = "auto",
        width: float | str = "auto",
        columns: dict[Any, str] | None = None,
        encoder: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        device: str = "cpu",
        verbose: bool | str = "auto",
    ) -> None:
        self.structure = structure
        self.alpha = alpha
        self.trust = trust
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, *, graph: Any = None) -> Self:
        """Fit the model, and fill every blank in `transduction_`.

        Parameters
        ----------
        X : array, sparse matrix, or pandas, polars, Arrow or Dask table
            All rows, with a target or not. Columns may hold numbers, categories, dates or text.
        y : array, series or table
            One target a row, or a column for each output. A row is either complete or all blank:
            None, NaN, NA or "".
        graph : dense or sparse matrix, optional
            Rows × rows similarities, none negative, to use in place of neighbor graphs. A
            directed graph is averaged with its transpose. To follow it, the nodes are centered on
            rows, so **the model holds training rows**, as do its file and its exports.
        """
        return self._fit(X, y, graph)

    def _learn(self, pool: Pool, labels: Labels | None, X: Any) -> tuple[Labels, Fitted, LeftOut]:
        labels = Labels.read(pool.source, has_target) if labels is None else labels
        request = self._request(pool)
        if isinstance(self.structure, FrozenEstimator):
            old = OldModel(partial(self._ask_model, X, NumberTargets.like(labels.values).n_outputs))
            request = replace(request, structure=old)
        return labels, *fit_regressor(pool, labels, request)

    def _ask_model(self, X: Any, n_outputs: int, sample: LabeledPool) -> Floats:
        if is_classifier(self.structure):
            raise TypeError("the frozen model is a classifier. Freeze a fitted regressor.")
        outputs = as_numbers(as_values(self._ask_frozen("predict", X, sample)))
        if outputs.shape[1] != n_outputs or np.isnan(outputs).any():
            raise ValueError(
                f"the frozen model must predict {n_outputs} number(s) for every row, as y has. "
                f"It gave {outputs.shape[1]}, with {np.isnan(outputs).sum()} blank."
            )
        return outputs

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        fitted = self._fitted
        assert isinstance(fitted.uncertainty, Intervals)
        return describe_regressor(fitted.details, fitted.uncertainty)
