"""One ridge fit for all tags, of which each may be unknown for some of the labeled rows."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ulmus._fits.reference.kernel_ridge import Ridge, SpanRidge
from ulmus._types import Bools, Floats, Ints

_NOISE, _NEIGHBORS_SHARE = 0.3, 0.2  # for texts alone; benchmarks/tags.py judges them
_NOISES, _TEXT_SHARES, _NODE_SHARES = (1.0, 0.3, 3.0, 0.1), (0.5, 0.9, 0.1), (0.8, 0.2)
_JUDGING_ROWS = 300


class Solved(NamedTuple):
    coef: Floats  # (features, tags)
    left_out: Floats  # (labeled rows, tags)
    on_others: Floats  # the same of a constant one: the weight on all other rows together


@dataclass(frozen=True, eq=False)
class TagRidge:
    F: Floats  # the labeled rows' features
    noise: float
    ridge: Ridge | SpanRidge

    @classmethod
    def of(cls, F: Floats, noise: float) -> "TagRidge":
        if len(F) <= F.shape[1]:
            return cls(F, noise, Ridge.of(F @ F.T, noise))
        return cls(F, noise, SpanRidge.of(np.eye(F.shape[1]), F, F.T @ F, noise))

    def solve(self, T: Floats, is_known: Bools) -> Solved:
        """Tags that are known for the same rows are solved together."""
        coef = np.zeros((self.F.shape[1], T.shape[1]), np.float32)
        left_out, on_others = np.zeros((2, *T.shape), np.float32)
        groups: dict[bytes, list[int]] = {}
        for tag, own in enumerate(is_known.T):
            groups.setdefault(own.tobytes(), []).append(tag)
        for tags in groups.values():
            if (is_seen := is_known[:, tags[0]]).any():
                own = np.column_stack([T[:, tags], np.ones(len(T))])[is_seen].astype(np.float32)
                dual, diagonal = self._dual(own, is_seen)
                coef[:, tags] = self.F[is_seen].T @ dual[:, :-1]
                outputs = own - dual / diagonal[:, None]
                cells = np.flatnonzero(is_seen)[:, None], tags
                left_out[:, tags] = self.F @ coef[:, tags]
                left_out[cells] = outputs[:, :-1]
                on_others[cells] = outputs[:, -1:]
        return Solved(coef, left_out, on_others)

    def _dual(self, T: Floats, is_seen: Bools) -> tuple[Floats, Floats]:
        """Return (kernel + noise · I)⁻¹ T on the seen rows, and that inverse's diagonal."""
        unseen = np.flatnonzero(~is_seen)
        if not len(unseen) or 2 * len(unseen) > len(is_seen):
            ridge = TagRidge.of(self.F[is_seen], self.noise).ridge if len(unseen) else self.ridge
            return ridge.solve(T), ridge.diagonal
        padded = np.zeros((len(is_seen), T.shape[1]), np.float32)
        padded[is_seen] = T
        dual, columns = self.ridge.solve(padded), self.ridge.inverse_columns(unseen)
        pulls = columns @ np.linalg.inv(columns[unseen])
        diagonal = self.ridge.diagonal - np.einsum("ij,ij->i", pulls, columns)
        return (dual - pulls @ dual[unseen])[is_seen], diagonal[is_seen]


def weighted_features(features: dict[str, Floats], rows: Ints, T: Floats) -> tuple[Floats, float]:
    """Return the groups side by side, and the noise. For a table, left-out errors choose both."""
    options = [
        (_shares(features, texts, nodes), noise)
        for texts, nodes, noise in product(_TEXT_SHARES, _NODE_SHARES, _NOISES)
        if "texts" in features or texts == _TEXT_SHARES[0]
    ]
    shares, noise = options[0][0], _NOISE
    if "columns" in features and len(rows) > 1:
        some = slice(None, None, (len(rows) - 1) // _JUDGING_ROWS + 1)
        grams = {name: F[rows[some]] @ F[rows[some]].T for name, F in features.items()}

        def error(option: tuple[dict[str, float], float]) -> float:
            kernel = np.sum([share * grams[name] for name, share in option[0].items()], axis=0)
            return float(np.square(Ridge.of(kernel, option[1]).left_out(T[some]) - T[some]).sum())

        shares, noise = min(options, key=error)
    return np.hstack([np.float32(own**0.5) * features[name] for name, own in shares.items()]), noise


def _shares(features: dict[str, Floats], texts: float, nodes: float) -> dict[str, float]:
    texts = texts if "columns" in features else 1.0
    texts *= "texts" in features
    shares = {"texts": texts, "columns": (1 - texts) * (1 - nodes), "nodes": (1 - texts) * nodes}
    shares = {name: (1 - _NEIGHBORS_SHARE) * share for name, share in shares.items()}
    shares["neighbors"] = _NEIGHBORS_SHARE * (texts or 1.0)
    return {name: share for name, share in shares.items() if name in features}
