"""A linear copy of a classifier that reads words alone, and so spares most rows the encoder."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.columns import Encoder, Table
from ulmus._data.columns.encoded import Encoded
from ulmus._data.columns.terms import count_terms
from ulmus._data.columns.text import Text
from ulmus._elm.readout.calibration import per_class
from ulmus._phrases import percent
from ulmus._types import Bools, Floats


@dataclass(frozen=True, eq=False)
class Shortcut:
    """Its outputs are ``gain · (the texts' components + other columns @ slopes + intercept)``.

    They stand for the network's in a row that it is sure of: one whose two largest differ by
    ``least_margin`` before the gain, and of whose terms it knows ``least_familiar``.
    """

    texts: tuple[Text, ...]  # one for each encoded column; a component is an output
    slopes: Floats  # (the columns of the encoder's other parts, outputs)
    intercept: Floats
    gain: float = 1.0
    least_margin: float = 0.0
    least_familiar: float = 0.0
    # On rows that it was not fitted to: its share of them, and the accuracy that it should cost.
    share: float = 1.0
    loss: float = 0.0

    @property
    def sentence(self) -> str:
        return (
            f"To save time, about {percent(self.share)} of the rows are predicted from their words "
            f"alone, without the encoder. That may cost {100 * self.loss:.1f} points of accuracy, "
            "which the estimate allows for."
        )

    def outputs(self, encoder: Encoder, table: Table) -> tuple[Floats, Bools]:
        """Return the outputs for an aligned table, and the rows in which they count."""
        scores, margins, familiar = self.read(encoder, table)
        is_sure = (margins >= self.least_margin) & (familiar >= self.least_familiar)
        return self.gain * scores, is_sure

    def read(self, encoder: Encoder, table: Table) -> tuple[Floats, Floats, Floats]:
        """Return the outputs before the gain, their margins, and the shares of known terms."""
        scores = other_parts(encoder).encode(table, np.float64) @ self.slopes + self.intercept
        known, total = np.zeros((2, table.n_rows))
        for text in self.texts:
            counts = count_terms(table.column(text.position).strings())
            components, n_known = text.components_and_known(counts)
            scores += components
            known, total = known + n_known, total + counts.sum(axis=1)
        second, best = np.partition(per_class(scores), -2, axis=1)[:, -2:].T
        return scores, best - second, known / np.maximum(total, 1)


def other_parts(encoder: Encoder) -> Encoder:
    """Return the encoding of the columns that no pretrained model reads."""
    return replace(encoder, parts=tuple(p for p in encoder.parts if not isinstance(p, Encoded)))
