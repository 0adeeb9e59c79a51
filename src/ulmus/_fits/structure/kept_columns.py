"""A kernel's columns at the rows that were last asked for, so that a new label costs one."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from ulmus._types import Floats

_MOST_KEPT = 700


class KeptColumns:
    def __init__(self, block: int) -> None:
        self._block = block  # so many are computed at once
        self._kept: dict[Hashable, Floats] = {}  # the latest used last

    def get(self, keys: Sequence[Hashable], compute: Callable[[list[int]], Floats]) -> Floats:
        """Return a row for each key. ``compute`` gives those at some places among the keys."""
        kept = self._kept
        new = [place for place, key in enumerate(keys) if key not in kept]
        for start in range(0, len(new), self._block):
            some = new[start : start + self._block]
            kept.update((keys[j], own.copy()) for j, own in zip(some, compute(some), strict=True))
        results = np.array([kept.setdefault(key, kept.pop(key)) for key in keys])
        for key in list(kept)[:-_MOST_KEPT]:
            del kept[key]
        return results
