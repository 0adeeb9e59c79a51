"""What ``partial_fit`` carries from batch to batch (OS-ELM): the moments, and a reservoir."""

import warnings
from dataclasses import dataclass

import numpy as np

from ulmus._estimators.problem import CHECK_ROWS, CheckRows, Problem, Setup
from ulmus._estimators.sampling import draw_positions
from ulmus._moments import Batch, Engine, Moments, Source

_LEAST_FIRST_ROWS = 20


@dataclass(frozen=True, eq=False)
class Stream:
    setup: Setup
    moments: Moments | None  # None if none were needed, as the reservoir holds every row
    reservoir: CheckRows  # an even sample of all rows so far
    seed: int

    @classmethod
    def of(
        cls, setup: Setup, source: Source, engine: Engine, seed: int, optimism: float | None = None
    ) -> "Stream":
        # In float64, since a batch cannot be visited again should float32 prove too coarse.
        moments = setup.moments(source, engine, np.float64)
        positions = draw_positions(source.n_rows, CHECK_ROWS, np.random.default_rng(seed))
        return cls(setup, moments, setup.check_rows(source.take(positions), optimism), seed)

    @property
    def n_rows(self) -> int:
        return len(self.reservoir.Z) if self.moments is None else self.moments.n_rows

    def _total(self, engine: Engine) -> Moments:
        rows = self.reservoir
        return self.moments or engine.moments(
            self.setup.layer, rows.Z, rows.T, rows.weights, np.float64
        )

    def extended(self, source: Source, engine: Engine) -> "Stream":
        rng = np.random.default_rng(self.seed)
        new = Stream.of(self.setup, source, engine, int(rng.integers(2**62)))
        n_old, n_new = self.n_rows, new.n_rows
        size = min(CHECK_ROWS, n_old + n_new)
        from_new = np.count_nonzero(draw_positions(n_old + n_new, size, rng) >= n_old)
        parts = [(self.reservoir, size - from_new), (new.reservoir, from_new)]
        picks = [(rows, draw_positions(len(rows.Z), int(count), rng)) for rows, count in parts]
        weights = [np.ones(len(own)) if r.weights is None else r.weights[own] for r, own in picks]
        optimism = self.reservoir.optimism  # it fades, as the new rows did not choose the layer
        reservoir = CheckRows(
            np.concatenate([rows.Z[own] for rows, own in picks]),
            np.concatenate([rows.T[own] for rows, own in picks]),
            np.concatenate(weights),
            optimism and optimism ** (n_old / (n_old + n_new)),
        )
        return Stream(self.setup, self._total(engine) + new._total(engine), reservoir, new.seed)

    def problem(self, engine: Engine) -> Problem:
        is_whole = len(self.reservoir.Z) == self.n_rows
        return Problem(self.setup, self.reservoir, is_whole, lambda dtype: self._total(engine))


def check_first_batch(setup: Setup, sample: Batch) -> None:
    """Speak up if the batch that fixes the columns and the layer cannot stand for the rest."""
    n_rows, y = sample.table.n_rows, np.asarray(sample.y)
    if not setup.encoder.parts:
        raise ValueError(
            f"no column varies in the first batch, of {n_rows:,} row(s), so the model could never "
            "learn from one. Start partial_fit with a larger batch; later ones may be of any size."
        )
    if n_rows < _LEAST_FIRST_ROWS or (y == y[0]).all():
        flaw = f"only {n_rows} rows" if n_rows < _LEAST_FIRST_ROWS else "the same y in every row"
        warnings.warn(
            f"The first batch fixes the columns' scaling and the hidden layer, and has {flaw}. "
            "Start partial_fit with a large batch that is typical of the rest.",
            stacklevel=4,
        )
