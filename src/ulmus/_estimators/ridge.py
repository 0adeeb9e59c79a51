"""The ridge ELM."""

from typing import Any

from ulmus._estimators.supervised import SupervisedClassifier, SupervisedELM, SupervisedRegressor
from ulmus._fits.supervised.ridge import Ridge
from ulmus._model.records.details import describe_ridge


class RidgeELM(SupervisedELM):
    alpha: float | str

    @property
    def alpha_(self) -> float:
        """The penalty that was used."""
        return self._fitted.details.alpha

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        return describe_ridge(self._fitted.details)

    def _method(self) -> Ridge:
        return Ridge(self.alpha)


class ELMClassifier(SupervisedClassifier, RidgeELM):
    """An extreme learning machine for classes, with a ridge readout.

    Minimizes Σ wᵢ ‖tᵢ − hᵢW − b‖² + alpha ‖W‖², where hᵢ is a row's hidden outputs and tᵢ is +1
    for its class and −1 for the others. y may also be a 0/1 matrix, a column for each label.

    Parameters
    ----------
    alpha : float or "auto"
        The ridge penalty. 0 gives the Moore-Penrose solution.
    class_weight : dict, "balanced" or None
        How many times a row of each class counts.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`. With ``nodes="auto"`` the layer is searched, keeping a given ``n_nodes``
        or ``width``. Named nodes are drawn at random: by default 200 to 1,000 of width 1.
        If ``n_nodes`` is ``"auto"`` too, sums of trees join the layer: their weights are set on
        left-out rows, and those of the ridge readout are scaled to match.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: str | list[str] = "auto",
        width: float | str = "auto",
        alpha: float | str = "auto",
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
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`. With ``nodes="auto"`` the layer is searched, keeping a given ``n_nodes``
        or ``width``. Named nodes are drawn at random: by default 200 to 1,000 of width 1.
        If ``n_nodes`` is ``"auto"`` too, sums of trees join the layer: their weights are set on
        left-out rows, and those of the ridge readout are scaled to match.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: str | list[str] = "auto",
        width: float | str = "auto",
        alpha: float | str = "auto",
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
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose
