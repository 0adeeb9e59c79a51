"""The hidden layer alone, as a transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from ulmus._checks import is_auto
from ulmus._data.columns import Encoder, learn_encoder
from ulmus._data.sources import Batch, open_source
from ulmus._data.sources.sampling import sample_rows
from ulmus._elm.hidden import HiddenLayer, NodeGroup, Nodes, apply_metric, draw_layer, kinds_of
from ulmus._elm.moments import Engine
from ulmus._estimators.base import BaseELM
from ulmus._model.records.network import FittedFeatures, encoded_rows
from ulmus._types import Floats, Precision, Values

DEFAULT_NODES = 1_000
_LAPLACE_WIDTH = 2.0


class ELMFeatures(TransformerMixin, BaseELM):
    """Encode and scale the columns, then apply a layer of random nodes that is never trained.

    The other estimators share these parameters. With ``nodes="auto"`` they choose the layer with
    the help of the targets. This transformer sees none, and takes the values given below.

    Parameters
    ----------
    n_nodes : int or "auto"
        The number of nodes, at most 100,000. Here ``"auto"`` is one a row, up to 1,000.
    nodes : str, function, list of those, or "auto"
        Additive nodes g(aᵀx + b): ``"sigmoid"``, ``"tanh"``, ``"threshold"``, ``"relu"``,
        ``"sine"``, ``"linear"``, or a function g of your own on arrays, such as ``np.arctan``.
        Radial nodes g(b‖x − a‖): ``"gaussian"`` (or ``"rbf"``), ``"triangular"``,
        ``"laplace"``. A list shares the nodes evenly among its kinds. Radial nodes are centered
        on made-up points that lie as the rows do. Here ``"auto"`` is ``"laplace"``.
    width : float or "auto"
        Larger is smoother. It divides the additive nodes' weights, and is the radial nodes'
        radius in median distances between rows. Here ``"auto"`` is 2 for Laplace nodes alone,
        and otherwise 1.
    columns : dict or None
        What columns are, in place of a guess, by name or by position from 0: ``"number"``,
        ``"category"``, ``"text"``, ``"image"``, ``"date"``, ``"time"``, ``"duration"``,
        ``"boolean"``, or ``"drop"`` to leave one out. For example ``{"zip": "category"}``.
    encoder : None, "auto", str, path or dict
        A pretrained model for the columns of texts, and of pictures' paths. None downloads
        nothing, and reads texts by their words alone. ``"auto"`` takes a small English model for
        texts (the ``text`` extra) and DINOv2 for pictures (the ``pretrained`` extra). Or give the
        hub name or the folder of a sentence-transformers or vision model, or a dict by column.
    random_state : int, generator or None
        The seed of every random choice.
    n_jobs : int or None
        The number of threads; -1 for all cores. None takes as many as BLAS may use, so that a
        parallel grid search does not oversubscribe the machine.
    device : "cpu", "cuda" or "cuda:N"
        Where the hidden layer runs. A GPU needs the ``gpu`` extra.
    verbose : bool or "auto"
        Progress bars. ``"auto"`` shows them on a terminal, once the work has taken a second.
    """

    def __init__(
        self,
        *,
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
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def n_nodes_(self) -> int:
        """The number of nodes, and so of output columns."""
        return self._fitted.layer.n_nodes

    @property
    def weights_(self) -> Floats:
        """Each node's a, nodes × the columns of `encode`: its weights or, if radial, its center."""
        rows = [
            apply_metric(group.weights, None if group.metric is None else group.metric.T)
            for group in self._plain_groups()
        ]
        return np.vstack([np.empty((0, self._encoder.width)), *rows])

    @property
    def biases_(self) -> Floats:
        """Each node's b: its bias or, if radial, one over its radius."""
        return np.concatenate([np.empty(0), *(group.offsets for group in self._plain_groups())])

    def _plain_groups(self) -> list[NodeGroup]:
        groups = self._fitted.layer.groups
        if any(g.kind == "box" or (g.is_radial and g.metric is not None) for g in groups):
            raise AttributeError(
                "this layer has trees or a learned distance, which weights and biases cannot "
                'describe. Fit with a named additive kind, such as nodes="tanh".'
            )
        return groups

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the columns' treatment, and draw the nodes. ``y`` only judges a row count."""
        with self._fitting() as (engine, rng):
            table = (sample := sample_rows(open_source(X, y), rng)).table
            encoder = learn_encoder(
                table,
                seed=int(rng.integers(2**31)),
                columns=self.columns,
                encoder=self.encoder,
                y=sample.y,
                unlabeled="auto",  # a later step of a pipeline may take -1 so
            )
            layer = self._layer(encoder.encode(table, np.float32), engine, rng)
        self._state = FittedFeatures(encoder, layer)
        return self

    def _layer(self, Z: Floats, engine: Engine, rng: np.random.Generator) -> HiddenLayer:
        kinds = kinds_of("laplace" if is_auto(self.nodes) else self.nodes)
        n_nodes = min(len(Z), DEFAULT_NODES) if is_auto(self.n_nodes) else self.n_nodes
        usual_width = _LAPLACE_WIDTH if all(kind == "laplace" for kind in kinds) else 1.0
        width = usual_width if is_auto(self.width) else self.width
        return draw_layer(Z, kinds, int(n_nodes), float(width), rng)

    def encode(self, X: Any) -> Floats:
        """Return the rows as the nodes see them, encoded and scaled: rows × encoded columns."""
        encoder = self._encoder

        def encoded(batch: Batch, engine: Engine) -> Floats:
            return encoded_rows(encoder, batch.table, np.float64)[0 : batch.table.n_rows]

        return self._map_rows(X, encoded, np.empty((0, encoder.width)))

    def transform(self, X: Any) -> Floats:
        """Return the hidden outputs, rows × nodes: float32 for float32 input, else float64."""
        encoder, layer = self._encoder, self._state.layer

        def hidden(batch: Batch, engine: Engine) -> Floats:
            dtype: Precision = np.float32 if batch.table.is_float32 else np.float64
            return engine.outputs(layer, encoded_rows(encoder, batch.table, dtype), None, dtype)

        is_single = getattr(X, "dtype", None) == np.float32
        empty = np.empty((0, layer.n_nodes), np.float32 if is_single else np.float64)
        return self._map_rows(X, hidden, empty)

    def get_feature_names_out(self, input_features: Any = None) -> Values:
        """Name each node by its kind and position, such as ``tanh0``."""
        names = self._encoder.names
        if input_features is not None:
            if names is not None and tuple(input_features) != names:
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    "input_features should have length equal to the number of columns, "
                    f"{self.n_features_in_}, not {len(input_features)}."
                )
        kinds = [group.kind for group in self._state.layer.groups for _ in range(group.n_nodes)]
        return np.array([f"{kind}{j}" for j, kind in enumerate(kinds)], dtype=object)


def features_of(model: BaseELM, encoder: Encoder, layer: HiddenLayer) -> ELMFeatures:
    """Wrap a predictor's layer as a fitted transformer."""
    features = ELMFeatures()
    features.set_params(**{name: getattr(model, name) for name in features.get_params()})
    features._state = FittedFeatures(encoder, layer)
    return features
