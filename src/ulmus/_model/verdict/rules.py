"""A model of columns, hinges and rules, written out in the columns' own units."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ulmus._data.columns.targets import ClassTargets, NumberTargets
from ulmus._elm.hidden import BoxGroup, NodeGroup
from ulmus._elm.hidden.rules import answers_of, are_rules
from ulmus._model.records.network import Fitted
from ulmus._model.verdict.readings import Reading, number, readings_of
from ulmus._phrases import quoted


class _Term(NamedTuple):
    """A node, which equals ``offset`` + ``factor`` · what the text says."""

    text: str
    factor: float = 1.0
    offset: float = 0.0
    about: tuple[Reading, ...] = ()


def describe_rules(fitted: Fitted) -> tuple[list[str], dict[str, Any]]:
    """Return lines and facts for a summary, or none if some node cannot be said in a line."""
    network = fitted.network
    groups, weights = network.layer.groups, network.weights
    if not groups or not all(map(_is_readable, groups)):
        return [], {}
    readings = readings_of(network.encoder)
    terms = [term for group in groups for term in _terms(group, readings)]
    _, factors, offsets, _ = zip(*terms, strict=True)
    starts, lines = weights.intercept + np.array(offsets) @ weights.coef, []
    for name, start, coef in zip(_output_names(fitted), starts, weights.coef.T, strict=True):
        lines.append(f"{name} = {number(start)}")
        lines += [
            f"  {'-' if weight < 0 else '+'} {number(abs(weight))} {term.text}"
            for weight, term in zip(coef * factors, terms, strict=True)
            if weight
        ]
    if gaps := dict.fromkeys(own.gap for term in terms for own in term.about if own.gap):
        lines.append(f"A gap counts as: {', '.join(gaps)}.")
    return ["Rules:", *(f"  {line}" for line in lines)], {"rules": lines}


def _is_readable(group: NodeGroup | BoxGroup) -> bool:
    if isinstance(group, BoxGroup):
        return are_rules(group)
    has_one_column = group.metric is None and (np.count_nonzero(group.weights, axis=1) == 1).all()
    return group.kind in ("linear", "relu") and bool(has_one_column)


def _output_names(fitted: Fitted) -> list[str]:
    targets, k = fitted.targets, fitted.targets.n_outputs
    if isinstance(targets, ClassTargets):
        return [f"score of {quoted(label)}" for label in targets.classes.values[-k:]]
    stem = "prediction" if isinstance(targets, NumberTargets) else "score of label"
    return [stem] if k == 1 else [f"{stem} {j}" for j in range(k)]


def _terms(group: NodeGroup | BoxGroup, readings: list[Reading]) -> Iterator[_Term]:
    if isinstance(group, BoxGroup):
        each = zip(group.columns[:, 0], group.thresholds[:, 0], answers_of(group), strict=True)
        for columns, thresholds, answers in each:
            own = tuple(readings[column] for column in columns)
            conditions = (
                reading.condition(float(threshold), is_above=bool(answers >> bit & 1))
                for bit, (reading, threshold) in enumerate(zip(own, thresholds, strict=True))
            )
            yield _Term(f"if {' and '.join(dict.fromkeys(conditions))}", about=own)
        return
    for weights, bias in zip(group.weights, group.offsets.tolist(), strict=True):
        reading, weight = readings[np.flatnonzero(weights)[0]], float(weights.sum())
        slope, offset = weight * reading.slope, weight * reading.offset + bias
        if group.kind == "linear":
            yield _Term(reading.as_factor, slope, offset, (reading,))
        else:
            text = reading.hinge(-offset / slope, is_rising=slope > 0)
            yield _Term(f"× {text}", abs(slope), about=(reading,))
