"""What a readout is solved from, whether the rows came at once or batch by batch."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from ulmus._data.columns import Encoder
from ulmus._data.sources import Batch
from ulmus._elm.moments import Engine, Moments
from ulmus._elm.readout.weights import Weights
from ulmus._elm.search import Choice
from ulmus._fits.supervised.layer import LayerRequest, choose_layer
from ulmus._model.records.setup import CheckRows, Setup
from ulmus._types import Floats, Ints, Precision


@dataclass(frozen=True, eq=False)
class Problem:
    setup: Setup
    check: CheckRows
    is_whole: bool  # whether ``check`` holds every training row
    moments: Callable[[Precision], Moments]  # a pass, in at least this precision
    suggested_alpha: float | None = None  # the ridge penalty that the search found
    needs_float64: bool = False  # whether float32 is known to be too coarse for that penalty
    in_memory: Batch | None = None  # all rows, if they are cheap to visit several times


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Weights
    left_out: Floats  # the outputs at the check rows, each as if it had not been fitted to
    details: Any  # the family's own record
    kept_nodes: Ints | None = None  # the nodes that ``weights`` refers to, if not all


class Method(ABC):
    """A family of readouts with its penalties: what it asks of the layer, and how it is solved."""

    takes_boxes: ClassVar[bool] = False  # whether a searched layer is joined by box nodes

    @abstractmethod
    def solve(self, problem: Problem, request: LayerRequest, engine: Engine) -> Solution: ...

    def nodes_wanted(self, request: LayerRequest) -> int | str:
        return request.n_nodes

    def solved_size(self, n_nodes: int, n_rows: int) -> int:
        """Return the side of the square matrix that ``solve`` factorizes."""
        return n_nodes

    def choose_layer(
        self, request: LayerRequest, encoder: Encoder, sample: Batch, T: Floats, **options: Any
    ) -> Choice:
        return choose_layer(request, encoder, sample, T, **options)
