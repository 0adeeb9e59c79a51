"""What a fit to tags learns from: labels, the tags' descriptions, and guesses."""

from dataclasses import dataclass

from ulmus._data.columns.tag_targets import TagTargets
from ulmus._fits.few_labels.labels import Labels
from ulmus._types import Floats


@dataclass(frozen=True, eq=False)
class TagLabels(Labels):
    """``values`` is the matrix of the ``targets``."""

    targets: TagTargets
    descriptions: tuple[str, ...] = ()  # one for each tag, if any has one
    guesses: Floats | None = None  # (the source's rows, tags), with NaN in the rows without any

    @property
    def key(self) -> tuple[object, ...]:
        words, guesses = (self.targets.names, self.descriptions), self.guesses
        own = self.positions.tobytes(), self.values.tobytes()
        return *own, *words, None if guesses is None else hash(guesses.tobytes())
