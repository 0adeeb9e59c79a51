"""Additive nodes whose activation is a function of the user's own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ulmus._elm.hidden.activations import Activation
from ulmus._elm.hidden.layer import HiddenLayer, NodeGroup
from ulmus._types import Floats

OwnFunction = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class OwnGroup(NodeGroup):
    """No model file or export can hold it, as those hold no code of the user's."""

    function: OwnFunction = field(kw_only=True)

    @classmethod
    def of(cls, group: NodeGroup, function: OwnFunction) -> "OwnGroup":
        return cls("custom", group.weights, group.offsets, group.metric, function=function)

    @property
    def activation(self) -> Activation:
        return self._activate

    def _activate(self, xp: Any, values: Floats) -> None:
        with np.errstate(all="ignore"):
            values[...] = self.function(values)
        if not np.isfinite(values).all():
            raise ValueError(
                "the function given as nodes returned NaN or infinity. It must be finite for "
                "every number, negative ones too."
            )


def check_own(function: OwnFunction) -> None:
    """Refuse a function that mixes its entries: a row's outputs would depend on its batch."""
    probe = np.linspace(-2, 3, 6).reshape(2, 3)
    rule = (
        "a function given as nodes must take a NumPy array and map each number in it by itself, "
        "as np.arctan does."
    )
    try:
        with np.errstate(all="ignore"):
            whole = np.asarray(function(probe.copy()), float)
            singly = np.asarray([function(np.array([[value]])) for value in probe.flat], float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{rule} This one raised: {error}") from error
    if whole.shape != probe.shape or not np.allclose(whole.flat, singly.flat, equal_nan=True):
        raise ValueError(rule)


def has_own_nodes(layer: HiddenLayer) -> bool:
    return any(isinstance(group, OwnGroup) for group in layer.groups)
