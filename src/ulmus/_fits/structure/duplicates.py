"""Merging equal rows, which would otherwise be each other's only neighbors."""

from dataclasses import dataclass

import numpy as np

from ulmus._types import Floats, Ints


@dataclass(frozen=True, eq=False)
class Distinct:
    """Row i of the table is distinct row ``place[i]``, which first appears at ``first``."""

    first: Ints
    place: Ints

    @classmethod
    def of(cls, Z: Floats) -> "Distinct":
        rows = np.ascontiguousarray(Z + 0.0)  # -0.0 becomes 0.0
        seen: dict[bytes, int] = {}
        place = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows])
        return cls(np.unique(place, return_index=True)[1], place)

    def merge(self, labeled: Ints, T: Floats) -> tuple[Ints, Floats, Ints]:
        """Return the distinct labeled rows, their mean targets, and which one each label is on."""
        rows, owner, copies = np.unique(
            self.place[labeled], return_inverse=True, return_counts=True
        )
        sums = np.zeros((len(rows), T.shape[1]))
        np.add.at(sums, owner, T)
        return rows, sums / copies[:, None], owner
