"""The semi-supervised classifier."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.frozen import FrozenEstimator

from ulmus._checks import is_auto
from ulmus._data.columns.labels import UNLABELED, Classes, Tally, learn_classes, spellings
from ulmus._data.sources import Source
from ulmus._estimators.semi_base import SemiSupervisedELM
from ulmus._estimators.tasks import Classifier
from ulmus._fits.few_labels.classifier import fit_classifier
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import OldModel
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.semi_details import describe_classifier
from ulmus._types import Floats, Ints


class SemiSupervisedELMClassifier(Classifier, SemiSupervisedELM):
    """An extreme learning machine that learns classes from a few labels and many unlabeled rows.

    All rows give a reference solution w₀. The labeled rows then minimize
    loss(w) + (alpha / 2) ‖w − trust · w₀‖². The fitted model holds no graph.

    Parameters
    ----------
    structure : "auto", "graph", "clusters", "none", clusterer or FrozenEstimator
        Where the reference comes from. ``"auto"`` lets the labels weigh neighbor graphs, clusters
        and the labels alone; ``"graph"`` and ``"clusters"`` leave the other one out, and
        ``"none"`` both. The clusters of a scikit-learn clusterer take the classes of their labeled
        rows. A fitted classifier in a ``FrozenEstimator`` gives its own predictions.
    alpha : float or "auto"
        λ₁: how strongly the weights are pulled toward the reference.
    trust : float or "auto"
        λ₂: the share of the reference that they are pulled toward. 0 ignores it.
    loss : "squared", "hinge" or "logistic"
        The loss on the labeled rows.
    selection : "loo", "discrepancy" or "rademacher"
        What chooses ``alpha`` and ``trust``: leave-one-out error, or a generalization bound.
    class_prior : dict, sequence or None
        Each class's share of all rows, if known; a sequence is in the order of ``classes_``.
    unlabeled : "auto", None or a value
        What marks an unlabeled row besides None, NaN, NA and "". ``"auto"`` is -1, if nothing is
        blank and two or more other classes remain.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`.
    """

    def __init__(
        self,
        *,
        structure: Any = "auto",
        alpha: float | str = "auto",
        trust: float | str = "auto",
        loss: str = "squared",
        selection: str = "loo",
        class_prior: Any = None,
        unlabeled: Any = "auto",
        n_nodes: int | str = "auto",
        nodes: str | list[str] = "auto",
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
        self.loss = loss
        self.selection = selection
        self.class_prior = class_prior
        self.unlabeled = unlabeled
        self.n_nodes = n_nodes
        self.nodes = nodes
        self.width = width
        self.columns = columns
        self.encoder = encoder
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.device = device
        self.verbose = verbose

    @property
    def label_issues_(self) -> Ints:
        """The positions of the rows whose given label looks wrong, the most doubtful first."""
        return self._fitted.details.label_issues

    def fit(self, X: Any, y: Any = None, *, graph: Any = None) -> Self:
        """Fit the model, and label every row in `transduction_`.

        Parameters
        ----------
        X : array, sparse matrix, or pandas, polars, Arrow or Dask table
            All rows, labeled or not. Columns may hold numbers, categories, dates or text.
        y : array or series
            Each row's class, blank where it is unknown.
        graph : dense or sparse matrix, optional
            Rows × rows similarities, none negative, to use in place of neighbor graphs. A
            directed graph is averaged with its transpose.
        """
        return self._fit(X, y, graph)

    def _learn(self, pool: Pool, labels: Labels | None, X: Any) -> tuple[Labels, Fitted, LeftOut]:
        if labels is None:
            classes = self._learn_classes(pool.source)
            labels = Labels.read(pool.source, lambda y: classes.codes(y) != UNLABELED)
        else:
            classes = learn_classes(Tally.of(labels.values))
        request = replace(self._request(pool), class_prior=_class_shares(self.class_prior, classes))
        if isinstance(self.structure, FrozenEstimator):
            old = OldModel(partial(self._frozen_probabilities, X, classes))
            request = replace(request, structure=old)
        return labels, *fit_classifier(pool, labels, classes, request)

    def _learn_classes(self, source: Source) -> Classes:
        tally = source.reduce(lambda batch: Tally.of(batch.targets))
        if not isinstance(self.structure, FrozenEstimator):
            return learn_classes(tally, self.unlabeled)
        if not hasattr(self.structure, "classes_"):
            raise TypeError("the frozen model has no classes_. Freeze a fitted classifier.")
        frozen, unlabeled = Classes(np.asarray(self.structure.classes_)), self.unlabeled
        markers = spellings(-1 if is_auto(unlabeled) else unlabeled)
        frozen.refuse_other_type(label for label in tally.rows if label not in markers)
        if any(label in markers for label in frozen.values):
            if not is_auto(unlabeled):
                raise ValueError(
                    f"unlabeled={unlabeled!r} is a class of the frozen model. Leave y blank "
                    "where it is unknown, and unlabeled at its default."
                )
            unlabeled = None
        return learn_classes(tally + Tally.of(frozen.values), unlabeled)

    def _frozen_probabilities(self, X: Any, classes: Classes, sample: LabeledPool) -> Floats:
        if not hasattr(self.structure, "predict_proba"):
            return np.eye(len(classes))[classes.codes(self._ask_frozen("predict", X, sample))]
        P = np.zeros((len(sample.Z), len(classes)), np.float32)
        columns = classes.codes(np.asarray(self.structure.classes_))
        P[:, columns] = self._ask_frozen("predict_proba", X, sample)
        return P

    def _describe(self) -> tuple[list[str], dict[str, Any]]:
        return describe_classifier(self._fitted.details)


def _class_shares(class_prior: Any, classes: Classes) -> Floats | None:
    if class_prior is None:
        return None
    names = classes.values.tolist()
    if isinstance(class_prior, Mapping) or hasattr(class_prior, "to_dict"):
        named = dict(class_prior)
        class_prior = [named.get(name, 0) for name in names] if len(named) == len(names) else []
    try:
        shares = np.asarray(class_prior, dtype=np.float64)
    except (TypeError, ValueError):
        shares = np.empty(0)
    if shares.shape != (len(names),) or not (np.isfinite(shares) & (shares > 0)).all():
        raise ValueError(
            f"class_prior must give a share above 0 for each of the classes {names[:20]}, "
            "as a dict or in that order."
        )
    return shares / shares.sum()
