"""What a few-label fit is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ulmus._checks import is_auto
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._types import Floats, Ints


@dataclass(frozen=True)
class Clusterer:
    cluster: Callable[[Floats], Ints]


@dataclass(frozen=True)
class OldModel:
    """A model that has not seen the labels. It gives class probabilities, or amounts."""

    answers: Callable[[LabeledPool], Floats]


@dataclass(frozen=True, eq=False)
class Request:
    """The estimators' parameters, checked."""

    structure: str | Clusterer | OldModel = "auto"
    layer: LayerRequest = field(default_factory=LayerRequest)
    alpha: float | str = "auto"
    trust: float | str = "auto"
    loss: str = "squared"
    selection: str = "loo"
    class_prior: Floats | None = None
    class_names: tuple[Any, ...] = ()  # they are evidence about texts

    @property
    def is_open(self) -> bool:
        """Whether the nodes and the biased step are ours to choose, so that boxes may join.

        Boxes have seen the labels, and would mislead the step. Where they are, it is not taken.
        """
        chosen = self.layer.nodes, self.layer.n_nodes, self.alpha, self.trust
        is_plain = self.selection == "loo" and not isinstance(self.structure, OldModel)
        return is_plain and all(map(is_auto, chosen))
