"""What every estimator shares."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from ulmus._checks import generator
from ulmus._data.columns import Encoder, Table
from ulmus._data.encoders import leaving_no_vectors, running_on
from ulmus._data.sources import Batch, Source, open_source
from ulmus._elm.hidden import Nodes, kinds_of
from ulmus._elm.moments import Engine
from ulmus._estimators.parameters import check_shared
from ulmus._model.container.files import Saved, write_model
from ulmus._model.records.stream import Stream
from ulmus._progress import showing
from ulmus._threads import Result, limit_blas
from ulmus._types import Values

_GENERATORS = (
    np.random.RandomState | np.random.Generator | np.random.BitGenerator | np.random.SeedSequence
)


class BaseELM(BaseEstimator):
    """The shared parameters, the fitted state, and saving."""

    n_nodes: int | str
    nodes: Nodes
    width: float | str
    columns: dict[Any, str] | None
    encoder: Any
    random_state: Any
    n_jobs: int | None
    device: str
    verbose: bool | str

    _whole_layers: tuple[str, ...] = ()  # what else a family takes as ``nodes``
    _state: Any  # one frozen record, set only when a fit has succeeded

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    @property
    def _fitted(self) -> Any:
        self._check_fitted()
        return self._state

    @property
    def _encoder(self) -> Encoder:
        return self._fitted.encoder

    def _stream_so_far(self) -> Stream | None:
        """Return what ``partial_fit`` could go on from."""
        return None

    @property
    def n_features_in_(self) -> int:
        """The number of columns seen in ``fit``."""
        return self._encoder.n_columns

    @property
    def feature_names_in_(self) -> Values:
        """The names of those columns, if they had any."""
        if self._encoder.names is None:
            raise AttributeError("feature_names_in_: the columns seen in fit had no names")
        return np.array(self._encoder.names, dtype=object)

    @contextmanager
    def _fitting(self) -> Iterator[tuple[Engine, np.random.Generator]]:
        """Check the shared parameters, and hold the block to ``n_jobs`` and ``verbose``."""
        check_shared(self)
        engine, rng = Engine.create(self.n_jobs, self.device), generator(self.random_state)
        with showing(self.verbose), limit_blas(engine.n_threads), self._encoding():
            yield engine, rng

    def _encoding(self) -> AbstractContextManager[None]:
        """Hold pretrained models to ``n_jobs`` and ``device``."""
        engine = Engine.create(self.n_jobs, self.device)
        return running_on(engine.n_threads, engine.device)

    def _map_rows(self, X: Any, work: Callable[[Batch, Engine], Values], empty: Values) -> Any:
        """Return ``work`` over all of X, as ``Source.map`` does."""
        source = open_source(X)
        with showing(self.verbose):
            return source.map(self._predicting(X, source, work), empty)

    def _predicting(
        self, X: Any, source: Source, work: Callable[[Batch, Engine], Result]
    ) -> Callable[[Batch], Result]:
        """Return ``work`` for the batches of the source. X is what the caller gave for it.

        A program may predict other people's rows, so their vectors stay off the disk. Tables and
        sources are those of Ulmus's own commands and fits, whose next run needs the vectors again.
        """
        engine = Engine.create(self.n_jobs, self.device).for_batches_of(source)
        care = nullcontext if isinstance(X, Table | Source) else leaving_no_vectors

        def work_on(batch: Batch) -> Result:
            with running_on(engine.n_threads, engine.device), care():
                return work(batch, engine)

        return work_on

    def save(self, path: str | os.PathLike[str], *, moments: bool = False) -> None:
        """Write the fitted model to a file that `ulmus.load` opens, in this release or a later one.

        Parameters
        ----------
        path : str or path
            The file, by custom with the extension ``.ulmus``. It is written whole or not at all.
        moments : bool
            Also save what `partial_fit` needs to go on learning: 8 bytes for each pair of nodes,
            and up to 1,000 encoded training rows.
        """
        self._check_fitted()
        name = type(self).__name__
        if not type(self).__module__.startswith(f"{__package__}."):
            raise TypeError(f"only Ulmus's own estimators can be saved, not {name}. Use pickle.")
        if any(map(callable, kinds_of(self.nodes))):
            raise ValueError(
                "a model file holds no code, so nodes with a function of your own cannot be saved "
                "in one. Use pickle, or fit again with a named kind of node."
            )
        stream = self._stream_so_far() if moments else None
        if moments and stream is None:
            raise ValueError(
                "this model has no moments to save. Leave out moments=True, or train a ridge or "
                "sparse model with partial_fit."
            )
        write_model(path, Saved(name, self._stored_parameters(), self._fitted, stream))

    def _stored_parameters(self) -> dict[str, Any]:
        return {key: _storable(value) for key, value in self.get_params(deep=False).items()}


def _storable(parameter: Any) -> Any:
    """Return the parameter, or for a foreign object such as a clusterer, its description."""
    if isinstance(parameter, _GENERATORS):
        return None
    if isinstance(parameter, os.PathLike):
        return os.fspath(parameter)
    if isinstance(parameter, dict):
        return {key: _storable(value) for key, value in parameter.items()}
    if hasattr(parameter, "to_dict"):  # a pandas series of priors or weights
        return parameter.to_dict()
    if isinstance(parameter, Collection) and not isinstance(parameter, str | tuple | np.ndarray):
        return list(parameter)  # classes may be a set, a dict's keys or a pandas index
    return repr(parameter) if hasattr(parameter, "get_params") else parameter
