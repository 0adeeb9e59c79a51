"""What a supervised fit is asked for, and what it fixes from a sample before the pass."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulmus._checks import is_auto
from ulmus._data.columns import Encoder, learn_encoder
from ulmus._data.columns.labels import Tally, learn_classes
from ulmus._data.columns.targets import (
    ClassTargets,
    MultilabelTargets,
    NumberTargets,
    Targets,
    class_weights,
    refuse_blanks,
    row_weights,
)
from ulmus._data.columns.values import as_values
from ulmus._data.sources import Batch, Source
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine, require_memory
from ulmus._elm.search import Choice
from ulmus._fits.supervised.copies import merge_sample
from ulmus._fits.supervised.layer import LayerRequest, rows_for_layer
from ulmus._fits.supervised.problem import Method
from ulmus._model.records.setup import Setup
from ulmus._types import Floats, Values


@dataclass(frozen=True)
class Plan:
    method: Method
    layer: LayerRequest
    is_classification: bool
    class_weight: Any = None
    classes: Any = None  # every class, if the rows at hand may lack some
    columns: dict[Any, str] | None = None
    encoder: Any = None
    encoding: Encoder | None = None  # of the columns, if it has been learned already
    forget: float = 1.0  # how much a row of a stream counts, beside the one after it

    def targets(self, source: Source, y: Values) -> Targets:
        """Learn how all of the source's targets are coded. y is a sample of them."""
        if not self.is_classification:
            return NumberTargets.like(y)
        if y.ndim == 2 and y.shape[1] > 1:
            if self.class_weight is not None:
                raise ValueError("class_weight does not apply to multilabel y. Use sample_weight.")
            return MultilabelTargets(y.shape[1], np.array([0, 1]).astype(y.dtype))
        tally = source.reduce(lambda batch: Tally.of(np.asarray(batch.y), batch.weights))
        refuse_blanks(tally.n_blank > 0, "Classifier")
        known = learn_classes(tally if self.classes is None else Tally.of(as_values(self.classes)))
        return ClassTargets(known, class_weights(self.class_weight, known, tally))


def set_up_columns(
    plan: Plan, source: Source, sample: Batch, engine: Engine, rng: np.random.Generator
) -> tuple[Setup, Batch]:
    """Decide the targets and the columns. Also return the sample with copies of a row merged."""
    targets = plan.targets(source, sample.targets)
    weights = row_weights(targets, sample.targets, sample.weights)
    if weights is not None and not weights.any():
        raise ValueError("every row has a weight of zero. Give some class a weight above zero.")
    n_nodes = plan.method.nodes_wanted(plan.layer)
    if not is_auto(n_nodes):
        size = plan.method.solved_size(int(n_nodes), source.n_rows)
        require_memory(
            (28 + 4 * engine.n_threads) * size * (int(n_nodes) + targets.n_outputs),
            f"a fit with {n_nodes:,} nodes",
            "Lower n_nodes.",
        )
    encoder = plan.encoding or learn_encoder(
        sample.table,
        seed=int(rng.integers(2**31)),
        columns=plan.columns,
        encoder=plan.encoder,
        y=sample.y,
    )
    return Setup(encoder, HiddenLayer(()), targets, ""), merge_sample(sample, encoder)


def search_nodes(
    plan: Plan,
    setup: Setup,
    sample: Batch,
    rival: Floats | None,
    n_rows: int,
    engine: Engine,
    rng: np.random.Generator,
) -> Choice:
    """Choose a layer that suits ``n_rows`` rows. See ``choose_layer`` for ``rival``."""
    rows, targets = rows_for_layer(plan.layer, sample, rng), setup.targets
    T, weights = targets.encode(rows.targets), row_weights(targets, rows.targets, rows.weights)
    return plan.method.choose_layer(
        replace(plan.layer, n_nodes=plan.method.nodes_wanted(plan.layer)),
        setup.encoder,
        replace(rows, weights=weights),
        T,
        classification=plan.is_classification,
        n_rows=n_rows,
        rng=rng,
        engine=engine,
        rival=rival,
    )
