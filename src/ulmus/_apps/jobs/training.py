"""Fitting an estimator to a dataset, and saying which columns it left out or should."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import ulmus
from ulmus._apps.jobs.cluster import cluster_source
from ulmus._apps.jobs.dataset import Dataset, checked_target
from ulmus._apps.jobs.encoder_flag import offer_encoder
from ulmus._apps.messages import note
from ulmus._apps.options import Hardware, Layer
from ulmus._estimators.access import check_shared, fit_source, fitted_of
from ulmus._phrases import listed

_UNUSED = {
    "identifier": "(a different value in every row). To keep a column, use --keep NAME.",
    "constant": "(the same value in every row).",
}

Family: TypeAlias = Literal["ridge", "sparse", "few labels"]
_ESTIMATORS: dict[Family, tuple[Any, Any]] = {
    "ridge": (ulmus.ELMClassifier, ulmus.ELMRegressor),
    "sparse": (ulmus.SparseELMClassifier, ulmus.SparseELMRegressor),
    "few labels": (ulmus.SemiSupervisedELMClassifier, ulmus.SemiSupervisedELMRegressor),
}


@dataclass(frozen=True)
class Recipe:
    """The estimators that a command's options describe."""

    layer: Layer
    hardware: Hardware
    sparse: bool = False
    max_nodes: int | None = None
    max_bytes: int | None = None

    @property
    def is_sparse(self) -> bool:
        """Whether that is asked for, or an option is given that only a sparse model takes."""
        return bool(self.sparse or self.max_nodes or self.max_bytes) or self.layer.nodes == "rules"

    def make(self, family: Family, *, is_numeric: bool, encoder: str | None = None) -> Any:
        kinds = [kind.strip() for kind in (self.layer.nodes or "auto").split(",")]
        classifier, regressor = _ESTIMATORS[family]
        model = (regressor if is_numeric else classifier)(
            n_nodes="auto" if self.layer.n_nodes is None else self.layer.n_nodes,
            nodes=kinds[0] if len(kinds) == 1 else kinds,
            encoder=encoder,
            random_state=self.layer.seed,
            n_jobs=self.hardware.n_jobs,
            device=self.hardware.device,
        )
        if family == "sparse":
            model.set_params(max_nodes=self.max_nodes, max_bytes=self.max_bytes)
        if family == "few labels" and not is_numeric:
            model.set_params(unlabeled=None)  # blanks are true blanks here, so -1 is a class
        return model

    def for_sitting(self) -> dict[str, Any]:
        check_shared(model := self.make("few labels", is_numeric=True))
        own = {name: model.get_params()[name] for name in ("n_nodes", "nodes", "n_jobs", "device")}
        return own | {"seed": self.layer.seed}


def train(dataset: Dataset, recipe: Recipe, family: Family, client: Any = None) -> Any:
    """Fit here, or on the workers of a Dask ``client``."""
    target = checked_target(dataset)
    model = recipe.make(family, is_numeric=target.is_numeric, encoder=dataset.encoder)
    source = dataset.source if client is None else cluster_source(dataset.runs)
    if family == "few labels":
        given = {} if target.tags is None else {"tags": target.tags.targets}
        fit_source(model, source, **given)
    else:
        model.fit(source)
    columns = model.summary().to_dict()["columns"]
    for kind, reason in _UNUSED.items():
        if names := [column["name"] for column in columns if column["kind"] == kind]:
            note(f"left out {listed(names)} {reason}")
    if dataset.offers_encoder:
        offer_encoder(fitted_of(model).network.encoder)
    return model
