"""How many trees are grown, how deep and how fast.

Steps start small, which suits a noisy target that is soon learned, and lengthen for as long as the
held rows gain, which lets a clean one get far. The numbers were set on ten of the benchmark's
tables. The error is flat around them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ulmus._elm.boosting.losses import Loss

TREES_A_STEP = 16
_FOLDS = 4
_FOLDS_IF_SHORT, _SHORT = 8, 600  # rows are dear there, and trees are cheap
_FOLDS_IF_LONG = 2  # with so many rows a sum varies little, and gains little from averaging
_MOST_DEPTH = 6
_ROWS_A_LEAF = 8
_MOST_TREES = 400
_FIRST_RATE, _TOP_RATE = 0.08, 0.3
_TREES_TO_DOUBLE_THE_RATE = 64
_LEAST_GAIN, _LEAST_GAIN_IF_LONG = 1e-3, 3e-4
_OVERSHOOT = 1.3  # an average of sums is best later than each of them alone
_CLOSING_RATES = (0.15, 0.1, 0.05)
_PENALTY_ROWS = {Loss.SQUARED: 12.0, Loss.LOGISTIC: 24.0, Loss.SOFTMAX: 24.0}


class Pace(NamedTuple):
    rate: float  # the share of Newton's step that a leaf takes
    penalty_rows: float  # a leaf is shrunk as if it had so many more rows of mean curvature
    least_penalty: float = 0.1  # for when the classes are told apart, and the curvature vanishes
    row_share: float = 0.5  # of the rows, for choosing the questions
    noise: float = 0.2  # added to the root of a question's gain, in deviations of a useless one's


@dataclass(frozen=True)
class Schedule:
    n_folds: int
    depth: int
    most_trees: int  # in each fold's sum
    penalty_rows: float
    is_long: bool  # whether each step sees only some of the rows

    @classmethod
    def of(cls, n_rows: int, n_sampled: int, n_outputs: int, loss: Loss) -> "Schedule":
        is_long = n_rows >= 2 * n_sampled
        # More rows support more trees. More outputs make each of them dearer.
        most = _MOST_TREES * (n_rows / n_sampled) ** 0.25 * min(1.0, (4 / n_outputs) ** 0.5)
        return cls(
            n_folds=_FOLDS_IF_LONG if is_long else _FOLDS if n_rows > _SHORT else _FOLDS_IF_SHORT,
            depth=int(np.clip(np.log2(n_rows / _ROWS_A_LEAF), 2, _MOST_DEPTH)),
            most_trees=TREES_A_STEP * round(most / TREES_A_STEP),
            penalty_rows=_PENALTY_ROWS[loss],
            is_long=is_long,
        )

    def paces(self, losses: list[float]) -> Iterator[Pace]:
        """Yield the pace of each step. The caller adds its held-out loss to ``losses``."""
        # Short last steps even out what was peculiar to the latest rows.
        closing = _CLOSING_RATES if self.is_long else ()
        best, least_gain = 0, _LEAST_GAIN_IF_LONG if self.is_long else _LEAST_GAIN
        for step in range(self.most_trees // TREES_A_STEP - len(closing)):
            rate = _FIRST_RATE * (1 + step * TREES_A_STEP / _TREES_TO_DOUBLE_THE_RATE)
            yield Pace(min(rate, _TOP_RATE), self.penalty_rows)
            if losses[step] < (1 - least_gain) * losses[best]:
                best = step
            elif step + 1 >= _OVERSHOOT * (best + 1):
                break
        yield from (Pace(min(rate, own), self.penalty_rows) for own in closing)
