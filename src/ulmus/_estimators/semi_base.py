"""What the semi-supervised classifier and regressor share."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from ulmus._checks import check_choice
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.targets import ClassTargets
from ulmus._data.columns.values import as_values
from ulmus._estimators.predictor import Predictor
from ulmus._estimators.semi_tags import transduce_tags
from ulmus._fits.few_labels.biased_step import check_step_options
from ulmus._fits.few_labels.labels import Labels, transduce
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Clusterer, Request
from ulmus._fits.few_labels.review import reviewed
from ulmus._fits.structure.geometry import STRUCTURES
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._fits.tags import TagLabels
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._types import Ints, Values


class SemiSupervisedELM(Predictor):
    """``details`` of the fitted state has ``alpha`` and ``trust``."""

    structure: Any
    _lazy_transduction: Any  # of rows that are not in memory; it cannot be saved

    @property
    def alpha_(self) -> float:
        """The λ₁ that was used: infinite if the labels gave no reason to leave the reference."""
        return self._fitted.details.alpha

    @property
    def trust_(self) -> float:
        """The λ₂ that was used."""
        return self._fitted.details.trust

    @property
    def transduction_(self) -> Any:
        """For each row of ``fit``, its given label, or else its prediction."""
        stored, targets = self._fitted.transduction, self._fitted.targets
        if stored is not None and isinstance(targets, TagTargets):
            return targets.decode(stored)
        if stored is not None:
            return targets.classes.values[stored] if isinstance(targets, ClassTargets) else stored
        if "_lazy_transduction" not in vars(self):
            raise AttributeError("transduction_ is saved only for rows in memory. Call predict.")
        return self._lazy_transduction

    def _learn(self, pool: Pool, labels: Labels | None, X: Any) -> tuple[Any, ...]:
        """Return the arguments of ``_keep``.

        Fit to these labels, or to the source's own. X is the source as the user gave it.
        """
        raise NotImplementedError

    def _fit(self, X: Any, y: Any, graph: Any, *, transducing: bool = True, **given: Any) -> Self:
        with self._fitting() as (engine, rng):
            check_step_options(**self._step_options())
            self._check_structure(graph)
            source, seed = self._open(X, y), int(rng.integers(2**31))
            pool = Pool(
                source,
                engine=engine,
                seed=seed,
                columns=self.columns,
                encoder=self.encoder,
                unlabeled=getattr(self, "unlabeled", None),  # a regressor has only blanks
                graph=graph,
            )
            return self._keep(pool, *self._learn(pool, None, X, **given), transducing=transducing)

    def _fit_pool(self, pool: Pool, positions: Ints, labels: Any, **given: Any) -> Self:
        """Fit to the labels at these positions of a pool's source, reusing what the pool holds."""
        with self._fitting():
            own = Labels.of(positions, as_values(labels))
            return self._keep(pool, *self._learn(pool, own, None, **given))

    def _keep(
        self,
        pool: Pool,
        labels: Labels,
        fitted: Fitted,
        left_out: LeftOut,
        guesses: Ints | None = None,
        *,
        transducing: bool = True,
    ) -> Self:
        fitted = reviewed(fitted, left_out, pool, labels)
        if transducing and isinstance(labels, TagLabels):
            fitted, self._lazy_transduction = transduce_tags(fitted, pool, labels)
        elif transducing:
            fitted, self._lazy_transduction = transduce(
                fitted, pool.source, labels, pool.engine, guesses
            )
        self._state, self._left_out = fitted, left_out
        return self

    def _step_options(self) -> dict[str, Any]:
        names = ("alpha", "trust", "loss", "selection")
        return {name: getattr(self, name) for name in names if hasattr(self, name)}

    def _request(self, pool: Pool) -> Request:
        """Return the parameters that both tasks have. A frozen model is each one's to ask."""
        structure = self.structure
        if not isinstance(structure, str | FrozenEstimator):
            clusterer = clone(structure)
            if clusterer.get_params().get("random_state", 0) is None:
                clusterer.set_params(random_state=pool.seed)
            structure = Clusterer(clusterer.fit_predict)
        layer = LayerRequest(self.nodes, self.n_nodes, self.width)
        return Request(structure, layer, **self._step_options())

    def _check_structure(self, graph: Any) -> None:
        structure = self.structure
        if isinstance(structure, str):
            if structure.endswith(")"):
                raise ValueError(
                    f"structure is the text {structure!r}: a model file keeps only a description. "
                    "To fit again, pass the object itself with set_params(structure=...)."
                )
            check_choice("structure", structure, STRUCTURES)
        elif isinstance(structure, type) or not (
            isinstance(structure, FrozenEstimator) or hasattr(structure, "fit_predict")
        ):
            raise TypeError(
                'structure must be "auto", "graph", "clusters", "none", a clusterer such as '
                f"KMeans(10), or a fitted model in a FrozenEstimator, not {structure!r}."
            )
        if graph is not None and structure not in ("auto", "graph"):
            raise ValueError(
                f'graph is used only with structure="auto" or "graph", not {structure!r}.'
            )

    def _ask_frozen(self, method: str, X: Any, sample: LabeledPool) -> Values:
        """Return the frozen model's answers for the sample. Others' models get X as it came."""
        answer = getattr(self.structure, method)
        if isinstance(self.structure.estimator, Predictor):
            return answer(sample.table)
        return np.asarray(answer(X))[sample.positions]
