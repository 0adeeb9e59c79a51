"""What ``partial_fit`` carries from batch to batch (OS-ELM): the moments, and a reservoir."""

from dataclasses import dataclass, replace

import numpy as np

from ulmus._data.sources import Source
from ulmus._data.sources.sampling import draw_positions
from ulmus._elm.moments import Engine, Moments
from ulmus._model.records.setup import CHECK_ROWS, CheckRows, Setup


@dataclass(frozen=True, eq=False)
class Stream:
    setup: Setup
    moments: Moments | None  # None if none were needed, as the reservoir holds every row
    reservoir: CheckRows  # an even sample of all rows so far, or the latest if they fade
    seed: int

    @classmethod
    def of(
        cls,
        setup: Setup,
        source: Source,
        engine: Engine,
        seed: int,
        reservoir: CheckRows | None = None,
    ) -> "Stream":
        # In float64, since a batch cannot be visited again should float32 prove too coarse.
        moments = setup.moments(source, engine, np.float64)
        if reservoir is None:
            positions = draw_positions(source.n_rows, CHECK_ROWS, np.random.default_rng(seed))
            reservoir = setup.check_rows(source.take(positions), None)
        return cls(setup, moments, reservoir, seed)

    @property
    def n_rows(self) -> int:
        return len(self.reservoir.Z) if self.moments is None else self.moments.n_rows

    def total(self, engine: Engine) -> Moments:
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
        old, fresh = (
            rows.take(draw_positions(len(rows.Z), int(count), rng))
            for rows, count in [(self.reservoir, size - from_new), (new.reservoir, from_new)]
        )
        # The optimism fades, as the new rows did not choose the layer.
        optimism = old.optimism and old.optimism ** (n_old / (n_old + n_new))
        reservoir = replace(old + fresh, optimism=optimism)
        return Stream(self.setup, self.total(engine) + new.total(engine), reservoir, new.seed)
