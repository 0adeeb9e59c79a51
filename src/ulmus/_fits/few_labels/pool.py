"""The bounded sample that few-label fits work on, with all that it shows without labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ulmus._data.columns import Table, concat_tables, learn_encoder
from ulmus._data.columns.repeats import first_copy
from ulmus._data.encoders import running_on
from ulmus._data.sources import Source
from ulmus._data.sources.sampling import draw_positions
from ulmus._elm.hidden import HiddenLayer
from ulmus._elm.moments import Engine
from ulmus._fits.structure.duplicates import Distinct
from ulmus._fits.structure.geometry import Geometry, Structure
from ulmus._fits.structure.graphs import check_graph, restrict_graph
from ulmus._fits.structure.views import column_scales
from ulmus._types import Bools, Floats, Ints, Values

_USUAL_ROWS = 12_000
_MOST_LABELED = 10_000  # beyond these, labeled rows outside the sample only add their moments


class Pool:
    """A uniform sample of a source, encoded. Labels only say whether a row count is used.

    What is computed from a pool depends on the source, the seed and the labels, and not on what
    was computed before. A pool keeps results for later, so only one thread may use it at a time.
    """

    def __init__(
        self,
        source: Source,
        *,
        engine: Engine,
        seed: int = 0,
        columns: Any = None,
        encoder: Any = None,
        unlabeled: Any = None,
        graph: Any = None,
        most_rows: int | None = None,
    ) -> None:
        self.source, self.engine, self.seed = source, engine, seed
        weights = None if graph is None else check_graph(graph, source.n_rows)
        rng = np.random.default_rng(seed)
        self.positions = draw_positions(source.n_rows, most_rows or _USUAL_ROWS, rng)
        sample = source.take(self.positions)
        self.table = sample.table
        with running_on(engine.n_threads, engine.device):
            self.encoder = learn_encoder(
                self.table,
                seed=int(rng.integers(2**31)),
                columns=columns,
                encoder=encoder,
                y=sample.y,
                unlabeled=unlabeled,
            )
        self.Z = self.encode(self.table)
        self._last_guests: tuple[Ints, Table, Floats] = np.arange(0), self.table, self.Z
        self.graph: sparse.csr_array | None = None
        self._hosts: sparse.csr_array | None = None
        if weights is not None:
            self.graph, self._hosts = restrict_graph(weights, self.positions)

    @cached_property
    def geometry(self) -> Geometry:
        scales = column_scales(self.Z, self.encoder.units)
        return Geometry(self.Z, scales, seed=self.seed, engine=self.engine, graph=self.graph)

    def encode(self, table: Table) -> Floats:
        return self.encoder.encode(self.encoder.align(table), np.float32)

    def unread(self) -> Bools:
        """Mark the rows that are empty, or have a picture that cannot be read."""
        with running_on(self.engine.n_threads, self.engine.device):
            return self.encoder.unread_rows(self.table)

    def places(self, positions: Ints) -> Ints:
        """Return where these rows of the source are in the sample, or -1."""
        places = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
        return np.where(self.positions[places] == positions, places, -1)

    def with_labels(self, positions: Ints, y: Values | None = None) -> "LabeledPool":
        """Take in these labeled rows. If there are too many, each class keeps some.

        y holds their class numbers, or a row of amounts each. Given y, copies count once.
        """
        kept = np.argsort(positions)
        places = self.places(positions[kept])
        outside = np.flatnonzero(places < 0)
        room = max(_MOST_LABELED - len(kept) + len(outside), 0)
        guests = outside[draw_positions(len(outside), room, np.random.default_rng(self.seed))]
        if y is not None and y.ndim == 1 and len(guests) < len(outside):
            leading = np.unique(y[kept], return_index=True)[1]
            guests = np.union1d(guests, leading[places[leading] < 0])
        places[guests] = len(self.Z) + np.arange(len(guests))
        table, Z, added = self.table, self.Z, positions[kept[guests]]
        if len(guests):
            table, Z = self._with_guests(added)
        rows = np.concatenate([self.positions, added]).astype(np.intp)
        labeled, kept = places[places >= 0], kept[places >= 0]
        first: Ints = np.arange(len(labeled))
        if y is not None and self.graph is None and len(Distinct.of(Z[labeled]).first) < len(first):
            used, own = np.unique(self.encoder.origins), self.encoder.align(table.take(labeled))
            first = first_copy(own, used, y[kept])
        originals, owner = np.unique(first), np.full(len(positions), -1)
        owner[kept] = np.searchsorted(originals, first)
        unlabeled = np.delete(np.arange(len(Z)), labeled)
        return LabeledPool(
            self, rows, table, Z, labeled[originals], unlabeled, kept[originals], owner
        )

    def _with_guests(self, added: Ints) -> tuple[Table, Floats]:
        """The last result is kept: a fit and its review both ask, and reading may take a pass."""
        if not np.array_equal(added, self._last_guests[0]):
            own = self.source.take(added).table
            rows = concat_tables([self.table, own]), np.vstack([self.Z, self.encode(own)])
            self._last_guests = added, *rows
        return self._last_guests[1:]


@dataclass(frozen=True, eq=False)
class LabeledPool:
    """A pool's rows, and after them its guests: the labeled rows from outside the sample."""

    pool: Pool
    positions: Ints  # in the source
    table: Table
    Z: Floats
    labeled: Ints  # places among these rows, without the copies
    unlabeled: Ints
    kept: Ints  # for each of ``labeled``, its place among the labels that were given
    owner: Ints  # for each of those, its place in ``labeled``, or -1 if there was no room

    def structure(self, kind: str, n_groups: int, leader: str | None = None) -> Structure:
        pool, guests = self.pool, self.positions[len(self.pool.positions) :]
        hosts = None if pool._hosts is None else pool._hosts[guests]
        return pool.geometry.structure(self.Z, kind, n_groups, hosts, leader)

    def by_label(self, values: Floats, default: float) -> Floats:
        """Turn values for ``labeled`` into values for all the labels that were given."""
        return np.where(self.owner[:, None] >= 0, values[self.owner], default)

    def labeled_outputs(self, layer: HiddenLayer) -> Floats:
        """Return the labeled rows' H. float32 would lose half its digits at a node's center."""
        return layer.activate(self.Z[self.labeled].astype(np.float64))

    @cached_property
    def distinct(self) -> Distinct:
        return self.pool.geometry.distinct_among(self.Z)
