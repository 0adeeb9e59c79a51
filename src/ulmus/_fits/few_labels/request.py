"""What a few-label fit is asked for."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from ulmus._checks import is_auto
from ulmus._fits.few_labels.pool import LabeledPool, Pool
from ulmus._fits.supervised.layer import LayerRequest
from ulmus._threads import limit_blas
from ulmus._types import Floats, Ints

_SIZE_WORTH_THREADS = 2000  # of a system of equations, in labels or nodes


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

    def limit_blas(self, pool: Pool, n_labels: int) -> AbstractContextManager[None]:
        """Keep BLAS's threads asleep in a small fit: they would spin beside the engine's."""
        n_nodes = 0 if is_auto(self.layer.n_nodes) else int(self.layer.n_nodes)
        is_large = max(n_labels, n_nodes) >= _SIZE_WORTH_THREADS
        return limit_blas(pool.engine.n_threads if is_large else 1)
