"""br-ELM for numbers: a reference from all rows, then the biased step on those with a target."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator

from ulmus._columns.targets import NumberTargets
from ulmus._columns.values import as_numbers, as_values
from ulmus._estimators.biased_step import check_step_options, fit_biased_step
from ulmus._estimators.left_out import LeftOut
from ulmus._estimators.network import Fitted, Network
from ulmus._estimators.parameters import is_auto
from ulmus._estimators.semi_base import SemiSupervisedELM, fit_reference_weights, surplus_moments
from ulmus._estimators.semi_classifier import _seeded
from ulmus._estimators.semi_regressor_summary import RegressorDetails, describe, r_squared
from ulmus._estimators.semi_sample import Sample, draw_sample
from ulmus._estimators.tasks import Regressor
from ulmus._hidden import HiddenLayer
from ulmus._moments import Engine
from ulmus._readout.intervals import Intervals
from ulmus._readout.weights import Weights
from ulmus._structure.clusters import memberships
from ulmus._structure.kernels import FeatureKernel
from ulmus._structure.learning import Structure, learn_structure
from ulmus._structure.regression import MOST_LABELS, NumberReference, find_number_reference
from ulmus._structure.views import make_views
from ulmus._types import Bools, Floats, Values

_CLUSTERS = 4
_INTERVAL_ROWS = 2000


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
        λ₁: how strongly the weights are pulled toward the reference.
    trust : float or "auto"
        λ₂: the share of the reference that they are pulled toward. 0 ignores it.
    n_nodes, nodes, width, random_state, n_jobs, device, verbose
        See `ELMFeatures`.
    """

    def __init__(
        self,
        *,
        structure: Any = "auto",
        alpha: float | str = "auto",
        trust: float | str = "auto",
        n_nodes: int | str = "auto",
        nodes: str | list[str] = "auto",
        width: float | str = "auto",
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
            directed graph is averaged with its transpose.
        """
        options: dict[str, Any] = {"alpha": self.alpha, "trust": self.trust}
        with self._fitting() as (engine, rng):
            check_step_options(**options)
            self._check_structure(graph)
            source = self._open(X, y)
            sample = draw_sample(source, lambda y: np.where(_has_target(y), 0, -1), graph, rng)
            if len(sample.labeled) < 2:
                count = "only one sample has" if len(sample.labeled) else "no row has"
                raise ValueError(f"{count} a target. Give targets for at least a few rows.")
            targets, Y = NumberTargets.like(sample.y), as_numbers(sample.y)
            mean, spread = Y.mean(axis=0), np.where(np.ptp(Y, axis=0) > 0, Y.std(axis=0), 1.0)

            def standardized(y: Values) -> Floats:
                return (targets.encode(y) - mean) / spread

            T = standardized(sample.y)
            if isinstance(self.structure, FrozenEstimator):
                outputs = standardized(self._frozen_outputs(X, sample, targets))
                view = make_views(sample.Z, sample.encoder.units, engine, rng)[0]
                nothing = np.arange(0)
                reference = NumberReference(outputs, nothing, T[:0], None, view, {"model": 1.0})
            else:
                structure = self._learn_structure(sample, engine, rng)
                reference = find_number_reference(structure, sample.labeled, T, engine, rng)

            layer = self._choose_layer(sample, T, reference, engine, rng)
            surplus = surplus_moments(source, sample, layer, _has_target, standardized, engine)
            moments = sum(surplus, engine.moments(layer, sample.Z, reference.outputs))
            w0 = fit_reference_weights(moments)
            H = layer.activate(sample.Z[sample.labeled])
            left_out = w0.outputs(H)
            left_out[reference.seen] = reference.left_out
            step = fit_biased_step(H, T, w0, left_out, rng=rng, classify=False, **options)

            weights = Weights(step.weights.coef * spread, step.weights.intercept * spread + mean)
            some = slice(None, None, len(T) // _INTERVAL_ROWS + 1)
            left_out = step.left_out[some] * spread + mean
            self._state = Fitted(
                Network.of(sample.encoder, layer, weights, sample.Z),
                targets,
                Intervals.of(left_out, Y[some]),
                source.n_rows,
                "",
                RegressorDetails.of(step, reference, T, sample.n_labeled),
                r_squared(T, step.left_out),
            )
            self._left_out = LeftOut(targets.decode(Y[some]), targets.decode(left_out))
            self._transduce(source, _has_target, lambda y: targets.decode(targets.encode(y)))
        return self

    def _learn_structure(
        self, sample: Sample, engine: Engine, rng: np.random.Generator
    ) -> Structure:
        is_named, has_blanks = isinstance(self.structure, str), len(sample.unlabeled) > 0
        kind = self.structure if is_named and has_blanks else "none"
        structure = learn_structure(
            sample.Z,
            sample.encoder.units,
            # Clusters make a number jump at their borders, and a graph finds the real gaps too.
            kind="graph" if kind == "auto" else kind,
            n_groups=_CLUSTERS,
            engine=engine,
            rng=rng,
            graph=sample.graph if has_blanks else None,
        )
        if is_named:
            return structure
        cluster = _seeded(self.structure, rng).fit_predict
        own = [
            FeatureKernel(
                "clusters", "given", view.name, memberships(cluster(view.points / view.scale.max()))
            )
            for view in structure.views
        ]
        return replace(structure, kernels=[*structure.kernels, *own])

    def _frozen_outputs(self, X: Any, sample: Sample, targets: NumberTargets) -> Floats:
        if is_classifier(self.structure):
            raise TypeError("the frozen model is a classifier. Freeze a fitted regressor.")
        outputs = as_numbers(as_values(self._ask_frozen("predict", X, sample)))
        if outputs.shape[1] != targets.n_outputs or np.isnan(outputs).any():
            raise ValueError(
                f"the frozen model must predict {targets.n_outputs} number(s) for every row, as "
                f"y has. It gave {outputs.shape[1]}, with {np.isnan(outputs).sum()} blank."
            )
        return outputs

    def _choose_layer(
        self,
        sample: Sample,
        T: Floats,
        reference: NumberReference,
        engine: Engine,
        rng: np.random.Generator,
    ) -> HiddenLayer:
        """Draw nodes for the reference. Labels that it had no room for get to choose some too."""
        if len(T) <= 2 * MOST_LABELS:
            return self._draw_layer(sample, reference.view, rng)
        layer = self._search_layer(sample, T, classification=False, rng=rng, engine=engine)
        if not is_auto(self.n_nodes):
            return layer
        own = self._draw_layer(sample, reference.view, rng, spent=layer.n_nodes)
        return HiddenLayer(layer.groups + own.groups)

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        fitted = self._fitted
        assert isinstance(fitted.uncertainty, Intervals)
        return describe(fitted.details, fitted.uncertainty, fitted.n_rows)


def _has_target(y: Values) -> Bools:
    known = ~np.isnan(as_numbers(y))
    complete = np.asarray(known.all(axis=1))
    if (known.any(axis=1) != complete).any():
        raise ValueError(
            "some rows of y have a target for only some outputs. Fill in or blank the whole "
            "row, or fit one model for each output."
        )
    return complete
