"""The ridge ELM."""

from dataclasses import replace
from typing import Any

import numpy as np

from ulmus._checks import check_positive, is_auto
from ulmus._data.sources import Source
from ulmus._elm.hidden import Nodes
from ulmus._elm.moments import Engine
from ulmus._estimators.supervised import (
    Result,
    SupervisedClassifier,
    SupervisedELM,
    SupervisedRegressor,
)
from ulmus._fits.supervised.batches import fit_fading
from ulmus._fits.supervised.kernel import fit_kernel
from ulmus._fits.supervised.plan import Plan
from ulmus._fits.supervised.ridge import Ridge
from ulmus._model.records.details import describe_ridge

_NO_STREAM = (
    'nodes="kernel" needs all rows at once, so it has neither partial_fit nor forget. For a '
    'stream, use nodes="gaussian".'
)


class RidgeELM(SupervisedELM):
    alpha: float | str
    forget: float

    _whole_layers = ("kernel",)

    @property
    def alpha_(self) -> float:
        """The penalty that was used."""
        return self._fitted.details.alpha

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        return describe_ridge(self._fitted.details)

    def _method(self) -> Ridge:
        return Ridge(self.alpha)

    def _plan(self, classes: Any = None) -> Plan:
        if (forget := check_positive("forget", self.forget)) > 1:
            raise ValueError(f"forget must be at most 1, such as 0.999, not {self.forget!r}.")
        return replace(super()._plan(classes), forget=forget)

    def _fit(self, source: Source, engine: Engine, rng: np.random.Generator) -> Result:
        plan = self._plan()
        if plan.forget < 1:
            if self.nodes == "kernel":
                raise ValueError(_NO_STREAM)
            return fit_fading(plan, source, engine, rng)
        if self.nodes != "kernel":
            return super()._fit(source, engine, rng)
        alpha = None if is_auto(self.alpha) else float(self.alpha)
        return *fit_kernel(alpha, plan, source, engine, rng), None

    def _takes_batches(self) -> bool:
        if self.nodes == "kernel":
            raise AttributeError(_NO_STREAM)
        return True


class ELMClassifier(SupervisedClassifier, RidgeELM):
    """An extreme learning machine for classes, with a ridge readout.

    Minimizes Σ wᵢ ‖tᵢ − hᵢW − b‖² + alpha ‖W‖², where hᵢ is a row's hidden outputs and tᵢ is +1
    for its class and −1 for the others. y may also be a 0/1 matrix, a column for each label.

    Parameters
    ----------
    alpha : float or "auto"
        The ridge penalty. 0 gives the Moore-Penrose solution.
    forget : float
        See `ELMRegressor`.
    class_weight : dict, "balanced" or None
        How many times a row of each class counts.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`. With ``nodes="auto"`` the layer is searched, keeping a given ``n_nodes``
        or ``width``. Named nodes are drawn at random: by default 200 to 1,000 of width 1.
        If ``n_nodes`` is ``"auto"`` too, sums of trees join the layer: their weights are set on
        left-out rows, and those of the ridge readout are scaled to match.
        ``nodes="kernel"`` is the kernel ELM: it holds every training row, and takes up to 10,000.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: Nodes = "auto",
        width: float | str = "auto",
        alpha: float | str = "auto",
        forget: float = 1.0,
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
        self.alpha = alpha
        self.forget = forget
        self.class_weight = class_weight
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose


class ELMRegressor(SupervisedRegressor, RidgeELM):
    """An extreme learning machine for one or many numbers, with a ridge readout.

    Minimizes Σ wᵢ ‖yᵢ − hᵢW − b‖² + alpha ‖W‖², where hᵢ is a row's hidden outputs.

    Parameters
    ----------
    alpha : float or "auto"
        The ridge penalty, shared by the outputs. 0 gives the Moore-Penrose solution.
    forget : float
        Each row counts this many times as much as the next one, whatever the batches' sizes. With
        0.999 the model follows about the latest thousand. Below 1, ``"auto"`` is 300 ReLU nodes.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`. With ``nodes="auto"`` the layer is searched, keeping a given ``n_nodes``
        or ``width``. Named nodes are drawn at random: by default 200 to 1,000 of width 1.
        If ``n_nodes`` is ``"auto"`` too, sums of trees join the layer: their weights are set on
        left-out rows, and those of the ridge readout are scaled to match.
        ``nodes="kernel"`` is the kernel ELM: it holds every training row, and takes up to 10,000.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: Nodes = "auto",
        width: float | str = "auto",
        alpha: float | str = "auto",
        forget: float = 1.0,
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
        self.alpha = alpha
        self.forget = forget
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose
