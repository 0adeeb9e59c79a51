"""A random order of the blank rows, from whose start the checks are drawn.

A row's place in it comes from its cells, so two processes agree on the next check, and rows that
are added later fall into it like the others. But checks stand only for the rows that they were
drawn from. If the asked rows were mended or deleted, or the easy ones filled, they are void.

A person with a name also draws from an order of their own, and so do files that were begun apart.
The starts of several random orders are a random sample together.
"""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ulmus._labeling.rows import Rows
from ulmus._types import Bools, Ints

# So many of the checks, or of the rows, may be gone. They are counted against the model.
_BEARABLE = 0.02
_MORE_OFTEN = 0.25  # than other rows, checks may have a cell in a new column


@dataclass(frozen=True, eq=False)
class Sample:
    seed: int
    rows: Rows
    is_drawn_from: Bools  # the rows that are blank, or were until they were answered
    n_lost: int = 0  # checks that were met, and whose rows are gone or have changed
    n_left: int = 0  # other rows that are no longer among those that it was drawn from
    other_seeds: tuple[int, ...] = ()
    other_views: tuple[Rows, ...] = ()
    _shuffled: dict[tuple[int, Rows], Ints] = field(default_factory=dict)

    @property
    def order(self) -> Ints:
        return self.order_by(self.seed)

    @cached_property
    def orders(self) -> list[Ints]:
        """All that checks may have come from. A sheet does not say through which view."""
        seeds, views = (self.seed, *self.other_seeds), (self.rows, *self.other_views)
        return [self.order_by(*own) for own in dict.fromkeys(product(seeds, views))]

    def order_by(self, seed: int, view: Rows | None = None) -> Ints:
        if (key := (seed, view or self.rows)) not in self._shuffled:
            rows = key[1].shuffled(seed)
            self._shuffled[key] = rows[self.is_drawn_from[rows]]
        return self._shuffled[key]

    def seed_of(self, name: str) -> int:
        return zlib.crc32(f"{self.seed} {name}".encode(errors="replace"))

    @property
    def counts(self) -> dict[str, int]:
        """What to keep, to see later how the rows have changed."""
        n_blank = int(self.is_drawn_from.sum())
        return {"blank": n_blank, "given": len(self.is_drawn_from) - n_blank}

    def since(self, then: Mapping[str, Any], met: Collection[int | None]) -> "Sample | None":
        """Return it as it stands today, or None if it is void.

        ``then`` has its first counts, and ``met`` the rows of its checks that were answered or
        skipped, with None for those that are not as they were.
        """
        now, rows = self.counts, np.array([row for row in met if row is not None], np.intp)
        n_lost = len(met) - len(rows)
        n_blank, n_given = (then.get(name, count) for name, count in now.items())
        n_left = max(n_blank - now["blank"] - n_lost, now["given"] - n_given, 0)
        is_void = (
            not self.rows.is_present.all()
            or n_lost + self._n_remarked(rows) > max(_BEARABLE * len(met), len(rows) > 0)
            or n_left > max(_BEARABLE * n_blank, 1)
        )
        return None if is_void else replace(self, n_lost=n_lost, n_left=n_left)

    def _n_remarked(self, rows: Ints) -> int:
        """Count the checks with a cell in a new column that was filled in for them above all."""
        cells = self.rows.cells
        is_remarked = np.zeros(len(rows), bool)
        for name in set(cells.telling_names) - set(self.rows.names):
            gaps = cells.gaps(name)
            others = np.delete(gaps, rows)
            if len(rows) and len(others) and others.mean() - gaps[rows].mean() > _MORE_OFTEN:
                is_remarked |= ~gaps[rows]
        return int(is_remarked.sum())
