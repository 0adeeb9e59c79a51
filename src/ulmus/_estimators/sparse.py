"""The L1-L2-ELM: an elastic net for each output, and only the nodes that they use."""

from typing import Any, Self

import numpy as np

from ulmus._data.sources import Source
from ulmus._elm.hidden import Nodes
from ulmus._elm.moments import Engine
from ulmus._elm.readout.elastic_net import ElasticNetPath
from ulmus._estimators.supervised import (
    Result,
    SupervisedClassifier,
    SupervisedELM,
    SupervisedRegressor,
)
from ulmus._fits.supervised.budget import fit_within
from ulmus._fits.supervised.sparse import ElasticNet
from ulmus._model.formulas.size import describe_size
from ulmus._model.records.details import TunedDetails, describe_sparse, describe_tuned
from ulmus._model.verdict.rules import describe_rules
from ulmus._types import Bools, Floats


class SparseELM(SupervisedELM):
    l1: float | str
    l2: float | str
    criterion: str
    max_nodes: int | None
    max_bytes: int | None

    _whole_layers = ("rules",)

    @property
    def support_(self) -> Bools:
        """Which of the model's nodes each output uses, outputs × nodes."""
        return self.coef_ != 0

    @property
    def paths_(self) -> tuple[ElasticNetPath, ...]:
        """Each output's path: the arrays ``l1``, ``n_nodes``, ``df`` and ``score``.

        ``chosen`` is the fitted model's position in them, ``l2`` the path's L2 penalty, and
        ``best_at_end`` says that the score was still falling where the path ran out. A model
        that was tuned to ``max_bytes`` has none.
        """
        return self._fitted.details.paths

    @property
    def l1_(self) -> Floats:
        """Each output's L1 penalty."""
        return self._fitted.details.l1

    @property
    def l2_(self) -> Floats:
        """Each output's L2 penalty."""
        return self._fitted.details.l2

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        fitted = self._fitted
        if isinstance(fitted.details, TunedDetails):
            lines, facts = describe_tuned(fitted.details)
        else:
            lines, facts = describe_sparse(fitted.details, self.coef_.T)
        for more_lines, more_facts in (describe_size(fitted), describe_rules(fitted)):
            lines, facts = lines + more_lines, facts | more_facts
        return lines, facts

    def _fit(self, source: Source, engine: Engine, rng: np.random.Generator) -> Result:
        if self.max_bytes is None:
            return super()._fit(source, engine, rng)
        return *fit_within(self.max_bytes, self._plan(), source, engine, rng), None

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, classes: Any) -> Self:
        if self.max_bytes is not None:
            raise ValueError(
                "partial_fit cannot keep to max_bytes, as it fixes the columns and the nodes on "
                "its first batch. Use fit, or max_nodes."
            )
        return super()._partial_fit(X, y, sample_weight, classes)

    def _method(self) -> ElasticNet:
        return ElasticNet(self.l1, self.l2, self.criterion, self.max_nodes)


class SparseELMClassifier(SupervisedClassifier, SparseELM):
    """A small, fast extreme learning machine for classes (L1-L2-ELM).

    Each class is an output of +1 and −1, fitted as in `SparseELMRegressor`, with its own
    penalties and nodes. y may also be a 0/1 matrix, a column for each label.

    Parameters
    ----------
    l1, l2, criterion, max_nodes, max_bytes
        See `SparseELMRegressor`.
    class_weight : dict, "balanced" or None
        How many times a row of each class counts.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`. ``n_nodes`` is the number on offer, before pruning.
        ``nodes="rules"`` gives a model that `summary` prints as readable rules.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: Nodes = "auto",
        width: float | str = "auto",
        l1: float | str = "auto",
        l2: float | str = "auto",
        criterion: str = "auto",
        max_nodes: int | None = None,
        max_bytes: int | None = None,
        class_weight: dict[Any, float] | str | None = None,
        columns: dict[Any, str] | None = None,
        encoder: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        device: str = "cpu",
        verbose: bool | str = "auto",
    ) -> None:
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.l1 = l1
        self.l2 = l2
        self.criterion = criterion
        self.max_nodes = max_nodes
        self.max_bytes = max_bytes
        self.class_weight = class_weight
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose


class SparseELMRegressor(SupervisedRegressor, SparseELM):
    """A small, fast extreme learning machine for one or many numbers (L1-L2-ELM).

    For each output t, minimizes ‖t − Hβ − b‖² + l2 ‖β‖² + l1 ‖β‖₁, where H's columns are centered
    and of unit norm. Nodes that no output uses are removed from the model.

    Parameters
    ----------
    l1 : float or "auto"
        The penalty that prunes, in the target's units. ``"auto"`` chooses it for each output.
    l2 : float or "auto"
        The penalty that keeps similar nodes together. 0 gives the lasso ELM.
    criterion : "auto", "bic" or "aic"
        What chooses the penalties. ``"auto"`` also undoes what is needless of the L1 penalty's
        shrinkage. ``"bic"`` is the published method, and what a given ``l1`` or ``l2`` implies.
    max_nodes : int or None
        The most nodes that all outputs together may use.
    max_bytes : int or None
        The most bytes of data in ``to_c(model, path, precision="single")``. Columns and levels are
        pruned as well as nodes. Unless an option of the nodes or the penalties is set, the nodes
        are also tuned, which takes some seconds and makes far better use of the bytes.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`. ``n_nodes`` is the number on offer, before pruning.
        ``nodes="rules"`` gives a model that `summary` prints as readable rules.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: Nodes = "auto",
        width: float | str = "auto",
        l1: float | str = "auto",
        l2: float | str = "auto",
        criterion: str = "auto",
        max_nodes: int | None = None,
        max_bytes: int | None = None,
        columns: dict[Any, str] | None = None,
        encoder: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        device: str = "cpu",
        verbose: bool | str = "auto",
    ) -> None:
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.l1 = l1
        self.l2 = l2
        self.criterion = criterion
        self.max_nodes = max_nodes
        self.max_bytes = max_bytes
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose
