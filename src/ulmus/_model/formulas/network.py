"""A fitted model as formulas, from its inputs to its predictions."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, ndtri

from ulmus._data.columns import Encoder
from ulmus._data.columns.tag_targets import TagTargets
from ulmus._data.columns.targets import ClassTargets, NumberTargets, Targets
from ulmus._elm.hidden import BoxGroup, HiddenLayer
from ulmus._elm.hidden.own import has_own_nodes
from ulmus._elm.hidden.rules import answers_of, are_rules
from ulmus._elm.readout.calibration import Calibration
from ulmus._elm.readout.intervals import Intervals
from ulmus._elm.readout.weights import Weights
from ulmus._model.formulas.inputs import Inputs, describe_inputs
from ulmus._model.formulas.language import (
    Constant,
    Distances,
    Formula,
    Lookup,
    Product,
    Reduce,
    Step,
    Take,
    Trees,
    apply,
    clip,
)
from ulmus._model.records.kinds import MOST, RAMP, Kinds
from ulmus._model.records.network import Fitted
from ulmus._types import Floats, Values


def _logistic(value: Formula) -> Formula:
    return apply("tanh", value * 0.5) * 0.5 + 0.5


# Of aᵀx + b for additive nodes, and of b‖x − a‖ for radial ones.
_ACTIVATIONS: dict[str, Callable[[Formula], Formula]] = {
    "sigmoid": _logistic,
    "tanh": lambda value: apply("tanh", value),
    "threshold": lambda value: apply("greater", value, 0.0),
    "relu": lambda value: apply("max", value, 0.0),
    "sine": lambda value: apply("sin", value),
    "linear": lambda value: value,
    "gaussian": lambda value: apply("exp", -apply("square", value)),
    "triangular": lambda value: apply("max", apply("subtract", 1.0, value), 0.0),
    "laplace": lambda value: apply("exp", -value),
}


@dataclass(frozen=True, eq=False)
class Model:
    """``result`` is named "prediction" or "probabilities"."""

    n_nodes: int
    inputs: Inputs
    result: Step
    classes: Values | None  # for a classifier that gives each row one class
    is_flat: bool  # whether a prediction is one number, not a vector
    cuts: dict[str, float] = field(default_factory=dict)  # by tag: the probability that gives it

    @property
    def class_names(self) -> tuple[str, ...]:
        return () if self.classes is None else tuple(map(str, self.classes))


def describe(
    encoder: Encoder,
    layer: HiddenLayer,
    weights: Weights,
    targets: Targets,
    uncertainty: Calibration | Intervals | None,
    kinds: Kinds | None = None,
) -> Model:
    if has_own_nodes(layer):
        raise ValueError(
            "cannot export nodes with a function of your own, as its formula is unknown. Fit "
            "again with a named kind of node."
        )
    inputs = describe_inputs(encoder)
    outputs = _outputs(inputs.encoded, layer, weights)
    if isinstance(uncertainty, Calibration) and kinds is not None:
        if_known = Step("if_known", _probabilities(outputs, uncertainty))
        result = Step("probabilities", (_lowered(if_known, inputs.encoded, kinds),))
    elif isinstance(uncertainty, Calibration):
        result = Step("probabilities", _probabilities(outputs, uncertainty))
    else:
        result = Step("prediction", (outputs,), "The readout.")
    return Model(
        n_nodes=layer.n_nodes,
        inputs=inputs,
        result=result,
        classes=targets.classes.values if isinstance(targets, ClassTargets) else None,
        is_flat=isinstance(targets, NumberTargets) and targets.is_flat,
        cuts=_cuts(targets, uncertainty),
    )


def _cuts(targets: Targets, calibration: Calibration | Intervals | None) -> dict[str, float]:
    if not (isinstance(targets, TagTargets) and isinstance(calibration, Calibration)):
        return {}
    return dict(zip(map(str, targets.names), expit(calibration.offsets).tolist(), strict=True))


def describe_fitted(fitted: Fitted) -> Model:
    own = fitted.network
    return describe(
        own.encoder, own.layer, own.weights, fitted.targets, fitted.uncertainty, fitted.kinds
    )


def interval_ends(model: Model, intervals: Intervals, coverage: float) -> tuple[Step, Step]:
    """Return "low" and "high", as ``Intervals.around`` has them."""
    prediction, z = model.result, model.inputs.encoded
    width: Formula = Constant("half_width", intervals.half_widths(coverage))
    if intervals.bands is not None:
        middles, sizes = intervals.bands
        size: Formula = Constant("band_size", sizes[-1])
        spans = np.maximum(np.diff(middles, axis=0), np.finfo(np.float32).tiny)
        for end, span, rise in zip(middles[1:], spans, np.diff(sizes, axis=0), strict=True):
            short = (Constant("band_end", end) - prediction) / Constant("band_span", span)
            size -= clip(short, 0.0, 1.0) * Constant("band_rise", rise)
        width *= size
    if (reach := intervals.reach) is not None:
        low, gap_low, gap_high, high = (Constant("edges", own) for own in reach.edges)
        outside = apply("min", z - gap_low, gap_high - z)
        for past in (low - z, z - high, 0.0):
            outside = apply("max", outside, past)
        squares = apply("square", outside) * Constant("rates", reach.rates)
        far = Reduce("sum", Step("outside", (squares,), "How far the row lies from those seen."))
        drift = Constant("drift", ndtri((1 + coverage) / 2) * reach.target_range)
        width = apply("hypot", width, apply("sqrt", far) * drift)
    half = Step("half", (width,), "The interval.")
    ends = [prediction - half, prediction + half]
    if intervals.floors is not None:
        floor = Constant("floor", np.maximum(intervals.floors, np.finfo(np.float32).min))
        ends = [apply("max", end, floor) for end in ends]
    return Step("low", (ends[0],)), Step("high", (ends[1],))


def _outputs(encoded: Step, layer: HiddenLayer, weights: Weights) -> Formula:
    intercept = Constant("intercept", weights.intercept)
    if not layer.groups:
        return Product("coef", np.zeros((intercept.width, encoded.width)), encoded) + intercept
    mapped: dict[object, Step] = {}
    nodes: list[Formula] = []
    for group in layer.groups:
        if isinstance(group, BoxGroup):
            nodes += [_rules(encoded, group)] if are_rules(group) else _boxes(encoded, group)
            continue
        source = encoded
        if (metric := group.metric) is not None:  # groups often share one
            source = mapped.setdefault((metric.shape, metric.tobytes()), _mapped(encoded, metric))
        if group.is_radial:
            argument = Distances(group.weights, source) * Constant("reach", np.abs(group.offsets))
        else:
            argument = Product("weights", group.weights, source) + Constant("bias", group.offsets)
        nodes.append(_ACTIVATIONS[group.kind](argument))
    return Product("coef", weights.coef.T, Step("hidden", tuple(nodes), "The nodes.")) + intercept


def _rules(encoded: Step, group: BoxGroup) -> Formula:
    leaf, *others = (
        apply("greater", Take(encoded, columns, "asked"), Constant("thresholds", thresholds))
        for columns, thresholds in zip(group.columns[:, 0].T, group.thresholds[:, 0].T, strict=True)
    )
    for bit, answer in enumerate(others, 1):
        leaf += answer * 2.0**bit
    return apply("equal", leaf, Constant("answers", answers_of(group).astype(float)))


def _boxes(encoded: Step, group: BoxGroup) -> list[Trees]:
    scores = []
    for own in group.scores:
        reader, weights = own.reader, np.zeros((1, encoded.width))
        weights[0, reader.start : reader.start + len(reader.weights)] = reader.weights
        code = Product("level_weights", weights, encoded) + (reader.offset + 0.5)
        scores.append(Lookup(own.table, Step("level", (code,), "Which level a category has.")))
    source = Step("asked", (encoded, *scores), "What the trees ask about.") if scores else encoded
    sums = np.split(np.moveaxis(group.leaves, 0, 2), len(group.columns), axis=2)
    return [Trees(*own, source) for own in zip(group.columns, group.thresholds, sums, strict=True)]


def _mapped(encoded: Step, metric: Floats) -> Step:
    is_diagonal = metric.ndim == 1
    u = (
        encoded * Constant("metric", metric)
        if is_diagonal
        else Product("metric", metric.T, encoded)
    )
    return Step("mapped", (u,), "The learned metric.")


def _probabilities(outputs: Formula, calibration: Calibration) -> tuple[Formula, ...]:
    sharpness = Constant("sharpness", calibration.sharpness)
    scaled = outputs * sharpness
    if calibration.offsets is not None:
        scaled += Constant("cuts", calibration.offsets)
    logits = Step("logits", (scaled,), "The readout, calibrated.")
    if calibration.is_multilabel:
        return (_logistic(logits),)
    if logits.width == 1:
        return _logistic(-logits), _logistic(logits)
    largest = Step("largest", (Reduce("max", logits),), "The softmax.")
    odds = Step("odds", (apply("exp", logits - largest),))
    return (odds / Step("total", (Reduce("sum", odds),)),)


def _lowered(probabilities: Step, encoded: Step, kinds: Kinds) -> Formula:
    """As ``Kinds.unknown`` and ``lowered`` have it."""
    cells, (start, end) = kinds.cells, RAMP
    scaled = Step("scaled", (encoded * Constant("cell_scale", cells.scale),))
    squared = apply("square", Distances(cells.centers, scaled)) + cells.blur
    closeness = Step("closeness", (apply("log", squared) * -cells.power,), "The kinds of row seen.")
    closest = Step("closest", (Reduce("max", closeness),))
    pulls = Step("pulls", (apply("exp", closeness - closest),))
    near = Product("chances", kinds.chances[None], pulls) / Step("pull", (Reduce("sum", pulls),))
    far = Step("far", (_logistic(-closest - cells.power * kinds.reach),))
    unknown = Step("unknown", (apply("min", far + near - far * near, MOST),))
    share = apply("min", apply("max", (unknown - start) * (end / (end - start)), 0.0), unknown)
    return probabilities - (probabilities - 1 / probabilities.width) * Step("share", (share,))
