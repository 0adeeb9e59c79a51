"""The ELM autoencoder, as a transformer."""

from typing import Any

import numpy as np

from ulmus._checks import check_choice, check_number, is_auto
from ulmus._elm.autoencoding import autoencode
from ulmus._elm.hidden import ADDITIVE, HiddenLayer, NodeGroup, Nodes, draw_layer
from ulmus._elm.moments import Engine, require_memory
from ulmus._estimators.features import DEFAULT_NODES, ELMFeatures
from ulmus._types import Floats


class ELMAutoencoder(ELMFeatures):
    """A layer that is learned without labels. Several in a pipeline make a multilayer ELM.

    Random orthogonal nodes and a ridge readout B rebuild the encoded rows z, on up to 20,000 of
    them. `transform` returns g(c B z), where c is one number that sets the scale.

    Parameters
    ----------
    n_nodes : int or "auto"
        The number of outputs. ``"auto"`` is one for each encoded column, up to 1,000.
    nodes : str, function or "auto"
        g: one additive kind of `ELMFeatures`. ``"auto"`` is ``"tanh"``.
    width : float or "auto"
        The root mean square of c B z is 1 / ``width``, so larger is more nearly linear.
        ``"auto"`` is 1.
    alpha : float or "auto"
        The ridge penalty. ``"auto"`` chooses it by generalized cross-validation.
    columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`.
    """

    def __init__(
        self,
        *,
        n_nodes: int | str = "auto",
        nodes: Nodes = "auto",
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

    def _layer(self, Z: Floats, engine: Engine, rng: np.random.Generator) -> HiddenLayer:
        check_number("alpha", self.alpha)
        kind = "tanh" if is_auto(self.nodes) else self.nodes
        if not callable(kind):
            check_choice("an autoencoder's nodes", kind, ADDITIVE)
        count = min(Z.shape[1], DEFAULT_NODES) if is_auto(self.n_nodes) else int(self.n_nodes)
        size = (28 + 4 * engine.n_threads) * (count + Z.shape[1]) ** 2
        require_memory(size, f"an autoencoder of {count:,} nodes", "Lower n_nodes.")
        (drawn,) = draw_layer(Z, kind, count, 1.0, rng).groups
        assert isinstance(drawn, NodeGroup)
        alpha = None if is_auto(self.alpha) else float(self.alpha)
        width = 1.0 if is_auto(self.width) else float(self.width)
        return autoencode(drawn, Z, alpha, width, engine)
