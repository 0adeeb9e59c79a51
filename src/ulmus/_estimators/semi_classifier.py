"""The semi-supervised classifier."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.frozen import FrozenEstimator

from ulmus._checks import is_auto
from ulmus._data.columns.labels import (
    UNLABELED,
    Classes,
    Tally,
    learn_classes,
    spelled_blanks,
    spellings,
)
from ulmus._data.columns.tag_targets import TagTargets, tag_values
from ulmus._data.sources import Source, open_source
from ulmus._data.sources.source import is_dask
from ulmus._elm.hidden import Nodes
from ulmus._estimators.semi_base import SemiSupervisedELM
from ulmus._estimators.semi_tags import guessed_outputs, learn_tags, tags_of
from ulmus._estimators.starts import classes_for, described_classes, read_guesses
from ulmus._estimators.tasks import Classifier
from ulmus._fits.few_labels.classifier import fit_classifier
from ulmus._fits.few_labels.labels import Labels
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.few_labels.request import Hints, OldModel
from ulmus._fits.guesses import Matched, match_guesses
from ulmus._model.estimate.left_out import LeftOut
from ulmus._model.records.network import Fitted
from ulmus._model.records.semi_details import describe_classifier
from ulmus._model.records.tag_details import describe_tags
from ulmus._phrases import counted
from ulmus._types import Floats, Ints, Values

_MANY_UNKNOWN = 0.25  # of the guesses; fewer are only counted in the summary


class SemiSupervisedELMClassifier(Classifier, SemiSupervisedELM):
    """An extreme learning machine that learns classes from a few labels and many unlabeled rows.

    All rows give a reference solution w₀. The labeled rows then minimize
    loss(w) + (alpha / 2) ‖w − trust · w₀‖². The fitted model holds no graph.

    Parameters
    ----------
    classes : list, dict or None
        The classes' names, or a dict from each name to a description. Texts are compared with
        both, so a class needs no label. By default the labels and the guesses name the classes.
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
        What marks an unlabeled row besides None, NaN, NA and "". ``"auto"`` is the text "nan"
        or "<NA>"; or else -1, if nothing is blank and two or more other classes remain.
    n_nodes, nodes, width, columns, encoder, random_state, n_jobs, device, verbose
        See `ELMFeatures`.
    """

    def __init__(
        self,
        *,
        classes: Any = None,
        structure: Any = "auto",
        alpha: float | str = "auto",
        trust: float | str = "auto",
        loss: str = "squared",
        selection: str = "loo",
        class_prior: Any = None,
        unlabeled: Any = "auto",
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
        self.classes = classes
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

    def fit(self, X: Any, y: Any = None, *, guesses: Any = None, graph: Any = None) -> Self:
        """Fit the model, and label every row in `transduction_`.

        Parameters
        ----------
        X : array, sparse matrix, or pandas, polars, Arrow or Dask table
            All rows, labeled or not. Columns may hold numbers, categories, dates or text.
        y : array or series
            Each row's class, blank where it is unknown. With ``classes`` or ``guesses`` it may be
            all blank, or None. For any number of tags a row: 0/1 columns with NaN for what is
            unknown, lists, or cells such as "price; staff". Predictions then have the same form.
        guesses : column or columns, optional
            Each row's class according to a language model, a rule or the like: loosely spelled,
            and blank where there is none. They teach the model, and count in `transduction_`.
        graph : dense or sparse matrix, optional
            Rows × rows similarities, none negative, to use in place of neighbor graphs. A
            directed graph is averaged with its transpose. To follow it, the nodes are centered on
            rows, so **the model holds training rows**, as do its file and its exports.
        """
        is_hinted = guesses is not None or self.classes is not None
        if is_hinted and not isinstance(self.structure, str):
            raise ValueError(
                "classes and guesses cannot go with a clusterer or a frozen model. Leave structure "
                "at its default. A model's predictions can be passed as guesses."
            )
        names = list(described_classes(self.classes))  # a mistake does not wait for the encoding
        return self._fit(X, y, graph, guesses=guesses, tags=tags_of(X, y, names, guesses))

    def predict(self, X: Any, *, guesses: Any = None) -> Values:
        """Return each row's class. The model needs no ``guesses``, but does better with them."""
        if guesses is None:
            return super().predict(X)
        if isinstance(self._targets, TagTargets):
            return self._targets.decode(guessed_outputs(self, X, guesses).has)
        P, values = self.predict_proba(X, guesses=guesses), self.classes_
        best = P.argmax(axis=1)
        return best.map_blocks(values.take, dtype=values.dtype) if is_dask(best) else values[best]

    def predict_proba(self, X: Any, *, guesses: Any = None) -> Floats:
        """Return calibrated probabilities, rows × classes, given any ``guesses`` as in `fit`.

        They are nearer to even where a row may be of none of the classes.
        """
        if guesses is None:
            return self._probabilities(X)
        if isinstance(self._targets, TagTargets):
            return guessed_outputs(self, X, guesses).probabilities
        values, weights = read_guesses(guesses, open_source(X).n_rows), self._fitted.guesses
        if (n_fitted := 0 if weights is None else len(weights.tables)) != values.shape[1]:
            raise ValueError(
                f"the model was fitted with {counted(n_fitted, 'column')} of guesses, and got "
                f"{values.shape[1]}. Pass the same columns, or none."
            )
        return self._probabilities(X, _matched(values, self.classes_).codes)

    def predict_unknown(self, X: Any) -> Floats:
        """Return each row's probability of being of none of the classes.

        It is high for a row that is far from all rows of `fit`, and for one that is like a group
        of blank rows which no label reached. A model of under 20 distinct rows gives zeros.
        """
        unknown = self._fitted.unknown
        return self._map_rows(X, lambda batch, engine: unknown(batch.table, engine), np.empty(0))

    def _stored_parameters(self) -> dict[str, Any]:
        stored = super()._stored_parameters()
        if hasattr(self.classes, "to_dict"):  # its index may be no names at all
            stored["classes"] = described_classes(self.classes)
        return stored

    def _open(self, X: Any, y: Any, sample_weight: Any = None) -> Source:
        return super()._open(X, y if y is None or is_dask(y) else tag_values(y), sample_weight)

    def _learn(
        self, pool: Pool, labels: Labels | None, X: Any, guesses: Any = None, tags: Any = None
    ) -> tuple[Labels, Fitted, LeftOut, Ints | None]:
        if tags is not None:
            request = replace(self._request(pool), class_prior=self.class_prior)
            return *learn_tags(pool, tags, self.classes, guesses, request), None
        source, described = pool.source, described_classes(self.classes)
        values = None if guesses is None else read_guesses(guesses, source.n_rows)
        is_hinted = bool(described) or values is not None
        if labels is None and is_hinted and source.take(np.arange(1)).y is None:
            labels = Labels(np.arange(0), np.empty(0, object))
        tally = (
            source.reduce(lambda b: Tally.of(b.targets))
            if labels is None
            else Tally.of(labels.values)
        )
        if is_hinted:
            classes = classes_for(tally, list(described), values, self.unlabeled)
        else:
            classes = self._learn_classes(tally) if labels is None else learn_classes(tally)
        if labels is None:
            labels = Labels.read(source, lambda y: classes.codes(y) != UNLABELED)
        matched = None if values is None else _matched(values, classes.values)
        hints = Hints(
            descriptions=tuple(map(described.__getitem__, classes.values)) if described else (),
            guesses=None if matched is None else matched.codes,
        )
        prior = _class_shares(self.class_prior, classes)
        request = replace(self._request(pool), class_prior=prior, hints=hints)
        if isinstance(self.structure, FrozenEstimator):
            old = OldModel(partial(self._frozen_probabilities, X, classes))
            request = replace(request, structure=old)
        fitted, left_out = fit_classifier(pool, labels, classes, request)
        if matched is not None:
            fitted = replace(fitted, details=replace(fitted.details, guess_counts=matched.counts))
        return labels, fitted, left_out, hints.guesses

    def _learn_classes(self, tally: Tally) -> Classes:
        if not isinstance(self.structure, FrozenEstimator):
            return learn_classes(tally, self.unlabeled)
        if not hasattr(self.structure, "classes_"):
            raise TypeError("the frozen model has no classes_. Freeze a fitted classifier.")
        frozen, unlabeled = Classes(np.asarray(self.structure.classes_)), self.unlabeled
        presumed = (*spellings(-1), *spelled_blanks(frozen.values.tolist()))
        markers = presumed if is_auto(unlabeled) else spellings(unlabeled)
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
        if isinstance(self._targets, TagTargets):
            return describe_tags(self._fitted)
        lines, facts = describe_classifier(self._fitted.details)
        shortcut = self._fitted.network.shortcut
        return [*lines, shortcut.sentence] if shortcut else lines, facts


def _matched(guesses: Values, classes: Values) -> Matched:
    matched = match_guesses(guesses, classes.tolist())
    if matched.unknown.total() > _MANY_UNKNOWN * sum(matched.counts):
        warnings.warn(f"{matched.note()} Add the names to classes, or respell them.", stacklevel=2)
    return matched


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
