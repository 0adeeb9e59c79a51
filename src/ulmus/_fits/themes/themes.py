"""Finding themes among a pool's rows, or among those that no class explains."""

from dataclasses import dataclass

import numpy as np

from ulmus._checks import check_count
from ulmus._fits.few_labels.pool import Pool
from ulmus._fits.reference.space import LEAST_ROWS
from ulmus._fits.themes.grouping import Terrain
from ulmus._fits.themes.naming import name_groups
from ulmus._model.records.kinds import RAMP, Kinds
from ulmus._threads import limit_blas
from ulmus._types import Ints

MOST_THEMES = 500
_EXAMPLES = 5
# Examples reach so far from a group's center. If only its core had labels, the rest would look new.
_TYPICAL = 0.9


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    rows: Ints  # positions in the source; of a long one, only those in the pool's sample
    examples: Ints  # a few of them, no two equal, the most typical first


@limit_blas(1)
def find_themes(pool: Pool, n: int | None = None, *, among: Ints | None = None) -> list[Theme]:
    """Group the pool's rows, or those ``among`` these positions. The largest theme comes first.

    There are ``n`` themes if the rows allow it, and by default as many as they suggest.
    """
    if n is not None:
        check_count("n", n, most=MOST_THEMES)
    places: Ints = np.arange(len(pool.Z))
    if among is not None:
        places = np.setdiff1d(pool.places(np.asarray(among, np.intp)), [-1])
    if not len(places):
        return []
    distinct = pool.geometry.distinct
    own, first, owner = np.unique(distinct.place[places], return_index=True, return_inverse=True)
    group_of: Ints = np.arange(len(own)) % (n or 1)
    points = pool.Z[distinct.first[own]]
    if len(distinct.first) >= LEAST_ROWS:
        terrain = pool.geometry.kept("terrain", lambda: Terrain.of(pool)).take(own)
        group_of, points = terrain.groups(n, pool.geometry.rng("themes")), terrain.points
    sizes = np.bincount(group_of[owner])
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    groups = [places[group_of[owner] == number] for number in order]
    names = name_groups(pool, groups, places if len(groups) > 1 else np.arange(len(pool.Z)))

    def examples(number: int) -> Ints:
        members = np.flatnonzero(group_of == number)
        gaps = np.square(points[members] - points[members].mean(axis=0)).sum(axis=1)
        ranks = np.unique(np.linspace(0, _TYPICAL * (len(members) - 1), _EXAMPLES).round())
        return places[first[members[np.argsort(gaps, kind="stable")[ranks.astype(int)]]]]

    return [
        Theme(name, pool.positions[rows], pool.positions[examples(number)])
        for name, rows, number in zip(names, groups, order, strict=True)
    ]


def unexplained_rows(pool: Pool, kinds: Kinds) -> Ints:
    """Return the positions of the pool's rows that may well be of a class without a label.

    Rows that are merely far from all others form no group, and are left out.
    """
    cells = kinds.cells
    in_cells = cells.memberships(cells.squared_distances(pool.Z, np.ones(len(pool.Z))))
    return pool.positions[in_cells @ kinds.chances >= RAMP[1]]
