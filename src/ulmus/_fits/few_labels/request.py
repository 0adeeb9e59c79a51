"""What a few-label fit is asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ulmus._checks import is_auto
from ulmus._fits.few_labels.pool import LabeledPool
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._types import Floats, Ints


class NothingToLearn(ValueError):
    """Neither labels, names nor guesses tell two classes apart."""


@dataclass(frozen=True)
class Clusterer:
    cluster: Callable[[Floats], Ints]


@dataclass(frozen=True)
class OldModel:
    """A model that has not seen the labels. It gives class probabilities, or amounts."""

    answers: Callable[[LabeledPool], Floats]


@dataclass(frozen=True, eq=False)
class Hints:
    """What speaks for the classes besides their labels."""

    names: tuple[Any, ...] = ()  # they are evidence about texts
    # One for each class, perhaps empty, if the user listed the classes. Then even a text among
    # other columns is read for its meaning.
    descriptions: tuple[str, ...] = ()
    guesses: Ints | None = None  # (the source's rows, columns): class numbers, or UNLABELED

    def among(self, classes: Ints) -> "Hints":
        """Return the words for only these classes."""
        words = (self.names, self.descriptions)
        names, descriptions = (tuple(own[k] for k in classes) if own else () for own in words)
        return Hints(names, descriptions)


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
    hints: Hints = field(default_factory=Hints)

    @property
    def is_open(self) -> bool:
        """Whether the nodes and the biased step are ours to choose, so that boxes may join.

        Boxes have seen the labels, and would mislead the step. Where they are, it is not taken.
        """
        chosen = self.layer.nodes, self.layer.n_nodes, self.alpha, self.trust
        is_plain = self.selection == "loo" and not isinstance(self.structure, OldModel)
        return is_plain and all(map(is_auto, chosen))
